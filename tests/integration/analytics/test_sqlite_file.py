"""An analytics file that is moved or replaced under a running program."""

import shutil

import pytest
import sqlalchemy as sa

from dedup import Deduplicator
from tests.integration.resilience.bookings import ANNA, JAN, order


@pytest.fixture
def file(tmp_path):
    return tmp_path / "analytics.db"


@pytest.fixture
def dedup(file):
    """It has delivered an order, and polled once more."""
    with Deduplicator.in_memory(analytics=file) as dedup:
        dedup.take([order("A", JAN)])
        dedup.process()
        dedup.process()
        yield dedup


def test_an_idle_poll_keeps_its_connection(dedup):
    opened = []
    sa.event.listen(dedup._sink.database.engine, "connect", lambda *_: opened.append(1))
    dedup.process()
    assert opened == []


def test_a_file_that_is_moved_without_its_log_is_made_again(dedup, file):
    file.rename(file.with_name("moved.db"))
    dedup.process()
    assert (dedup.report().orders, dedup.check()) == (1, [])


def test_a_backup_put_in_the_files_place_is_the_one_written_to(dedup, file):
    backup = shutil.copy(file, file.with_name("backup.db"))
    dedup.take([order("B", ANNA)])
    dedup.process()
    dedup.process()
    backup.replace(file)
    dedup.take([order("C", ANNA)])
    dedup.process()
    dedup.reconcile()
    assert (dedup.report().orders, dedup.check()) == (3, [])
