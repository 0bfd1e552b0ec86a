"""`dedup export`: the customer ids as a table."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.customers import PROFILE

_LINK_COLUMNS = ("order_id", "order_person_id", "customer_id", "needs_review", "skip_reason")
_SQLITE = b"SQLite format 3"
Format = Literal["csv", "xlsx", "jsonl"]
_FORMATS: dict[str, Format] = {"csv": "csv", "xlsx": "xlsx", "jsonl": "jsonl"}


@click.command()
@click.option("--customers", is_flag=True, help="A row for each customer, with personal data.")
@click.option("--format", "kind", type=click.Choice(list(_FORMATS)), help="[default: csv]")
@click.option("-o", "--output", type=Path, help="A file; its suffix sets the format.")
@options.operator_option
def export(customers: bool, kind: str | None, output: Path | None, operator: str) -> None:
    """Print a row for each person on a sold order, with their customer id."""
    from dedup.adapters.files.export.replacing import replacing
    from dedup.adapters.files.export.writer import write_table

    chosen = _FORMATS.get(kind or (output.suffix[1:].lower() if output else ""), "csv")
    if chosen == "xlsx" and output is None and sys.stdout.isatty():
        raise click.UsageError("A workbook is not for the terminal. Give --output.")
    if output and output.is_file():
        with output.open("rb") as existing:
            if existing.read(len(_SQLITE)) == _SQLITE:
                raise click.UsageError(f"{output} is a database. Give another --output.")
    dedup = options.connect()
    columns: Sequence[str] = _LINK_COLUMNS
    rows: Iterable[Sequence[object]] = dedup.export()
    if customers:
        dedup.privacy.record("export", "all customers", operator=operator)
        columns = ("customer_id", *PROFILE, "links")
        rows = (
            (one.id, *(getattr(one, name) for name in PROFILE), len(one.links))
            for one in dedup.customers()
        )
    # A store that cannot be read must not leave a header behind.
    rows = chain(list(islice(rows, 1)), rows)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as target:
        write_table(columns, rows, target, chosen)
        target.flush()


COMMANDS = (export,)
