import random
from datetime import date

import pytest
from attrs import evolve

from dedup import BadInput, Person, Refused
from tests.integration.people import (
    ANNA,
    BARTEK,
    BARTLOMIEJ,
    BARTOSZ,
    JAN,
    KOVALSKY,
    PIOTR,
    A,
    B,
    C,
    D,
    book,
    cancel,
    groups,
)
from tests.stores import in_memory

SOFIA = Person("P1", "Sofia", "Melnyk", "K", date(2014, 4, 9), phone="601240118")
TWINS = {
    order_id: evolve(SOFIA, first_name=name)
    for order_id, name in zip("ABCD", ("Sofia", "Sofiia", "Zofia", "Zosia"), strict=True)
}


def orders_of(customers):
    return ["".join(sorted(key.order_id for key in customer.links)) for customer in customers]


def test_four_spellings_of_twins_are_sorted_by_one_decision_and_one_undo(dedup):
    book(dedup, **TWINS, E=TWINS["D"])
    before, case = groups(dedup), dedup.review.case(A)
    (customer,) = case.customers
    assert orders_of(customer.record_groups) == ["A", "B", "C", "DE"]
    assert len(customer.joins) == 3

    twins = [[A, B], [C, D, ("E", "P1")]]
    assert orders_of(dedup.review.preview(twins)) == ["AB", "CDE"]
    assert (groups(dedup), dedup.review.decisions()) == (before, [])

    number = dedup.review.sort(twins, operator="ewa", note="twins", seen=case.seen)
    assert groups(dedup) == ["AB", "CDE"]
    (entry,) = dedup.review.log()
    assert (entry.number, entry.action, entry.note) == (number, "sort", "twins")
    assert [person.names for person in entry.people] == [
        ("Sofia Melnyk", "Sofiia Melnyk"),
        ("Zofia Melnyk", "Zosia Melnyk"),
    ]
    assert dedup.check() == []

    dedup.review.undo(number)
    assert groups(dedup) == before


@in_memory
def test_a_sorting_places_later_orders_and_outlasts_a_cancellation(dedup):
    book(dedup, **TWINS)
    dedup.review.sort([[A, B], [C, D]])
    book(dedup, E=TWINS["B"], F=TWINS["D"])
    cancel(dedup, "A", "C")
    assert groups(dedup) == ["BE", "DF"]


@in_memory
@pytest.mark.parametrize("seed", range(25))
def test_any_sorting_comes_out_as_asked_and_as_previewed_with_no_doubt_left(dedup, seed):
    dice = random.Random(seed)
    spellings = [*TWINS.values(), SOFIA, SOFIA, evolve(SOFIA, last_name="Melnik")]
    people = {
        order_id: evolve(
            dice.choice(spellings),
            lde_id=dice.choice([None, None, "L1", "L2"]),
            phone=dice.choice([None, "601240118", "500100200"]),
        )
        for order_id in "ABCDEFGH"
    }
    book(dedup, **people)
    wanted = {}
    for order_id in people:
        wanted.setdefault(dice.randrange(3), []).append((order_id, "P1"))
    expected = ["".join(order_id for order_id, _ in group) for group in wanted.values()]
    assert orders_of(dedup.review.preview(wanted.values())) == expected
    dedup.review.sort(wanted.values())
    assert groups(dedup) == sorted(expected)
    assert dedup.check() == []


@in_memory
def test_a_case_shows_whom_a_record_fits_just_as_well_and_where_different_would_send_it(dedup):
    book(dedup, A=BARTOSZ, B=BARTLOMIEJ, C=BARTEK, D=JAN)
    case = dedup.review.case(C)
    assert (orders_of(case.customers), orders_of(case.rivals)) == (["BC"], ["A"])
    assert orders_of(dedup.review.preview([[B], [C]])) == ["B", "AC"]
    dedup.review.different(B, C)
    assert groups(dedup) == ["AC", "B", "D"]
    assert dedup.review.case(C).rivals == ()


@in_memory
def test_a_sorting_that_contradicts_a_decision_through_its_own_groups_names_it(dedup):
    book(dedup, A=JAN, B=KOVALSKY, C=PIOTR, D=ANNA, E=JAN, F=PIOTR)
    dedup.review.same(A, B)
    number = dedup.review.same(("E", "P1"), ("F", "P1"))
    for attempt in (dedup.review.preview, dedup.review.sort):
        with pytest.raises(Refused, match=f"contradicts decision {number}"):
            attempt([[A, B, ("E", "P1")], [C, ("F", "P1")]])


@in_memory
@pytest.mark.parametrize("wanted", [[], [[A]], [[A, B], []], [[A, B], [B]]])
def test_groups_that_make_no_sense_are_refused(dedup, wanted):
    book(dedup, A=JAN, B=KOVALSKY)
    with pytest.raises(BadInput, match="each once"):
        dedup.review.sort(wanted)
