"""Rows of an Excel workbook."""

import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any, BinaryIO

import openpyxl
from openpyxl.utils.escape import unescape

from dedup.adapters.files import limits
from dedup.adapters.files.cells import Number
from dedup.adapters.files.tables.header import SEARCHED_ROWS, most_found
from dedup.domain.errors import BadInput


def xlsx_rows(
    stream: BinaryIO, size: int, sheet: str | None, required: Collection[str]
) -> Iterator[list[str]]:
    with _damage_refused():
        # zipfile reads no more than a member declares, so the declared sizes can be trusted.
        with zipfile.ZipFile(stream) as archive:
            limits.check_size(size, sum(member.file_size for member in archive.infolist()))
        # openpyxl warns of styles and extensions that it drops; only values matter here.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets = {each.title: each for each in book.worksheets}
            title = _only(sheets, required) if sheet is None else _named(sheets, sheet)
            yield from _rows(sheets[title])


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except (BadInput, MemoryError):
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own lookups through.
        raise BadInput(
            "it is damaged, or is not an XLSX workbook. Save it again as XLSX or CSV."
        ) from error


def _named(titles: Collection[str], wanted: str) -> str:
    for title in titles:
        if title.strip().casefold() == wanted.strip().casefold():
            return title
    raise BadInput(f"it has no sheet {wanted!r}. Give --sheet one of: {', '.join(titles)}.")


def _only(sheets: dict[str, Any], required: Collection[str]) -> str:
    found = {
        title: most_found(list(islice(_rows(sheet), SEARCHED_ROWS)), required)
        for title, sheet in sheets.items()
    }
    complete = [title for title in found if found[title] == len(required)]
    if len(complete) > 1:
        raise BadInput(f"several sheets fit: {', '.join(complete)}. Choose one with --sheet.")
    return max(found, key=found.__getitem__)


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs declare a smaller range than they fill, which would hide rows.
    sheet.reset_dimensions()
    for cells in sheet.iter_rows():
        row = [_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value) if "_x00" in value else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time.min else value).isoformat()
    if isinstance(value, float):
        # Excel's own precision: the digits past it are noise, as in 0.30000000000000004.
        return Number(f"{value:.15g}")
    if isinstance(value, int):
        # The format 000000 shows 42 as 000042, and that is the id that people know.
        shown = cell.number_format
        return Number(str(value).zfill(0 if shown.strip("0") else len(shown)))
    return str(value)
