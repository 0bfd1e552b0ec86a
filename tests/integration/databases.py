"""Reaches a test's database the way another program would, past the adapters."""

import re
import sqlite3
from contextlib import closing, contextmanager

import psycopg
import sqlalchemy as sa

from tests.exchanges import speaks_mysql
from tests.mariadb import Session


def is_sqlite(url):
    return url.startswith("sqlite")


def connect(url):
    if is_sqlite(url):
        return closing(sqlite3.connect(sa.make_url(url).database, isolation_level=None))
    return closing(Session(url)) if speaks_mysql(url) else psycopg.connect(url, autocommit=True)


def execute(url, *statements):
    with connect(url) as connection:
        for statement in statements:
            connection.execute(statement)


def query(url, statement):
    with connect(url) as connection:
        return list(connection.execute(statement).fetchall())


@contextmanager
def before_each_statement(action):
    def listener(connection, cursor, statement, parameters, *_):
        action(statement, parameters)

    sa.event.listen(sa.Engine, "before_cursor_execute", listener)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listener)


@contextmanager
def recorded_statements():
    recorded = []
    with before_each_statement(lambda *statement: recorded.append(statement)):
        yield recorded


def plan(url, statement, parameters):
    """The query plan as text. PostgreSQL is told to scan a table only if it has no choice."""
    with connect(url) as connection:
        if is_sqlite(url):
            return str(connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall())
        if speaks_mysql(url):
            statement = f"FORMAT=JSON {statement}"
        else:
            connection.execute("SET enable_seqscan = off")
        return str(connection.execute(f"EXPLAIN {statement}", parameters).fetchall())


def selects_from_tables(statements):
    """Those of a source's recorded statements that read its rows."""
    reads = re.compile(r"SELECT (CAST|concat)\(")
    return [statement for statement in statements if reads.match(statement[0])]


def uses_an_index(url, statement, parameters):
    """Whether the statement can look rows up by a condition on an index."""
    look_up = r"SEARCH|Index Cond|possible_keys"
    return bool(re.search(look_up, plan(url, statement, parameters)))
