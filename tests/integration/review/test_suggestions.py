"""The second queue, of pairs that were not merged; and the ties that the rules will not guess."""

from contextlib import nullcontext
from datetime import datetime
from functools import partial

import pytest
from attrs import evolve

from dedup import LinkKey, Order, Person
from tests.bulk import in_bulk
from tests.integration.people import (
    ANNA,
    BARTEK,
    BARTLOMIEJ,
    BARTOSZ,
    JAN,
    A,
    B,
    C,
    D,
    book,
    cancel,
    groups,
    id_of,
)
from tests.stores import in_memory

# A common name with a near date, and nothing else.
DAY_LATER = evolve(JAN, birth_date="1990-05-16")
HERE, THERE = evolve(JAN, phone="601240118"), evolve(JAN, phone="500100200")


def pairs(dedup):
    assert dedup.check() == []
    found = dedup.review.suggestions()
    assert dedup.review.suggestion_count() == len(found)
    return [pair.a.order_id + pair.b.order_id for pair in found]


def test_suggestions_come_likeliest_first_with_both_customers_and_a_reason(dedup):
    anna = evolve(ANNA, phone="602118340")
    book(dedup, A=JAN, B=DAY_LATER, C=anna, D=evolve(anna, birth_date="1995-07-23"))
    assert pairs(dedup) == ["CD", "AB"]
    (second,) = dedup.review.suggestions(offset=1, limit=5)
    assert (second.a, second.b, second.rule) == (A, B, "maybe_slip")
    assert (second.customer_a.id, second.customer_b.id) == (id_of(dedup, A), id_of(dedup, B))
    assert "slips of the hand" in second.reason
    assert len(dedup.review.suggestions(limit=1)) == 1


def test_live_changes_keep_them_up_to_date(dedup):
    book(dedup, B=JAN)
    book(dedup, C=DAY_LATER)
    assert pairs(dedup) == ["BC"]
    book(dedup, A=JAN)
    assert pairs(dedup) == ["AC"]
    cancel(dedup, "A")
    assert pairs(dedup) == ["BC"]
    book(dedup, B=HERE, C=evolve(DAY_LATER, phone=HERE.phone))
    assert (pairs(dedup), groups(dedup)) == ([], ["BC"])


def _anna(order_id, surname, year, **contacts):
    person = Person("P1", "Anna", surname, "K", "1990-03-14", "orderer", **contacts)
    return Order(order_id, [person], ordered_at=datetime(year, 6, 1))


@pytest.mark.parametrize("path", [nullcontext, partial(in_bulk, 1)], ids=["live", "bulk"])
def test_a_first_name_and_date_suggest_nothing_among_many_surnames(dedup, path):
    def take(*orders):
        with path():
            dedup.take(orders)
        return pairs(dedup)

    assert take(_anna("A", "Gajda", 2016), _anna("B", "Wrona", 2020)) == ["AB"]
    assert take(_anna("C", "Sroka", 2020), _anna("D", "Sroka", 2020)) == ["AB", "AC"]
    mailbox = _anna("F", "Gajda", 2016, email="anna.sroka@example.com")
    assert take(_anna("E", "Pietrzak", 2020), _anna("G", "Pietrzak", 2020)) == []
    assert take(mailbox, _anna("G", "Pietrzak", 2021)) == []
    assert groups(dedup) == ["ACDF?", "B", "EG"]
    gone = [Order(order_id, status="cancelled") for order_id in "EFG"]
    assert take(*gone) == ["AB", "AC"]


@in_memory
def test_same_merges_the_pair_and_undo_brings_it_back(dedup):
    book(dedup, A=JAN, B=DAY_LATER)
    number = dedup.review.same(A, B)
    assert (pairs(dedup), groups(dedup)) == ([], ["AB"])
    dedup.review.undo(number)
    assert pairs(dedup) == ["AB"]


@in_memory
def test_a_rejected_pair_never_returns(dedup):
    book(dedup, B=JAN, C=DAY_LATER)
    dedup.review.different(B, C)
    book(dedup, A=JAN, D=evolve(JAN, first_name="Janek"))
    assert pairs(dedup) == []
    cancel(dedup, "B")
    assert pairs(dedup) == []
    dedup.rebuild()
    assert pairs(dedup) == []


@pytest.mark.parametrize("erased", [A, B])
def test_a_suggestion_goes_with_an_erased_person(dedup, erased):
    book(dedup, A=JAN, B=DAY_LATER)
    dedup.privacy.erase(id_of(dedup, erased))
    assert pairs(dedup) == []


def test_check_finds_a_lost_suggestion_and_a_rebuild_restores_it(dedup, store):
    book(dedup, A=JAN, B=DAY_LATER)
    with store.writing() as uow:
        uow.suggestions.remove_of_links([LinkKey(*A)])
    assert [problem.kind for problem in dedup.check()] == ["wrong_suggestion"]
    dedup.rebuild()
    assert pairs(dedup) == ["AB"]


@in_memory
def test_a_match_that_a_conflict_blocked_is_suggested(dedup):
    book(dedup, A=BARTOSZ, B=BARTLOMIEJ, C=BARTEK)
    (pair,) = dedup.review.suggestions()
    why = dedup.why(pair.a, pair.b)
    assert (pair.rule, why.same_customer, why.verdict) == ("maybe_blocked", False, "certain")


@in_memory
def test_why_admits_that_a_pair_was_never_compared(dedup):
    slipped = evolve(BARTOSZ, last_name="Ceiplak", birth_date="2003-02-21")
    book(dedup, A=[BARTOSZ, JAN, ANNA], B=[slipped, ANNA])
    why = dedup.why(A, B)
    assert (why.same_customer, why.verdict, why.rule) == (False, "different", "never_compared")


def test_a_row_that_fits_two_parted_namesakes_is_flagged_and_names_both(dedup):
    book(dedup, A=HERE, B=THERE)
    dedup.review.different(A, B)
    book(dedup, C=JAN, D=THERE)
    assert groups(dedup) == ["AC?", "BD"]
    customer = dedup.customer_for(*C)
    assert customer.doubts == ((A, C, "fits_two_people"),)
    assert customer.rivals == ((C, B, "fits_two_people"),)
    assert [rival.links for rival in dedup.review.case(C).rivals] == [(B, D)]
    dedup.review.confirm(customer.id)
    assert groups(dedup) == ["AC", "BD"]
    assert dedup.check() == []


@in_memory
def test_a_new_phone_does_not_quietly_move_his_other_order(dedup):
    book(dedup, A=HERE, B=THERE, C=THERE)
    dedup.review.different(A, B)
    assert groups(dedup) == ["A", "BC"]
    book(dedup, B=evolve(JAN, phone="602118340"))
    assert groups(dedup) == ["A", "BC"]


@in_memory
@pytest.mark.parametrize(
    "row",
    [
        evolve(JAN, phone=f"{HERE.phone}; {THERE.phone}"),
        evolve(JAN, first_name="Janek"),
        evolve(JAN, last_name="Kovalsky"),
    ],
)
def test_so_is_a_row_with_both_their_phones_or_in_another_spelling(dedup, row):
    book(dedup, A=HERE, B=THERE)
    dedup.review.different(A, B)
    book(dedup, C=row)
    assert [tie.a for tie in dedup.customer_for(*C).rivals] == [C]
