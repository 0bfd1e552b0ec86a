"""Collects a table's rows under their orders."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import groupby, repeat
from typing import Any

import attrs

from dedup.adapters.files import cells
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.adapters.files.words import meaning
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import PASSENGER, Person
from dedup.domain.normalisation.misreadings import Unreadable

ORDER_COLUMNS = ("status", "modified_at", "ordered_at", "total_amount", "currency")
UNKNOWN_ROLE = "unknown"

_FILLER = re.compile(
    r"\W+|((grand |sub)?total|sum[ay]?|razem|[łl][ąa]cznie|og[óo][łl]em)(:.*)?"
    r"|(generated|exported|wygenerowano|wydrukowano)\W.*",
    re.IGNORECASE,
)


@attrs.define(weakref_slot=False)
class Run:
    """Adjacent rows that say the same about their order: `people[start:stop]`."""

    # As typed: `ORDER_COLUMNS`, then the further columns.
    cells: tuple[str, ...]
    start: int
    stop: int


class _Parsed(dict[str, Any]):
    """Parses each distinct cell once, so equal values are also one object in memory."""

    __slots__ = ("_parse",)

    def __init__(self, parse: Callable[[str], object]) -> None:
        self._parse = parse

    def __missing__(self, cell: str) -> object:
        value = self[cell] = self._parse(str(cell))
        return value


def _iso_date_or_text(cell: str) -> date | str | None:
    """Read a plain ISO date at once. Any other waits for the file's other dates."""
    value = cells.text(cell)
    try:
        return date.fromisoformat(value) if value and value[4:5] == "-" else value
    except ValueError:
        return value


def _role(cell: str) -> str:
    word = cells.filled(cell)
    return (meaning("roles", word) or UNKNOWN_ROLE) if word else PASSENGER


# In the order of Person's fields.
_PERSON_COLUMNS: dict[str, Callable[[str], object]] = {
    "order_person_id": lambda cell: cells.identifier(cell) or "",
    "first_name": cells.name,
    "last_name": cells.name,
    "gender": cells.text,
    "birth_date": _iso_date_or_text,
    "role": _role,
    "email": cells.text,
    "phone": cells.phone,
    "street": cells.text,
    "postal_code": cells.postal_code,
    "city": cells.text,
    "lde_id": cells.identifier,
}


class OrderRows:
    """What a file says, before its dates and amounts are settled and its orders checked.

    `people` and `rows` have an entry for each row. A row with nobody has a person with no id.
    """

    def __init__(
        self, header: Header, further: Iterable[str], identifiers: IdentifierColumns
    ) -> None:
        self._identifiers = identifiers
        self.people: list[Person] = []
        self.rows = array("I")
        self.runs: dict[str, list[Run]] = {}
        self._known = header.known
        self._order_positions = [
            *map(header.known.get, ORDER_COLUMNS),
            *(header.further[name] for name in further),
        ]
        self._parsed = {name: _Parsed(parse) for name, parse in _PERSON_COLUMNS.items()}

    def add(self, batch: Batch) -> None:
        start = len(self.people)
        self.rows.extend(batch.rows)
        columns = [self._column(batch, name) for name in _PERSON_COLUMNS]
        self.people.extend(map(Person, *columns, self._identifiers.read(batch)))
        about_order = (
            repeat("") if at is None else batch.columns[at] for at in self._order_positions
        )
        order_ids = batch.columns[self._known["order_id"]]
        shared: dict[str, str] = {}
        for typed, same in groupby(zip(order_ids, *about_order, strict=False)):
            stop = start + len(list(same))
            about = typed[1:]
            self._add_run(typed[0], tuple(map(shared.setdefault, about, about)), start, stop)
            start = stop

    def finish(self) -> set[str]:
        """Free the parsers' memory, and return the birth dates that are still text."""
        typed = {value for value in self._parsed["birth_date"].values() if isinstance(value, str)}
        self._parsed.clear()
        return typed

    def _column(self, batch: Batch, name: str) -> Sequence[Any]:
        parsed = self._parsed[name]
        if name not in self._known:
            return [parsed[""]] * len(batch.rows)
        return batch.read(name, self._known[name], parsed.__getitem__)

    def _add_run(self, id_cell: str, typed: tuple[str, ...], start: int, stop: int) -> None:
        try:
            order_id = cells.identifier(str(id_cell))
        except Unreadable as error:
            raise BadInput(f"row {self.rows[start]}, order_id: {error}") from None
        if order_id is None or _FILLER.fullmatch(order_id):
            named = [i for i in range(start, stop) if _names_someone(self.people[i])]
            # An empty row, a row of units, or the sum or a note under the table.
            if not named and not meaning("statuses", typed[0]):
                return
            if order_id is None:
                row = self.rows[named[0] if named else start]
                raise BadInput(f"row {row} has no order_id. Fill it in, or remove the row.")
        runs = self.runs.get(order_id)
        if runs is None:
            self.runs[order_id] = [Run(typed, start, stop)]
        else:
            # In a file sorted by surname each row is a run, so keep one copy of the cells.
            runs.append(Run(runs[0].cells if typed == runs[0].cells else typed, start, stop))


def _names_someone(person: Person) -> bool:
    return any(map(str.isalpha, f"{person.first_name or ''}{person.last_name or ''}"))
