"""Builds orders from the source's rows. A row that cannot be read spoils only its own order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache, lru_cache, partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import attrs
import sqlalchemy as sa

from dedup.adapters.exchange import causes, values
from dedup.adapters.exchange.columns import Column, Kind
from dedup.adapters.exchange.mapping import MappedTable, SourceView
from dedup.adapters.exchange.order_data import filters_of
from dedup.adapters.sql.undecodable import Undecodable
from dedup.application.intake.screening import TOO_DEEP
from dedup.domain.codes import folded, mapped_gender, meanings
from dedup.domain.model.orders import (
    PASSENGER,
    SOLD,
    IncomingOrder,
    Item,
    Order,
    Person,
    UnreadableOrder,
)
from dedup.domain.normalisation.misreadings import UnknownZone
from dedup.domain.privacy.order_data import ColumnFilter

_Part = TypeVar("_Part", Person, Item)
_Value = TypeVar("_Value")

_PERSON_FIELDS = ["order_person_id", *(field.name for field in attrs.fields(Person)[1:-1])]
_REPEATING_FIELDS = ("order_person_id", "first_name", "last_name", "postal_code", "city")
_DIGITS = re.compile(r"([0-9]+)")
_birth_date = lru_cache(maxsize=50_000)(values.birth_date)


class OrderReader:
    """Reads one batch, in three queries inside the caller's transaction."""

    def __init__(self, snapshot: SourceView, order_ids: Set[str]) -> None:
        self._layout, self._setting = snapshot.exchange.layout, snapshot.exchange.setting
        self._exchange, self._order_ids = snapshot.exchange, order_ids
        self._identifier_names = snapshot.exchange.identifiers.readable
        self._zone = ZoneInfo(self._layout.time_zone)
        # Mapped anew each time, so that all runners notice a new column at the same moment.
        self._source = snapshot.tables()
        # The first fault found in each order.
        self._faults: dict[str, str] = {}
        self._shared: dict[Any, Any] = {}
        self._natural_key = cache(_natural_key)

    def read(self) -> list[IncomingOrder]:
        table = self._source.orders
        rows = self._rows(table, "status", "modified_at", "ordered_at", "currency", "total_amount")
        if not rows:
            return []
        people, items = self._people(), self._items()
        details = self._details_reader(table)
        statuses = meanings(self._layout.statuses)
        status = cache(lambda written: statuses.get(folded(written or ""), ""))
        instant = partial(values.instant, zone=self._zone)
        total = table.columns.get("total_amount")
        scale = total.scale if total else 0
        orders: dict[str, IncomingOrder] = {}
        for order_id, written, changed, placed, currency, price, *further in rows:
            if order_id not in self._order_ids:
                continue
            modified_at = self._parse(order_id, "modified_at", instant, changed)
            money = partial(values.money, currency=currency, scale=scale)
            amount, currency = self._parse(order_id, "total_amount", money, price) or (None, None)
            order = Order(
                order_id,
                people.get(order_id, ()),
                status(written),
                modified_at,
                self._parse(order_id, "ordered_at", instant, placed),
                amount,
                self._shared.setdefault(currency, currency),
                details(order_id, further),
                items.get(order_id, ()),
            )
            cause: str | None = None
            if order_id in orders:
                cause = causes.repeated_order(table.describe("order_id"))
            elif not order.status and not isinstance(written, Undecodable):
                cause = causes.unknown_status(table.describe("status"), written, self._setting)
            elif order.status in (SOLD, ""):
                # Of the rest only the status matters: a bad amount must not stop a cancellation.
                cause = self._faults.get(order_id)
            orders[order_id] = UnreadableOrder(order_id, cause, modified_at) if cause else order
        return list(orders.values())

    def _people(self) -> dict[str, list[Person]]:
        table = self._source.persons
        names = [name for name in self._identifier_names if name in table.columns]
        rows = self._rows(table, *_PERSON_FIELDS, *names)
        if not rows:
            return {}
        # Column by column, the loops run in C: a first load passes a million people through here.
        order_ids, *cells = zip(*rows, strict=True)
        del rows
        columns: dict[str, Any] = dict(zip(_PERSON_FIELDS, cells, strict=False))
        if names:
            columns["identifiers"] = (
                {name: text for name, text in zip(names, numbers, strict=True) if text} or None
                for numbers in zip(*cells[len(_PERSON_FIELDS) :], strict=True)
            )
        for field in _REPEATING_FIELDS:
            columns[field] = map(self._shared.setdefault, columns[field], columns[field])
        roles = {"": PASSENGER, **meanings(self._layout.roles)}
        columns["role"] = list(_each(columns["role"], lambda role: roles.get(folded(role or ""))))
        columns["gender"] = _each(columns["gender"], self._gender)
        columns["birth_date"] = list(
            _each(columns["birth_date"], lambda day: _birth_date(day, self._zone))
        )
        for order_id, born in zip(order_ids, columns["birth_date"], strict=True):
            if isinstance(born, UnknownZone):
                cause = causes.birth_date_without_zone(table.describe("birth_date"), self._setting)
                self._faults.setdefault(order_id, cause)
        if None in columns["role"]:
            cause = causes.unknown_role(table.describe("role"), self._setting)
            for order_id, role in zip(order_ids, columns["role"], strict=True):
                if role is None:
                    self._faults.setdefault(order_id, cause)
        people = map(Person, *columns.values())
        return self._by_order(table, "order_person_id", order_ids, people)

    def _gender(self, written: str | None) -> str | None:
        return mapped_gender(written, meanings(self._layout.genders))

    def _items(self) -> dict[str, list[Item]]:
        table = self._source.items
        if table is None:
            return {}
        rows = self._rows(table, "item_id")
        details, share = self._details_reader(table), self._shared.setdefault
        items = (Item(share(row[1], row[1]), details(row[0], row[2:])) for row in rows)
        return self._by_order(table, "item_id", [row[0] for row in rows], items)

    def _by_order(
        self, table: MappedTable, id_field: str, order_ids: Sequence[str], parts: Iterable[_Part]
    ) -> dict[str, list[_Part]]:
        grouped: dict[str, list[_Part]] = defaultdict(list)
        for order_id, part in zip(order_ids, parts, strict=True):
            grouped[order_id].append(part)
        # Most orders number their people alike, so few lists of ids need sorting.
        arrange = cache(self._arrangement)
        for order_id, group in grouped.items():
            if len(group) == 1 and group[0].id:
                continue
            positions = arrange(tuple([part.id for part in group]))
            if positions is None:
                self._faults.setdefault(order_id, causes.repeated_id(table.describe(id_field)))
            else:
                group[:] = [group[position] for position in positions]
        self._fault_other_spellings(table, grouped.keys() - self._order_ids)
        return grouped

    def _fault_other_spellings(self, table: MappedTable, strays: Set[str]) -> None:
        """A collation may take 'ab1 ' for 'AB1'. That order must not arrive without these rows."""
        if spellings := set(map(folded, strays)):
            cause = causes.other_spelling(table.describe("order_id"))
            for order_id in self._order_ids:
                if folded(order_id) in spellings:
                    self._faults.setdefault(order_id, cause)

    def _arrangement(self, ids: tuple[str, ...]) -> list[int] | None:
        if not all(ids) or len(set(ids)) < len(ids):
            return None
        return sorted(range(len(ids)), key=list(map(self._natural_key, ids)).__getitem__)

    def _details_reader(self, table: MappedTable) -> Callable[[str, Sequence[Any]], dict[str, Any]]:
        filters = filters_of(self._exchange, table)
        readers = [
            (column.name, _cell_reader(column, filters.get(column.name))) for column in table.copied
        ]

        def details(order_id: str, cells: Sequence[Any]) -> dict[str, Any]:
            found = {}
            for (name, read), cell in zip(readers, cells, strict=True):
                try:
                    if cell is not None and (value := read(cell)) is not None:
                        found[name] = value
                except ValueError:
                    cause = causes.unreadable_amount(f"{table.sql.name}.{name}")
                    self._faults.setdefault(order_id, cause)
                except RecursionError:
                    self._faults.setdefault(order_id, TOO_DEEP)
            return found

        return details

    def _parse(
        self, order_id: str, field: str, parse: Callable[[str | None], _Value], text: str | None
    ) -> _Value | None:
        try:
            return parse(text)
        except ValueError:
            cause = causes.unreadable_amount if field == "total_amount" else causes.unreadable_time
            self._faults.setdefault(order_id, cause(self._source.orders.describe(field)))
            return None

    def _rows(self, table: MappedTable, *fields: str) -> list[tuple[Any, ...]]:
        """Read each row's order id, these fields as text, and the copied columns."""
        fields = ("order_id", *fields)
        copied = (table.dialect.detail(column).label(None) for column in table.copied)
        query = sa.select(*map(table.as_text, fields), *copied).where(table.among(self._order_ids))
        rows, undecodable = table.dialect.fetch(query)
        selected = [*map(table.columns.get, fields), *table.copied]
        for row, position in undecodable:
            if column := selected[position]:
                self._faults.setdefault(row[0], causes.not_utf8(f"{table.sql.name}.{column.name}"))
        return rows


def _cell_reader(column: Column, keep: ColumnFilter | None) -> Callable[[Any], Any]:
    """Make what gives a further column's value, or None where that stays out."""
    read = values.detail_reader(column)
    # The cache also makes equal values one object; JSON values are mutable, so they stay apart.
    cached = lru_cache(0 if column.kind is Kind.JSON else None, typed=True)
    return cached((lambda cell: keep(read(cell))) if keep else read)


def _each(cells: Sequence[Any], read: Callable[[Any], _Value]) -> Iterable[_Value]:
    """Read every distinct value once."""
    return map({cell: read(cell) for cell in set(cells)}.__getitem__, cells)


def _natural_key(text: str) -> tuple[list[str], str]:
    """Sort P2 before P10, whatever the column's type and the database's collation."""
    parts = _DIGITS.split(text)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return parts, text
