"""Statements that are built once and run often. A list of any length is one parameter."""

from collections.abc import Iterable
from typing import Any, Final

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from dedup.adapters.sql import json_text

# In a connection's `info`: the server's session is its own, and so can keep prepared statements.
OWN_SESSION: Final = "dedup_own_session"
# An execution option: the transaction may not scan tables, so its plans suit tables of any size.
BY_INDEX: Final = "dedup_by_index"


def run(
    connection: sa.Connection, statement: sa.Executable | str, **parameters: Any
) -> sa.CursorResult[Any]:
    """Execute a statement, or the driver's own SQL, and let PostgreSQL keep a plan that lasts."""
    if not (connection.get_execution_options().get(BY_INDEX) and connection.info.get(OWN_SESSION)):
        return _execute(connection, statement, parameters)
    driver: Any = connection.connection.driver_connection
    driver.prepare_threshold = 0
    try:
        return _execute(connection, statement, parameters)
    finally:
        driver.prepare_threshold = None


def among(column: sa.ColumnElement[Any], name: str = "values") -> sa.ColumnElement[bool]:
    """`column IN values`, looked up in the column's index. `listed` writes the parameter.

    PostgreSQL's planner is not shown the values, so one plan serves any number of them.
    """
    return _LookUp(column, sa.bindparam(name, type_=_Untyped()))


def also_among(column: sa.ColumnElement[Any], name: str) -> sa.ColumnElement[bool]:
    """`among` for sifting the rows that another condition has looked up."""
    return _Sifting(column, sa.bindparam(name, type_=_Untyped()))


def any_of(
    connection: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> sa.ColumnElement[bool]:
    """`column IN values` for text or integers, in a statement that is planned for these values."""
    return _Among(column, untyped(listed(connection, values)))


def over_values(statement: str, *typed: sa.BindParameter[Any]) -> dict[str, sa.TextClause]:
    """Write a statement for each dialect, in which `{values}` is a table with one column, `value`.

    It takes them from the parameter `json`, a JSON array.
    """
    return {
        dialect: sa.text(statement.format(values=values)).bindparams(*typed)
        for dialect, values in (
            ("postgresql", "json_array_elements_text(CAST(:json AS json))"),
            ("sqlite", "json_each(:json)"),
        )
    }


def listed(connection: sa.Connection, values: Iterable[Any]) -> str:
    """Write values as one parameter."""
    if connection.dialect.name == "postgresql":
        return _array_text(values)
    return json_text.dumps(list(values))


def array_literal(values: Iterable[Any]) -> sa.ColumnElement[Any]:
    """A PostgreSQL array that takes its type from its context; psycopg's own is much slower."""
    return untyped(_array_text(values))


def untyped(value: object) -> sa.ColumnElement[Any]:
    """A parameter with no cast, which the database reads as the type of the column beside it."""
    return sa.bindparam(None, value, type_=_Untyped())


class _Untyped(sa.types.UserDefinedType[Any]):
    cache_ok = True


class _Among(FunctionElement[Any]):
    inherit_cache = True
    on_postgresql = "({column}) = ANY (CAST({values} AS {kind}[]))"


class _LookUp(_Among):
    inherit_cache = True
    on_postgresql = "({column}) = ANY (CAST((SELECT CAST({values} AS {kind}[])) AS {kind}[]))"


class _Sifting(_Among):
    inherit_cache = True
    # IS TRUE makes it a hash table, where a join could compare every row with every value.
    on_postgresql = "(({column}) IN (SELECT unnest(CAST({values} AS {kind}[])))) IS TRUE"


@compiles(_Among)
def _write_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name != "postgresql":
        return f"({column}) IN (SELECT value FROM json_each({values}))"
    kind = "bigint" if isinstance(element.clauses.clauses[0].type, sa.Integer) else "text"
    return element.on_postgresql.format(column=column, values=values, kind=kind)


def _array_text(values: Iterable[Any]) -> str:
    quoted = [
        str(value).replace("\\", "\\\\").replace('"', '\\"')
        for value in values
        if value is not None
    ]
    return '{"' + '","'.join(quoted) + '"}' if quoted else "{}"


def _execute(
    connection: sa.Connection, statement: sa.Executable | str, parameters: dict[str, Any]
) -> sa.CursorResult[Any]:
    if isinstance(statement, str):
        return connection.exec_driver_sql(statement, parameters)
    return connection.execute(statement, parameters)
