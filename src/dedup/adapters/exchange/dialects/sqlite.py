"""A source in a SQLite file, where any column may hold any value."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from dedup.adapters.exchange.columns import Column, Declared, Kind
from dedup.adapters.exchange.dialects.base import TEXT, Condition, Dialect, Expression, is_bigint
from dedup.adapters.sql.statements import any_of, untyped
from dedup.adapters.sql.undecodable import undecodable_bytes

_COLUMNS = sa.text("SELECT name, upper(type) FROM pragma_table_xinfo(:name) WHERE hidden != 1")
_KINDS = (
    ("INT", Kind.INTEGER),
    ("CHAR|CLOB|TEXT", Kind.TEXT),
    ("REAL|FLOA|DOUB", Kind.FLOAT),
    ("NUM|DEC|MONEY", Kind.AMOUNT),
    ("BOOL", Kind.BOOLEAN),
    ("TIMESTAMP|DATETIME", Kind.LOCAL_TIME),
    ("JSON", Kind.JSON),
)


class Sqlite(Dialect):
    def begin(self, schema: str | None) -> None:
        """Do nothing: SQLite has one lock, and no schemas."""

    def table(self, name: str, schema: str | None) -> sa.TableClause:
        return super().table(name, None)

    def columns_of_table(self, table: sa.TableClause) -> list[Declared]:
        rows = self.connection.execute(_COLUMNS, {"name": table.name})
        return [_declared(name, written) for name, written in rows]

    def columns_of_query(self, query: sa.Subquery) -> list[Declared]:
        """Python's driver gives no types, but a view does. A temporary one is not in the file."""
        run = self.connection.exec_driver_sql
        select = sa.select(sa.text("*")).select_from(query).compile(self.connection)
        query_only = run("PRAGMA query_only").scalar_one()
        run("PRAGMA query_only = OFF")
        try:
            run(f"CREATE TEMP VIEW dedup_query AS {select}")
            columns = self.columns_of_table(sa.table("dedup_query"))
            run("DROP VIEW temp.dedup_query")
        finally:
            run(f"PRAGMA query_only = {query_only:d}")
        return columns

    def detail(self, column: Column) -> Expression:
        return column.sql if column.kind is Kind.OTHER else super().detail(column)

    def among(self, key: Column, order_ids: Collection[str]) -> Condition:
        texts = list(filter(TEXT.fullmatch, order_ids))
        # A column without a declared type converts nothing, and may hold either form.
        numbers = map(int, filter(is_bigint, order_ids)) if key.kind is Kind.OTHER else ()
        listed = any_of(self.connection, key.sql, [*texts, *numbers])
        undecodable = [_as_held(text) for text in texts if "\ufffd" in text]
        return listed | key.sql.in_(undecodable) if undecodable else listed

    def after(self, key: Column, order_id: str) -> Condition:
        if not TEXT.fullmatch(order_id):
            return key.sql.is_not(None)
        if key.kind is Kind.OTHER and is_bigint(order_id) and self._holds_as_number(key, order_id):
            return key.sql > untyped(int(order_id))
        return key.sql > _as_held(order_id)

    def sorts_by_time(self, changed: Column) -> bool:
        return False

    def text_time_from(self, changed: Column, day: str, earliest: datetime) -> Condition:
        # julianday takes a local time for UTC, rounds, and gives NULL for a form it lacks.
        bound = sa.func.julianday(str(earliest - timedelta(seconds=1)))
        too_old = sa.func.julianday(changed.sql) < bound
        return too_old.is_not(True) & (changed.sql >= untyped(day))

    def is_indexed(self, column: Column, read: Sequence[Column]) -> bool:
        query = sa.select(column.sql).order_by(column.sql).compile(self.connection)
        plan = self.connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}")
        return not any("TEMP B-TREE FOR ORDER BY" in step[-1] for step in plan)

    def _holds_as_number(self, key: Column, order_id: str) -> bool:
        """SQLite sorts numbers before text, so the wrong form would skip or repeat every key."""
        as_text = sa.select(sa.func.typeof(key.sql)).where(key.sql == untyped(order_id))
        held = self.connection.scalar(as_text.limit(1))
        lowest = sa.select(sa.func.typeof(sa.func.min(key.sql)))
        return bool((held or self.connection.scalar(lowest)) == "integer")


def _as_held(order_id: str) -> Expression:
    raw = undecodable_bytes(order_id)
    return untyped(order_id) if raw is None else sa.cast(untyped(raw), sa.Text)


def _declared(name: str, written: str) -> Declared:
    kind = next((kind for words, kind in _KINDS if re.search(words, written)), Kind.OTHER)
    scale = re.search(r",\s*(\d+)", written)
    return Declared(name, kind, int(scale[1]) if scale else 0)
