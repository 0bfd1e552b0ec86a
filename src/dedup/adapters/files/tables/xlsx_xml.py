"""Streams a workbook's XML, at a cost that depends only on the cells that hold something.

openpyxl's own rows pad out to the last styled cell and keep every empty row in memory, and neither
it nor python-calamine tells a formula with no saved value from an empty cell.
"""

from collections.abc import Callable, Iterator
from typing import IO, TypeAlias
from xml.parsers import expat

from openpyxl.utils import column_index_from_string
from openpyxl.xml.constants import SHEET_MAIN_NS

from dedup.adapters.files import limits

# Gets a cell's attributes, its value (None if it has none) and whether it has a formula.
CellText: TypeAlias = Callable[[dict[str, str], str | None, bool], str]

_ROW, _CELL, _FORMULA, _VALUE, _TEXT, _SHARED_TEXT, _PRONUNCIATION = (
    f"{SHEET_MAIN_NS} {tag}" for tag in ("row", "c", "f", "v", "t", "si", "rPh")
)
_CHUNK = 1 << 16


def shared_texts(xml: IO[bytes]) -> list[str]:
    """Return the texts that cells refer to by number."""
    reader = _SharedTexts()
    while reader.feed(xml):
        pass
    return reader.texts


def sheet_rows(xml: IO[bytes], cell_text: CellText) -> Iterator[list[str]]:
    """Yield a sheet's rows from the first to the last filled one, each up to its last value."""
    reader, yielded, more = _Sheet(cell_text), 0, True
    while more:
        more = reader.feed(xml)
        for number, row in reader.filled_rows:
            yield from ([] for _ in range(yielded + 1, number))
            yield row
            yielded = max(number, yielded + 1)
        reader.filled_rows.clear()


class _Reader:
    """Gathers in `_value` the text of the elements that it is told to keep."""

    def __init__(self) -> None:
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters
        self._value: list[str] | None = None
        self._keeping = self._in_pronunciation = False

    def feed(self, xml: IO[bytes]) -> bool:
        """Parse one more chunk, and return whether there was one."""
        chunk = xml.read(_CHUNK)
        self._parser.Parse(chunk, not chunk)
        return bool(chunk)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in (_VALUE, _TEXT) and not self._in_pronunciation:
            self._value, self._keeping = self._value or [], True
        elif tag == _PRONUNCIATION:
            self._in_pronunciation = True

    def _characters(self, text: str) -> None:
        if self._keeping and self._value is not None:
            self._value.append(text)

    def _end(self, tag: str) -> None:
        self._keeping = False
        if tag == _PRONUNCIATION:
            self._in_pronunciation = False

    def _take_value(self) -> str | None:
        value, self._value = self._value, None
        return None if value is None else "".join(value)


class _SharedTexts(_Reader):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def _end(self, tag: str) -> None:
        if tag == _SHARED_TEXT:
            self.texts.append(self._take_value() or "")
        else:
            super()._end(tag)


class _Sheet(_Reader):
    def __init__(self, cell_text: CellText) -> None:
        super().__init__()
        self.filled_rows: list[tuple[int, list[str]]] = []
        self._cell_text = cell_text
        self._row: list[str] = []
        self._row_number = self._column_number = 0
        self._cell: dict[str, str] = {}
        self._has_formula = False

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == _CELL:
            self._cell, self._has_formula = attributes, False
            # A cell or a row that names no place follows the one before it.
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column_number = (
                column_index_from_string(letters) if letters else self._column_number + 1
            )
        elif tag == _ROW:
            self._row_number = int(float(attributes.get("r", self._row_number + 1)))
            self._column_number = 0
            limits.check_sheet_row(self._row_number)
        elif tag == _FORMULA:
            self._has_formula = True
        else:
            super()._start(tag, attributes)

    def _end(self, tag: str) -> None:
        if tag == _CELL:
            if text := self._cell_text(self._cell, self._take_value(), self._has_formula):
                self._put(text)
        elif tag == _ROW and self._row:
            self.filled_rows.append((self._row_number, self._row))
            self._row = []
        else:
            super()._end(tag)

    def _put(self, text: str) -> None:
        # All that is past the limit shares one place: it is only there to refuse a wide header.
        width = min(self._column_number, limits.MAX_COLUMNS + 1)
        self._row += [""] * (width - len(self._row))
        self._row[width - 1] = text
