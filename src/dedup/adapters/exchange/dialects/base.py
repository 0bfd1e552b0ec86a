"""What reading a source needs from its engine."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from dedup.adapters.exchange.columns import TIMES, Column, Declared, Kind
from dedup.adapters.sql.statements import untyped
from dedup.adapters.sql.undecodable import Fetched, fetch_foreign_rows

Condition: TypeAlias = sa.ColumnElement[bool]
Expression: TypeAlias = sa.ColumnElement[Any]

# The ids that each kind of key can hold, as the database writes them.
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}")
DECIMAL = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?")
TEXT = re.compile(r"[^\x00\ud800-\udfff]*")


def is_bigint(text: str) -> bool:
    return bool(INTEGER.fullmatch(text)) and abs(int(text)) < 2**63


class Dialect(ABC):
    """One transaction on a source, in its engine's own SQL.

    Order ids are text outside the source. Inside, they are compared as the key's own type, because
    casting the column instead would put its index out of use.
    """

    def __init__(self, connection: sa.Connection, zone: ZoneInfo) -> None:
        self.connection = connection
        # The zone of the source's times that carry no offset.
        self.zone = zone
        # Set when a table exists, but was replaced too recently to be described.
        self._missed_a_table = False

    # The transaction.

    @abstractmethod
    def begin(self, schema: str | None) -> None:
        """Wait only briefly for locks, and look up the names in a query in this schema.

        Also work in the source's zone, so that a query can compare an instant with a local time.
        """

    def saw_one_instant(self) -> bool:
        """Say whether all that was read so far belongs to the transaction's snapshot."""
        return not self._missed_a_table

    def fetch(self, query: sa.Executable) -> Fetched:
        return fetch_foreign_rows(self.connection, query)

    # Tables and queries.

    def table(self, name: str, schema: str | None) -> sa.TableClause:
        return sa.table(sa.quoted_name(name, quote=True), schema=schema)

    @abstractmethod
    def columns_of_table(self, table: sa.TableClause) -> list[Declared]:
        """Describe a table or a view. The list is empty if this user can see none."""

    @abstractmethod
    def columns_of_query(self, query: sa.Subquery) -> list[Declared]:
        """Describe a query without running it."""

    # Values.

    def text(self, column: Column) -> Expression:
        """Select a column as text, since a driver fails a whole query on a date like infinity."""
        return sa.cast(column.sql, sa.Text)

    def amount(self, column: Column) -> Expression:
        return self.text(column)

    def detail(self, column: Column) -> Expression:
        """Select a further column in the form that `values.detail_reader` takes."""
        if column.kind in (Kind.INTEGER, Kind.FLOAT, Kind.BOOLEAN):
            return column.sql
        return self.amount(column) if column.kind is Kind.AMOUNT else self.text(column)

    # Keys.

    @abstractmethod
    def among(self, key: Column, order_ids: Collection[str]) -> Condition:
        """Match at least these orders. An id that cannot be such a key matches nothing."""

    @abstractmethod
    def after(self, key: Column, order_id: str) -> Condition:
        """Match the later keys; all of them, if the id cannot be such a key."""

    def sort_key(self, key: Column) -> Expression:
        return key.sql

    # Times of change.

    def sorts_by_time(self, changed: Column) -> bool:
        return changed.kind in TIMES

    def time_value(self, text: str | None) -> Expression:
        """Turn a time that was read as text into a value to compare its column with."""
        return untyped(text)

    def further_on(
        self, changed: Column, key: Column, time: str | None, order_id: str
    ) -> Condition:
        """Match the rows that follow this one, in the order of time and key."""
        moment = self.time_value(time)
        return (changed.sql > moment) | ((changed.sql == moment) & self.after(key, order_id))

    def text_time_from(self, changed: Column, day: str, earliest: datetime) -> Condition:
        """Match at least the times, kept as text, that are written on or after `earliest`."""
        return self.text(changed) >= untyped(day)

    # For `dedup doctor`.

    @abstractmethod
    def is_indexed(self, column: Column, read: Sequence[Column]) -> bool:
        """Ask the planner whether a look-up by this column can read those without a scan."""

    def may_write(self, table: sa.TableClause) -> bool:
        return False

    def has_transactions(self, table: sa.TableClause) -> bool:
        return True
