"""Runs the web application, with the runner beside it."""

import logging
import signal
from collections.abc import Callable
from socket import IPPROTO_TCP, TCP_NODELAY, socket
from threading import Thread

import uvicorn

from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.runner.threads import wait_for
from dedup.entrypoints.web.app import create_app


def run_server(
    dedup: Deduplicator, listener: socket, host: str, local_user: str, ready: Callable[[], None]
) -> None:
    """Until a signal comes, or the runner meets a fault that only a person can mend."""
    runner = dedup.runner()
    config = uvicorn.Config(
        create_app(dedup, runner, host=host, local_user=local_user),
        # Its own lines carry query strings, and so what operators search for.
        access_log=False,
        log_config=None,
        # A proxy is trusted by its own address, never by one that a header claims.
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    # The form parser's warnings quote the body.
    logging.getLogger("python_multipart").addHandler(logging.NullHandler())
    # Asyncio sets this only on its own sockets; without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
    server = uvicorn.Server(config)
    faults: list[Exception] = []

    def stop(*_: object) -> None:
        server.should_exit = True

    def work() -> None:
        try:
            runner.run()
        except Exception as fault:
            faults.append(fault)
            stop()

    # Uvicorn raises the signal again when it is done, which would cut the runner's batch short.
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    background = Thread(target=work, name="dedup-runner")
    background.start()
    try:
        ready()
        server.run([listener])
    finally:
        # A second signal ends it at once, which loses nothing either.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        runner.stop()
        wait_for(background)
    if faults:
        raise faults[0]
