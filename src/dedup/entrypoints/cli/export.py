"""`dedup export`: the customer ids as a table."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Literal

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.customers import PROFILE

_LINK_COLUMNS = (
    "order_id",
    "order_person_id",
    "customer_id",
    "needs_review",
    "skip_reason",
    "household_id",
)
_SQLITE = b"SQLite format 3"
Format = Literal["csv", "xlsx", "jsonl"]
_FORMATS: dict[str, Format] = {"csv": "csv", "xlsx": "xlsx", "jsonl": "jsonl"}


@click.command()
@click.option("--customers", is_flag=True, help="A row for each customer, with personal data.")
@click.option("--households", is_flag=True, help="A row for each household, and whom to write to.")
@click.option("--format", "kind", type=click.Choice(list(_FORMATS)), help="[default: csv]")
@click.option("-o", "--output", type=Path, help="A file; its suffix sets the format.")
@options.operator_option
def export(
    customers: bool, households: bool, kind: str | None, output: Path | None, operator: str
) -> None:
    """Print a row for each person on a sold order, with their customer id."""
    if kind == "xlsx" and output is None and sys.stdout.isatty():
        raise click.UsageError("A workbook is not for the terminal. Give --output.")
    refuse_a_database(output, "--output")
    if customers and households:
        raise click.UsageError("Give --customers or --households, not both.")
    dedup = options.connect()
    if households:
        from dedup.application.queries.mailings import Mailing

        dedup.privacy.record("export", "all customers", operator=operator)
        write_rows(Mailing._fields, dedup.mailings(), output, kind)
        return
    if not customers:
        write_rows(_LINK_COLUMNS, dedup.export(), output, kind)
        return
    dedup.privacy.record("export", "all customers", operator=operator)
    profile, homes = attrgetter("id", *PROFILE), dedup.household_ids()
    rows = (
        (
            *profile(customer),
            len(customer.links),
            contacts.best_email,
            contacts.best_phone,
            homes.get(customer.id),
        )
        for customer, contacts in dedup.customers_with_contacts()
    )
    write_rows(
        ("customer_id", *PROFILE, "links", "best_email", "best_phone", "household_id"),
        rows,
        output,
        kind,
    )


def refuse_a_database(output: Path | None, flag: str) -> None:
    """Keep a slip of the hand from replacing the store with a table."""
    if output and output.is_file():
        with output.open("rb") as existing:
            if existing.read(len(_SQLITE)) == _SQLITE:
                raise click.UsageError(f"{output} is a database. Give another {flag}.")


def write_rows(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    output: Path | None,
    kind: str | None = None,
) -> None:
    """Write a table to a file, whose suffix sets the format unless `kind` does, or print it."""
    from dedup.adapters.files.export.replacing import replacing
    from dedup.adapters.files.export.writer import write_table

    chosen = _FORMATS.get(kind or (output.suffix[1:].lower() if output else ""), "csv")
    # A store that cannot be read must not leave a header behind.
    rest = iter(rows)
    first = list(islice(rest, 1))
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as target:
        write_table(columns, chain(first, rest), target, chosen)
        target.flush()


COMMANDS = (export,)
