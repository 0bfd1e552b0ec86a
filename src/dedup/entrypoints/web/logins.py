"""Tells who sent a request: by a token, a proxy's header or the cookie of a sign-in."""

from datetime import timedelta
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address, ip_network
from secrets import token_hex
from typing import Final, Literal, NamedTuple

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request

from dedup.application.privacy.sessions import Sessions
from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.guesses import Guesses

SESSION_COOKIE: Final = "dedup_session"
SESSION_SECONDS: Final = 12 * 3600
LONGEST_NAME: Final = 100


class Caller(NamedTuple):
    name: str
    role: Literal["operator", "service", "monitor"] = "operator"
    # Set for those who signed in with the form.
    session_id: str | None = None

    @property
    def by_cookie(self) -> bool:
        return self.session_id is not None


class Logins:
    def __init__(self, console: ConsoleSettings, local_user: str) -> None:
        self.guesses = Guesses()
        self._console, self._local_user = console, local_user
        self._proxies = [ip_network(proxy, strict=False) for proxy in console.trusted_proxies]
        # Signed with the token: sessions outlast a restart, and a new token ends them all.
        self._cookies = URLSafeTimedSerializer(
            console.token or "", salt="dedup sign-in", signer_kwargs={"digest_method": sha256}
        )

    @property
    def required(self) -> bool:
        # A service's token would limit nothing if leaving it out opened everything.
        return any((self._console.token, self._console.user_header, self._console.service_token))

    @property
    def offers_sign_in(self) -> bool:
        return self._console.token is not None

    def identify(self, request: Request) -> Caller | None:
        """Say who is calling. Raises `TooSoon` at a token that follows too many wrong ones."""
        scheme, _, token = _header(request, "authorization").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        by_token = self._by_token(request, token.strip()) if is_bearer else None
        if not self.required:
            return by_token or Caller(
                clean_name(_header(request, "x-operator")) or self._local_user
            )
        otherwise = self._by_proxy(request) or self._by_cookie(request)
        # A sign-in proxy may pass on a token of its own, which is no guess at ours.
        if is_bearer and not otherwise:
            self.guesses.admit(self._address_of(request), token, is_right=by_token is not None)
        return by_token or otherwise

    def sign_in(self, request: Request, name: str, token: str) -> str | None:
        """Return a new session's cookie, if the token is the operators'. May raise `TooSoon`."""
        is_right = _matches(token, self._console.token)
        self.guesses.admit(self._address_of(request), token, is_right=is_right)
        return self._cookies.dumps([name, token_hex(12)]) if is_right else None

    def sign_out(self, request: Request, caller: Caller) -> None:
        """End a session in the store, so that no server takes a copy of its cookie."""
        if caller.session_id:
            _sessions(request).end(caller.session_id, timedelta(seconds=SESSION_SECONDS))

    def _address_of(self, request: Request) -> str:
        """Return the client's address. A trusted proxy names it last in `X-Forwarded-For`."""
        if self._is_from_proxy(request):
            return ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2][-50:]
        return request.client.host if request.client else ""

    def _is_from_proxy(self, request: Request) -> bool:
        peer = request.client
        return bool(peer and any(ip_address(peer.host) in proxy for proxy in self._proxies))

    def _by_token(self, request: Request, token: str) -> Caller | None:
        if _matches(token, self._console.token):
            return Caller(clean_name(_header(request, "x-operator")) or "api")
        if _matches(token, self._console.service_token):
            return Caller("service", "service")
        if _matches(token, self._console.metrics_token):
            return Caller("monitor", "monitor")
        return None

    def _by_proxy(self, request: Request) -> Caller | None:
        header = self._console.user_header
        # Of two values, one is the client's own.
        if not header or len(request.headers.getlist(header)) != 1:
            return None
        name = clean_name(_header(request, header))
        return Caller(name) if name and self._is_from_proxy(request) else None

    def _by_cookie(self, request: Request) -> Caller | None:
        if not self.offers_sign_in:
            return None
        try:
            cookie = request.cookies.get(SESSION_COOKIE, "")
            name, session_id = self._cookies.loads(cookie, SESSION_SECONDS)
        except BadData:
            return None
        return (
            None
            if _sessions(request).has_ended(session_id)
            else Caller(name, session_id=session_id)
        )


def clean_name(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:LONGEST_NAME].strip()


def _sessions(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.dedup.privacy.sessions
    return sessions


def _matches(given: str, secret: str | None) -> bool:
    return secret is not None and compare_digest(given.encode(errors="replace"), secret.encode())


def _header(request: Request, name: str) -> str:
    """Starlette reads headers as Latin-1, and proxies write Polish names in UTF-8."""
    return request.headers.get(name, "").encode("latin-1").decode(errors="replace")
