"""An order's time or the host's clock is wrong, and nothing is lost or blocked."""

from datetime import UTC, date, datetime, timedelta

from attrs import evolve

from dedup import Order, Person
from dedup.testing import MemorySink, MemorySource
from tests.integration.resilience.bookings import ANNA, JAN, PIOTR, order, order_ids
from tests.integration.resilience.installation import poll

YEAR = timedelta(days=365)


def first_name(dedup):
    return dedup.customer_for("A", "P1").first_name


def test_an_order_stamped_a_year_ahead_is_still_cancelled_by_the_source(new_dedup, clock):
    dedup = new_dedup(source=(source := MemorySource()))
    dedup.take([ahead := order("A", PIOTR, at=clock() + YEAR)])
    poll(dedup)
    assert (first_name(dedup), dedup.check()) == ("Piotr", [])

    source.put([order("A", status="cancelled", at=clock())])
    assert [problem.kind for problem in dedup.check()] == ["source_differs"]
    poll(dedup)
    assert order_ids(dedup) == set()

    assert dedup.take([ahead])[0].state == "ignored"
    assert order_ids(dedup) == set()


def test_a_version_stamped_ahead_yields_to_later_ones_only(dedup, clock):
    before = clock()
    dedup.take([order("A", JAN, at=clock())])
    dedup.take([order("A", PIOTR, at=clock() + YEAR)])

    assert dedup.take([order("A", JAN, at=before)])[0].state == "ignored"
    assert dedup.take([order("A", JAN, at=clock() + YEAR / 2)])[0].state == "ignored"
    assert first_name(dedup) == "Piotr"
    assert dedup.take([order("A", JAN, at=clock())])[0].state == "processed"
    assert first_name(dedup) == "Jan"


def test_an_order_stamped_ahead_does_not_freeze_the_profile(dedup, clock):
    dedup.take([order("A", evolve(JAN, city="Łódź"), at=clock() + YEAR)])
    dedup.take([order("B", evolve(JAN, city="Gdańsk"), at=clock())])

    assert dedup.customer_for("A", "P1").city == "Gdańsk"


def test_a_dead_letter_stamped_ahead_goes_with_the_next_good_version(dedup, clock):
    dedup.take([order("A", JAN, status="opcja", at=clock() + YEAR)])
    dedup.take([order("A", JAN, at=clock())])

    assert dedup.dead_letters.list() == []


def test_an_ignored_version_is_reported_as_such(dedup, clock):
    old = order("A", PIOTR, at=clock())
    dedup.take([new := order("A", JAN, at=clock())])

    (receipt,) = dedup.take([old])
    assert (receipt.state, receipt.error.code) == ("ignored", "outdated_version")
    assert dedup.take([old, new])[0].state == "processed"

    for submitted in ([old, old], [evolve(old, status="opcja")]):
        dedup.submit(submitted)
        dedup.process()
        assert dedup.receipts(["A"])[0].state == "ignored"
        assert (dedup.status().inbox, dedup.status().dead_letters) == (0, 0)
        dedup.take([new])
        assert dedup.receipts(["A"])[0].state == "processed"


def test_what_a_fast_clock_queued_is_processed_and_delivered(new_dedup, clock):
    without_analytics = new_dedup()
    clock.advance(days=365)
    without_analytics.take([order("A", JAN)])
    without_analytics.submit([order("B", ANNA)])
    clock.advance(days=-365)

    assert new_dedup(analytics=MemorySink()).process().delivered == 2


def test_a_child_whom_a_slow_clock_took_for_unborn_is_identified_later(new_dedup, clock):
    dedup = new_dedup(analytics=MemorySink())
    child = Person("P2", "Zofia", "Kowalska", "K", date(2024, 5, 6))
    typo = Person("P3", "Adam", "Kowalski", "M", date(2062, 1, 2))
    clock.advance(days=-3650)
    dedup.take([Order("A", [JAN, child, typo]), Order("B", [child])])
    assert dedup.status().skipped == 3
    clock.advance(days=3650)
    dedup.process()

    assert len(dedup.customer_for("A", "P2").links) == 2
    assert (dedup.status().skipped, dedup.check()) == (1, [])


def test_without_modified_at_an_archive_does_not_overwrite_but_an_edit_does(dedup):
    def booked(order_id, year, **changes):
        placed = datetime(year, 6, 1, tzinfo=UTC)
        dedup.take([Order(order_id, [evolve(JAN, **changes)], ordered_at=placed)])
        customer = dedup.customer_for(order_id, "P1")
        return customer.last_name, customer.city

    booked("new", 2024, city="Gdańsk")

    assert booked("old", 2015, last_name="Kovalski", city="Łódź") == ("Kowalski", "Gdańsk")
    assert booked("old", 2015, last_name="Kovalski", city="Opole") == ("Kovalski", "Opole")
