"""The runner expires people once a day, and holds back when it cannot trust what it sees."""

from datetime import UTC, date, datetime
from threading import Thread

import pytest
from attrs import evolve

from dedup import Person, RetentionPolicy, ScanPolicy, Unavailable
from dedup.testing import MemorySink, MemorySource
from tests.integration.people import order
from tests.stores import in_memory, on_sqlite

FIVE_YEARS = RetentionPolicy(years=5)


def booked(number, day):
    person = Person("", "Adam", "Bem", "M", date(1915 + 4 * number, number % 12 + 1, number + 1))
    moment = datetime.combine(day, datetime.min.time(), UTC)
    return order(f"O{number}", person, ordered_at=moment, modified_at=moment)


@pytest.fixture
def source():
    """On 1 January 2026 one of twenty people is due, and another will be two days later."""
    recent = [booked(number, date(2024, 5, 1)) for number in range(2, 20)]
    return MemorySource([booked(0, date(2020, 5, 1)), booked(1, date(2021, 1, 2)), *recent])


def retention_alerts(dedup):
    return [alert.message for alert in dedup.status().alerts if alert.job == "retention"]


def test_it_expires_once_a_day_and_tells_analytics(new_dedup, source, clock):
    sink = MemorySink()
    dedup = new_dedup(source=source, analytics=sink, retention=FIVE_YEARS)
    assert dedup.runner().run_once().expired == 1
    assert sink.read(["O0"])["O0"].customer_id is None
    dedup.take([booked(20, date(2019, 1, 1))])
    assert dedup.runner().run_once().expired == 0
    clock.advance(days=2)
    assert dedup.runner().run_once().expired == 2
    assert {entry.operator for entry in dedup.privacy.access_log()} == {"retention"}
    assert (retention_alerts(dedup), dedup.check()) == ([], [])


@in_memory
def test_nobody_expires_unless_a_period_is_set(new_dedup, source):
    assert new_dedup(source=source).runner().run_once().expired == 0


def test_it_holds_back_and_alerts_when_the_clock_jumps(new_dedup, source, clock):
    dedup = new_dedup(source=source, retention=FIVE_YEARS)
    clock.advance(days=3650)
    runner = dedup.runner()
    assert runner.run_once().expired == 0
    (alert,) = retention_alerts(dedup)
    assert "20 of 20 people" in alert
    assert dedup.privacy.expire(5).customers == 20
    runner.run_once()
    assert retention_alerts(dedup) == []


@in_memory
def test_it_holds_back_while_a_source_is_down_which_has_a_newer_order(new_dedup, source, clock):
    class Flaky(MemorySource):
        down = False

        def changes_since(self, moment):
            if self.down:
                raise Unavailable("The source is down.")
            return super().changes_since(moment)

    flaky = Flaky(source.read(source.ids_after(None, 99)))
    new_dedup(source=flaky).runner().run_once()
    flaky.put([evolve(booked(0, date(2025, 12, 31)), id="again")])
    flaky.down = True
    with pytest.raises(Unavailable):
        new_dedup(source=flaky).runner().run_once()

    beside = new_dedup(retention=FIVE_YEARS)
    assert beside.runner().run_once().expired == 0
    assert "Nobody expires until it is" in retention_alerts(beside)[0]
    flaky.down = False
    assert new_dedup(source=flaky, retention=FIVE_YEARS).runner().run_once().expired == 0
    assert (beside.status().customers, retention_alerts(beside)) == (20, [])


@on_sqlite
def test_a_live_runner_expires_once_its_first_load_is_done(new_dedup, source):
    clock, scan = lambda: datetime(2026, 1, 1, tzinfo=UTC), ScanPolicy(interval_seconds=0.02)
    dedup = new_dedup(source=source, clock=clock, scan=scan, retention=FIVE_YEARS)
    runner = dedup.runner()
    thread = Thread(target=runner.run)
    thread.start()
    try:
        for _ in range(1200):
            if dedup.privacy.access_log(action="expire"):
                break
            thread.join(0.05)
    finally:
        runner.stop()
        thread.join()
    assert dedup.status().customers == 19
