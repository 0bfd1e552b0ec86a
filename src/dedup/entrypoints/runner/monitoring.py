"""Serves a runner's /healthz and /metrics, with no extra installed."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from dedup.domain.errors import BadInput
from dedup.entrypoints.runner.runner import Runner


class _Quiet(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        """Probes come every few seconds."""


def _server_for(host: str, port: int) -> type[ThreadingWSGIServer]:
    """Choose IPv4 or IPv6 by the address. A name that has both gets IPv4."""
    found = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)

    class Server(ThreadingWSGIServer):
        address_family = min(family for family, *_ in found)

    return Server


@contextmanager
def monitoring(runner: Runner, host: str, port: int) -> Iterator[None]:
    metrics = make_wsgi_app(runner.registry)

    def application(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/metrics":
            return list(metrics(environ, respond))
        if environ["PATH_INFO"] != "/healthz":
            status, text = "404 Not Found", "Try /healthz or /metrics."
        elif runner.healthy():
            status, text = "200 OK", "ok"
        else:
            status, text = "503 Service Unavailable", "The last good poll is too old."
        respond(status, [("Content-Type", "text/plain")])
        return [f"{text}\n".encode()]

    try:
        server = make_server(host, port, application, _server_for(host, port), _Quiet)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another."
        ) from None
    Thread(target=server.serve_forever, name="dedup-monitoring", daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
