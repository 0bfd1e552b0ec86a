"""The ways in which polling loses rows, against PostgreSQL and with no reconciliation to help."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from dedup import Deduplicator, ScanPolicy, Settings
from dedup.adapters.exchange.layout import SourceLayout
from dedup.adapters.exchange.source import SqlSource
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    LONG_AGO,
    PIOTR,
    order,
    order_ids,
    strangers,
)
from tests.integration.resilience.installation import poll, sql


def test_2500_orders_with_one_time_all_arrive_across_pages_and_a_restart(any_site):
    any_site.sell(order("first", JAN, at=LONG_AGO - timedelta(days=1)))
    poll(any_site.connect())
    any_site.sell(*strangers(2500))
    source = SqlSource(any_site.source, page_size=700)
    any_site.callback(source.close)

    with Deduplicator.connect(any_site.store, source=source) as interrupted:
        for summary in interrupted._parts.pipeline().poll("", reconciling=False):
            if summary.orders_added:
                break
        taken = interrupted.status().orders
    assert 1 < taken < 700
    with Deduplicator.connect(any_site.store, source=source) as restarted:
        assert poll(restarted).orders_added == 2501 - taken
        assert restarted.status().orders == 2501


def test_a_transaction_that_commits_late_is_taken(site):
    dedup, now = site.connect(), datetime.now(UTC)
    with psycopg.connect(site.source) as slow:
        began = (now - timedelta(minutes=4)).replace(tzinfo=None)
        slow.execute("INSERT INTO orders VALUES ('late', 'sold', %s)", [began])
        site.sell(order("prompt", JAN, at=now))
        poll(dedup)
        assert (dedup.status().orders, dedup.status().cursor) == (1, now)

    assert poll(dedup).orders_added == 1


@pytest.mark.parametrize("restarting", [False, True])
def test_orders_in_octobers_repeated_hour_are_taken(any_site, restarting):
    settings = Settings(source=SourceLayout(time_zone="Europe/Warsaw"))
    now = [None]

    def connect():
        return any_site.enter_context(
            Deduplicator.connect(
                any_site.store, source=any_site.source, settings=settings, clock=lambda: now[0]
            )
        )

    def sell_and_poll(dedup, order_id, person, *, local, utc):
        any_site.sell(order(order_id, person, at=datetime(2025, 10, 26, *local)))
        now[0] = datetime(2025, 10, 26, *utc, 30, tzinfo=UTC)
        poll(connect() if restarting else dedup)

    dedup = connect()
    sell_and_poll(dedup, "summer", JAN, local=(2, 55), utc=(0, 55))
    sell_and_poll(dedup, "winter", ANNA, local=(2, 5), utc=(1, 5))
    sell_and_poll(dedup, "summer", PIOTR, local=(2, 10), utc=(1, 10))

    assert order_ids(dedup) == {"summer", "winter"}
    assert dedup.customer_for("summer", "P1").first_name == "Piotr"


def test_a_row_dated_in_the_future_hides_neither_later_rows_nor_its_own_correction(any_site):
    dedup = any_site.connect()
    any_site.sell(order("ahead", JAN, at=datetime.now(UTC) + timedelta(days=400)))
    poll(dedup)
    any_site.sell(order("next", ANNA), order("ahead", PIOTR))
    poll(any_site.connect())

    assert order_ids(dedup) == {"ahead", "next"}
    assert dedup.customer_for("ahead", "P1").first_name == "Piotr"
    assert dedup.status().cursor <= datetime.now(UTC)


def test_an_idle_runner_writes_nothing_before_its_next_sign_of_life(site):
    site.sell(order("A", JAN), order("B", JAN, ANNA))
    runner = site.connect(scan=ScanPolicy(unhealthy_after_seconds=3600)).runner()
    runner.run_once()

    def rows():
        """With the transaction that wrote each."""
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        return {
            name: sorted(sql(database, f"SELECT xmin::text, t::text FROM {name} t"))
            for database in (site.store, site.analytics)
            for (name,) in sql(database, tables)
        }

    before = rows()
    runner.run_once()
    site.run_once(DEDUP_SCAN__UNHEALTHY_AFTER_SECONDS="3600")

    assert before["dedup_links"]
    assert rows() == before
