"""Rows of text with commas, semicolons or tabs between the cells."""

import csv
import threading
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from dedup.adapters.files import limits
from dedup.adapters.files.tables.header import SEARCHED_ROWS, Naming
from dedup.domain.errors import BadInput

_FIELD_LIMIT_LOCK = threading.Lock()


def csv_rows(lines: Iterator[str], naming: Naming) -> Iterator[list[str]]:
    top = list(islice(lines, SEARCHED_ROWS))
    delimiter = max(",;\t", key=lambda each: _columns_found(top, each, naming))
    lines = chain(top, lines)
    for row, line in enumerate(lines, 1):
        if '"' in line:
            yield _quoted(line, lines, delimiter, row)
        else:
            # Twice as fast as the csv module, and the same without quotes.
            yield line.rstrip("\r\n").split(delimiter)


def _columns_found(top: list[str], delimiter: str, naming: Naming) -> int:
    starts = (line[:100_000] for line in top)
    return naming.most_found(_records(starts, delimiter, SEARCHED_ROWS, strict=False))


def _quoted(line: str, below: Iterator[str], delimiter: str, row: int) -> list[str]:
    try:
        # Strict, or a quote that is never closed would silently swallow the rows below it.
        return _records(chain([line], below), delimiter, 1, strict=True)[0]
    except csv.Error:
        # Text after a closing quote, as in `"Jan" ,`, is harmless if the line is whole.
        cells = _records([line.rstrip("\r\n") + "\n"], delimiter, 1, strict=False)[0]
        if cells[-1].endswith("\n"):
            raise BadInput(
                f"row {row} opens a quote that is not closed. Close or remove it."
            ) from None
        return cells


def _records(lines: Iterable[str], delimiter: str, count: int, strict: bool) -> list[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    # The csv module has one limit for the whole process, so it is only borrowed.
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(limits.MAX_LINE)
        try:
            return list(islice(reader, count))
        finally:
            csv.field_size_limit(before)
