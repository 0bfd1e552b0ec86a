"""Reads and writes any number of rows in one statement."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.columns import ExactAmount, Instant
from dedup.adapters.sql.database import driver_connection
from dedup.adapters.sql.statements import among, listed, run

# COPY is faster, but PostgreSQL cannot time out a client that freezes in the middle of one.
_COPY_FROM_ROWS = 10_000
# It divides the number above. SQLite takes 32,766 values in a statement.
_SQLITE_ROWS_AT_ONCE = 500


def fetch_rows(
    connection: sa.Connection, query: sa.Executable, **parameters: Any
) -> list[tuple[Any, ...]]:
    """Read the driver's own tuples, unconverted."""
    with run(connection, query, **parameters) as result:
        return list(result.cursor.fetchall())


def stream_rows(connection: sa.Connection, query: sa.Executable) -> Iterator[Sequence[Any]]:
    """Read a table of any size in little memory."""
    result = connection.execute(query.execution_options(yield_per=20_000))
    return chain.from_iterable(result.partitions())


def quoted_name(connection: sa.Connection, table: sa.TableClause) -> str:
    """The table's name as the server reads it, for use outside a statement with parameters."""
    name = connection.dialect.identifier_preparer.format_table(table)
    return name.replace("%%", "%") if connection.dialect.name == "postgresql" else name


def delete_where(
    connection: sa.Connection, column: sa.Column[Any], values: Collection[Any]
) -> None:
    if values:
        run(connection, _deletion(column), values=listed(connection, values))


@lru_cache
def _deletion(column: sa.Column[Any]) -> sa.Delete:
    return column.table.delete().where(among(column))


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]) -> None:
    """Insert tuples in the table's column order, leaving out a self-numbering id.

    A JSON column takes JSON text. The rows are streamed, so pass a generator for a first load.
    """
    rows = iter(rows)
    first = list(islice(rows, _COPY_FROM_ROWS))
    if not first:
        return
    columns, target, from_json = _insertion(connection.dialect, table)
    if connection.dialect.name == "sqlite":
        converted = _for_sqlite(connection, columns, chain(first, rows))
        _insert_into_sqlite(connection, target, len(columns), converted)
    elif len(first) < _COPY_FROM_ROWS or connection.dialect.driver != "psycopg":
        while first:
            run(connection, from_json, rows=json_text.dumps(first))
            first = list(islice(rows, _COPY_FROM_ROWS))
    else:
        statement = f"COPY {target} FROM STDIN".replace("%%", "%")
        with driver_connection(connection).cursor() as cursor, cursor.copy(statement) as copy:
            for row in chain(first, rows):
                copy.write_row(row)


@lru_cache
def _insertion(dialect: sa.Dialect, table: sa.Table) -> tuple[list[sa.Column[Any]], str, str]:
    """Return the columns to fill, `table (columns)`, and PostgreSQL's INSERT of JSON rows."""
    columns = [column for column in table.columns if column.autoincrement is not True]
    preparer = dialect.identifier_preparer
    target = f"{preparer.format_table(table)} ({', '.join(map(preparer.format_column, columns))})"
    values = ", ".join(
        f"(r->>{n})::{column.type.compile(dialect)}" for n, column in enumerate(columns)
    )
    rows = "jsonb_array_elements(%(rows)s::jsonb) AS r"
    return columns, target, f"INSERT INTO {target} SELECT {values} FROM {rows}"


@contextmanager
def indexes_built_afterwards(
    connection: sa.Connection, tables: Collection[sa.Table], in_order: Collection[sa.Table] = ()
) -> Iterator[None]:
    """Drop SQLite's secondary indexes for a first load, inside the caller's transaction.

    PostgreSQL's stay, since dropping one would lock every reader out until the commit. So do
    those of further tables, which are filled `in_order` of their index.
    """
    if connection.dialect.name == "postgresql":
        yield
        for table in (*tables, *in_order):
            name = connection.dialect.identifier_preparer.format_table(table)
            connection.exec_driver_sql(f"ANALYZE {name}")
        return
    indexes = [index for table in tables for index in table.indexes]
    for index in indexes:
        index.drop(connection)
    yield
    connection.exec_driver_sql("PRAGMA threads = 2")
    for index in indexes:
        index.create(connection)


def _insert_into_sqlite(
    connection: sa.Connection, target: str, width: int, rows: Iterator[Sequence[Any]]
) -> None:
    """Insert a large load's rows some hundreds to a statement, and the rest one by one."""
    marks = f"({', '.join('?' * width)})"
    one_row = f"INSERT INTO {target} VALUES {marks}"
    many_rows = one_row + f", {marks}" * (_SQLITE_ROWS_AT_ONCE - 1)
    while len(page := list(islice(rows, _COPY_FROM_ROWS))) == _COPY_FROM_ROWS:
        values = chain.from_iterable(page)
        statements = zip(*[values] * (width * _SQLITE_ROWS_AT_ONCE), strict=True)
        connection.exec_driver_sql(many_rows, list(statements))
    if page:
        connection.exec_driver_sql(one_row, list(map(tuple, page)))


def _for_sqlite(
    connection: sa.Connection, columns: Sequence[sa.Column[Any]], rows: Iterator[Sequence[Any]]
) -> Iterator[Sequence[Any]]:
    """Convert times and amounts, as SQLAlchemy would at several times the cost."""
    converters: list[tuple[int, Callable[[Any, sa.Dialect], Any]]] = []
    for position, column in enumerate(columns):
        if isinstance(column.type, Instant):
            converters.append((position, lru_cache(64)(column.type.process_bind_param)))
        elif isinstance(column.type, ExactAmount):
            converters.append((position, column.type.process_bind_param))
        elif isinstance(column.type, sa.Date):
            converters.append((position, lambda day, _: str(day)))
    return _converted(rows, converters, connection.dialect) if converters else rows


def _converted(
    rows: Iterable[Sequence[Any]],
    converters: list[tuple[int, Callable[[Any, sa.Dialect], Any]]],
    dialect: sa.Dialect,
) -> Iterator[list[Any]]:
    for row in rows:
        values = list(row)
        for position, convert in converters:
            if (value := values[position]) is not None:
                values[position] = convert(value, dialect)
        yield values
