"""Shops renumber an order's passengers. What operators decided is about the people."""

from attrs import evolve

from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, A, B, book, id_of
from tests.stores import in_memory

A2, A3, B2 = ("A", "P2"), ("A", "P3"), ("B", "P2")


def standing(dedup):
    assert dedup.check() == []
    assert dedup.status().lapsed_decisions == 0
    return sorted((made.pair, made.note) for made in dedup.review.decisions() if not made.lapsed)


def test_namesakes_whom_an_operator_parted_stay_apart(dedup):
    book(dedup, A=[JAN, ANNA], B=JAN)
    number = dedup.review.different(A, B, note="cousins")
    for people, seat in (([ANNA, JAN], A2), ([ANNA, PIOTR, JAN], A3), ([JAN], A)):
        book(dedup, A=people)
        assert id_of(dedup, seat) != id_of(dedup, B)
        assert standing(dedup) == [((seat, B), "cousins")]
    dedup.review.undo(number)
    assert id_of(dedup, A) == id_of(dedup, B)


@in_memory
def test_a_rejected_suggestion_does_not_return(dedup):
    book(dedup, A=[JAN, ANNA], B=evolve(JAN, birth_date="1990-05-16"))
    assert dedup.review.suggestion_count() == 1
    dedup.review.different(A, B)
    book(dedup, A=[ANNA, JAN])
    assert dedup.review.suggestions() == []


@in_memory
def test_each_decision_follows_its_own_people_and_a_journal_carries_that(
    dedup, new_dedup, new_store
):
    book(dedup, A=[JAN, ANNA], B=[KOVALSKY, ANNA])
    dedup.review.sort([[A, B], [A2], [B2]])
    restored = new_dedup(store=new_store())
    for target in (dedup, restored):
        book(target, A=[ANNA, JAN], B=[KOVALSKY, ANNA])
    restored.privacy.replay(dedup.privacy.journal())
    for target in (dedup, restored):
        assert sorted(customer.links for customer in target.customers()) == [(A,), (A2, B), (B2,)]
    assert standing(dedup) == standing(restored)


@in_memory
def test_an_attachment_follows_its_customer(dedup):
    book(dedup, A=[JAN, ANNA], B=evolve(JAN, birth_date=None))
    dedup.review.attach(B, id_of(dedup, A))
    book(dedup, A=[ANNA, JAN])
    assert dedup.receipts(["B"])[0].customer_ids == {"P1": id_of(dedup, A2)}
