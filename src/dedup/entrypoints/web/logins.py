"""Tells who sent a request: by a token, a proxy's header or the cookie of a sign-in."""

import re
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address, ip_network
from secrets import token_hex
from typing import Final, NamedTuple

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request

from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.guesses import Guesses
from dedup.entrypoints.web.roles import OPERATORS, Role, roles_for

SESSION_COOKIE: Final = "dedup_session"
SESSION_SECONDS: Final = 12 * 3600
LONGEST_NAME: Final = 100
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):\d+")


class Caller(NamedTuple):
    name: str
    # None for someone whom a proxy has signed in, but who is in none of the groups.
    role: Role | None
    # Set for those who signed in with the form.
    session_id: str | None = None

    @property
    def by_cookie(self) -> bool:
        return self.session_id is not None

    @property
    def is_operator(self) -> bool:
        return self.role in OPERATORS

    def may(self, path: str, method: str = "GET") -> bool:
        """Say whether their role opens an address."""
        return self.role in roles_for(method, path.partition("?")[0])


class Logins:
    def __init__(self, console: ConsoleSettings, local_user: str) -> None:
        self.guesses = Guesses()
        self._console, self._local_user = console, local_user
        self._proxies = [ip_network(proxy, strict=False) for proxy in console.trusted_proxies]
        self._tokens = tokens_of(console)
        # Signed with the role's token: sessions outlast a restart, and a new token ends them all.
        self._cookies = {
            role: URLSafeTimedSerializer(
                token, salt="dedup sign-in", signer_kwargs={"digest_method": sha256}
            )
            for role, token in self._tokens.items()
            if role in OPERATORS
        }

    @property
    def required(self) -> bool:
        # A service's token would limit nothing if leaving it out opened everything.
        return bool(self._console.user_header or self._tokens.keys() - {"monitor"})

    @property
    def offers_sign_in(self) -> bool:
        return bool(self._cookies)

    def identify(self, request: Request) -> Caller | None:
        """Say who is calling. Raises `TooSoon` at a token that follows too many wrong ones."""
        scheme, _, token = _header(request, "authorization").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        by_token = self._by_token(request, token.strip()) if is_bearer else None
        if not self.required:
            name = clean_name(_header(request, "x-operator")) or self._local_user
            return by_token or Caller(name, "admin")
        otherwise = self._by_proxy(request) or self._by_cookie(request)
        # A sign-in proxy may pass on a token of its own, which is no guess at ours.
        if is_bearer and not otherwise:
            self.guesses.admit(self._address_of(request), token, is_right=by_token is not None)
        return by_token or otherwise

    def sign_in(self, request: Request, name: str, token: str) -> str | None:
        """Return a new session's cookie, if the token is an operator's. May raise `TooSoon`."""
        role = self._role_of(token)
        cookies = self._cookies.get(role) if role else None
        self.guesses.admit(self._address_of(request), token, is_right=cookies is not None)
        return cookies.dumps([name, token_hex(12)]) if cookies else None

    def sign_out(self, request: Request) -> None:
        """End the request's session, if any, so that no server takes a copy of its cookie."""
        if (caller := self._by_cookie(request)) and caller.session_id:
            privacy = request.app.state.dedup.privacy
            privacy.sessions.end(caller.session_id, timedelta(seconds=SESSION_SECONDS))
            privacy.record("sign_out", "", operator=caller.name)

    def _address_of(self, request: Request) -> str:
        """Return the client's address. A trusted proxy names it last in `X-Forwarded-For`."""
        if not self._is_from_proxy(request):
            return request.client.host if request.client else ""
        named = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
        # Some proxies add the port, which differs with each connection.
        with_port = _WITH_PORT.fullmatch(named)
        return (with_port[1] if with_port else named).strip("[]")[-50:]

    def _is_from_proxy(self, request: Request) -> bool:
        peer = request.client
        # A Unix socket's peer has no address.
        with suppress(ValueError):
            return bool(peer and any(ip_address(peer.host) in proxy for proxy in self._proxies))
        return False

    def _role_of(self, token: str) -> Role | None:
        given = token.encode(errors="replace")
        fits = (role for role, own in self._tokens.items() if compare_digest(given, own.encode()))
        return next(fits, None)

    def _by_token(self, request: Request, token: str) -> Caller | None:
        role = self._role_of(token)
        if role in OPERATORS:
            return Caller(clean_name(_header(request, "x-operator")) or "api", role)
        return Caller(role, role) if role else None

    def _by_proxy(self, request: Request) -> Caller | None:
        console = self._console
        name = clean_name(_only_header(request, console.user_header))
        if not (name and self._is_from_proxy(request)):
            return None
        if console.groups_header is None:
            return Caller(name, "admin")
        listed = _only_header(request, console.groups_header)
        groups = {group.strip() for group in re.split("[,|]", listed)} - {""}
        given = [role for role in OPERATORS if groups.intersection(getattr(console.roles, role))]
        return Caller(name, given[-1] if given else None)

    def _by_cookie(self, request: Request) -> Caller | None:
        for role, cookies in self._cookies.items():
            with suppress(BadData):
                cookie = request.cookies.get(SESSION_COOKIE, "")
                name, session_id = cookies.loads(cookie, SESSION_SECONDS)
                if not request.app.state.dedup.privacy.sessions.has_ended(session_id):
                    return Caller(name, role, session_id)
        return None


def tokens_of(console: ConsoleSettings) -> dict[Role, str]:
    """Return the tokens that are set, the least powerful first."""
    tokens: dict[Role, str | None] = {
        "monitor": console.metrics_token,
        "service": console.service_token,
        "viewer": console.viewer_token,
        "reviewer": console.reviewer_token,
        "admin": console.token,
    }
    return {role: token for role, token in tokens.items() if token}


def clean_name(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:LONGEST_NAME].strip()


def _only_header(request: Request, name: str | None) -> str:
    """Return a proxy's header. Of two values, one is the client's own, so neither counts."""
    return _header(request, name) if name and len(request.headers.getlist(name)) == 1 else ""


def _header(request: Request, name: str) -> str:
    """Starlette reads headers as Latin-1, and proxies write Polish names in UTF-8."""
    return request.headers.get(name, "").encode("latin-1").decode(errors="replace")
