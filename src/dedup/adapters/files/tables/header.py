"""Finds a table's header, and the columns in it."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

import attrs

from dedup.adapters.files import limits
from dedup.adapters.files.cells import keyword, written
from dedup.adapters.files.words import meaning
from dedup.domain.errors import BadInput

# How far down a title and export details may push the header.
SEARCHED_ROWS = 50

_HINT = re.compile(r"\([^()]*\)\s*$|\[[^\[\]]*\]\s*$")


@attrs.frozen
class Header:
    row: int
    cells: Sequence[str]
    # Positions by dedup's name for the column, and by the file's own name for all others.
    known: dict[str, int]
    further: dict[str, int]


# Names the required columns that a table with this header may do without.
Excused: TypeAlias = Callable[[Header], Collection[str]]


def _column(cell: str) -> str | None:
    """`Płeć (K/M)` gives `gender`."""
    return meaning("columns", _HINT.sub("", cell[:200]))


def _found(row: Sequence[str], required: Collection[str]) -> int:
    return len({_column(cell) for cell in row[: limits.MAX_COLUMNS]}.intersection(required))


def most_found(top: Sequence[Sequence[str]], required: Collection[str]) -> int:
    """How many of the required columns the likeliest header among these rows has."""
    return max((_found(row, required) for row in top), default=0)


def find_header(
    top: Sequence[Sequence[str]], required: Collection[str], excused: Excused
) -> Header:
    names = ", ".join(required)
    if not any(cell.strip() for row in top for cell in row):
        raise BadInput(f"it is empty. It needs a header with {names}.")
    if not most_found(top, required):
        raise BadInput(
            f"none of its first {SEARCHED_ROWS} rows is a header with {names}. Add one, with "
            "commas, semicolons or tabs between the names, or check --encoding."
        )
    row, cells = max(enumerate(top, 1), key=lambda numbered: _found(numbered[1], required))
    if len(cells) > limits.MAX_COLUMNS:
        raise BadInput(f"row {row} has over {limits.MAX_COLUMNS} columns. Remove unused ones.")
    header = _name_columns(row, cells)
    there = {*header.known, *excused(header)}
    if missing := [name for name in required if name not in there]:
        raise BadInput(lacking(header, missing))
    return header


def lacking(header: Header, names: Sequence[str]) -> str:
    """Say that required columns are missing."""
    return (
        f"the header in row {header.row} has no column {', '.join(names)}. "
        "Add it, or rename the column that holds it."
    )


def _name_columns(row: int, cells: Sequence[str]) -> Header:
    header = Header(row, cells, {}, {})
    keywords = [keyword(cell) for cell in cells]
    for position, cell in enumerate(cells):
        name, columns = _column(cell), header.known
        # Beside `total_amount` itself, `amount` is some other amount.
        if name is None or (keyword(name) != keywords[position] and keyword(name) in keywords):
            name, columns = written(cell), header.further
        if name in header.known and columns is header.known:
            raise BadInput(
                f"in row {row}, columns {columns[name] + 1} and {position + 1} both mean {name}. "
                "Rename or remove one."
            )
        if name:
            columns.setdefault(name, position)
    return header
