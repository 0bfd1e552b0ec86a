"""Collects a chunk's rows under their orders."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from itertools import groupby
from typing import Any

import attrs

from dedup.adapters.files import cells
from dedup.adapters.files.orders.codes import FileCodes
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.domain.model.orders import PASSENGER, Person

ORDER_COLUMNS = (
    "status",
    "modified_at",
    "ordered_at",
    "total_amount",
    "currency",
    "cancelled",
    "person_status",
    "person_amount",
)
UNKNOWN_ROLE = "unknown"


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
    """Read a plain ISO date at once. Any other is left to `OrderPeople`."""
    value = cells.text(cell)
    try:
        return date.fromisoformat(value) if value and value[4:5] == "-" else value
    except ValueError:
        return value


def _role(codes: FileCodes, cell: str) -> str:
    word = cells.filled(cell)
    return (codes.role(word) or UNKNOWN_ROLE) if word else PASSENGER


def _gender(codes: FileCodes, cell: str) -> str | None:
    word = cells.text(cell)
    return word and (codes.gender(word) or word)


def _dialled(prefix: str, phone: str | None) -> str | None:
    code = "".join(filter(str.isdigit, cells.identifier(prefix) or "")).lstrip("0")
    is_national = phone and phone[0] in "(0123456789" and not phone.startswith("00")
    return f"+{code} {phone}" if code and is_national else phone


def _joined(*values: str | None) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, values))) or None


def _parsers(codes: FileCodes) -> dict[str, Callable[[str], object]]:
    """In the order of Person's fields."""
    return {
        "order_person_id": lambda cell: cells.identifier(cell) or "",
        "first_name": cells.name,
        "last_name": cells.name,
        "gender": partial(_gender, codes),
        "birth_date": _iso_date_or_text,
        "role": partial(_role, codes),
        "email": cells.text,
        "phone": cells.phone,
        "street": cells.text,
        "postal_code": cells.postal_code,
        "city": cells.text,
        "lde_id": cells.identifier,
    }


class OrderRows:
    """What some rows say, before their dates and amounts are read and their orders checked.

    `people` and `rows` have an entry for each row. A row with nobody has a person with no id.
    """

    def __init__(
        self,
        batch: Batch,
        header: Header,
        further: Iterable[str],
        identifiers: IdentifierColumns,
        codes: FileCodes,
    ) -> None:
        self.rows, known = batch.rows, header.known
        columns = []
        for name, parse in _parsers(codes).items():
            first, *more = (
                batch.read(header.name_of(name), at, _Parsed(parse).__getitem__)
                for at in (known.get(name), *header.more.get(name, ()))
            )
            if name == "phone" and "phone_prefix" in known:
                prefixes = batch.column(known["phone_prefix"])
                first, *more = (list(map(_dialled, prefixes, own)) for own in (first, *more))
            columns.append(list(map(_joined, first, *more)) if more else first)
        self.people: list[Person] = list(map(Person, *columns, identifiers.read(batch)))
        self.runs: dict[str, list[Run]] = {}
        positions = [known["order_id"], *map(known.get, ORDER_COLUMNS)]
        positions += [header.further[name] for name in further]
        stop = 0
        for typed, same in groupby(zip(*map(batch.column, positions), strict=True)):
            start, stop = stop, stop + len(list(same))
            self.runs.setdefault(typed[0], []).append(Run(typed[1:], start, stop))
