"""Commands for the GDPR."""

import json
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import click

from dedup.domain.errors import BadInput
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.customers import print_dossier
from dedup.entrypoints.cli.output import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from dedup import DataCleaning, ErasureReport, Expiry

_id = click.argument("customer_id", metavar="[ID]", type=int, required=False)
_link = click.option("--link", nargs=2, metavar="ORDER PERSON", help="For a skipped person.")
_yes = click.option("--yes", is_flag=True, help="Do not ask.")
_DAY = click.DateTime(["%Y-%m-%d"])
_JOURNAL_FORMAT = 1
_WHOSE = {
    "own": "nobody else uses it without them",
    "orderer": "it is another person's",
    "elsewhere": "someone has it on an order without them",
    "household": "someone who lives with them has it",
    "agency": "it is an agency's",
    "operator": "you chose so",
}
_WHY = {"column": "a personal column", "text": "text that is no catalogue data"}


@click.command("export-person")
@_id
@_link
@click.option("--doubtful", is_flag=True, help="List the texts that may be about someone else.")
@click.option("--include", multiple=True, metavar="TEXT_ID", help="Export this one of them too.")
@options.operator_option
def export_person(
    customer_id: int | None,
    link: tuple[str, str] | None,
    doubtful: bool,
    include: tuple[str, ...],
    operator: str,
) -> None:
    """Print all of a person's records, and nobody else's data, as JSON."""
    privacy, subject = options.connect().privacy, _subject(customer_id, link)
    if doubtful:
        rows = map(attrs.astuple, privacy.doubtful_texts(subject, operator=operator))
        print_table(rows, ("text id", "order", "item", "column", "text"))
    else:
        print_json(privacy.export(subject, operator=operator, include=include))


@click.command()
@_id
@_link
@click.option("--keep", multiple=True, metavar="CONTACT", help="Leave it on the others' rows.")
@click.option("--remove", multiple=True, metavar="CONTACT", help="Take it off the others' rows.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and stop.")
@_yes
@options.operator_option
@options.analytics_option
def erase(
    customer_id: int | None,
    link: tuple[str, str] | None,
    keep: tuple[str, ...],
    remove: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    operator: str,
) -> None:
    """Remove a person's data for good. Their orders stay, with no customer id."""
    dedup, subject = options.connect(), _subject(customer_id, link)
    # Refuses a retired id before anything is shown.
    planned = dedup.privacy.preview_erasure(subject, keep=keep, remove=remove)
    # With --yes the output may be a script's log, where the person must not live on.
    if dry_run or not yes:
        print_dossier(dedup.privacy.view(subject, operator=operator))
        _print_plan(planned)
        if dry_run:
            return
        click.confirm("Erase this person? It cannot be undone", abort=True, err=True)
    seen = None if yes else planned.fingerprint
    report = dedup.privacy.erase(subject, operator=operator, keep=keep, remove=remove, seen=seen)
    say(f"Erased: {_listed(report.erased)}")
    if report.related:
        say(f"Still carrying the same contacts or name: {_listed(report.related)}")
    dedup.process()


@click.command()
@click.option("--years", type=int, metavar="N", help="[default: retention.years]")
@click.option("--column", metavar="NAME", help="Count from this date in the order's data.")
@click.option("--dry-run", is_flag=True, help="Count them, and erase nobody.")
@_yes
@options.json_option
@options.operator_option
@options.analytics_option
def expire(
    years: int | None, column: str | None, dry_run: bool, yes: bool, as_json: bool, operator: str
) -> None:
    """Erase everyone whose latest order is over N years old. It can be stopped and run again."""
    dedup = options.connect()
    years = dedup.settings.retention.years if years is None else years
    column = column or dedup.settings.retention.column
    if years is None:
        raise click.UsageError("Give --years N, or set retention.years.")
    with progress_bar() as progress:
        result = dedup.privacy.expire(
            years,
            column=column,
            dry_run=dry_run,
            operator=operator,
            progress=progress,
            confirm=None if yes else _confirm_expiry,
        )
        if not dry_run:
            dedup.process(progress=progress)
    if as_json:
        print_json(result)
        return
    say(f"{'Would erase' if dry_run else 'Erased'} {_counted(result)}.")
    if result.undated:
        say(f"People who never expire, as an order of theirs has no date: {result.undated:,}.")


@click.command("clean-order-data")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Leave this column as it is.")
@click.option("--dry-run", is_flag=True, help="List the columns, and remove nothing.")
@_yes
@options.json_option
@options.operator_option
@options.analytics_option
def clean_order_data(
    keep: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool, operator: str
) -> None:
    """Remove notes, links and other free text from the order data that is already stored."""
    dedup = options.connect()
    clean = partial(dedup.privacy.clean_order_data, keep=keep, operator=operator)
    if not (yes or dry_run) and (planned := clean(dry_run=True)).orders:
        _print_cleaning(planned, "Would clean")
        click.confirm("Remove these values? It cannot be undone", abort=True, err=True)
    with progress_bar() as progress:
        result = clean(dry_run=dry_run, progress=progress)
        if not dry_run:
            dedup.process(progress=progress)
    if as_json:
        print_json(result)
    else:
        _print_cleaning(result, "Would clean" if dry_run else "Cleaned")
    if not dry_run and (waiting := dedup.status().outbox):
        say(f"Analytics holds the old values until {waiting:,} queued orders are sent.", err=True)


@click.group("seat-blocks")
def seat_blocks() -> None:
    """The first release's erasures, which block whoever sits in the erased person's seat."""


@seat_blocks.command("list")
@options.json_option
def list_seat_blocks(as_json: bool) -> None:
    """List the blocked seats."""
    blocks = options.connect().privacy.seat_blocks()
    if as_json:
        print_json(
            [
                {**block.key._asdict(), "at": block.at, "operator": block.operator}
                for block in blocks
            ]
        )
    else:
        rows = ((*block.key, f"{block.at:%Y-%m-%d}", block.operator) for block in blocks)
        print_table(rows, ("order", "person", "erased on", "by"))


@seat_blocks.command()
@click.argument("link", nargs=2, metavar="ORDER PERSON")
@_yes
@options.operator_option
def lift(link: tuple[str, str], yes: bool, operator: str) -> None:
    """Open a blocked seat to whoever the order has there."""
    dedup = options.connect()
    if not yes:
        question = (
            "If the erased person is still in that seat, they will come back. Lift the block?"
        )
        click.confirm(question, abort=True, err=True)
    dedup.privacy.lift(link, operator=operator)
    say("Lifted. The seat's holder arrives when the order is next imported or reconciled.")


@click.command("access-log")
@click.option("--person", "customer_id", type=int, metavar="ID", help="About this customer.")
@_link
@click.option("--operator", metavar="NAME", help="By operators whose name holds this.")
@click.option("--action", metavar="ACTION", help="Such as view, search, export or erase.")
@click.option("--since", type=_DAY, metavar="DAY", help="From this day on, in UTC: 2026-01-31.")
@click.option("--until", type=_DAY, metavar="DAY", help="Up to and including this day.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=100, show_default=True)
@options.json_option
def access_log(
    customer_id: int | None,
    link: tuple[str, str] | None,
    operator: str | None,
    action: str | None,
    since: datetime | None,
    until: datetime | None,
    limit: int,
    as_json: bool,
) -> None:
    """List who viewed, exported or erased whom, newest first."""
    found = options.connect().privacy.access_log(
        limit=limit,
        person=None if customer_id is None and link is None else _subject(customer_id, link),
        operator=operator,
        action=action,
        since=since.date() if since else None,
        until=until.date() if until else None,
    )
    if as_json:
        print_json(found)
    else:
        rows = ((f"{entry.at:%Y-%m-%d %H:%M:%S}", *attrs.astuple(entry)[1:]) for entry in found)
        print_table(rows, ("when (UTC)", "who", "action", "subject"))


@click.group()
def journal() -> None:
    """Keep erasures and decisions across a restore. The file holds no names or contacts."""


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


def _print_plan(planned: "ErasureReport") -> None:
    say(f"To be erased, queued orders included: {_listed(planned.erased)}")
    if shared := [contact for contact in planned.contacts if contact.records]:
        say("Their contacts on other people's rows. Change that with --keep or --remove:")
        print_table(
            (
                "",
                found.value,
                "goes" if found.goes else "stays",
                _WHOSE[found.reason],
                found.records,
            )
            for found in shared
        )
    if planned.order_data:
        say("Order data to be withheld:")
        print_table(
            (
                "",
                found.order_id,
                found.column,
                _WHY.get(found.reason, f"holds someone's {found.reason.replace('_', ' ')}"),
            )
            for found in planned.order_data
        )
    if planned.related:
        say(f"Others who will still carry the same contacts or name: {_listed(planned.related)}")


def _print_cleaning(cleaning: "DataCleaning", verb: str) -> None:
    if cleaning.columns:
        print_table(cleaning.columns.items(), ("column", "orders"))
    say(f"{verb} {cleaning.orders:,} orders.")


def _confirm_expiry(due: "Expiry") -> bool:
    return click.confirm(f"Erase {_counted(due)}? It cannot be undone", abort=True, err=True)


def _counted(expiry: "Expiry") -> str:
    return (
        f"{expiry.customers:,} customers and {expiry.skipped:,} skipped people with no order "
        f"since {expiry.before}, of {expiry.people:,} people"
    )


def _listed(keys: Iterable[object]) -> str:
    return ", ".join(map(str, keys))


def _subject(customer_id: int | None, link: tuple[str, str] | None) -> int | tuple[str, str]:
    if customer_id is not None and link is None:
        return customer_id
    if customer_id is None and link is not None:
        return link
    raise click.UsageError("Give either a customer's id or --link ORDER PERSON.")


COMMANDS = (export_person, erase, expire, clean_order_data, seat_blocks, access_log, journal)
