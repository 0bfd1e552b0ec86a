"""No shape of data, and no other command, holds the work up for good or in silence."""

import random
import sqlite3
import time
from string import ascii_lowercase
from threading import Thread, Timer

import psycopg
import pytest

from dedup import Deduplicator, Item, Order, Person, RetryPolicy, Settings, Unavailable
from dedup.adapters.workspace.spill import SqliteSpool
from dedup.application.stages import stage1, stage2
from tests.integration.people import ANNA, JAN


def slow_at(monkeypatch, is_slow):
    identify = stage1.identify

    def slowly(tx, versions, **how):
        time.sleep(1.3 * any(is_slow(version.order.id) for version in versions))
        return identify(tx, versions, **how)

    monkeypatch.setattr(stage1, "identify", slowly)


@pytest.fixture
def impatient(postgres_url):
    settings = Settings(store_timeout_seconds=1, retries=RetryPolicy(attempts=1))
    with Deduplicator.connect(postgres_url, settings=settings) as dedup:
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


def test_waiting_for_postgresqls_lock_is_said_and_outlasts_the_time_out(
    impatient, postgres_url, caplog
):
    with Deduplicator.connect(postgres_url) as other, other._store.writing(long_running=True):
        (waiter := Thread(target=impatient.process)).start()
        time.sleep(3)
    waiter.join()
    assert "waiting for another command" in caplog.text
    assert impatient.status().customers == 2


def test_a_locked_table_is_not_blamed_on_the_order_that_needs_it(impatient, postgres_url):
    impatient.process()
    impatient.submit([Order("C", [JAN])])
    with psycopg.connect(postgres_url) as other:
        other.execute("LOCK TABLE dedup_retired_ids IN SHARE MODE")
        with pytest.raises(Unavailable, match="keeps it locked"):
            impatient.process()
    impatient.process()
    assert impatient.receipts(["C"])[0].state == "processed"


def test_a_bug_that_fails_every_order_is_reported_at_once_and_blames_none(dedup, monkeypatch):
    calls = []
    monkeypatch.setattr(stage2, "settle", lambda *arguments: calls.append(1) or {}["gone"])
    dedup.submit([Order(str(number), [JAN]) for number in range(50)])
    with pytest.raises(Unavailable, match=r"fault of this program\. Unexpected KeyError"):
        dedup.process()
    assert (len(calls), dedup.status().inbox, dedup.status().retrying_orders) == (2, 50, 0)


def test_an_agency_that_gives_everyone_one_birth_date_regroups_no_crowd(dedup, monkeypatch):
    def client(number):
        surname = "".join(dice.choices(ascii_lowercase, k=9)).title()
        who = Person("P1", "Jan", surname, "M", "1970-01-01", email="biuro@agencja.example")
        return Order(str(number), [who])

    def measured(part, *arguments):
        sizes.append(len(part.links))
        return settle(part, *arguments)

    dice, sizes, settle = random.Random(1), [], stage2.settle
    for first, last in ((0, 199), (199, 200), (200, 450)):
        dedup.take(map(client, range(first, last)))
    monkeypatch.setattr(stage2, "settle", measured)
    dedup.take([client(450)])
    assert sizes == [1]
    assert dedup.check() == []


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
