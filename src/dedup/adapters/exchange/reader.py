"""Builds orders from the source's rows. A row that cannot be read spoils only its own order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache, lru_cache, partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import attrs
import sqlalchemy as sa

from dedup.adapters.exchange import keys, values
from dedup.adapters.exchange.catalog import Column, Kind
from dedup.adapters.exchange.layout import SourceLayout, folded, meanings
from dedup.adapters.exchange.mapping import MappedTable, map_source
from dedup.adapters.sql.bulk import fetch_rows
from dedup.domain.model.orders import (
    PASSENGER,
    SOLD,
    IncomingOrder,
    Item,
    Order,
    Person,
    UnreadableOrder,
)

_Part = TypeVar("_Part", Person, Item)
_Value = TypeVar("_Value")

_PERSON_FIELDS = ["order_person_id", *(field.name for field in attrs.fields(Person)[1:-1])]
_REPEATING_FIELDS = ("order_person_id", "first_name", "last_name", "postal_code", "city")
_DIGITS = re.compile(r"([0-9]+)")
_CODE = re.compile(r"[\w -]{1,24}")
_birth_date = lru_cache(maxsize=50_000)(values.birth_date)


class OrderReader:
    """Reads one batch, in three queries inside the caller's transaction."""

    def __init__(
        self, connection: sa.Connection, layout: SourceLayout, order_ids: Set[str]
    ) -> None:
        self._connection = connection
        self._layout = layout
        self._order_ids = order_ids
        self._zone = ZoneInfo(layout.time_zone)
        # Mapped anew each time, so that all runners notice a new column at the same moment.
        self._source = map_source(connection, layout)
        self._faults: dict[str, str] = {}
        self._shared: dict[Any, Any] = {}
        self._natural_key = cache(_natural_key)

    def read(self) -> list[IncomingOrder]:
        table = self._source.orders
        rows = self._rows(
            table,
            *map(table.as_text, ("status", "modified_at", "ordered_at", "currency")),
            self._amount(table, table.columns.get("total_amount")),
            *self._copied(table),
        )
        if not rows:
            return []
        people, items = self._people(), self._items()
        details = self._details_reader(table)
        statuses = meanings(self._layout.statuses)
        status = cache(lambda written: statuses.get(folded(written or ""), ""))
        instant = partial(values.instant, zone=self._zone)
        total = table.columns.get("total_amount")
        amount = partial(values.amount, scale=total.scale if total else 0)
        orders: dict[str, IncomingOrder] = {}
        for order_id, written, changed, placed, currency, price, *further in rows:
            if order_id not in self._order_ids:
                continue
            modified_at = self._parse(order_id, "modified_at", instant, changed)
            order = Order(
                order_id,
                people.get(order_id, ()),
                status(written),
                modified_at,
                self._parse(order_id, "ordered_at", instant, placed),
                self._parse(order_id, "total_amount", amount, price),
                self._shared.setdefault(currency, currency),
                details(order_id, further),
                items.get(order_id, ()),
            )
            cause = None
            if order_id in orders:
                cause = f"{table.describe('order_id')} holds this id twice. Keep one row."
            elif not order.status:
                shown = f" ({written})" if _CODE.fullmatch(written or "") else ""
                cause = (
                    f"{table.describe('status')} holds an unknown status{shown}. "
                    "Add it to source.statuses, or correct the row."
                )
            elif order.status == SOLD:
                # Of the rest only the status matters: a bad amount must not stop a cancellation.
                cause = self._faults.get(order_id)
            orders[order_id] = UnreadableOrder(order_id, cause, modified_at) if cause else order
        return list(orders.values())

    def _people(self) -> dict[str, list[Person]]:
        table = self._source.persons
        rows = self._rows(table, *map(table.as_text, _PERSON_FIELDS))
        if not rows:
            return {}
        # Column by column, the loops run in C: a first load passes a million people through here.
        order_ids, *cells = zip(*rows, strict=True)
        del rows
        columns: dict[str, Any] = dict(zip(_PERSON_FIELDS, cells, strict=True))
        for field in _REPEATING_FIELDS:
            columns[field] = map(self._shared.setdefault, columns[field], columns[field])
        roles = {"": PASSENGER, **meanings(self._layout.roles)}
        columns["role"] = list(_each(columns["role"], lambda role: roles.get(folded(role or ""))))
        columns["gender"] = _each(columns["gender"], self._gender)
        columns["birth_date"] = _each(
            columns["birth_date"], lambda day: _birth_date(day, self._zone)
        )
        if None in columns["role"]:
            cause = (
                f"{table.describe('role')} holds an unknown role. "
                "Add it to source.roles; `dedup doctor` lists such values."
            )
            pairs = zip(order_ids, columns["role"], strict=True)
            self._faults.update((order_id, cause) for order_id, role in pairs if role is None)
        people = map(Person, *columns.values())
        return self._by_order(table.describe("order_person_id"), order_ids, people)

    def _gender(self, written: str | None) -> str | None:
        """A value that is not mapped passes as written; Stage1 may know it, or else says so."""
        meaning = meanings(self._layout.genders).get(folded(written or ""))
        if meaning == "female":
            return "K" if written == "K" else "F"
        return "M" if meaning else written

    def _items(self) -> dict[str, list[Item]]:
        table = self._source.items
        if table is None:
            return {}
        rows = self._rows(table, table.as_text("item_id"), *self._copied(table))
        details, share = self._details_reader(table), self._shared.setdefault
        items = (Item(share(row[1], row[1]), details(row[0], row[2:])) for row in rows)
        return self._by_order(table.describe("item_id"), [row[0] for row in rows], items)

    def _by_order(
        self, id_column: str, order_ids: Sequence[str], parts: Iterable[_Part]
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
                self._faults[order_id] = (
                    f"{id_column} is empty or repeats within the order. Give each row its own id."
                )
            else:
                group[:] = [group[position] for position in positions]
        return grouped

    def _arrangement(self, ids: tuple[str, ...]) -> list[int] | None:
        if not all(ids) or len(set(ids)) < len(ids):
            return None
        return sorted(range(len(ids)), key=list(map(self._natural_key, ids)).__getitem__)

    def _details_reader(self, table: MappedTable) -> Callable[[str, Sequence[Any]], dict[str, Any]]:
        # The cache also makes equal values one object; JSON values are mutable, so they stay apart.
        readers = [
            (
                column.name,
                lru_cache(0 if column.kind is Kind.JSON else None, typed=True)(
                    values.detail_reader(column)
                ),
            )
            for column in table.copied
        ]

        def details(order_id: str, cells: Sequence[Any]) -> dict[str, Any]:
            found = {}
            for (name, read), cell in zip(readers, cells, strict=True):
                if cell is not None:
                    try:
                        found[name] = read(cell)
                    except ValueError:
                        self._faults[order_id] = _unreadable(f"{table.sql.name}.{name}", "amount")
            return found

        return details

    def _parse(
        self, order_id: str, field: str, parse: Callable[[str | None], _Value], text: str | None
    ) -> _Value | None:
        try:
            return parse(text)
        except ValueError:
            expected = "amount" if field == "total_amount" else "date and time"
            self._faults[order_id] = _unreadable(self._source.orders.describe(field), expected)
            return None

    def _rows(self, table: MappedTable, *columns: sa.ColumnElement[Any]) -> list[tuple[Any, ...]]:
        wanted = keys.among(self._connection, table, self._order_ids)
        query = sa.select(table.as_text("order_id"), *columns).where(wanted)
        return fetch_rows(self._connection, query)

    def _copied(self, table: MappedTable) -> Iterable[sa.ColumnElement[Any]]:
        on_sqlite = self._connection.dialect.name == "sqlite"
        for column in table.copied:
            cell: sa.ColumnElement[Any] = table.sql.c[column.name]
            if column.kind is Kind.AMOUNT:
                yield self._amount(table, column)
            elif column.kind is Kind.JSON and not on_sqlite:
                yield sa.cast(sa.func.to_json(cell), sa.Text).label(None)
            elif column.kind in (Kind.INTEGER, Kind.FLOAT, Kind.BOOLEAN) or (
                on_sqlite and column.kind is Kind.OTHER
            ):
                yield cell.label(None)
            else:
                yield sa.cast(cell, sa.Text).label(None)

    def _amount(self, table: MappedTable, column: Column | None) -> sa.ColumnElement[Any]:
        if column is None:
            return sa.null().label(None)
        cell: sa.ColumnElement[Any] = table.sql.c[column.name]
        if column.kind is Kind.AMOUNT and self._connection.dialect.name == "postgresql":
            # As text, the money type carries a currency sign.
            cell = sa.cast(cell, sa.Numeric)
        return sa.cast(cell, sa.Text).label(None)


def _each(cells: Sequence[Any], read: Callable[[Any], _Value]) -> Iterable[_Value]:
    """Read every distinct value once."""
    return map({cell: read(cell) for cell in set(cells)}.__getitem__, cells)


def _natural_key(text: str) -> tuple[list[str], str]:
    """P2 comes before P10, whatever the column's type and the database's collation."""
    parts = _DIGITS.split(text)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return parts, text


def _unreadable(column: str, expected: str) -> str:
    return f"{column} is not a readable {expected}. Correct it in the source."
