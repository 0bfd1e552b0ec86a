"""The three databases of one installation, with the ways in that its people have."""

import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from uuid import uuid4

import psycopg
from click.testing import CliRunner

from dedup import Deduplicator, Settings
from dedup.adapters.store.store import SqlStore
from dedup.application.summary import total_of
from dedup.demo import exchange as sample
from dedup.entrypoints.cli import main
from tests.integration.resilience.forked import ForkedRunner
from tests.integration.resilience.processes import Process, eventually, free_port

BRISK = {"DEDUP_SCAN__INTERVAL_SECONDS": "0.05", "DEDUP_RETRIES__FIRST_DELAY_SECONDS": "0"}


def sql(database, statement, *values):
    """Run and commit one statement, with %s for each value, and return its rows."""
    if database.startswith("postgresql"):
        with psycopg.connect(database, autocommit=True) as connection:
            cursor = eventually(partial(_unless_deadlocked, connection, statement, values))
            return cursor.fetchall() if cursor.description else []
    path = database.removeprefix("sqlite:///")
    with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
        return connection.execute(statement.replace("%s", "?"), values).fetchall()


def _unless_deadlocked(connection, statement, values):
    """Dropping tables under a runner can deadlock, and PostgreSQL may roll back either side."""
    with suppress(psycopg.errors.DeadlockDetected):
        return connection.execute(statement, values or None)
    return None


def poll(dedup, source=""):
    """Polling alone. `run_once` also reconciles, which would hide a row that polling lost."""
    return total_of(dedup._parts.pipeline().poll(source, reconciling=False))


class Installation(ExitStack):
    def __init__(self, folder, source, store, analytics):
        super().__init__()
        self.folder, self.source, self.store, self.analytics = folder, source, store, analytics

    def sell(self, *orders):
        sample.write_orders(self.source, orders)

    def connect(self, **settings):
        databases = {"db": self.store, "source_db": self.source, "analytics_db": self.analytics}
        settings = Settings(**databases | settings)
        return self.enter_context(Deduplicator.connect(settings=settings))

    def cli(self, *arguments, status=0, **environment):
        """In this process, for speed. A traceback fails the test."""
        result = CliRunner().invoke(
            main,
            list(map(str, arguments)),
            env=self._environment(environment),
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **how):
        return json.loads(self.cli(*arguments, "--json", **how).stdout)

    def run_once(self, **how):
        return self.cli("run", "--once", **how)

    def start(self, *arguments, monitored=False, **environment):
        """`dedup run`, in a process of its own."""
        port = free_port() if monitored else None
        arguments = ("run", *arguments, *(("--metrics-port", str(port)) if port else ()))
        name = f"runner-{uuid4().hex[:8]}"
        process = Process(name, self.folder, arguments, self._environment(environment), port)
        self.callback(process.kill)
        return process

    def fork(self, clock, **environment):
        """As `start`, but at a fraction of the cost, and with the default rules."""
        name = f"runner-{uuid4().hex[:8]}"
        process = ForkedRunner(name, self.folder, self._environment(environment), clock)
        self.callback(process.kill)
        return process

    def amounts(self):
        """As analytics has them, as text."""
        if not self._has_analytics_tables():
            return {}
        query = "SELECT order_id, CAST(total_amount AS text) FROM analytics_orders"
        return dict(sql(self.analytics, query))

    def wait_for_amounts(self, expected):
        eventually(lambda: self.amounts() == expected, f"analytics to hold {expected}")

    def analytics_ids(self):
        query = "SELECT order_id, order_person_id, customer_id FROM analytics_order_persons"
        return {(order, person): held for order, person, held in sql(self.analytics, query)}

    @contextmanager
    def writer_held(self):
        """Whoever wants to write to the store waits until the block ends."""
        with closing(SqlStore(self.store)) as store, store.writing(long_running=True):
            yield

    def wait_until_queued_to_write(self, *processes):
        query = (
            "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)"
            " WHERE locktype = 'advisory' AND NOT granted"
        )
        names = {(process.name,) for process in processes}
        eventually(lambda: names <= set(sql(self.store, query)), "the runners to want the lock")

    def _has_analytics_tables(self):
        if self.analytics.startswith("postgresql"):
            return sql(self.analytics, "SELECT to_regclass('analytics_orders')") != [(None,)]
        return sql(self.analytics, "SELECT 1 FROM sqlite_master WHERE name = 'analytics_orders'")

    def _environment(self, more):
        databases = {
            "DEDUP_DB": self.store,
            "DEDUP_SOURCE": self.source,
            "DEDUP_ANALYTICS": self.analytics,
        }
        return {name: text for name, text in (databases | BRISK | more).items() if text}
