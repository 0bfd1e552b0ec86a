"""Erasure, expiry and the export, where they meet people who lack a key field."""

from datetime import UTC, datetime

import pytest
from attrs import evolve

from dedup import Refused
from dedup.domain.model.links import Identity
from dedup.testing import MemorySource
from tests.integration.people import ANNA, JAN, PIOTR, A, book, id_of, order
from tests.integration.privacy.shop import Shop
from tests.pesels import KEY, pesel

JAN = evolve(JAN, phone="601 240 118")
UNDATED = evolve(JAN, birth_date=None)
JUNIOR = evolve(JAN, birth_date="2015-09-01")
WIFE = evolve(ANNA, last_name="Kowalska")
X = ("X", "P1")


@pytest.fixture
def shop(new_dedup, store, sink, clock):
    source = MemorySource()
    dedup = new_dedup(source=source, analytics=sink, incomplete="attach", identifier_key=KEY)
    return Shop(dedup, source, store, sink, clock)


def attached_to(dedup, link=X):
    return next(row.customer_id for row in dedup.export() if row[:2] == link)


def test_a_row_that_her_company_attached_stays_attached(shop, new_dedup, new_store):
    husband = evolve(JAN, phone=None)
    shop.put([order("A", husband, WIFE), order("X", evolve(husband, birth_date=None), WIFE)])
    shop.erase("A", 2)
    shop.assert_sound()
    assert attached_to(shop.dedup) == id_of(shop.dedup, A)
    (entry,) = shop.dedup.review.log()
    assert (entry.action, entry.by_erasure) == ("attach", True)

    restored = new_dedup(store=new_store(), source=shop.source, incomplete="attach")
    restored.runner().run_once()
    restored.privacy.replay(shop.dedup.privacy.journal())
    assert (attached_to(restored), restored.check()) == (id_of(restored, A), [])

    skipping = new_dedup(incomplete="skip")
    skipping.rebuild()
    assert attached_to(skipping) is None


def test_a_row_that_may_be_the_erased_fathers_does_not_pass_to_his_son(shop):
    shop.put([order("A", JAN, JUNIOR), order("X", UNDATED)])
    assert X in shop.erase("A", 1).related
    shop.assert_sound()
    assert attached_to(shop.dedup) is None


def test_a_customers_old_row_does_not_expire_after_his_companion_has(shop):
    husband, old = evolve(JAN, phone=None), {"ordered_at": datetime(2015, 5, 1, tzinfo=UTC)}
    undated = evolve(husband, birth_date=None)
    shop.put([order("A", husband, WIFE, **old), order("X", undated, WIFE, **old), order("B", JAN)])
    expired = [shop.dedup.privacy.expire(6) for _ in range(2)]
    assert [(expiry.customers, expiry.skipped) for expiry in expired] == [(1, 0), (0, 0)]
    assert attached_to(shop.dedup) == id_of(shop.dedup, A)


def test_an_erased_skipped_person_leaves_no_note_and_no_key(shop):
    shop.put([order("A", JAN), order("X", UNDATED)])
    shop.dedup.review.unattach(X, note="his cousin from Suwałki")
    shop.dedup.privacy.erase(X)
    shop.dedup.process()
    assert shop.traces(["Suwałki"]) == []
    matcher, identity = shop.dedup._parts.reader().matcher, ("jan", "kowalski", "M", "1990-05-15")
    with shop.store.reading() as uow:
        assert not uow.watched_keys.orders_watching(matcher.keys.of(Identity(*identity), ()))
    shop.assert_sound()


def test_a_row_that_an_operator_said_is_not_his_is_neither_exported_nor_erased(shop):
    shop.put([order("A", JAN), order("X", UNDATED)])
    shop.dedup.review.unattach(X)
    export = shop.dedup.privacy.export(id_of(shop.dedup, A))
    assert [booking.key for booking in export.bookings] == [A]
    report = shop.erase("A", 1)
    assert (report.erased, report.related) == ((A,), (X,))


def test_an_attached_row_stands_for_its_customer(shop):
    shop.put([order("A", JAN), order("X", UNDATED)])
    assert [booking.key for booking in shop.dedup.privacy.export(X).bookings] == [A, X]
    with pytest.raises(Refused, match="attached to customer 1"):
        shop.dedup.privacy.erase(X)


@pytest.mark.parametrize("born", [None, "1990-05-15"])
def test_a_seat_that_changed_hands_since_the_preview_is_not_erased(dedup, born):
    book(dedup, X=evolve(JAN, birth_date=born))
    seen = dedup.privacy.preview_erasure(X).fingerprint
    book(dedup, X=evolve(PIOTR, birth_date=born, phone=JAN.phone))
    with pytest.raises(Refused, match="changed since the preview"):
        dedup.privacy.erase(X, seen=seen)


def test_a_father_and_a_son_whom_only_their_pesels_date_may_swap_seats(shop):
    father, son = (
        evolve(UNDATED, identifiers={"pesel": pesel(who.birth_date, "M")}) for who in (JAN, JUNIOR)
    )
    shop.sell("A", father, son)
    shop.erase("A", 1)
    shop.sell("A", son, father)
    assert shop.seats("A") == ["Jan", "erased"]
    assert [str(customer.birth_date) for customer in shop.dedup.customers()] == ["2015-09-01"]
    assert shop.traces(["1990-05-15"]) == []


def test_a_son_who_was_given_his_fathers_pesel_is_not_taken_for_him(shop):
    numbers = {"pesel": pesel(JAN.birth_date, "M")}
    father, son = (evolve(who, identifiers=numbers) for who in (JAN, UNDATED))
    shop.sell("A", father, son)
    shop.dedup.review.different(A, ("A", "P2"))
    shop.erase("A", 2)
    shop.sell("A", son, father)
    assert shop.seats("A") == ["erased", "Jan"]


def test_his_son_may_take_the_seat_of_a_father_whom_only_his_pesel_dates(shop):
    shop.sell("A", evolve(UNDATED, identifiers={"pesel": pesel(JAN.birth_date, "M")}))
    shop.erase("A", 1)
    shop.sell("A", JUNIOR)
    assert shop.seats("A") == ["Jan"]


def test_her_pesel_leaves_a_row_on_which_it_was_typed_instead_of_hers(shop):
    numbers = {"pesel": pesel(WIFE.birth_date, "K")}
    daughter = evolve(WIFE, first_name="Zofia", birth_date="2014-06-02")
    shop.sell("A", WIFE, evolve(daughter, identifiers=numbers))
    shop.sell("B", evolve(daughter, identifiers={"pesel": pesel("2014-06-02", "K")}))
    shop.erase("A", 1)
    shop.assert_sound()
    assert shop.customer("A", 2) == shop.customer("B", 1)
    assert shop.traces([str(WIFE.birth_date)]) == []


def test_a_possible_duplicate_is_listed_for_the_operator_to_look_at(dedup):
    book(dedup, A=JAN, X=evolve(JAN, birth_date="1990-05-16", phone=None))
    assert dedup.review.suggestion_count() == 1
    assert dedup.privacy.erase(id_of(dedup, A)).related == (X,)
