"""Commands that correct a mistake: read again, take a source out, or move the store."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dedup.application.summary import silently
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.logs import configure_logs
from dedup.entrypoints.cli.output import print_json, print_summary, print_table, progress_bar, say

if TYPE_CHECKING:
    from dedup import Deduplicator, Summary

_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and stop.")
_yes = click.option("--yes", is_flag=True, help="Do not ask.")


@click.command()
@click.argument("files", nargs=-1, type=Path)
@click.option(
    "--source-name", metavar="NAME", help="The files' system, or the only source to read."
)
@click.option("--new-key", is_flag=True, help="Hash all numbers anew, with DEDUP_IDENTIFIER_KEY.")
@click.option("--allow-loss", is_flag=True, help="Accept that many people or numbers would go.")
@_dry_run
@_yes
@options.source_option
@options.analytics_option
@options.file_options
@options.json_option
def reload(
    files: tuple[Path, ...],
    source_name: str | None,
    new_key: bool,
    allow_loss: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Read the files, or else the sources, and believe them over what is stored."""
    configure_logs(logging.ERROR + 1 if dry_run else logging.WARNING)
    dedup = options.connect()
    # A bar would draw over the question.
    with progress_bar() if yes or dry_run else nullcontext(silently) as progress:
        summary = dedup.reload(
            files,
            source_name=source_name,
            new_key=new_key,
            allow_loss=allow_loss,
            dry_run=dry_run,
            confirm=None if yes else _confirm,
            progress=progress,
        )
    _report(dedup, summary, dry_run, as_json)


@click.group()
def sources() -> None:
    """The systems whose orders the store holds."""


@sources.command("list")
@options.json_option
def list_sources(as_json: bool) -> None:
    """List them, with their counts."""
    found = options.connect().sources()
    if as_json:
        print_json(found)
    else:
        rows = ((own.name or '""', f"{own.orders:,}", own.polled) for own in found)
        print_table(rows, ("name", "sold orders", "polled"))


@sources.command()
@click.argument("name")
@_dry_run
@_yes
@options.analytics_option
@options.json_option
def remove(name: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Take its orders out of the store and analytics. "" is the unnamed one."""
    dedup = options.connect()
    if not (yes or dry_run):
        _confirm(dedup.remove_source(name, dry_run=True))
    with progress_bar() as progress:
        summary = dedup.remove_source(name, dry_run=dry_run, progress=progress)
    _report(dedup, summary, dry_run, as_json)


@click.command()
@click.option("--to", required=True, metavar="DB", help="An empty database, of either engine.")
@options.json_option
def copy(to: str, as_json: bool) -> None:
    """Copy the whole store into an empty database, and verify the copy."""
    if not to.strip():
        raise click.UsageError("--to is empty. Name a database.")
    with progress_bar() as progress:
        counts = options.connect().copy(to, progress=progress)
    if as_json:
        print_json(counts)
    else:
        say(f"Copied and verified {sum(counts.values()):,} rows. Use only one store from now on.")


def _confirm(planned: "Summary") -> bool:
    say("This would be the result:")
    print_summary(planned)
    return click.confirm("Go ahead?", abort=True, err=True)


def _report(dedup: "Deduplicator", summary: "Summary", dry_run: bool, as_json: bool) -> None:
    print_summary(summary, as_json)
    if dry_run:
        say("A dry run: nothing was stored.", err=as_json)
    elif waiting := dedup.status().outbox:
        say(f"{waiting:,} orders wait in the outbox for analytics.", err=as_json)


COMMANDS = (reload, sources, copy)
