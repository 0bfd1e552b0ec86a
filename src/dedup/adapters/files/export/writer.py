"""Writes a table as CSV, XLSX or JSON Lines, a row at a time."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import BinaryIO, Literal

import orjson

# Polish Excel splits a CSV at semicolons, so to it a cell also starts inside a value.
_FORMULA_START = re.compile(r"^(?=[\t\r]| *[-=+@])|(?<=[;\r\n])(?=\"*[-=+@])")
# These can call nothing, and scripts need them as they are: +48500100200, -12.50, lists of phones.
_ONLY_NUMBERS = re.compile(r"-[0-9]+(\.[0-9]+)?|\+[0-9]+([,;] ?\+[0-9]+)*")


def write_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    target: BinaryIO,
    format: Literal["csv", "xlsx", "jsonl"],
) -> None:
    """Write the header and the rows. `target` is left open, and need not be seekable."""
    if format == "csv":
        writer = csv.writer(codecs.getwriter("utf-8")(target, "replace"))
        writer.writerows(map(_csv_cell, row) for row in chain([columns], rows))
    elif format == "jsonl":
        for row in rows:
            record = dict(zip(columns, row, strict=True))
            target.write(orjson.dumps(record, default=_plain, option=orjson.OPT_APPEND_NEWLINE))
    else:
        from dedup.adapters.files.export.xlsx import write_xlsx  # openpyxl is slow to import.

        write_xlsx(columns, (map(_joined, row) for row in rows), target)


def _joined(value: object) -> object:
    return ";".join(value) if isinstance(value, list | tuple) else value


def _plain(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date):
        return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else str(_joined(value))


def _csv_cell(value: object) -> str:
    text = value if isinstance(value, str) else _plain(value)
    if _FORMULA_START.search(text) and not _ONLY_NUMBERS.fullmatch(text):
        return _FORMULA_START.sub("'", text)
    return text
