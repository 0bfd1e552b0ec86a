"""What all the keyed tables do alike, each in one statement."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa

from dedup.adapters.sql.bulk import fetch_rows, insert_rows
from dedup.adapters.sql.statements import also_among, among, listed, run
from dedup.adapters.store.rows import Row

K = TypeVar("K")
V = TypeVar("V")

_PAGE = 10_000


def among_pairs(
    first: sa.ColumnElement[Any], second: sa.ColumnElement[Any]
) -> sa.ColumnElement[bool]:
    """Match rows by two columns. The first picks them by its index, and joined text does the rest.

    Doubling the first's colons keeps that text unambiguous. Its length would not do, because a
    SQL_ASCII database counts bytes.
    """
    joined = sa.func.replace(sa.cast(first, sa.Text), ":", "::", type_=sa.Text) + ":." + second
    return among(first) & also_among(joined, "pairs")


def listed_pairs(connection: sa.Connection, pairs: Collection[tuple[Any, str]]) -> dict[str, str]:
    """Write the parameters of `among_pairs`."""
    joined = [f"{str(left).replace(':', '::')}:.{right}" for left, right in pairs]
    firsts = {left for left, _ in pairs}
    return {"values": listed(connection, firsts), "pairs": listed(connection, joined)}


class _ByKey(NamedTuple):
    select: sa.Executable
    delete: sa.Executable
    delete_returning: sa.Executable


@cache
def _by_key(table: sa.Table) -> _ByKey:
    first, *rest = table.primary_key.columns
    with_keys = among_pairs(first, *rest) if rest else among(first)
    deletion = table.delete().where(with_keys)
    return _ByKey(table.select().where(with_keys), deletion, deletion.returning(table))


@cache
def _by_column(column: sa.Column[Any]) -> sa.Executable:
    return column.table.select().where(among(column))


class KeyedTable(Generic[K, V]):
    def __init__(
        self,
        connection: sa.Connection,
        table: sa.Table,
        key: Callable[[V], K],
        row_of: Callable[[V], Row],
        value_of: Callable[[Row], V],
    ) -> None:
        self._connection, self._table = connection, table
        self._key, self._row_of, self._value_of = key, row_of, value_of
        self._by_key = _by_key(table)

    def get_many(self, keys: Collection[K]) -> dict[K, V]:
        found = self._select(self._by_key.select, **self._listed(keys)) if keys else []
        return {self._key(value): value for value in found}

    def add_many(self, values: Iterable[V]) -> None:
        insert_rows(self._connection, self._table, map(self._row_of, values))

    def save_many(self, values: Collection[V]) -> None:
        self.remove_many([self._key(value) for value in values])
        self.add_many(values)

    def remove_many(self, keys: Collection[K]) -> None:
        if keys:
            run(self._connection, self._by_key.delete, **self._listed(keys))

    def page(self, after: K | None, limit: int) -> list[V]:
        key_columns = list(self._table.primary_key.columns)
        query = self._table.select().order_by(*key_columns).limit(limit)
        if isinstance(after, tuple):
            query = query.where(sa.tuple_(*key_columns) > tuple(after))
        elif after is not None:
            query = query.where(key_columns[0] > after)
        return self._select(query)

    def all(self) -> Iterator[V]:
        after = None
        while page := self.page(after, _PAGE):
            yield from page
            after = self._key(page[-1])

    def count(self) -> int:
        return self._connection.scalar(sa.select(sa.func.count()).select_from(self._table)) or 0

    def of_orders(self, order_ids: Collection[str]) -> list[V]:
        return self._where_any(self._table.c.order_id, order_ids)

    def ignoring_writes(self) -> "KeyedTable[K, V]":
        return _Unchanging(self._connection, self._table, self._key, self._row_of, self._value_of)

    def _where_any(self, column: sa.Column[Any], values: Collection[Any]) -> list[V]:
        if not values:
            return []
        return self._select(_by_column(column), values=listed(self._connection, values))

    def _rows_where(self, column: sa.Column[Any], values: Collection[Any]) -> list[Row]:
        """Read the driver's own tuples, for a caller that decodes only some of each."""
        wanted = listed(self._connection, values)
        return fetch_rows(self._connection, _by_column(column), values=wanted) if values else []

    def _listed(self, keys: Collection[Any]) -> dict[str, str]:
        if len(self._table.primary_key) == 1:
            return {"values": listed(self._connection, keys)}
        return listed_pairs(self._connection, keys)

    def _select(self, query: sa.Executable, **parameters: Any) -> list[V]:
        return list(map(self._value_of, run(self._connection, query, **parameters).all()))


class _Unchanging(KeyedTable[K, V]):
    def add_many(self, values: Iterable[V]) -> None:
        """Drop them."""

    def remove_many(self, keys: Collection[K]) -> None:
        """Keep them."""
