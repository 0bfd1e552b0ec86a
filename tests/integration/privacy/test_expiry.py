"""The clock stands at 1 January 2026."""

from datetime import UTC, date, datetime

import pytest
from attrs import evolve

from dedup import BadInput, Expiry, Item
from dedup.application.privacy import retention
from tests.integration.people import ANNA, JAN, PIOTR, order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA
from tests.stores import in_memory


def year(number):
    return datetime(number, 6, 1, tzinfo=UTC)


def first_names(dedup):
    return sorted(customer.first_name for customer in dedup.customers())


def test_people_expire_by_their_latest_order_and_do_not_return(shop):
    shop.sell("A", ELA, evolve(ZOSIA, gender=None), TOMEK, ordered_at=year(2019))
    shop.sell("B", evolve(TOMEK, email=None, phone=None), ordered_at=year(2024))
    expected = Expiry(customers=1, skipped=1, undated=0, people=3, before=date(2021, 1, 1))
    assert shop.dedup.privacy.expire(5, dry_run=True) == expected
    assert shop.seats("A") == ["Elżbieta", "missing gender", "Tomasz"]

    assert shop.dedup.privacy.expire(5, operator="ola") == expected
    shop.dedup.process()
    shop.assert_sound()
    assert shop.seats("A") == ["erased", "erased", "Tomasz"]
    assert shop.traces() == shop.traces(["zofia"]) == []
    assert [change.kind for change in shop.dedup.changes() if change.customer_id == 1][
        -1
    ] == "erased"
    assert [entry.action for entry in shop.dedup.privacy.access_log(person=1)] == ["expire"]
    assert shop.dedup.privacy.expire(5).customers == 0


@in_memory
def test_an_order_is_dated_by_its_change_if_need_be_and_nobody_expires_without_a_date(dedup):
    dedup.take(
        [
            order("A", JAN, modified_at=year(2019)),
            order("B", PIOTR, ordered_at=year(2019)),
            order("C", PIOTR),
            order("D", ANNA, ordered_at=datetime(1970, 1, 1, tzinfo=UTC)),
            order("E", ELA, ordered_at=datetime(2021, 1, 1, 12, tzinfo=UTC)),
        ]
    )
    assert dedup.privacy.expire(5).undated == 2
    assert first_names(dedup) == ["Anna", "Elżbieta", "Piotr"]


@in_memory
def test_it_can_count_from_the_return_date(dedup):
    old = {"ordered_at": year(2019)}
    legs = [Item("1", {"powrót": "2020-07-01"}), Item("2", {"powrót": "2021-07-01"})]
    dedup.take(
        [
            order("A", JAN, details={"powrót": "14.07.2020"}, **old),
            order("B", PIOTR, items=legs, **old),
            order("C", ANNA, details={"powrót": "otwarty"}, **old),
            order("D", ELA, **old),
        ]
    )
    with pytest.raises(BadInput, match="No order has a date in a column named return"):
        dedup.privacy.expire(5, column="return")
    dedup.privacy.expire(5, column="powrót")
    assert first_names(dedup) == ["Anna", "Elżbieta", "Piotr"]


def test_each_batch_is_whole_and_spares_whoever_has_booked_again_meanwhile(dedup, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_PEOPLE", 1)
    people = {"A": JAN, "B": PIOTR, "C": ANNA, "D": ELA, "E": TOMEK}
    dedup.take(order(name, who, ordered_at=year(2019)) for name, who in people.items())

    def meanwhile(step, done):
        if done == 1 / 5:
            dedup.take([order("B", PIOTR, ordered_at=year(2025))])
            dedup.submit([order("F", ANNA, ordered_at=year(2025))])
        elif done == 4 / 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dedup.privacy.expire(5, progress=meanwhile)
    assert (first_names(dedup), dedup.check()) == (["Anna", "Piotr", "Tomasz"], [])
    assert dedup.privacy.expire(5).customers == 1


@in_memory
@pytest.mark.parametrize("years", [0, -1, 2.5, True, 10_000])
def test_a_period_that_makes_no_sense_is_refused(dedup, years):
    with pytest.raises(BadInput, match="whole number"):
        dedup.privacy.expire(years)


def test_people_wait_while_a_new_version_of_their_order_cannot_be_read(shop):
    shop.sell("A", JAN, ordered_at=year(2015))
    shop.sell("A", JAN, ordered_at=year(2025), total_amount="a lot")
    (letter,) = shop.dedup.dead_letters.list()
    assert shop.dedup.privacy.expire(5).customers == 0
    shop.dedup.dead_letters.discard([letter.id])
    assert shop.dedup.privacy.expire(5).customers == 1


@pytest.mark.parametrize(
    "written", [{"first_name": "Ela"}, {"last_name": "Wrona"}, {"birth_date": date(1979, 4, 28)}]
)
def test_someone_waits_whose_new_order_is_queued_under_another_spelling(dedup, written):
    dedup.take([order("A", ELA, JAN, ordered_at=year(2015))])
    dedup.submit([order("B", evolve(ELA, **written), ordered_at=year(2025))])
    assert dedup.privacy.expire(5, dry_run=True).customers == 1
    dedup.privacy.expire(5)
    dedup.process()
    assert [len(customer.links) for customer in dedup.customers()] == [2]


@in_memory
def test_only_those_who_were_counted_for_the_question_are_erased(dedup):
    dedup.take([order("A", JAN, ordered_at=year(2015))])
    assert dedup.privacy.expire(5, confirm=lambda due: False).customers == 0

    def an_archive_arrives_meanwhile(due):
        dedup.take([order("B", PIOTR, ordered_at=year(2010))])
        return due.customers == 1

    assert dedup.privacy.expire(5, confirm=an_archive_arrives_meanwhile).customers == 1
    assert first_names(dedup) == ["Piotr"]
