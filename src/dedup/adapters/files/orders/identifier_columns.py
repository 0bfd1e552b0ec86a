"""Reads the columns that hold a PESEL, a passport or another identifier."""

from dedup.adapters.files import cells
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.misreadings import Unreadable


class IdentifierColumns:
    """A file's identifier columns. They are about people, and so are never order data."""

    def __init__(self, header: Header, identifiers: Identifiers) -> None:
        # The identifier's name, by the column's name in the file.
        self.names = {
            column: name for column in header.further if (name := identifiers.in_column[column])
        }
        self._positions = [(name, header.further[column]) for column, name in self.names.items()]

    def read(self, batch: Batch) -> list[dict[str, str] | None]:
        """Return each row's identifiers. Of two columns for one, the first filled counts."""
        rows: list[dict[str, str] | None] = [None] * len(batch.rows)
        for name, position in self._positions:
            for index, cell in enumerate(batch.columns[position]):
                if cell and (number := _number(str(cell))):
                    rows[index] = {name: number, **(rows[index] or {})}
        return rows


def _number(cell: str) -> str | None:
    """A number that a spreadsheet has rounded refuses no file: screening counts it as invalid."""
    try:
        return cells.identifier(cell)
    except Unreadable:
        return cells.text(cell)
