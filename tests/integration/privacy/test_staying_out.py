"""The ways by which an erased person could come back, and those who must still get in."""

from datetime import date

import pytest
from attrs import evolve

from dedup import Person
from dedup.application.analytics.reconciliation import adopt
from tests.integration.people import ANNA, JAN, PIOTR, order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA


@pytest.mark.parametrize(
    "edit",
    [
        {"birth_date": date(1983, 12, 5)},
        {"first_name": "Bożydara"},
        {"last_name": "Bem"},
        {"birth_date": date(2079, 4, 23)},
    ],
    ids=str,
)
def test_a_row_in_her_seat_with_her_contacts_and_three_key_fields_is_hers(shop, edit):
    shop.sell("A", ELA, TOMEK)
    shop.erase("A", 1)
    shop.sell("A", evolve(ELA, **edit), TOMEK)
    assert shop.seats("A") == ["erased", "Tomasz"]
    shop.assert_sound()


@pytest.mark.parametrize(
    "other",
    [
        evolve(ELA, first_name="Barbara"),
        evolve(ELA, birth_date=date(2004, 8, 1)),
        evolve(ELA, birth_date=date(1983, 12, 5), email="inna@example.org", phone=None),
        evolve(ELA, first_name="Xaweriusz", gender="M"),
    ],
    ids=["twin", "daughter", "namesake", "twin brother"],
)
def test_someone_else_gets_into_her_seat(shop, other):
    shop.sell("A", ELA, TOMEK)
    shop.erase("A", 1)
    shop.sell("A", other, TOMEK)
    assert shop.seats("A") == [other.first_name, "Tomasz"]


def test_a_fellow_traveller_who_moves_into_her_seat_stays(shop):
    cousin = evolve(ELA, birth_date=date(1983, 12, 5), role="passenger")
    shop.sell("A", ELA, cousin)
    shop.erase("A", 1)
    shop.sell("A", evolve(cousin, first_name="Ela"))
    assert shop.seats("A") != ["erased"]


def test_she_does_not_return_on_an_order_that_was_a_dead_letter(shop):
    shop.sell("A", ELA, TOMEK)
    remark = {"details": {"opis": "cukrzyca"}}
    shop.put([order("B", ELA, ZOSIA, total_amount="?"), order("C", PIOTR, total_amount="?")])
    assert shop.dedup.status().dead_letters == 2
    shop.erase("A", 1)
    shop.put([order("B", ELA, ZOSIA, **remark), order("C", PIOTR, **remark)])
    assert (shop.seats("B"), shop.seats("C")) == (["erased", "Zofia"], ["Piotr"])
    assert shop.traces() == []
    sent = shop.sink.read(["B", "C"])
    assert [sent[name].details["opis"] for name in "BC"] == ["[personal]", "cukrzyca"]
    shop.assert_sound()


def test_she_does_not_return_on_a_cancelled_order_after_analytics_was_adopted(
    shop, new_dedup, new_store
):
    ours = new_dedup(store=new_store(), source=shop.source)
    shop.put([order("A", ELA), order("B", ELA), order("C", JAN), order("D", ANNA)])
    ours.reconcile()
    shop.cancel("B")
    ours.reconcile()
    before = ours.customer_for("A", "P1").id
    adopt(ours._parts.writer(), shop.sink)
    after = ours.customer_for("A", "P1").id
    assert after != before
    ours.privacy.erase(after)
    ours.take([order("B", ELA, modified_at=shop.clock())])
    assert ours.customer_for("B", "P1") is None
    assert [entry.action for entry in ours.privacy.access_log(person=before)] == ["erase"]


def test_hundreds_of_one_name_stay_out_and_those_who_remain_stay_in(shop):
    crowd = [
        Person("", "Jan", "Nowak", "M", date(1950 + n % 50, 2 + n // 50, 1 + n % 28))
        for n in range(120)
    ]
    shop.sell("A", *crowd, details={"powrot": "2009-07-14"})
    shop.sell("B", *crowd[:10], details={"powrot": "2999-07-14"})
    shop.dedup.privacy.expire(5, column="powrot")
    assert shop.seats("A").count("erased") == 110
    shop.sell("A", *reversed(crowd), details={"powrot": "2009-07-14"})
    assert shop.seats("A").count("erased") == 110
    assert shop.customer("A", 120) == shop.customer("B", 1)
