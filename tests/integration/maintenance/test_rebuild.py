from contextlib import nullcontext

import pytest
from attrs import evolve

from dedup import Unavailable
from dedup.domain.vocabulary import ExtraWords
from dedup.testing import MemorySink
from tests.integration.people import ANNA, JAN, PIOTR, A, B, C, D, book, groups, id_of, order
from tests.stores import in_memory

# Under these, A and B merge, C and D lose their only support, and F is nobody.
WORDS = ExtraWords(
    male_diminutives={"Jan": ("Bolo",)},
    placeholder_phones=("601240118",),
    placeholder_names=("Rezerwowy",),
)
BEFORE, AFTER = ["A", "B", "CD?", "E", "F"], ["AB", "C", "D", "E"]


@pytest.fixture
def sink():
    return MemorySink()


@pytest.fixture
def old(new_dedup, sink):
    dedup, anna = new_dedup(analytics=sink), evolve(ANNA, phone="601240118")
    book(dedup, A=JAN, B=evolve(JAN, first_name="Bolo"), C=anna, D=evolve(anna, last_name="Sowa"))
    book(dedup, E=PIOTR, F=evolve(PIOTR, last_name="Rezerwowy"))
    assert groups(dedup) == BEFORE
    return dedup


def test_with_nothing_changed_a_rebuild_changes_nothing(old, store):
    def everything():
        with store.reading() as uow:
            return (
                uow.state.get(),
                list(uow.links.all()),
                list(uow.customers.all()),
                uow.queues.counts(),
            )

    before = everything()
    assert old.rebuild().events == ()
    assert everything() == before
    assert not old.status().rebuild_due


def test_the_dry_run_lists_what_the_rebuild_then_does(old, new_dedup, sink):
    ids = {link: id_of(old, link) for link in (C, ("E", "P1"))}
    new = new_dedup(analytics=sink, words=WORDS)
    assert new.status().rebuild_due

    planned = new.rebuild(dry_run=True).events
    assert sorted((event.kind, event.links, event.rules) for event in planned) == [
        ("deleted", (("F", "P1"),), ("lost_key_field",)),
        ("merged", (), ("same_key_fields",)),
        ("split", (D,), ("other_surname",)),
    ]
    assert (groups(new), new.status().rebuild_due, new.status().pending) == (BEFORE, True, 0)

    assert [event[1:] for event in new.rebuild().events] == [event[1:] for event in planned]
    assert (groups(new), new.status().rebuild_due) == (AFTER, False)
    assert {link: id_of(new, link) for link in ids} == ids
    new.process()
    sent = {order_id: held.customer_id for order_id, held in sink.read("ABCDEF").items()}
    assert sent == {row.order_id: row.customer_id for row in new.export()}
    assert new.check() == []


@in_memory
def test_going_back_to_the_old_words_brings_back_the_old_groups(old, new_dedup):
    new_dedup(words=WORDS).rebuild()
    new_dedup(words=ExtraWords()).rebuild()
    old.process()
    assert (groups(old), old.skipped(), old.check()) == (BEFORE, [], [])


@pytest.mark.parametrize("upgrades", ["auto", "manual"])
def test_a_new_release_regroups_by_itself_unless_the_store_says_manual(
    old, new_dedup, store, upgrades
):
    new_dedup(upgrades=upgrades).rebuild()
    with store.writing() as uow:
        state = uow.state.get()
        uow.state.change(rules=f"0{state.rules}")
    new = new_dedup()
    with nullcontext() if upgrades == "auto" else pytest.raises(Unavailable, match="rebuild"):
        book(new, G=PIOTR)
    assert new.status().rebuild_due == (upgrades == "manual")


def test_with_manual_upgrades_orders_wait_for_the_rebuild(old, new_dedup):
    new = new_dedup(words=WORDS, upgrades="manual")
    new.submit([order("G", PIOTR)])
    for act in (new.process, lambda: new.review.same(A, B)):
        with pytest.raises(Unavailable, match="dedup rebuild"):
            act()
    assert groups(new) == BEFORE
    new.rebuild()
    new.process()
    assert groups(new) == ["AB", "C", "D", "EG"]


@in_memory
def test_a_program_with_the_old_words_stops_once_the_store_is_rebuilt(old, new_dedup):
    without_words = new_dedup(words=ExtraWords())
    book(without_words)
    new_dedup(words=WORDS).rebuild()
    with pytest.raises(Unavailable, match="other rules"):
        book(without_words, G=PIOTR)
    assert groups(old) == AFTER
