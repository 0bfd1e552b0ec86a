"""A source on MariaDB."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timezone
from decimal import Decimal
from functools import cached_property
from itertools import chain

import sqlalchemy as sa

from dedup.adapters.exchange.columns import TIMES, Column, Declared, Kind, quoted_column
from dedup.adapters.exchange.dialects.base import (
    DECIMAL,
    INTEGER,
    TEXT,
    Condition,
    Dialect,
    Expression,
)
from dedup.adapters.sql.bulk import fetch_rows
from dedup.adapters.sql.statements import untyped
from dedup.adapters.sql.undecodable import Fetched, decoded, examined, undecodable_bytes

# A long IN list would otherwise become a join, which is not pushed down into a query.
_NO_JOIN_FOR_IN = "/*M!, in_predicate_conversion_threshold = 0 */"
# A page may end on a date such as 0000-00-00, and the next one must be able to name it.
_ANY_DATE = (
    "concat(replace(replace(replace(@@sql_mode, 'TRADITIONAL', ''), 'NO_ZERO_DATE', ''),"
    " 'NO_ZERO_IN_DATE', ''), ',ALLOW_INVALID_DATES')"
)
_BEGIN = f"SET lock_wait_timeout = 1, time_zone = %s, sql_mode = {_ANY_DATE} {_NO_JOIN_FOR_IN}"
# No such table, and no privilege. A user without the privilege gets the latter in either case.
_NO_TABLE_TO_READ = (1146, 1142)
_THIS_TABLE = "table_schema = coalesce(:schema, database()) AND table_name = :name"
# Only those that the user may read.
_COLUMNS = sa.text(
    "SELECT column_name, privileges FROM information_schema.columns"
    f" WHERE {_THIS_TABLE} ORDER BY ordinal_position"
)
_WITHOUT_TRANSACTIONS = sa.text(
    "SELECT count(*) FROM information_schema.tables JOIN information_schema.engines USING (engine)"
    f" WHERE {_THIS_TABLE} AND transactions = 'NO'"
)
# The protocol's type numbers, which pymysql.constants.FIELD_TYPE names.
_TINYINT, _BIT = 1, 16
_KINDS = {
    **dict.fromkeys((_TINYINT, 2, 3, 8, 9, 13, _BIT), Kind.INTEGER),
    **dict.fromkeys((4, 5), Kind.FLOAT),
    246: Kind.AMOUNT,
    10: Kind.DATE,
    12: Kind.LOCAL_TIME,
    7: Kind.INSTANT,
}
# Old schemas write this for "no date".
_ZERO_DATE = "0000-00-00 00:00:00"
_HAS_OFFSET = re.compile(r"[+-]\d\d:\d\d$")


class MariaDb(Dialect):
    _explain = "EXPLAIN"

    @cached_property
    def _session_zone(self) -> timezone:
        """The source's present offset. Unlike a named zone, it has no repeated hour."""
        offset = datetime.now(self.zone).utcoffset()
        return timezone(offset) if offset else UTC

    @cached_property
    def _offset(self) -> str:
        """Such as +01:00."""
        return datetime.now(self._session_zone).isoformat()[-6:]

    def begin(self, schema: str | None) -> None:
        self.connection.exec_driver_sql(_BEGIN, (self._offset,))
        if schema:
            name = self.connection.dialect.identifier_preparer.quote_identifier(schema)
            self.connection.exec_driver_sql(f"USE {name}")

    def fetch(self, query: sa.Executable) -> Fetched:
        """Decode binary columns here, where the server would write ? for each bad byte."""
        rows = fetch_rows(self.connection, query)
        if bytes not in set(map(type, chain.from_iterable(rows))):
            return Fetched(rows, [])
        return examined([tuple(decoded(c) if type(c) is bytes else c for c in r) for r in rows])

    def columns_of_table(self, table: sa.TableClause) -> list[Declared]:
        if not self._lock(table):
            return []
        names = list(map(quoted_column, self._privileges(table)))
        self._missed_a_table |= not names
        return self._described(sa.select(*names).select_from(table)) if names else []

    def columns_of_query(self, query: sa.Subquery) -> list[Declared]:
        return self._described(sa.select(sa.text("*")).select_from(query))

    def text(self, column: Column) -> Expression:
        if column.kind in TIMES:
            offset = self._offset if column.kind is Kind.INSTANT else ""
            return sa.case((_number(column) > 0, sa.func.concat(column.sql, offset)))
        # Unlike CAST, CONCAT leaves binary values as they are.
        is_exact = column.kind in (Kind.INTEGER, Kind.BOOLEAN, Kind.AMOUNT)
        return sa.func.concat(_number(column) if is_exact else column.sql)

    def detail(self, column: Column) -> Expression:
        if column.kind in (Kind.INTEGER, Kind.BOOLEAN):
            return _number(column)
        return super().detail(column)

    def among(self, key: Column, order_ids: Collection[str]) -> Condition:
        held = [_as_held(key, order_id) for order_id in order_ids]
        # The driver writes a tuple out as a list in brackets.
        possible = tuple(value for value in held if value is not None)
        return key.sql.bool_op("IN")(untyped(possible)) if possible else sa.false()

    def after(self, key: Column, order_id: str) -> Condition:
        held = _as_held(key, order_id)
        return key.sql.is_not(None) if held is None else key.sql > untyped(held)

    def time_value(self, text: str | None) -> Expression:
        if text and _HAS_OFFSET.search(text):
            here = datetime.fromisoformat(text).astimezone(self._session_zone)
            text = str(here.replace(tzinfo=None))
        return untyped(text or _ZERO_DATE)

    def is_indexed(self, column: Column, read: Sequence[Column]) -> bool:
        some = sa.text("'2000-01-01'" if column.kind in TIMES else "'1'")
        query = (
            sa.select(*(wanted.sql for wanted in read))
            .where(column.sql == some)
            .compile(self.connection)
        )
        return not any(
            step.type in ("ALL", "index") and not step.possible_keys and step.table[0] != "<"
            for step in self.connection.exec_driver_sql(f"{self._explain} {query}")
        )

    def may_write(self, table: sa.TableClause) -> bool:
        granted = ",".join(self._privileges(table).values())
        return "insert" in granted or "update" in granted

    def has_transactions(self, table: sa.TableClause) -> bool:
        named = {"schema": table.schema, "name": table.name}
        return not self.connection.scalar(_WITHOUT_TRANSACTIONS, named)

    def _lock(self, table: sa.TableClause) -> bool:
        """Lock a table against a swap, and say whether there is one that this user may read.

        information_schema cannot say: it also lists nothing for a broken view or during a RENAME.
        """
        try:
            self._described(sa.select(sa.text("1")).select_from(table))
        except sa.exc.DBAPIError as error:
            if error.orig and error.orig.args[0] in _NO_TABLE_TO_READ:
                return False
            raise
        return True

    def _privileges(self, table: sa.TableClause) -> dict[str, str]:
        return privileges_on(self.connection, table)

    def _described(self, select: "sa.Select[*tuple[object, ...]]") -> list[Declared]:
        """This also locks the tables against a swap, before the first read takes the snapshot."""
        with self.connection.execute(select.limit(0)) as empty:
            return [
                Declared(name, _kind(number, width))
                for name, number, _, width, *_ in empty.cursor.description or ()
            ]


def privileges_on(connection: sa.Connection, table: sa.TableClause) -> dict[str, str]:
    """List the columns of a table that the user has any privilege on, with those privileges."""
    return dict(fetch_rows(connection, _COLUMNS.bindparams(schema=table.schema, name=table.name)))


def _kind(type_number: object, width: int | None) -> Kind:
    if type_number in (_TINYINT, _BIT) and width == 1:
        return Kind.BOOLEAN
    return _KINDS.get(type_number, Kind.TEXT) if isinstance(type_number, int) else Kind.TEXT


def _number(column: Column) -> Expression:
    """Adding zero drops the padding of ZEROFILL, and turns a BIT or a date into a number."""
    return column.sql + sa.literal_column("0")


def _as_held(key: Column, order_id: str) -> int | Decimal | str | bytes | None:
    """MariaDB would compare a number with any text, and take 'A' for 0."""
    if key.kind is Kind.INTEGER:
        return int(order_id) if INTEGER.fullmatch(order_id) else None
    if key.kind is Kind.AMOUNT:
        return Decimal(order_id) if DECIMAL.fullmatch(order_id) else None
    return undecodable_bytes(order_id) or order_id if TEXT.fullmatch(order_id) else None
