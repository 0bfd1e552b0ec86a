"""What all the keyed tables do alike, each in one statement."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from dedup.adapters.sql.bulk import any_of, insert_rows
from dedup.adapters.store.rows import Row

K = TypeVar("K")
V = TypeVar("V")

_PAGE = 10_000


def any_pair(
    connection: sa.Connection,
    first: sa.ColumnElement[Any],
    second: sa.ColumnElement[Any],
    pairs: Collection[tuple[Any, str]],
) -> sa.ColumnElement[bool]:
    """Match rows by two columns. The first picks them by its index, and joined text does the rest.

    Doubling the first's colons keeps that text unambiguous. Its length would not do, because a
    SQL_ASCII database counts bytes.
    """
    joined = sa.func.replace(sa.cast(first, sa.Text), ":", "::", type_=sa.Text) + ":." + second
    wanted = [f"{str(left).replace(':', '::')}:.{right}" for left, right in pairs]
    return any_of(connection, first, {left for left, _ in pairs}) & any_of(
        connection, joined, wanted
    )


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
        self._key_columns = list(table.primary_key.columns)

    def get_many(self, keys: Collection[K]) -> dict[K, V]:
        found = self._select(self._table.select().where(self._with_keys(keys))) if keys else []
        return {self._key(value): value for value in found}

    def add_many(self, values: Iterable[V]) -> None:
        insert_rows(self._connection, self._table, map(self._row_of, values))

    def save_many(self, values: Collection[V]) -> None:
        self.remove_many([self._key(value) for value in values])
        self.add_many(values)

    def remove_many(self, keys: Collection[K]) -> None:
        if keys:
            self._connection.execute(self._table.delete().where(self._with_keys(keys)))

    def page(self, after: K | None, limit: int) -> list[V]:
        query = self._table.select().order_by(*self._key_columns).limit(limit)
        if isinstance(after, tuple):
            query = query.where(sa.tuple_(*self._key_columns) > tuple(after))
        elif after is not None:
            query = query.where(self._key_columns[0] > after)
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
        return self._select(self._table.select().where(any_of(self._connection, column, values)))

    def _with_keys(self, keys: Collection[Any]) -> sa.ColumnElement[bool]:
        if len(self._key_columns) == 1:
            return any_of(self._connection, self._key_columns[0], keys)
        return any_pair(self._connection, self._key_columns[0], self._key_columns[1], keys)

    def _select(self, query: sa.Executable) -> list[V]:
        return list(map(self._value_of, self._connection.execute(query).all()))


class _Unchanging(KeyedTable[K, V]):
    def add_many(self, values: Iterable[V]) -> None:
        """Drop them."""

    def remove_many(self, keys: Collection[K]) -> None:
        """Keep them."""
