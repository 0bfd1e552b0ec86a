"""What the Scanner remembers between polls, with a source in memory and a clock that we move."""

from datetime import timedelta

from dedup.adapters.memory.store import MemoryStore
from dedup.testing import MemorySource
from tests.integration.resilience.bookings import ANNA, JAN, PIOTR, order, order_ids, strangers
from tests.integration.resilience.installation import poll
from tests.stores import in_memory

pytestmark = in_memory


class WatchedSource(MemorySource):
    def __init__(self, orders=()):
        super().__init__(orders)
        self.were_read, self.listed = [], 0

    def read(self, order_ids):
        self.were_read += order_ids
        return super().read(order_ids)

    def changes_since(self, moment):
        for page in super().changes_since(moment):
            self.listed += len(page)
            yield page


def test_a_restart_resumes_at_the_cursor(new_dedup, clock):
    source = WatchedSource([*strangers(20), order("last", JAN, at=clock())])
    poll(new_dedup(source=source))
    source.put([order("meanwhile", ANNA, at=clock())])
    source.were_read.clear()

    assert poll(new_dedup(source=source)).orders_added == 1
    assert sorted(source.were_read) == ["last", "meanwhile"]


def test_a_second_edit_within_one_tick_of_the_sources_clock_is_taken(new_dedup, clock):
    tick = clock()
    source = MemorySource([order("A", JAN, at=tick)])
    poll(dedup := new_dedup(source=source))
    source.put([order("A", PIOTR, at=tick)])
    poll(dedup)

    assert dedup.customer_for("A", "P1").first_name == "Piotr"


def test_a_migration_that_gave_all_orders_one_time_is_not_listed_for_ever(new_dedup, clock):
    source = WatchedSource(strangers(1100, at=clock()))
    poll(dedup := new_dedup(source=source))
    clock.advance(minutes=6)
    poll(dedup)
    source.listed = 0
    poll(dedup)

    assert source.listed == 0


def test_a_late_commit_is_taken_after_an_outage_longer_than_the_overlap(new_dedup, clock):
    busy_at = clock()
    source = MemorySource(strangers(1100, at=busy_at))
    poll(dedup := new_dedup(source=source))
    poll(dedup)
    source.put([order("late", JAN, at=busy_at - timedelta(seconds=30))])
    clock.advance(hours=1)

    assert poll(dedup).orders_added == 1


def test_the_cursor_follows_a_source_whose_clock_runs_ahead(new_dedup, clock):
    first = clock() + timedelta(hours=1)
    source = MemorySource(
        [*strangers(1, at=first), *strangers(150, at=first + timedelta(hours=1), first=1)]
    )
    poll(dedup := new_dedup(source=source))
    clock.advance(minutes=90)
    poll(dedup)

    assert dedup.status().cursor == first


def test_a_cursor_left_in_the_future_by_a_wrong_clock_hides_nothing(new_dedup, clock):
    source = MemorySource([order("ahead", JAN, at=clock() + timedelta(days=30))])
    clock.advance(days=365)
    poll(dedup := new_dedup(source=source))
    clock.advance(days=-365)
    source.put([order("today", ANNA, at=clock())])
    poll(dedup)

    assert order_ids(dedup) == {"ahead", "today"}


def test_a_store_that_goes_back_under_a_running_scanner_gets_its_orders_again(new_dedup, clock):
    class Replaceable:
        """As a database that fails over to a replica which is behind."""

        def __getattr__(self, name):
            return getattr(self.current, name)

    source = MemorySource([order("old", JAN, at=clock())])
    store, replica = Replaceable(), MemoryStore()
    store.current = MemoryStore()
    poll(new_dedup(store=replica, source=source))
    poll(dedup := new_dedup(store=store, source=source))
    source.put(strangers(150, at=clock()))
    poll(dedup)
    store.current = replica
    poll(dedup)

    assert dedup.status().orders == 151
