"""Commands for the GDPR."""

import json
from pathlib import Path

import attrs
import click

from dedup.domain.errors import BadInput
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.customers import print_dossier
from dedup.entrypoints.cli.output import print_json, print_table, say

_id = click.argument("customer_id", metavar="[ID]", type=int, required=False)
_link = click.option("--link", nargs=2, metavar="ORDER PERSON", help="For a skipped person.")
_JOURNAL_FORMAT = 1


@click.command("export-person")
@_id
@_link
@options.operator_option
def export_person(customer_id: int | None, link: tuple[str, str] | None, operator: str) -> None:
    """Print all that is held on a person, as JSON."""
    print_json(options.connect().privacy.export(_subject(customer_id, link), operator=operator))


@click.command()
@_id
@_link
@click.option("--yes", is_flag=True, help="Do not ask.")
@options.operator_option
@options.analytics_option
def erase(customer_id: int | None, link: tuple[str, str] | None, yes: bool, operator: str) -> None:
    """Remove a person's data for good. Their orders stay, with no customer id."""
    dedup, subject = options.connect(), _subject(customer_id, link)
    # Refuses a retired id before anything is shown.
    planned = dedup.privacy.preview_erasure(subject)
    # With --yes the output may be a script's log, where the person must not live on.
    if not yes:
        print_dossier(dedup.privacy.view(subject, operator=operator))
        say(f"To be erased, queued orders included: {', '.join(map(str, planned.erased))}")
        click.confirm("Erase this person? It cannot be undone", abort=True, err=True)
    report = dedup.privacy.erase(subject, operator=operator)
    say(f"Erased: {', '.join(map(str, report.erased))}")
    if report.related:
        say(f"Still carrying the same contacts or name: {', '.join(map(str, report.related))}")
    dedup.process()


@click.command("access-log")
@click.option("--limit", type=click.IntRange(1, 10**9), default=100, show_default=True)
@options.json_option
def access_log(limit: int, as_json: bool) -> None:
    """List who viewed, exported or erased whom, newest first."""
    found = options.connect().privacy.access_log(limit=limit)
    if as_json:
        print_json(found)
    else:
        rows = ((f"{one.at:%Y-%m-%d %H:%M:%S}", *attrs.astuple(one)[1:]) for one in found)
        print_table(rows, ("when (UTC)", "who", "action", "subject"))


@click.group()
def journal() -> None:
    """Keep erasures and decisions across a restore. The file holds no personal data."""


@journal.command("export")
def export_journal() -> None:
    """Print all erasures and decisions, as JSON."""
    saved = options.connect().privacy.journal()
    print_json({"format": _JOURNAL_FORMAT, **attrs.asdict(saved, recurse=False)})


@journal.command()
@click.argument("file", type=Path)
@options.analytics_option
def replay(file: Path) -> None:
    """Apply an exported journal. Replaying it twice changes nothing."""
    from cattrs import BaseValidationError

    from dedup.application.privacy.journal import Journal
    from dedup.entrypoints.plain_data import from_plain

    try:
        data = json.loads(file.read_bytes())
        if data["format"] != _JOURNAL_FORMAT:
            raise BadInput(f"{file} was written by a newer release of dedup. Upgrade this one.")
        saved = from_plain(data, Journal)
    except (ValueError, KeyError, TypeError, BaseValidationError):
        raise BadInput(f"{file} is not a journal. Make one with `dedup journal export`.") from None
    dedup = options.connect()
    say(f"Applied {dedup.privacy.replay(saved):,} entries that the store lacked.")
    dedup.process()


def _subject(customer_id: int | None, link: tuple[str, str] | None) -> int | tuple[str, str]:
    if customer_id is not None and link is None:
        return customer_id
    if customer_id is None and link is not None:
        return link
    raise click.UsageError("Give either a customer's id or --link ORDER PERSON.")


COMMANDS = (export_person, erase, access_log, journal)
