"""Empty stores for tests. Creating and migrating a database is slow, so that is done seldom."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import psycopg
import pytest

from dedup.adapters.store import tables
from dedup.adapters.store.store import SqlStore

STORE_KINDS = ("memory", "sqlite", "postgresql")
in_memory = pytest.mark.parametrize("store_kind", ["memory"])
on_sql = pytest.mark.parametrize("store_kind", ["sqlite", "postgresql"])
on_sqlite = pytest.mark.parametrize("store_kind", ["sqlite"])
on_postgresql = pytest.mark.parametrize("store_kind", ["postgresql"])
# For tests of query plans: an emptied store keeps the statistics of the test before.
unused_store = pytest.mark.parametrize("store_may_be_used", [False], ids=["unused"])


class Clock:
    """Time passes at each reading, so what happens later is stamped later."""

    def __init__(self, tick=1):
        self._tick = tick
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self):
        self.advance(seconds=self._tick)
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


def migrated(location):
    with closing(SqlStore(location)) as store:
        store.migrate()
    return location


def copy_of_empty_store(template, path):
    shutil.copy(template, path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(_new_store_id())
    return str(path)


class PostgresStores:
    """Lends migrated databases, and empties them for the next test."""

    def __init__(self, server):
        self._server = server
        self._idle = []
        self._first_state = {}

    @contextmanager
    def lend(self, may_be_used):
        url = self._idle.pop() if self._idle and may_be_used else self._create()
        if not may_be_used:
            _without_autovacuum(url)
        try:
            yield url
        finally:
            if may_be_used:
                self._empty(url)
                self._idle.append(url)

    def close(self):
        for url in self._first_state:
            self._server.drop_database(url)

    def _create(self):
        url = migrated(self._server.create_database())
        with psycopg.connect(url) as connection:
            self._first_state[url] = connection.execute("SELECT * FROM dedup_state").fetchall()
        return url

    def _empty(self, url):
        with psycopg.connect(url) as connection:
            connection.execute("; ".join(f"DELETE FROM {name}" for name in tables.metadata.tables))
            connection.cursor().executemany(
                "INSERT INTO dedup_state VALUES (%s, %s)", self._first_state[url]
            )
            connection.execute(_new_store_id())


def _without_autovacuum(url):
    with psycopg.connect(url) as connection:
        for name in tables.metadata.tables:
            connection.execute(f"ALTER TABLE {name} SET (autovacuum_enabled = false)")


def _new_store_id():
    return f"""UPDATE dedup_state SET value = '"{uuid4().hex}"' WHERE name = 'store_id'"""
