"""Rows of an Excel workbook."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from itertools import islice
from typing import BinaryIO
from zipfile import ZipFile, ZipInfo

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS
from openpyxl.xml.functions import fromstring

from dedup.adapters.files import limits
from dedup.adapters.files.tables.header import SEARCHED_ROWS, Header, Naming
from dedup.adapters.files.tables.xlsx_cells import NOT_CALCULATED, NumberFormat, WorkbookCells
from dedup.adapters.files.tables.xlsx_xml import shared_texts, sheet_rows
from dedup.domain.errors import BadInput

# openpyxl reports this as set wherever the workbook leaves it out.
_CALCULATE_ON_OPENING = re.compile(rb'fullCalcOnLoad="(1|true)"')
_STRICT = b"purl.oclc.org/ooxml"


class _Package(ZipFile):
    """Finds a part as Excel does: whatever the case of its name, and with either slash."""

    @cached_property
    def _parts(self) -> dict[str, ZipInfo]:
        return {part.filename.replace("\\", "/").lower(): part for part in self.infolist()}

    def getinfo(self, name: str) -> ZipInfo:
        return self._parts[name.replace("\\", "/").lower()]

    def __contains__(self, name: str) -> bool:
        return name.replace("\\", "/").lower() in self._parts


class Workbook:
    """An XLSX file. openpyxl reads its list of sheets and its styles."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        # openpyxl warns of styles and extensions that it drops; only values matter here.
        with _damage_refused(), warnings.catch_warnings(action="ignore", category=UserWarning):
            package = ExcelReader(stream, keep_links=False)
            self._archive = package.archive = archive = _Package(stream)
            package.valid_files = archive  # type: ignore[assignment]
            # zipfile reads no more than a member declares, so the declared sizes can be trusted.
            limits.check_size(size, sum(member.file_size for member in archive.infolist()))
            package.read_manifest()
            if _STRICT in archive.read("_rels/.rels"):
                raise BadInput(
                    "it is saved as Strict Open XML. Save it as an ordinary Excel Workbook "
                    "(.xlsx), or as CSV."
                )
            package.read_workbook()
            self._sheets = {
                sheet.name: part.target
                for sheet, part in package.parser.find_sheets()
                if part.Type.endswith("/worksheet") and part.target in package.valid_files
            }
            texts = package.package.find(SHARED_STRINGS)  # type: ignore[no-untyped-call]
            self._cells = WorkbookCells(
                shared_texts(archive.open(texts.PartName[1:])) if texts else (),
                _number_formats(archive),
                package.wb.epoch,
                bool(_CALCULATE_ON_OPENING.search(archive.read(package.parser.workbook_part_name))),
            )

    @property
    def day_zero(self) -> date:
        """The day from which its day numbers count: in 1899, or in 1904 for old Macs."""
        return self._cells.epoch.date()

    def rows(self, sheet: str | None, naming: Naming) -> Iterator[list[str]]:
        """Yield the rows of the named sheet, or of the only one with the required columns."""
        with _damage_refused():
            title = self._only(naming) if sheet is None else _named(self._sheets, sheet)
            yield from self._rows(title)

    def _only(self, naming: Naming) -> str:
        found = {
            title: naming.most_found(list(islice(self._rows(title), SEARCHED_ROWS)))
            for title in self._sheets
        }
        most = max(found.values())
        best = [title for title in found if found[title] == most]
        # Some of the required columns may yet be excused.
        if len(best) > 1 and most > len(naming.required) / 2:
            raise BadInput(f"several sheets fit: {', '.join(best)}. Choose one with --sheet.")
        return best[0]

    def _rows(self, title: str) -> Iterator[list[str]]:
        with self._archive.open(self._sheets[title]) as xml:
            yield from sheet_rows(xml, self._cells.text)


def under_header(rows: Iterator[list[str]], header: Header) -> Iterator[list[str]]:
    """Cut rows to the table's width, and refuse a formula whose missing value would be read."""
    for number, row in enumerate(rows, header.row + 1):
        # A note beside the table shifts nothing.
        del row[len(header.cells) :]
        if NOT_CALCULATED in row:
            _require_values(number, row, header)
            row[:] = ["" if cell == NOT_CALCULATED else cell for cell in row]
        yield row


def _require_values(number: int, row: list[str], header: Header) -> None:
    filled = {name: row[at] for name, at in header.known.items() if at < len(row) and row[at]}
    # The sum under the table is nobody's amount.
    if "order_person_id" not in filled:
        filled.pop("total_amount", None)
    for name, cell in filled.items():
        if cell == NOT_CALCULATED:
            raise BadInput(
                f"row {number}, {header.name_of(name)}: "
                f"cell {get_column_letter(header.known[name] + 1)}{number} "
                "is a formula with no saved value. Open the workbook in a spreadsheet program, "
                "let it calculate, and save it."
            )


def _number_formats(archive: _Package) -> dict[str, NumberFormat]:
    if ARC_STYLE not in archive:
        return {}
    styles = Stylesheet.from_tree(fromstring(archive.read(ARC_STYLE)))  # type: ignore[arg-type]
    codes = BUILTIN_FORMATS | dict(enumerate(styles.number_formats, BUILTIN_FORMATS_MAX_SIZE))
    return {
        str(number): NumberFormat.of(codes.get(style.numFmtId, "General"))
        for number, style in enumerate(styles.cell_styles)
    }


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
