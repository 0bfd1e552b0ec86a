"""Reads the columns that hold a PESEL, a passport or another identifier."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from dedup.adapters.files import cells
from dedup.adapters.files.tables.header import Header, lacking
from dedup.adapters.files.tables.table import Batch
from dedup.adapters.files.words import fields
from dedup.application.summary import LEFT_OUT
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.misreadings import Unreadable

# A line of JSON may hold them all in one object, as the API does.
_TOGETHER = "identifiers"
# What a number such as a PESEL encodes.
_ENCODED = ("gender", "birth_date")


class IdentifierColumns:
    """A file's identifier columns. They are about people, and so are never order data."""

    def __init__(self, header: Header, identifiers: Identifiers) -> None:
        self._header, self._identifiers = header, identifiers
        self._positions = [
            (name, position)
            for column, position in header.further.items()
            if (name := identifiers.in_column[column])
        ]
        for field in header.known.keys() - fields():
            if field not in identifiers.by_name:
                known = ", ".join(sorted({*fields(), *identifiers.further} - {"truth_id"}))
                raise BadInput(f'no field is called "{field}". Give --column one of: {known}.')
            self._positions.insert(0, (field, header.known[field]))
        self._together = header.further.get(_TOGETHER)
        # What the file calls them.
        self.names = {_TOGETHER, *filter(identifiers.in_column.__getitem__, header.further)}

    def uses(self) -> dict[int, tuple[str, str]]:
        """Say what became of these columns, by position."""
        read = [
            *self._positions,
            *([(_TOGETHER, at)] if (at := self._together) is not None else []),
        ]
        unread = LEFT_OUT, "a number that is read only once DEDUP_IDENTIFIER_KEY is set"
        return {at: (name, "") if self._identifiers.has_key else unread for name, at in read}

    def read(self, batch: Batch) -> list[dict[str, str] | None]:
        """Return each row's identifiers. Of two columns for one, the first filled counts."""
        rows: list[dict[str, str] | None] = [None] * len(batch.rows)
        if self._together is not None:
            rows = batch.read(_TOGETHER, self._together, self._by_name)
        for name, position in self._positions:
            for index, cell in enumerate(batch.column(position)):
                if cell and (number := _number(str(cell))):
                    rows[index] = {name: number, **(rows[index] or {})}
        return rows

    def may_replace(self) -> Sequence[str]:
        """Name the required columns that the file lacks, and that its numbers may stand in for."""
        names = self._identifiers.further if self._together is not None else dict(self._positions)
        is_checked = any(self._identifiers.by_name[name].check for name in names)
        return [name for name in _ENCODED if is_checked and name not in self._header.known]

    def count_replaced(self, rows: Iterable[Person]) -> Counter[bool]:
        """Count the people whose numbers encode the lacking columns, and those whose do not."""
        missing = self.may_replace()
        return Counter(self._encodes(who, missing) for who in (rows if missing else ()) if who.id)

    def require_replaced(self, replaced: Counter[bool]) -> None:
        """Refuse a file that lacks such a column, unless most of its people's numbers encode it.

        Otherwise a misnamed column would unlink everyone who has no number.
        """
        if not (missing := self.may_replace()):
            return
        if not self._identifiers.has_key:
            remedy = "A PESEL can stand in for it once DEDUP_IDENTIFIER_KEY is set."
        elif replaced[True] < replaced[False]:
            remedy = "A PESEL can stand in for it only if at least half of the people have one."
        else:
            return
        raise BadInput(f"{lacking(self._header, missing)} {remedy}")

    def _encodes(self, person: Person, fields: Sequence[str]) -> bool:
        given = (person.identifiers or {}).items()
        numbers = filter(None, (self._identifiers.hashed(name, text) for name, text in given))
        return any(all(getattr(number, field) for field in fields) for number in numbers)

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
