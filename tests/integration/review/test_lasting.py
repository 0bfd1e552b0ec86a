"""A decision is about two people, and holds whatever becomes of their orders."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import combinations, count, pairwise
from random import Random

import pytest
from attrs import evolve
from more_itertools import chunked

from dedup import Deduplicator, Order, Person, Refused
from dedup.application.intake import taking
from dedup.demo.bookings import invent_bookings
from tests.integration.people import (
    ANNA,
    JAN,
    KOVALSKY,
    PIOTR,
    A,
    B,
    C,
    book,
    cancel,
    groups,
    order,
)
from tests.stores import in_memory

KASIA = Person("", "Katarzyna", "Wilczyńska", "K", date(1988, 3, 14))
OTHER = evolve(KASIA, last_name="Wilczyńksa")


@pytest.mark.parametrize(
    "edit", [{"last_name": "Borowiec"}, {"birth_date": date(1991, 7, 2)}, None], ids=str
)
def test_different_holds_for_her_other_records(dedup, edit):
    book(dedup, A=KASIA, B=evolve(KASIA, first_name="Katarzyna Maria"), C=OTHER)
    dedup.review.different(A, C)
    dedup.take([order("A", evolve(KASIA, **edit)) if edit else Order("A", status="cancelled")])
    assert "C" in groups(dedup)
    assert [entry.state for entry in dedup.review.log()] == ["stands"]
    with pytest.raises(Refused, match="contradicts decision 1"):
        dedup.review.same(B, C)
    assert dedup.check() == []


def test_a_join_by_hand_outlasts_the_order_that_was_named(dedup):
    book(dedup, A=JAN, B=evolve(JAN, first_name="Janek"), C=PIOTR)
    dedup.review.same(A, C)
    cancel(dedup, "A")
    assert groups(dedup) == ["BC"]


def test_a_rejected_duplicate_does_not_return(dedup):
    book(dedup, A=JAN, B=evolve(JAN, birth_date="1990-05-16"), C=evolve(JAN, first_name="Janek"))
    assert dedup.review.suggestion_count() == 1
    dedup.review.different(A, B)
    cancel(dedup, "A")
    assert dedup.review.suggestions() == []


def test_correcting_a_copied_birth_date_does_not_end_it(dedup):
    mother = evolve(ANNA, role="orderer", birth_date=date(1958, 2, 11))
    book(dedup, A=[evolve(KASIA, birth_date=mother.birth_date), mother], B=KASIA)
    dedup.review.different(A, B)
    book(dedup, A=[KASIA, mother])
    assert dedup.customer_for(*A) != dedup.customer_for(*B)
    assert [entry.state for entry in dedup.review.log()] == ["stands"]


def test_it_waits_with_hashes_alone_and_holds_when_she_books_again(dedup):
    book(dedup, A=KASIA, C=OTHER)
    dedup.review.different(A, C, note="Kasia rang")
    cancel(dedup, "A")
    (entry,) = dedup.review.log(state="waits")
    assert (entry.note, [person.names for person in entry.people]) == (
        "",
        [(), ("Katarzyna Wilczyńksa",)],
    )
    assert dedup.status().waiting_decisions == 1
    book(dedup, B=evolve(KASIA, first_name="Kasia"))
    assert (groups(dedup), dedup.status().waiting_decisions) == (["B", "C"], 0)


@in_memory
@pytest.mark.parametrize("end", ["undo", "erase"])
def test_an_undo_or_an_erasure_ends_one_that_waits(dedup, end):
    book(dedup, A=KASIA, C=OTHER)
    number = dedup.review.different(A, C)
    cancel(dedup, "A")
    dedup.review.undo(number) if end == "undo" else dedup.privacy.erase(C)
    assert [t for t in dedup.privacy.journal().traces if not t.present or end == "erase"] == []
    book(dedup, B=KASIA, D=OTHER)
    assert dedup.customer_for(*B) == dedup.customer_for("D", "P1")


def test_a_replayed_join_does_not_land_on_whoever_had_the_seat(dedup, new_dedup, new_store):
    restored = new_dedup(store=new_store())
    for target in (dedup, restored):
        book(target, A=JAN, B=ANNA)
    book(dedup, B=PIOTR)
    dedup.review.same(A, B)
    restored.privacy.replay(dedup.privacy.journal())
    assert (groups(restored), restored.review.log()[0].state) == (["A", "B"], "waits")
    book(restored, B=PIOTR)
    assert groups(restored) == ["AB"]


@in_memory
def test_a_join_does_not_pass_to_a_record_that_was_parted_from_the_person(dedup):
    book(dedup, A=JAN, B=KOVALSKY, C=PIOTR)
    dedup.review.same(A, C)
    dedup.review.different(A, B)
    cancel(dedup, "A")
    assert groups(dedup) == ["B", "C"]


@in_memory
def test_an_attachment_follows_a_skipped_person_to_another_seat(dedup):
    undated = evolve(JAN, birth_date=None)
    book(dedup, A=JAN, B=[undated, ANNA])
    dedup.review.attach(B, jan := dedup.customer_for(*A).id)
    book(dedup, B=[ANNA, undated])
    assert [(row.key, row.customer_id) for row in dedup.skipped()] == [(("B", "P2"), jan)]


SURNAMES = ["Wilczyńska", "Gajewska", "Borowiecka", "Sobieraj", "Drozdowska", "Maciąg"]
FIRST_NAMES = ["Katarzyna", "Barbara", "Teresa", "Joanna", "Renata", "Lidia"]


class Shop:
    """Invented women in pairs who are a typo apart, and a history of versions of their orders."""

    def __init__(self, seed):
        self.dice, self._ids, self.versions = Random(seed), count(), []
        self.people = []
        for n, names in enumerate(zip(FIRST_NAMES, SURNAMES, strict=True)):
            one = Person("", *names, "K", date(1950 + 7 * n, n + 2, 14), phone=f"60124011{n}")
            typo = one.last_name[:-2] + one.last_name[:-3:-1]
            self.people += [one, evolve(one, last_name=typo, phone=f"70355027{n}")]
        # For each live order, who is in each seat and how she is written there.
        self.orders = {}
        for who in [*range(12), *range(12)]:
            self.book(who, self.people[who])

    def book(self, who, row):
        companion = (who + self.dice.randrange(2, 10)) % 12
        rows = [(who, row), (companion, self.people[companion])][: self.dice.choice([1, 1, 2])]
        self._put(f"O{next(self._ids):03}", rows)

    def change(self):
        order_id = self.dice.choice(sorted(self.orders))
        (who, row), *rest = rows = self.orders[order_id]
        action = self.dice.choice(["edit", "cancel", "rebook", "renumber"])
        if action == "edit" and row == self.people[who]:
            later = row.birth_date + timedelta(self.dice.randrange(400, 900))
            edits = [{"birth_date": later}, {"last_name": f"Zielińska-{row.last_name}"}]
            self._put(order_id, [(who, evolve(row, **self.dice.choice(edits))), *rest])
        elif action == "renumber":
            self._put(order_id, rows[::-1])
        elif action != "edit":
            if action == "rebook":
                self.book(who, self.people[who])
            del self.orders[order_id]
            self.versions.append(Order(order_id, status="cancelled"))
            if self.dice.random() < 0.5:
                self.book(who, self.people[who])

    def links_of(self, who):
        seats = ((key, n, row) for key in self.orders for n, row in enumerate(self.orders[key], 1))
        return [(key, f"P{n}") for key, n, (person, _) in seats if person == who]

    def _put(self, order_id, rows):
        self.orders[order_id] = rows
        self.versions.append(order(order_id, *(row for _, row in rows)))


@pytest.mark.parametrize(
    ("store_kind", "seed"),
    [*(("memory", n) for n in range(12)), ("sqlite", 12), ("postgresql", 13)],
)
def test_decisions_hold_however_the_versions_arrive(new_dedup, new_store, monkeypatch, seed):
    shop = Shop(seed)
    first, dice = shop.versions[:], shop.dice
    stores = {
        name: new_dedup(store=new_store()) for name in ("singly", "batches", "bulk", "backup")
    }
    parted = [(n, n + 1) for n in range(0, 12, 2)]
    joined = [(0, 2), (5, 7)]
    for dedup in stores.values():
        dedup.take(first)
    for dedup in (stores[name] for name in ("singly", "batches", "bulk")):
        for verdict, pairs in ((dedup.review.different, parted), (dedup.review.same, joined)):
            for a, b in pairs:
                verdict(shop.links_of(a)[0], shop.links_of(b)[0])
    for _ in range(40):
        shop.change()
    versions = shop.versions[len(first) :]

    for version in versions:
        stores["singly"].take([version])
    cuts = [0, *sorted(dice.sample(range(len(versions)), 3)), len(versions)]
    for start, end in pairwise(cuts):
        stores["batches"].take(versions[start:end])
    journal = stores["singly"].privacy.journal()
    stores["backup"].privacy.replay(journal)
    stores["backup"].take({version.id: version for version in versions}.values())
    stores["empty"] = new_dedup(store=new_store())
    stores["empty"].take({version.id: version for version in shop.versions}.values())
    stores["empty"].privacy.replay(journal)
    monkeypatch.setattr(taking, "BATCH_PEOPLE", 2)
    stores["bulk"].take(versions)

    def customers_of(dedup, who):
        return {dedup.customer_for(*key).id for key in shop.links_of(who)}

    expected = sorted(customer.links for customer in stores["singly"].customers())
    for name, dedup in stores.items():
        assert sorted(customer.links for customer in dedup.customers()) == expected, name
        for a, b in combinations(range(12), 2):
            left, right = customers_of(dedup, a), customers_of(dedup, b)
            if (a, b) in joined and left and right:
                assert len(left | right) == 1, (name, a, b)
            elif (a, b) not in joined:
                assert left.isdisjoint(right), (name, a, b)
        assert dedup.check() == []


@pytest.mark.parametrize("seed", [6, 10, 11])
def test_a_replayed_journal_places_undecided_namesakes_as_its_own_store_did(seed):
    dice, orders = Random(seed), [it.order for it in invent_bookings(500, seed=seed % 5)]
    dice.shuffle(orders)

    def edited(old):
        if dice.random() < 0.3:
            return evolve(old, status="cancelled")
        people = [
            evolve(who, phone=f"60{dice.randrange(10**7):07}") if dice.random() < 0.4 else who
            for who in old.people
        ]
        return evolve(old, people=people)

    live, fresh, latest = Deduplicator.in_memory(), Deduplicator.in_memory(), {}
    for batch in chunked(orders, 25):
        batch.extend(map(edited, dice.sample(list(latest.values()), min(len(latest), 8))))
        live.take(batch)
        latest.update((it.id, it) for it in batch)
        several = [customer for customer in live.customers() if len(customer.links) > 1]
        for customer in dice.sample(several, min(2, len(several))):
            with suppress(Refused):
                live.review.different(customer.links[0], customer.links[-1])
    fresh.take(latest.values())
    fresh.privacy.replay(live.privacy.journal())
    assert {it.links for it in fresh.customers()} == {it.links for it in live.customers()}
