from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest
from attrs import evolve

from dedup import NotFound, Refused
from tests.integration.people import (
    ANNA,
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
    id_of,
)
from tests.stores import in_memory

E, F = ("E", "P1"), ("F", "P1")
DECISIONS = {
    "same": lambda dedup, **signed: dedup.review.same(A, B, **signed),
    "different": lambda dedup, **signed: dedup.review.different(A, B, **signed),
    "detach": lambda dedup, **signed: dedup.review.detach(B, **signed),
    "sort": lambda dedup, **signed: dedup.review.sort([[A], [B]], **signed),
    "confirm": lambda dedup, **signed: dedup.review.confirm(id_of(dedup, A), **signed),
}
CHANGES = {
    "handed over": lambda dedup: book(dedup, B=ANNA),
    "corrected": lambda dedup: book(dedup, B=evolve(KOVALSKY, phone="500100200")),
    "joined by another": lambda dedup: book(dedup, C=KOVALSKY),
    "cancelled": lambda dedup: cancel(dedup, "B"),
    "erased": lambda dedup: dedup.privacy.erase(id_of(dedup, A)),
}


def three_cases(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    book(dedup, C=PIOTR, D=evolve(PIOTR, last_name="Nowka"))
    book(dedup, E=evolve(ANNA, last_name="Wierzbicka"), F=evolve(ANNA, last_name="Wierzbikca"))
    assert groups(dedup) == ["AB?", "CD?", "EF?"]


def at_once(act, *operators):
    ready = Barrier(len(operators))

    def attempt(operator):
        ready.wait()
        try:
            return act(operator)
        except Refused as refusal:
            return refusal

    with ThreadPoolExecutor(len(operators)) as pool:
        return list(pool.map(attempt, operators))


@in_memory
@pytest.mark.parametrize(
    ("decision", "change"),
    [
        *((name, "handed over") for name in DECISIONS),
        *(("same", name) for name in list(CHANGES)[1:]),
    ],
)
def test_a_decision_on_records_that_changed_since_they_were_shown_is_refused(
    dedup, decision, change
):
    book(dedup, A=JAN, B=KOVALSKY)
    seen = dedup.review.case(A, B).seen
    CHANGES[change](dedup)
    before = groups(dedup)
    with pytest.raises(Refused) as refusal:
        DECISIONS[decision](dedup, seen=seen)
    assert refusal.value.code == "record_changed"
    assert (groups(dedup), dedup.review.decisions()) == (before, [])


def test_other_peoples_orders_and_a_resent_order_change_nothing_that_was_shown(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    seen = dedup.review.case(A).seen
    book(dedup, A=[JAN, ANNA], B=KOVALSKY, C=PIOTR)
    assert dedup.review.same(A, B, seen=seen) == 1


def test_of_two_who_decide_one_case_at_once_the_second_is_told_who_was_first(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    seen = dedup.review.seen(A, B)
    results = at_once(
        lambda name: dedup.review.different(A, B, operator=name, seen=seen), "ola", "ewa"
    )
    (saved,) = dedup.review.decisions()
    (refusal,) = (result for result in results if result != saved.number)
    assert (refusal.code, refusal.arguments["operator"]) == ("already_decided", saved.operator)


def test_a_colleague_who_agrees_keeps_their_note_and_undoes_only_their_own(dedup, clock):
    book(dedup, A=JAN, B=KOVALSKY)
    olas = dedup.review.different(A, B, operator="ola")
    ewas = dedup.review.different(A, B, operator="ewa", note="rang both")
    with pytest.raises(Refused, match="made by ola"):
        dedup.review.undo(olas, operator="ewa", only_own=True)
    dedup.review.undo(ewas, operator="ewa", only_own=True)
    assert groups(dedup) == ["A", "B"]
    dedup.review.undo(olas, operator="boss")
    log = dedup.review.log()
    assert [(entry.note, entry.undone_by) for entry in log] == [("rang both", "ewa"), ("", "boss")]
    assert log[1].decided_at < log[1].undone_at < clock()


def test_the_second_to_undo_is_told_who_was_first(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    number = dedup.review.different(A, B, operator="ola")
    dedup.review.undo(number, operator="boss")
    with pytest.raises(NotFound, match=f"boss has already undone decision {number}"):
        dedup.review.undo(number, operator="ola", only_own=True)
    assert [entry.undone_by for entry in dedup.review.log()] == ["boss"]


def test_operators_who_ask_at_once_get_different_cases(dedup):
    three_cases(dedup)
    turns = at_once(lambda name: dedup.review.open_next(operator=name), "ola", "ewa", "jan", "iza")
    assert sorted(turn.position for turn in turns if turn) == [1, 2, 3]
    assert turns.count(None) == 1


@in_memory
def test_a_case_is_free_again_when_its_operator_moves_on_or_stays_away(new_dedup):
    now = [datetime(2026, 1, 1, tzinfo=UTC)]
    dedup = new_dedup(clock=lambda: now[0])
    three_cases(dedup)
    first = dedup.review.open_next(operator="ola")
    assert dedup.review.open(B, operator="ewa").also_open_by == ("ola",)
    assert dedup.review.open_next(first.place, operator="ola").customer.links == (C, D)
    assert dedup.review.open_next(first.place, operator="ewa").customer.links == (E, F)
    assert dedup.review.open_next(operator="iza").customer.links == (A, B)
    assert dedup.review.open_next(operator="jan") is None
    now[0] += timedelta(minutes=10)
    assert dedup.review.open_next(operator="jan").customer.links == (A, B)


@in_memory
def test_next_skips_no_case_when_a_colleague_has_settled_an_earlier_one(dedup):
    three_cases(dedup)
    second = dedup.review.open(C, operator="ola")
    dedup.review.same(A, B, operator="ewa")
    third = dedup.review.open_next(second.place, operator="ola")
    assert (third.customer.links, third.position, third.total) == ((E, F), 2, 2)
    assert dedup.review.open_next(third.place, operator="ola").customer.links == (C, D)
