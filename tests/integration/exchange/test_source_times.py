"""Polling finds every change, however the source keeps its times."""

from datetime import UTC, datetime, timedelta

import pytest

from dedup.adapters.exchange.layout import SourceLayout
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import (
    execute,
    plan,
    query,
    recorded_statements,
    selects_from_tables,
    uses_an_index,
)
from tests.integration.examples import NOON, changed_ids, order, read_by_id

WARSAW = SourceLayout(time_zone="Europe/Warsaw")


def insert(url, times):
    rows = ", ".join(f"('{key}', 'sold', '{time}')" for key, time in times.items())
    execute(url, f"INSERT INTO orders (order_id, status, modified_at) VALUES {rows}")


def test_a_change_in_octobers_repeated_hour_is_not_missed(exchange, open_source):
    source = open_source(exchange, WARSAW)
    insert(exchange, {"evening": "2026-10-24 22:00:00", "summer": "2026-10-25 02:50:00"})
    cursor = source.read(["summer"])[0].modified_at
    assert cursor == datetime(2026, 10, 25, 0, 50, tzinfo=UTC)
    insert(exchange, {"winter": "2026-10-25 02:05:00"})
    assert changed_ids(source, cursor) == ["winter", "summer"]


def test_a_time_that_march_skips_is_not_missed(exchange, open_source):
    insert(exchange, {"A": "2026-03-29 02:30:00"})
    source = open_source(exchange, WARSAW)
    assert changed_ids(source, source.read(["A"])[0].modified_at) == ["A"]


@pytest.mark.parametrize(
    ("zone", "local"), [("Pacific/Honolulu", "02:00"), ("Asia/Tokyo", "21:00")]
)
def test_a_time_without_an_offset_is_in_the_configured_zone(exchange, open_source, zone, local):
    insert(exchange, {"A": f"2026-03-01 {local}:00"})
    source = open_source(exchange, SourceLayout(time_zone=zone))
    assert list(source.changes_since(NOON)) == [[("A", NOON)]]
    assert changed_ids(source, NOON + timedelta(seconds=1)) == []


def test_a_timestamptz_is_right_whatever_the_servers_zone_and_date_style(postgres_url, open_source):
    create_exchange(postgres_url)
    execute(postgres_url, "ALTER TABLE orders ALTER modified_at TYPE timestamptz")
    insert(
        postgres_url,
        {"A": "2026-03-01 11:59Z", "B": "2026-03-01 13:00+01", "C": "2026-03-01 12:01Z"},
    )
    habits = "?options=-c%20TimeZone=Asia/Kolkata%20-c%20DateStyle=German"
    source = open_source(postgres_url + habits, WARSAW, page_size=1)
    assert changed_ids(source, NOON) == ["B", "C"]
    assert source.read(["B"])[0].modified_at == NOON


def test_times_kept_as_text_are_ordered_by_time_not_by_spelling(url, open_source):
    execute(
        url,
        "CREATE TABLE orders (order_id TEXT, status TEXT, modified_at TEXT)",
        "CREATE TABLE order_persons (order_id TEXT, order_person_id TEXT, first_name TEXT,"
        " last_name TEXT, gender TEXT, birth_date TEXT)",
    )
    times = {
        "too old": "2026-03-01T13:59:59+14:00",
        "1": "2026-02-28T19:00:00-05:00",
        "2": "2026-03-01T00:00:00.25Z",
        "3": "2026-03-01 00:00:00.500000",
        "4": "2026-03-01 02:01:00+02",
        "5": "2026-03-01T00:02",
        "6": "2026-03-01 01:03:00+0100",
    }
    insert(url, times)
    assert changed_ids(open_source(url, page_size=2), datetime(2026, 3, 1, tzinfo=UTC)) == list(
        "123456"
    )


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_orders_with_impossible_times_never_stop_the_paging(exchange, open_source):
    bad = {
        "a": "-infinity",
        "b": "0001-01-01 00:00 BC",
        "c": "20000-01-01 00:00",
        "d": "infinity",
        "e": "infinity",
    }
    insert(exchange, {**bad, "good": "2026-03-01 12:00:00"})
    source = open_source(exchange, WARSAW, page_size=1)
    times = {key: time for page in source.changes_since(None) for key, time in page}
    assert sorted(times) == [*bad, "good"]
    assert list(times.values()) == sorted(times.values())
    assert max(time for time in times.values() if time.year < 3000) == times["good"]
    assert all("modified_at" in found.cause for found in read_by_id(source, *bad).values())


def test_a_full_pass_finds_an_order_with_no_time(exchange, open_source):
    execute(
        exchange,
        "DROP TABLE orders",
        "CREATE TABLE orders (order_id TEXT, status TEXT, modified_at TIMESTAMP)",
        "INSERT INTO orders VALUES ('A', 'sold', NULL), (NULL, 'sold', '2026-03-01 12:00:00')",
    )
    source = open_source(exchange)
    assert changed_ids(source) == ["A"]
    assert source.read(["A"])[0].modified_at is None


def test_an_idle_poll_uses_the_index(exchange, open_source):
    insert(exchange, {str(n): f"2025-03-01 12:{n}:00" for n in range(10, 60)})
    with recorded_statements() as statements:
        assert changed_ids(open_source(exchange), NOON) == []
    [poll] = selects_from_tables(statements)
    assert "orders_by_change" in plan(exchange, *poll)
    assert uses_an_index(exchange, *poll)


def test_no_transaction_stays_open_between_pages(postgres_url, open_source):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order("A"), order("B")])
    pages = open_source(postgres_url, page_size=1).changes_since(None)
    next(pages)
    open_transactions = query(
        postgres_url,
        "SELECT 1 FROM pg_stat_activity"
        " WHERE datname = current_database() AND state = 'idle in transaction'",
    )
    assert open_transactions == []
    assert next(pages) == [("B", NOON)]
