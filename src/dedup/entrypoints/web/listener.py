"""Opens the console's port, unless that would show personal data to a network with no login."""

import os
import socket
from ipaddress import ip_address

from dedup.domain.errors import BadInput, Unavailable
from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.logins import tokens_of
from dedup.entrypoints.web.roles import OPERATORS


def open_listener(host: str, port: int, console: ConsoleSettings) -> socket.socket:
    _require_sound_logins(console)
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise BadInput(f"{host} is not an address of this machine. Check --host.") from None
    # IPv4 first: `localhost` is both, and scripts mostly ask for 127.0.0.1.
    family, *_, address = min(found, key=lambda candidate: candidate[0] != socket.AF_INET)
    has_login = console.user_header or tokens_of(console).keys() & OPERATORS
    if not (ip_address(address[0]).is_loopback or has_login):
        raise BadInput(
            f"The console shows personal data, so it listens on {address[0]} only with a login. "
            "Set DEDUP_TOKEN, or console.user_header and console.trusted_proxies."
        )
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port or --host."
        ) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _require_sound_logins(console: ConsoleSettings) -> None:
    if console.user_header and not console.trusted_proxies:
        raise BadInput(
            "Anyone could send console.user_header. "
            "Name the proxy's address in console.trusted_proxies."
        )
    tokens = tokens_of(console)
    if len(set(tokens.values())) < len(tokens):
        raise BadInput("Two of the console's tokens are the same. Give each its own secret.")
