"""Commands that take orders in."""

import logging
import math
import signal
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.logs import configure_logs
from dedup.entrypoints.cli.output import fail_if_misread, print_summary, progress_bar, say

if TYPE_CHECKING:
    from dedup.application.queries.status import Status


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=Path)
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@click.option("--source-name", metavar="NAME", help="The system that the files come from.")
@click.option("--allow-loss", is_flag=True, help="Let them replace the people of many orders.")
@options.analytics_option
@options.file_options
@options.json_option
def import_files(
    files: tuple[Path, ...], dry_run: bool, source_name: str | None, allow_loss: bool, as_json: bool
) -> None:
    """Take orders from CSV, XLSX or JSON Lines files."""
    from dedup.domain.errors import NotFound
    from dedup.entrypoints.library.deduplicator import Deduplicator

    configure_logs(logging.ERROR + 1 if dry_run else logging.WARNING)
    dedup = options.connect(create=not dry_run)
    try:
        if dry_run:
            dedup.review.queue(limit=1)
    except NotFound:
        # A dry run must not even create the store.
        dedup = Deduplicator.in_memory(settings=dedup.settings)
    with progress_bar() as progress:
        summary = dedup.import_files(
            files,
            dry_run=dry_run,
            progress=progress,
            source_name=source_name,
            allow_loss=allow_loss,
        )
    print_summary(summary, as_json)
    if summary.identifiers_ignored:
        line = _ignored(summary.identifiers_ignored, dedup.settings.identifier_key is not None)
        click.echo(line, err=as_json)
    if not as_json:
        say("A dry run: nothing was stored." if dry_run else _totals(dedup.status()))
    fail_if_misread(summary, stored=not dry_run)


@click.command()
@options.source_option
@options.analytics_option
@click.option("--once", is_flag=True, help="Stop when nothing is left to do.")
@click.option(
    "--interval", type=click.FloatRange(0.01, 86400), metavar="SECONDS", help="Between polls."
)
@click.option("--metrics-port", type=click.IntRange(1, 65535), help="Serve /healthz and /metrics.")
@click.option("--metrics-host", default="127.0.0.1", show_default=True, help="Their address.")
def run(once: bool, interval: float | None, metrics_port: int | None, metrics_host: str) -> None:
    """Poll the exchange databases, and keep analytics up to date."""
    from dedup.entrypoints.runner.monitoring import monitoring

    settings = options.settings()
    if not (settings.has_sources or settings.analytics_db or settings.retention.years):
        raise click.UsageError("Give --source and --analytics, or set them in dedup.toml.")
    if interval is not None:
        if math.isnan(interval):
            raise click.UsageError("--interval must be a number of seconds.")
        settings = attrs.evolve(
            settings, scan=attrs.evolve(settings.scan, interval_seconds=interval)
        )
    configure_logs(logging.WARNING if once else logging.INFO)
    runner = options.connect(settings, create=True).runner()

    def stop(number: int, _: object) -> None:
        # A second signal ends it at once, which loses nothing either.
        signal.signal(number, signal.SIG_DFL)
        runner.stop()

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    with monitoring(runner, metrics_host, metrics_port) if metrics_port else nullcontext():
        if once:
            print_summary(summary := runner.run_once())
            fail_if_misread(summary, stored=True)
        else:
            runner.run()


def _ignored(count: int, with_key: bool) -> str:
    if with_key:
        return f"Identifiers that are invalid or fillers, and count for nothing: {count:,}."
    return (
        f"Identifiers, such as PESELs, that were not read: {count:,}. "
        "Set DEDUP_IDENTIFIER_KEY and import again to match by them."
    )


def _totals(status: "Status") -> str:
    return f"The store holds {status.orders:,} orders and {status.customers:,} customers."


COMMANDS = (import_files, run)
