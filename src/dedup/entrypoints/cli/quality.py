"""`dedup profile`."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.queries.quality import FieldQuality

_HEADER = ("field", "rows", "filled", "usable", "placeholders", "agency's", "unreadable", "common")


@click.command()
@options.json_option
def profile(as_json: bool) -> None:
    """Show how much of each field is filled and usable, by source and month."""
    fields = options.connect().profile()
    if as_json:
        print_json(fields)
        return
    if not fields:
        say("No orders are stored.")
    for source, own in groupby(fields, attrgetter("source")):
        _print_source(source, list(own))


def _print_source(source: str, fields: Sequence["FieldQuality"]) -> None:
    say(f"Source {source}" if source else "Orders without a source's name")
    print_table(map(_line, fields), _HEADER)
    say()
    say("Usable, by the month of the order. A ! marks a fall.")
    filled = [field for field in fields if field.filled and field.field != "ordered_at"]
    cells = [
        {it.month: _share(it.usable, it.rows) + " !" * field.fell_in(it) for it in field.by_month}
        for field in filled
    ]
    print_table(
        (
            [month or "no date", *(column.get(month) for column in cells)]
            for month in sorted(set[str]().union(*cells))
        ),
        ("month", *(field.field for field in filled)),
    )
    say()


def _line(field: "FieldQuality") -> list[object]:
    return [
        field.field,
        f"{field.rows:,}",
        *(_share(part, field.rows) for part in (field.filled, field.usable)),
        *(f"{rows:,}" for rows in (field.placeholders, field.agency, field.unreadable)),
        "; ".join(f"{it.value} ({it.rows:,})" for it in field.common),
    ]


def _share(part: int, rows: int) -> str:
    """Round down, so that 100% is all."""
    return f"{100 * part // rows}%" if rows else ""


COMMANDS = (profile,)
