"""Reaches a test's database the way another program would, past the adapters."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import sqlalchemy as sa


def is_sqlite(url):
    return url.startswith("sqlite")


def connect(url):
    if is_sqlite(url):
        return closing(sqlite3.connect(sa.make_url(url).database, isolation_level=None))
    return psycopg.connect(url, autocommit=True)


def execute(url, *statements):
    with connect(url) as connection:
        for statement in statements:
            connection.execute(statement)


def query(url, statement):
    with connect(url) as connection:
        return connection.execute(statement).fetchall()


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
        connection.execute("SET enable_seqscan = off")
        return str(connection.execute(f"EXPLAIN {statement}", parameters).fetchall())
