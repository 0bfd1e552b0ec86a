"""The library as a guest in another program."""

import subprocess
import sys

import pytest
import sqlalchemy as sa

from dedup import BadInput, Deduplicator
from tests.integration.people import JAN, book

USE = """
import logging, sys
from dedup import Deduplicator, Order, Person

with Deduplicator.{opening} as dedup:
    jan = Person("P1", "Jan", "Kowalski", "M", "1985-03-15", phone="500100200")
    dedup.submit([Order("1001", [jan])])
    dedup.process()
    assert dedup.customer_for("1001", "P1").id == 1
"""


def after_use(opening, then, folder):
    program = USE.format(opening=opening) + then
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_the_hosts_engine_stays_open_and_its_tables_untouched(new_database):
    engine = sa.create_engine(new_database().replace("postgresql:", "postgresql+psycopg:"))
    own = ("alembic_version", "customers", "orders")
    with engine.begin() as connection:
        for name in own:
            connection.execute(sa.text(f"CREATE TABLE {name} (version_num text)"))
            connection.execute(sa.text(f"INSERT INTO {name} VALUES ('host')"))
    pool = engine.pool

    with Deduplicator.connect(engine) as dedup:
        book(dedup, A=JAN)
        dedup.privacy.erase(1)

    assert engine.pool is pool, "disposing of an engine replaces its pool"
    with engine.begin() as connection:
        for name in own:
            # Also shows that the pooled connection did not come back read-only.
            assert connection.scalar(sa.text(f"DELETE FROM {name} RETURNING version_num")) == "host"
        added = set(sa.inspect(connection).get_table_names()).difference(own)
    assert {name.split("_")[0] for name in added} == {"dedup"}
    engine.dispose()


def test_using_the_library_configures_no_logging(tmp_path):
    then = """
loggers = [logging.root, logging.getLogger("dedup"), logging.getLogger("alembic")]
handlers = [h for one in loggers for h in one.handlers if type(h) is not logging.NullHandler]
print(handlers, [(one.level, one.propagate) for one in loggers], "structlog" in sys.modules)
"""
    found = after_use("connect('store.db')", then, tmp_path)
    assert found == "[] [(30, True), (0, True), (0, True)] False"


def test_in_memory_it_loads_no_database_library_and_writes_no_file(tmp_path):
    then = "print([one for one in ('sqlalchemy', 'alembic', 'psycopg') if one in sys.modules])"
    assert after_use("in_memory()", then, tmp_path) == "[]"
    assert list(tmp_path.iterdir()) == []


def test_one_sqlite_file_for_the_store_and_analytics_is_refused(tmp_path):
    with pytest.raises(BadInput, match="a file of its own"):
        Deduplicator.connect(tmp_path / "one.db", analytics=f"sqlite:///{tmp_path}/one.db")
