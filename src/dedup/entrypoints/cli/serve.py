"""`dedup serve`: the console and the API."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from dedup.domain.errors import Refused
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.logs import configure_logs

if TYPE_CHECKING:
    from socket import socket

    from dedup.entrypoints.library.deduplicator import Deduplicator
    from dedup.entrypoints.settings.settings import ConsoleSettings

LOOPBACK = "127.0.0.1"
_WEB_EXTRA = ("fastapi", "itsdangerous", "jinja2", "python_multipart", "uvicorn")

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8000,
    help="The console's port; 0 takes any free one.  [default: 8000]",
)


@click.command()
@click.option("--host", default=LOOPBACK, show_default=True, help="Any other needs a login.")
@port_option
@options.analytics_option
@options.source_option
def serve(host: str, port: int) -> None:
    """Open the operator's console and the JSON API."""
    settings = options.settings()
    listener = listen(host, port, settings.console)
    run_console(options.connect(settings, create=True), listener, host)


def has_web_extra() -> bool:
    return all(map(find_spec, _WEB_EXTRA))


def listen(host: str, port: int, console: "ConsoleSettings") -> "socket":
    """Before any database is touched, so that a refused start leaves nothing behind."""
    if not has_web_extra():
        raise Refused("The console needs the `web` extra. Install it: pip install '.[web]'")
    from dedup.entrypoints.web.listener import open_listener

    return click.get_current_context().with_resource(open_listener(host, port, console))


def run_console(dedup: "Deduplicator", listener: "socket", host: str) -> None:
    from dedup.entrypoints.web.listener import url_of
    from dedup.entrypoints.web.server import run_server

    configure_logs()
    # Creates a missing store, and refuses an unusable one before anyone is invited.
    dedup.review.count()
    invitation = f"The console is at {url_of(listener)} (Ctrl+C stops it)."
    run_server(
        dedup, listener, host, options.login_name(), lambda: click.echo(invitation, err=True)
    )


COMMANDS = (serve,)
