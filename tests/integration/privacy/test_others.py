"""What an erasure does to the other people on her orders: her contacts go, and nothing else."""

from datetime import date

import pytest
from attrs import evolve

from dedup import BadInput, ErasedContact, Item, Person, Refused
from tests.integration.people import ANNA, JAN, PIOTR, order
from tests.integration.privacy.shop import ELA, HOME, TOMEK, ZOSIA
from tests.stores import in_memory

EMAIL, PHONE = "ela.j@poczta.example", "+48605318442"
OFFICE = "biuro@slonce.example"


def verdicts(report):
    return {contact.value: (contact.goes, contact.reason) for contact in report.contacts}


def clients_of_the_agency(count):
    born = [date(1920 + 8 * n, n + 1, n + 13) for n in range(count)]
    return [order(f"X{day}", Person("", "Adam", "Bem", "M", day, email=OFFICE)) for day in born]


def test_her_contacts_leave_the_rows_the_profiles_and_the_past_contacts_of_her_family(shop):
    shop.sell("A", ELA, ZOSIA, TOMEK)
    shop.sell(
        "A",
        ELA,
        evolve(ZOSIA, email=f"{EMAIL}, zosia@example.org"),
        evolve(TOMEK, phone="700 800 901"),
    )
    report = shop.erase("A", 1)
    assert report.contacts == (
        ErasedContact("email", EMAIL, True, "own", (("A", "P2"), ("A", "P3"))),
        ErasedContact("phone", PHONE, True, "own", (("A", "P2"), ("A", "P3"))),
    )
    assert report.related == ()
    assert shop.customer("A", 2).emails == ("zosia@example.org",)
    assert shop.customer("A", 3).phones == ("+48700800901",)
    assert (shop.traces(), shop.dedup.search(EMAIL)) == ([], [])
    shop.assert_sound()
    shop.sell("A", ELA, ZOSIA, TOMEK, evolve(PIOTR, **HOME))
    assert shop.traces() == []


def test_erasing_a_child_does_not_take_her_mothers_contacts(shop):
    shop.sell("A", ELA, ZOSIA, TOMEK)
    others = shop.customer("A", 1), shop.customer("A", 3)
    report = shop.erase("A", 2)
    assert verdicts(report) == {EMAIL: (False, "orderer"), PHONE: (False, "orderer")}
    assert (shop.customer("A", 1), shop.customer("A", 3)) == others
    assert shop.traces(["zofia", "2014-06-02"]) == []
    shop.assert_sound()


def test_a_contact_that_is_on_someones_orders_without_her_stays_unless_it_is_removed(shop):
    shop.sell("A", ELA, TOMEK)
    shop.sell("B", evolve(PIOTR, role="orderer"), TOMEK)
    preview = shop.dedup.privacy.preview_erasure(shop.customer("A", 1).id)
    assert verdicts(preview) == {EMAIL: (False, "elsewhere"), PHONE: (False, "elsewhere")}
    report = shop.erase("A", 1, remove=[EMAIL.upper()], seen=preview.fingerprint)
    assert verdicts(report) == {EMAIL: (True, "operator"), PHONE: (False, "elsewhere")}
    rows = [booking.person for booking in shop.dedup.privacy.view(("B", "P2")).bookings]
    assert [(row.email, row.phone) for row in rows] == [(None, TOMEK.phone), (EMAIL, TOMEK.phone)]
    assert report.related == (("A", "P2"), ("B", "P2"))


def test_the_operator_keeps_a_contact_that_is_really_a_relatives(shop):
    shop.sell("A", ELA, TOMEK)
    with pytest.raises(BadInput, match="not this person's"):
        shop.erase("A", 1, keep=["tomek@example.org"])
    shop.erase("A", 1, keep=["605-318-442"])
    shop.assert_sound()
    assert (shop.customer("A", 2).emails, shop.customer("A", 2).phones) == ((), (PHONE,))


def test_an_agencys_contact_is_never_touched(shop):
    shop.put(clients_of_the_agency(11))
    shop.sell("A", evolve(ELA, email=OFFICE), evolve(ZOSIA, email=OFFICE))
    with pytest.raises(Refused, match="agency"):
        shop.erase("A", 1, remove=[OFFICE])
    assert verdicts(shop.erase("A", 1))[OFFICE] == (False, "agency")
    assert shop.customer("A", 2).emails == (OFFICE,)


@in_memory
def test_her_address_and_her_account_leave_the_rows_that_they_were_copied_to(shop):
    copied = {"street": "ul. Klonowa 7", "postal_code": "26-600", "city": "Radom", "lde_id": "L-77"}
    shop.sell("A", evolve(ELA, **copied), evolve(ZOSIA, **copied))
    shop.erase("A", 1)
    assert shop.traces(["klonow", "26-600", "l-77"]) == []
    shop.assert_sound()


@in_memory
def test_nothing_is_erased_if_the_records_have_changed_since_the_preview(shop):
    shop.sell("A", ELA, TOMEK)
    seen = shop.dedup.privacy.preview_erasure(shop.customer("A", 1).id).fingerprint
    shop.sell("B", evolve(TOMEK, role="orderer"))
    with pytest.raises(Refused, match="changed since the preview"):
        shop.erase("A", 1, seen=seen)
    assert shop.seats("A") == ["Elżbieta", "Tomasz"]


def companion_with_two_spellings(shop):
    """Only travelling with her connects the two, whose surnames differ."""
    plain = evolve(TOMEK, email=None, phone=None, last_name="Jastrzębski")
    renamed = evolve(plain, last_name="Jastrzyk")
    shop.sell("A", ELA, plain)
    shop.sell("B", ELA, renamed)
    assert shop.customer("A", 2) == shop.customer("B", 2)
    return plain, renamed


def test_a_companion_whose_spellings_she_supported_stays_one_customer(shop, new_dedup, new_store):
    companion_with_two_spellings(shop)
    before = shop.customer("A", 2)
    assert before.needs_review
    shop.erase("A", 1)
    assert [(customer.id, customer.links) for customer in shop.dedup.customers()] == [
        (before.id, before.links)
    ]
    assert [doubt.rule for doubt in shop.customer("A", 2).doubts] == ["kept_in_doubt"]
    (kept,) = shop.dedup.review.decisions()
    assert (kept.operator, kept.same, kept.pair) == ("erasure", True, before.links)
    shop.assert_sound()

    for replayed_first in (True, False):
        restored = new_dedup(store=new_store(), source=shop.source)
        steps = [lambda: restored.privacy.replay(shop.dedup.privacy.journal()), restored.reconcile]  # noqa: B023
        for step in steps if replayed_first else reversed(steps):
            step()
        assert [customer.links for customer in restored.customers()] == [before.links]
        assert restored.customer_for("A", "P2").emails == ()
        assert restored.check() == []


def test_a_kept_join_follows_the_companion_and_never_takes_his_seats_next_holder(shop):
    plain, renamed = companion_with_two_spellings(shop)
    shop.erase("A", 1)
    shop.sell("B", renamed, ELA)
    assert shop.customer("B", 1) == shop.customer("A", 2)
    shop.cancel("B")
    shop.sell("B", PIOTR, ANNA)
    assert shop.customer("A", 2).links == (("A", "P2"),)
    shop.cancel("A")
    shop.sell("B", PIOTR, ANNA, renamed)
    shop.sell("A", plain, ELA)
    assert shop.customer("A", 1).links == (("A", "P1"), ("B", "P3"))
    shop.assert_sound()


@in_memory
def test_a_kept_join_that_an_operator_undid_does_not_return(shop):
    _, renamed = companion_with_two_spellings(shop)
    shop.erase("A", 1)
    shop.sell("B", renamed, ELA)
    shop.dedup.review.undo((("A", "P2"), ("B", "P1")))
    shop.sell("B", ELA, renamed)
    assert shop.customer("A", 2) != shop.customer("B", 2)


def test_people_whom_her_birth_date_on_an_agencys_email_kept_apart_stay_apart(shop):
    maiden = evolve(ANNA, email=OFFICE)
    shop.put(clients_of_the_agency(9))
    shop.put([order("A", evolve(ELA, email=OFFICE)), order("B", maiden)])
    shop.sell("C", evolve(maiden, last_name="Borowiec"))
    others = [found for found in shop.dedup.customers() if found.first_name != "Elżbieta"]
    assert len(others) == 11
    shop.erase("A", 1)
    assert list(shop.dedup.customers()) == others
    assert [(kept.operator, kept.same) for kept in shop.dedup.review.decisions()] == [
        ("erasure", False)
    ]
    shop.assert_sound()


def test_her_own_skipped_records_go_with_her_and_need_no_attention(shop):
    shop.sell("A", evolve(ELA, birth_date=None), evolve(ELA, role="passenger"))
    shop.sell("B", evolve(ELA, gender=None, email=None, phone=None))
    shop.sell("C", evolve(ELA, birth_date=None))
    shop.sell("D", evolve(PIOTR, birth_date=None))
    report = shop.erase("A", 2)
    assert report.erased == (("A", "P1"), ("A", "P2"), ("B", "P1"), ("C", "P1"))
    assert shop.traces() == []
    assert shop.dedup.status().skipped == 1
    shop.assert_sound()


@in_memory
def test_a_skipped_row_that_may_be_his_sons_is_only_listed(shop):
    father = evolve(JAN, email="jan@example.org")
    shop.sell("A", father, evolve(father, birth_date=date(2020, 1, 7)))
    shop.sell("B", evolve(father, birth_date=None))
    report = shop.erase("A", 1)
    assert report.erased == (("A", "P1"),)
    assert ("B", "P1") in report.related


def test_the_export_has_her_skipped_and_queued_records_and_nothing_of_her_familys(shop):
    items = [
        Item("1", {"product": "Kos, 7 nocy"}),
        Item("2", {"product": "Wózek inwalidzki", "for": "Tomasz Wrona"}),
        Item("3", {"product": "Dieta bez glutenu", "seat": "P3"}),
        Item("4", {"product": "Kurs nurkowania dla Tomasza"}),
    ]
    details = {"hotel": "Aegean", "uwagi": "mama na wózku"}
    child = evolve(ZOSIA, street="Klonowa 7", city="Radom")
    shop.sell("A", ELA, child, TOMEK, items=items, details=details)
    shop.sell("B", evolve(child, gender=None, email=None, phone=None))
    shop.dedup.review.different(("A", "P1"), ("A", "P2"), note="Elżbieta is her mother")
    shop.dedup.submit([order("C", ELA, child)])

    dossier = shop.dedup.privacy.export(("A", "P2"))

    assert [booking.key for booking in dossier.bookings] == [("A", "P2"), ("B", "P1")]
    assert [booking.key for booking in dossier.queued] == [("C", "P2")]
    first = dossier.bookings[0]
    assert (first.items, first.details["hotel"]) == ((items[0],), "Aegean")
    assert first.person.street == "Klonowa 7"
    others = ("Elżbieta", "Tomasz", EMAIL, "605", "wózk", "Wózek", "glutenu")
    assert [word for word in others if word in repr(dossier)] == []
    assert shop.dedup.privacy.export(("A", "P1")).customer.emails == (EMAIL,)


@in_memory
def test_an_operator_overrules_a_kept_join_until_that_is_undone(shop):
    companion_with_two_spellings(shop)
    shop.erase("A", 1)
    number = shop.dedup.review.different(("A", "P2"), ("B", "P2"))
    assert shop.customer("A", 2) != shop.customer("B", 2)
    shop.dedup.review.undo(number)
    assert shop.customer("A", 2) == shop.customer("B", 2)


@in_memory
def test_a_kept_join_that_was_in_doubt_waits_for_an_operator(shop):
    companion_with_two_spellings(shop)
    shop.erase("A", 1)
    assert shop.dedup.why(("A", "P2"), ("B", "P2")).rule == "kept_in_doubt"
    shop.dedup.review.confirm(shop.customer("A", 2).id)
    assert not shop.customer("A", 2).needs_review
    shop.assert_sound()


@in_memory
def test_a_join_that_her_company_made_certain_does_not_come_up_for_review(shop):
    plain = evolve(TOMEK, email=None, phone=None, last_name="Jastrzębski")
    shop.sell("A", ELA, plain)
    shop.sell("B", ELA, evolve(plain, birth_date=date(1977, 11, 19)))
    before = shop.customer("A", 2)
    assert (len(before.links), before.needs_review) == (2, False)
    shop.erase("A", 1)
    assert shop.customer("A", 2) == before
    assert shop.dedup.why(("A", "P2"), ("B", "P2")).rule == "kept_together"


@in_memory
@pytest.mark.parametrize("replayed_first", [True, False])
def test_a_journals_kept_join_does_not_take_whoever_has_the_seat_by_then(
    shop, new_dedup, new_store, replayed_first
):
    _, renamed = companion_with_two_spellings(shop)
    shop.erase("A", 1)
    journal = shop.dedup.privacy.journal()
    shop.sell("B", ELA, PIOTR, renamed)
    restored = new_dedup(store=new_store(), source=shop.source)
    if not replayed_first:
        restored.reconcile()
    restored.privacy.replay(journal)
    restored.reconcile()
    assert restored.customer_for("B", "P2").links == (("B", "P2"),)
    assert restored.check() == []


@in_memory
def test_a_kept_join_outlasts_a_correction_and_then_a_renumbering(shop):
    _, renamed = companion_with_two_spellings(shop)
    shop.erase("A", 1)
    corrected = evolve(renamed, first_name="Tomek")
    shop.sell("B", ELA, corrected)
    shop.sell("B", corrected, ELA)
    assert shop.customer("B", 1) == shop.customer("A", 2)


@in_memory
def test_a_kept_join_passes_to_his_other_order_when_one_is_cancelled(shop):
    plain, _ = companion_with_two_spellings(shop)
    shop.sell("C", plain)
    shop.erase("A", 1)
    shop.cancel("A")
    assert shop.customer("B", 2) == shop.customer("C", 1)
    shop.assert_sound()


@in_memory
def test_her_mistyped_email_leaves_the_rows_that_it_was_copied_to(shop):
    mistyped = "elzbieta.jastrzebska@poczta,pl"
    shop.sell("A", evolve(ELA, email=mistyped), evolve(ZOSIA, email=mistyped))
    assert mistyped not in repr(shop.dedup.privacy.export(shop.customer("A", 2).id))
    shop.erase("A", 1)
    shop.assert_sound()
    assert shop.traces() == []
