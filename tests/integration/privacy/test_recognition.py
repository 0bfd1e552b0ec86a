"""An erasure follows the person around their orders, and blocks nobody else."""

from datetime import UTC, date, datetime

import pytest
from attrs import evolve

from dedup import Erasure, Journal, LinkKey, NotFound, Person
from tests.integration.people import JAN, PIOTR, order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA
from tests.stores import in_memory

TRAVELLER = evolve(ELA, role="passenger")
MARIA = Person("", "Maria", "Sobczak", "K", date(2010, 3, 8))


def test_renumbering_neither_brings_her_back_nor_takes_the_child_in_her_seat(shop):
    shop.sell("A", ELA, ZOSIA, TOMEK)
    child = shop.customer("A", 2).id
    shop.erase("A", 1)
    shop.sell("A", ZOSIA, TOMEK, ELA)
    assert shop.seats("A") == ["Zofia", "Tomasz", "erased"]
    shop.sell("A", ELA, ZOSIA, TOMEK)
    assert shop.seats("A") == ["erased", "Zofia", "Tomasz"]
    assert shop.customer("A", 2) == shop.dedup.customer(child)
    assert shop.traces() == []
    shop.assert_sound()


def test_her_seat_can_go_to_someone_new_who_can_be_erased_in_turn(shop):
    shop.sell("A", ELA, ZOSIA)
    shop.erase("A", 1)
    shop.sell("A", PIOTR, ZOSIA)
    assert shop.seats("A") == ["Piotr", "Zofia"]
    shop.erase("A", 1)
    shop.sell("A", JAN, ZOSIA, PIOTR, ELA)
    assert shop.seats("A") == ["Jan", "Zofia", "erased", "erased"]
    shop.assert_sound()


def test_an_order_that_was_cancelled_before_the_erasure_is_sold_again_without_her(shop):
    shop.sell("A", ELA, ZOSIA)
    shop.sell("B", ELA)
    shop.cancel("A")
    shop.sell("C", ELA)
    shop.erase("B", 1)
    shop.sell("A", ZOSIA, ELA)
    assert shop.seats("A") == ["Zofia", "erased"]
    assert shop.traces() == []
    shop.assert_sound()


@in_memory
@pytest.mark.parametrize(
    "edit",
    [
        {"first_name": "Elżbeita"},
        {"first_name": "Elżbiwta"},
        {"first_name": "Ela"},
        {"first_name": "ELZBIETA MARIA", "last_name": "JASTRZEBSKA"},
        {"last_name": "Jastrzemska"},
        {"last_name": "Wrona"},
        {"first_name": "Jastrzębska", "last_name": "Elżbieta"},
        {"birth_date": date(1979, 4, 28)},
        {"birth_date": date(1978, 4, 23)},
        {"birth_date": None},
        {"first_name": None},
        {"gender": "M"},
    ],
    ids=str,
)
def test_she_is_recognised_in_another_seat_through_a_slip(shop, edit):
    shop.sell("A", TRAVELLER, ZOSIA)
    shop.erase("A", 1)
    shop.sell("A", ZOSIA, evolve(TRAVELLER, **edit))
    assert shop.seats("A") == ["Zofia", "erased"]


@in_memory
@pytest.mark.parametrize("there_before", [True, False])
@pytest.mark.parametrize(
    ("erased", "other"),
    [
        (MARIA, evolve(MARIA, first_name="Marta")),
        (evolve(JAN, first_name="Daniel"), evolve(JAN, first_name="Daniela", gender="K")),
        (evolve(JAN, first_name="Bartosz"), evolve(JAN, first_name="Bartłomiej")),
        (evolve(MARIA, first_name="Maria José"), evolve(MARIA, first_name="Maria Luisa")),
        (JAN, evolve(JAN, birth_date=date(2020, 5, 15))),
        (JAN, evolve(JAN, birth_date=date(1960, 5, 15))),
    ],
    ids=lambda person: f"{person.first_name} {person.birth_date.year}",
)
def test_a_twin_or_a_son_of_the_same_name_may_take_the_seat(shop, erased, other, there_before):
    shop.sell("A", erased, other if there_before else PIOTR)
    shop.erase("A", 1)
    shop.sell("A", other, PIOTR)
    assert shop.seats("A") == [other.first_name, "Piotr"]
    shop.sell("A", other, erased)
    assert shop.seats("A") == [other.first_name, "erased"]


def test_a_twin_who_is_one_slip_away_is_spared_because_she_was_on_the_order(shop):
    twin = evolve(MARIA, first_name="Marua")
    shop.sell("A", MARIA, twin)
    shop.erase("A", 1)
    shop.sell("A", twin)
    assert shop.seats("A") == ["Marua"]
    shop.assert_sound()


@in_memory
def test_namesakes_born_on_one_day_are_told_apart_by_their_accounts(shop):
    first, second = evolve(JAN, lde_id="L1"), evolve(JAN, lde_id="L2")
    shop.sell("A", first, second)
    shop.dedup.review.different(("A", "P1"), ("A", "P2"))
    shop.erase("A", 1)
    shop.sell("A", second, first)
    assert shop.seats("A") == ["Jan", "erased"]


@in_memory
def test_a_queued_order_is_renumbered_without_her(dedup):
    dedup.take([order("A", ELA, ZOSIA)])
    dedup.privacy.erase(dedup.customer_for("A", "P1").id)
    dedup.submit([order("A", ZOSIA, ELA)])
    dedup.process()
    assert [(row.key, row.reason) for row in dedup.skipped()] == [(("A", "P2"), "erased")]
    assert dedup.customer_for("A", "P1").emails == ()


@in_memory
def test_the_same_person_has_other_hashes_on_each_order(shop):
    shop.sell("A", ELA)
    shop.sell("B", ELA)
    shop.erase("A", 1)
    on_a, on_b = shop.dedup.privacy.journal().erasures
    assert on_a.salt != on_b.salt
    assert on_a.hashes
    assert set(on_a.hashes).isdisjoint(on_b.hashes)


def test_an_erasure_without_hashes_blocks_its_seat_until_it_is_lifted(shop, new_dedup, new_store):
    seat = LinkKey("A", "P1")
    old = Journal((Erasure(seat, datetime(2025, 1, 1, tzinfo=UTC), "ola"),))
    privacy = shop.dedup.privacy
    shop.sell("A", ELA, JAN)
    assert privacy.replay(old) == 1
    shop.sell("A", PIOTR, JAN)
    assert shop.seats("A") == ["erased", "Jan"]
    assert [block.key for block in privacy.seat_blocks()] == [seat]

    privacy.lift(seat, operator="iza")
    shop.dedup.runner().run_once()
    assert shop.seats("A") == ["Piotr", "Jan"]
    assert (privacy.replay(old), privacy.seat_blocks()) == (0, [])
    assert [(entry.operator, entry.action) for entry in privacy.access_log()] == [("iza", "lift")]

    restored = new_dedup(store=new_store())
    restored.privacy.replay(old)
    assert restored.privacy.replay(privacy.journal()) == 1
    assert restored.privacy.seat_blocks() == []


@in_memory
def test_an_erasure_with_hashes_cannot_be_lifted(shop):
    shop.sell("A", ELA)
    shop.erase("A", 1)
    with pytest.raises(NotFound, match="not blocked"):
        shop.dedup.privacy.lift(("A", "P1"))
