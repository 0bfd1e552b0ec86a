"""No shape of data, and no other command, holds the work up for good or in silence."""

import sqlite3
import time
from threading import Timer

import pytest

from dedup import Deduplicator, Item, Order, RetryPolicy, Settings, Unavailable
from dedup.adapters.workspace.spill import SqliteSpool
from dedup.application.stages import stage1
from tests.integration.people import ANNA, JAN


def slow_at(monkeypatch, is_slow):
    identify = stage1.identify

    def slowly(tx, versions, **how):
        time.sleep(1.3 * any(is_slow(version.order.id) for version in versions))
        return identify(tx, versions, **how)

    monkeypatch.setattr(stage1, "identify", slowly)


@pytest.fixture
def impatient(new_postgres_database):
    settings = Settings(store_timeout_seconds=1, retries=RetryPolicy(attempts=1))
    with Deduplicator.connect(new_postgres_database(), settings=settings) as dedup:
        dedup.submit([Order("A", [JAN]), Order("B", [ANNA])])
        yield dedup


def test_an_order_that_times_out_alone_becomes_a_dead_letter(impatient, monkeypatch):
    slow_at(monkeypatch, "A".__eq__)
    impatient.process()
    assert [letter.order_id for letter in impatient.dead_letters.list()] == ["A"]
    assert impatient.customer_for("B", ANNA.id)


def test_when_every_order_times_out_none_is_blamed(impatient, monkeypatch):
    slow_at(monkeypatch, bool)
    with pytest.raises(Unavailable):
        impatient.process()
    assert (impatient.status().inbox, impatient.dead_letters.list()) == (2, [])


def test_waiting_for_sqlites_lock_is_said(tmp_path, caplog):
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.take([Order("A", [JAN])])
        other = sqlite3.connect(tmp_path / "store.db", check_same_thread=False)
        other.execute("BEGIN IMMEDIATE")
        Timer(3, other.close).start()
        assert dedup.take([Order("B", [ANNA])])[0].state == "processed"
    assert "waiting for another command" in caplog.text


def test_an_unusable_temporary_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    with pytest.raises(Unavailable, match="TMPDIR is no folder"):
        SqliteSpool()


@pytest.mark.parametrize("depth", [201, 251, 260])
def test_deeply_nested_data_is_a_dead_letter_that_says_so(dedup, depth):
    nested = []
    for _ in range(depth):
        nested = [nested]
    dedup.submit([Order("A", [JAN], items=[Item("1", {"tree": nested})])])
    assert "nested too deeply" in dedup.dead_letters.list()[0].error


def test_a_large_float_comes_back_from_analytics_as_it_went(tmp_path, new_postgres_database):
    with Deduplicator.connect(tmp_path / "store.db", analytics=new_postgres_database()) as dedup:
        dedup.submit([Order("A", [JAN], details={"x": [1.2345678901234567e18, 1e300]})])
        dedup.process()
        assert dedup.check() == []
