"""What every request passes before a route sees it."""

import logging
import time
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dedup.application.retries import describe
from dedup.domain.errors import DedupError
from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.failures import is_for_programs, refusal
from dedup.entrypoints.web.guesses import TooSoon
from dedup.entrypoints.web.logins import SESSION_COOKIE, Caller, Logins
from dedup.entrypoints.web.page import address_of
from dedup.entrypoints.web.roles import OPEN, methods_at, roles_for

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under `no-referrer`, browsers send `Origin: null` with the console's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Gate:
    def __init__(self, app: ASGIApp, console: ConsoleSettings, logins: Logins, host: str) -> None:
        self._app, self._logins, self._largest = app, logins, console.max_request_bytes
        self._hosts = set(map(_host_name, ("localhost", host, *console.allowed_hosts))) - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.monotonic(), 0
        static = scope["path"].startswith("/static/")

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                caching = {"Cache-Control": "no-cache" if static else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        try:
            answer = await self._objection(request, static) or self._app
            await answer(scope, receive, send_guarded)
        except Exception as error:
            # Not raised on: the server would log its text, which may quote a person's data.
            log.error("request failed", extra={"cause": describe(error)})
            if not status:
                await refusal(request, 500, "unexpected")(scope, receive, send_guarded)
        if status >= 400 or not (static or scope["path"] in ("/healthz", "/metrics")):
            _log_request(scope, status, started)
        return None

    async def _objection(self, request: Request, static: bool) -> Response | None:
        if not self._is_own_host(request):
            return refusal(request, 400, "foreign_host", plain=True)
        try:
            caller = request.state.caller = None if static else await self._identify(request)
        except TooSoon as wait:
            return _retry_after(wait.seconds, refusal(request, 429, "too_soon"))
        except DedupError:
            return _retry_after(5, refusal(request, 503, "unavailable"))
        if _is_forged(request):
            return refusal(request, 403, "forged")
        if not (static or request.scope["path"] in OPEN):
            if caller is None:
                return self._ask_for_login(request)
            if not caller.may(request.scope["path"], request.method):
                return _not_allowed(request)
        # A chunked body names no length; the middleware behind this one counts it.
        if int(request.headers.get("content-length", 0)) > self._largest:
            return refusal(request, 413, "too_large")
        kind = request.headers.get("content-type", "application/json").lower()
        if request.method == "POST" and is_for_programs(request) and not _is_json(kind):
            return refusal(request, 415, "not_json")
        return None

    async def _identify(self, request: Request) -> Caller | None:
        # Only a session is looked up in the store, which may be slow.
        if SESSION_COOKIE in request.cookies:
            return await run_in_threadpool(self._logins.identify, request)
        return self._logins.identify(request)

    def _is_own_host(self, request: Request) -> bool:
        """A name that someone else controls can be pointed at this machine: DNS rebinding."""
        name = _host_name(request.headers.get("host", ""))
        if name in self._hosts:
            return True
        try:
            return ip_address(name).is_loopback or name == request.scope["server"][0]
        except ValueError:
            return False

    def _ask_for_login(self, request: Request) -> Response:
        in_browser = "text/html" in request.headers.get("accept", "")
        if in_browser and self._logins.offers_sign_in and not is_for_programs(request):
            return RedirectResponse(f"/sign-in?{urlencode({'back': address_of(request)})}", 303)
        response = refusal(request, 401, "no_login")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response


def _retry_after(seconds: int, response: Response) -> Response:
    response.headers["Retry-After"] = str(seconds)
    return response


def _not_allowed(request: Request) -> Response:
    """Refuse a request that its caller's role does not open, or that no role does."""
    path = request.scope["path"]
    if roles_for(request.method, path):
        return refusal(request, 403, "not_allowed")
    if not (methods := methods_at(path)):
        return refusal(request, 404, "not_found")
    response = refusal(request, 405, "wrong_method")
    response.headers["Allow"] = ", ".join(sorted(methods))
    return response


def _is_json(content_type: str) -> bool:
    return content_type.partition(";")[0].strip() == "application/json"


def _is_forged(request: Request) -> bool:
    """Browsers say which site made a request, in headers that no page can set."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = site in ("same-origin", "none")
    if request.method in ("GET", "HEAD"):
        # Following a link is fine; a hidden image would put a viewing on record.
        return bool(site) and not own and request.headers.get("sec-fetch-dest") != "document"
    if site:
        return not own
    if origin:
        return origin.partition("://")[2].lower() != request.headers["host"].lower()
    # No browser, then. It may use the API, which takes nothing that a form can send.
    return not is_for_programs(request)


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _log_request(scope: Scope, status: int, started: float) -> None:
    # The route's pattern, since an address may hold anything that was typed.
    facts = {
        "method": scope["method"],
        "route": getattr(scope.get("route"), "path", None),
        "status": status,
        "ms": round((time.monotonic() - started) * 1000),
    }
    log.info("request", extra=facts)
