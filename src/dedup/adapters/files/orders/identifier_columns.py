"""Reads the columns that hold a PESEL, a passport or another identifier."""

import msgspec

from dedup.adapters.files import cells
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.misreadings import Unreadable

# A line of JSON may hold them all in one object, as the API does.
_TOGETHER = "identifiers"


class IdentifierColumns:
    """A file's identifier columns. They are about people, and so are never order data."""

    def __init__(self, header: Header, identifiers: Identifiers) -> None:
        self._identifiers = identifiers
        self._positions = [
            (name, position)
            for column, position in header.further.items()
            if (name := identifiers.in_column[column])
        ]
        self._together = header.further.get(_TOGETHER)
        # What the file calls them.
        self.names = {_TOGETHER, *filter(identifiers.in_column.__getitem__, header.further)}

    def read(self, batch: Batch) -> list[dict[str, str] | None]:
        """Return each row's identifiers. Of two columns for one, the first filled counts."""
        rows: list[dict[str, str] | None] = [None] * len(batch.rows)
        if self._together is not None:
            rows = batch.read(_TOGETHER, self._together, self._by_name)
        for name, position in self._positions:
            for index, cell in enumerate(batch.columns[position]):
                if cell and (number := _number(str(cell))):
                    rows[index] = {name: number, **(rows[index] or {})}
        return rows

    def _by_name(self, cell: str) -> dict[str, str] | None:
        try:
            given = (
                msgspec.json.decode(cell, type=dict[str, str | None])
                if cell.startswith("{")
                else {}
            )
        except msgspec.DecodeError:
            raise Unreadable('write them as {"pesel": "…"}, or give each its own column.') from None
        name_of = self._identifiers.in_column
        return {
            name: text for key, text in given.items() if text and (name := name_of[key])
        } or None


def _number(cell: str) -> str | None:
    """A number that a spreadsheet has rounded refuses no file: screening counts it as invalid."""
    try:
        return cells.identifier(cell)
    except Unreadable:
        return cells.text(cell)
