"""Writes a table as an Excel workbook."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

# Excel's limits. The header takes one row of each sheet.
ROWS_PER_SHEET = 1_048_575
_LONGEST_EXACT_NUMBER = 10**15
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_xlsx(columns: Sequence[str], rows: Iterable[Iterable[object]], target: BinaryIO) -> None:
    book = Workbook(write_only=True)
    try:
        sheet = _add_sheet(book, columns)
        for count, row in enumerate(rows):
            if count and count % ROWS_PER_SHEET == 0:
                sheet = _add_sheet(book, columns)
            sheet.append([_cell(sheet, value) for value in row])
        with ZipFile(target, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    except BaseException:
        _abandon(book)
        raise


def _abandon(book: Any) -> None:
    """Close the sheets' temporary files, or each prints a traceback when it is collected."""
    for sheet in book.worksheets:
        # The first attempt can stop at the same fault, and leave the file to the second.
        with suppress(Exception):
            sheet.close()
        with suppress(Exception):
            sheet._writer.close()


def _add_sheet(book: Workbook, columns: Sequence[str]) -> Any:
    sheet = book.create_sheet(f"Sheet{len(book.sheetnames) + 1}")
    sheet.freeze_panes = "A2"
    # In a column of the default width, a date shows as ####.
    for number in range(1, len(columns) + 1):
        sheet.column_dimensions[get_column_letter(number)].width = 20
    sheet.append([_cell(sheet, name) for name in columns])
    return sheet


def _cell(sheet: Any, value: object) -> object:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, int) and abs(value) >= _LONGEST_EXACT_NUMBER:
        return str(value)
    if not isinstance(value, str):
        return value
    text = _NOT_IN_XML.sub("\ufffd", value)
    if not text.startswith(("=", "+", "-", "@", "#")):
        return text
    cell = WriteOnlyCell(sheet, text)
    # openpyxl would store =1+1 as a formula and #N/A as an error. The prefix outlasts an edit.
    cell.data_type = "s"
    cell.quotePrefix = True
    return cell
