from datetime import date

import pytest
from attrs import evolve

from dedup import BadInput, NotFound, Refused
from dedup.testing import MemorySink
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


def test_a_decision_carries_its_links_who_when_and_a_note(dedup, clock):
    book(dedup, A=JAN, B=PIOTR)
    before = clock()
    number = dedup.review.same(B, A, operator="Żaneta", note="He rang up.")
    (decision,) = dedup.review.decisions()
    assert (decision.number, decision.action, decision.pair) == (number, "same", (A, B))
    assert (decision.operator, decision.note, decision.lapsed) == ("Żaneta", "He rang up.", None)
    assert before < decision.decided_at < clock()


@pytest.mark.parametrize(
    ("decide", "expected"),
    [
        pytest.param(lambda d: d.review.confirm(id_of(d, A)), ["AB", "C"], id="confirm"),
        pytest.param(lambda d: d.review.same(A, C), ["ABC?"], id="same"),
        pytest.param(lambda d: d.review.different(A, B), ["A", "B", "C"], id="different"),
        pytest.param(lambda d: d.review.detach(B), ["A", "B", "C"], id="detach"),
    ],
)
def test_a_decision_outlasts_everything_but_undo_and_analytics_follows(new_dedup, decide, expected):
    sink = MemorySink()

    def assert_groups(expected):
        dedup.process()
        assert groups(dedup) == expected
        sent = {order_id: held.customer_id for order_id, held in sink.read("ABC").items()}
        assert sent == {row.order_id: row.customer_id for row in dedup.export()}

    dedup = new_dedup(analytics=sink)
    book(dedup, A=JAN, B=KOVALSKY, C=PIOTR)
    number = decide(dedup)
    assert_groups(expected)

    dedup = new_dedup(analytics=sink)
    book(dedup, A=JAN, B=evolve(KOVALSKY, city="Radom"), C=PIOTR)
    book(dedup, D=JAN)
    cancel(dedup, "D")
    assert dedup.rebuild().events == ()
    assert_groups(expected)

    dedup.review.undo(number)
    assert_groups(["AB?", "C"])
    assert {decision.lapsed for decision in dedup.review.decisions()} == {"undone"}


@pytest.mark.parametrize(
    "third",
    [JAN, KOVALSKY, evolve(JAN, first_name="Janek"), evolve(ANNA, lde_id="L1")],
    ids=["like one", "like the other", "like both", "with the LDE id of both"],
)
def test_a_rejected_pair_never_comes_back_through_a_third_record(dedup, third):
    book(dedup, A=evolve(JAN, lde_id="L1"), B=evolve(KOVALSKY, lde_id="L1"))
    dedup.review.different(A, B)
    book(dedup, C=third)
    assert id_of(dedup, A) != id_of(dedup, B)
    assert id_of(dedup, C) in (id_of(dedup, A), id_of(dedup, B))
    assert dedup.check() == []


def test_namesakes_born_on_one_day_stay_apart_and_get_their_own_orders(dedup):
    one, other = evolve(JAN, phone="500100200"), evolve(JAN, phone="600200300")
    book(dedup, A=one, B=other)
    dedup.review.different(A, B)
    book(dedup, C=other, D=one)
    assert groups(dedup) == ["AD", "BC"]


@in_memory
def test_detaching_one_link_leaves_the_rest_together(dedup):
    book(dedup, A=JAN, B=JAN, C=JAN)
    kept = id_of(dedup, A)
    dedup.review.detach(C)
    assert groups(dedup) == ["AB", "C"]
    assert id_of(dedup, A) == kept


def test_a_confirmed_customer_is_flagged_again_only_for_a_new_discrepancy(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    dedup.review.confirm(id_of(dedup, A))
    book(dedup, C=KOVALSKY, D=evolve(JAN, first_name="Janek"))
    assert groups(dedup) == ["ABCD"]
    book(dedup, E=evolve(JAN, gender="K"))
    assert groups(dedup) == ["ABCDE?"]
    assert [doubt.b for doubt in dedup.review.queue()[0].doubts] == [("E", "P1")]


@in_memory
def test_confirming_two_lde_accounts_does_not_accept_a_third(dedup):
    book(dedup, A=evolve(JAN, lde_id="L1"), B=evolve(JAN, lde_id="L2"))
    dedup.review.confirm(id_of(dedup, A))
    book(dedup, C=evolve(JAN, lde_id="L2"))
    assert groups(dedup) == ["ABC"]
    book(dedup, D=evolve(JAN, lde_id="L3"))
    assert groups(dedup) == ["ABCD?"]


def test_a_decision_waits_visibly_when_its_link_turns_into_another_person(dedup):
    book(dedup, A=JAN, B=PIOTR)
    dedup.review.same(A, B)
    book(dedup, B=ANNA)
    assert groups(dedup) == ["A", "B"]
    assert [decision.state for decision in dedup.review.decisions()] == ["waits"]
    assert dedup.status().waiting_decisions == 1


def test_cancelling_one_order_passes_its_decisions_to_a_like_link(dedup):
    book(dedup, A=JAN, B=PIOTR, C=PIOTR)
    dedup.review.same(A, B)
    cancel(dedup, "B")
    assert groups(dedup) == ["AC"]


@in_memory
def test_a_rejected_pair_stays_rejected_when_its_order_is_sold_again(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    dedup.review.different(A, B)
    cancel(dedup, "B")
    book(dedup, B=KOVALSKY)
    assert groups(dedup) == ["A", "B"]


@in_memory
@pytest.mark.parametrize(
    ("earlier", "wanted"),
    [
        ([("same", A, B)], ("different", B, A)),
        ([("different", A, B)], ("same", B, A)),
        ([("same", A, B), ("same", B, C)], ("different", A, C)),
        ([("different", A, C), ("same", A, B), ("same", C, D)], ("same", B, D)),
        ([("same", A, B)], ("detach", B)),
    ],
)
def test_a_contradictory_decision_is_refused_with_the_reason(dedup, earlier, wanted):
    book(dedup, A=JAN, B=PIOTR, C=ANNA, D=evolve(ANNA, birth_date=date(1950, 1, 9)))
    for action, *links in earlier:
        getattr(dedup.review, action)(*links, operator="ola")
    before = groups(dedup), dedup.review.decisions()
    with pytest.raises(
        Refused, match=r"contradicts decision 1: ola decided on 2026-01-01 that A/P1"
    ):
        getattr(dedup.review, wanted[0])(*wanted[1:])
    assert (groups(dedup), dedup.review.decisions()) == before


@in_memory
def test_after_undo_the_opposite_may_be_decided(dedup):
    book(dedup, A=JAN, B=KOVALSKY)
    dedup.review.different(A, B)
    dedup.review.undo((B, A))
    dedup.review.same(A, B)
    assert groups(dedup) == ["AB"]


@in_memory
def test_deciding_the_same_twice_stores_it_once(dedup):
    book(dedup, A=JAN, B=PIOTR)
    assert dedup.review.same(A, B) == dedup.review.same(B, A)
    assert len(dedup.review.decisions()) == 1


@in_memory
def test_the_queue_puts_the_most_doubtful_first(dedup):
    book(dedup, A=JAN, B=KOVALSKY, C=evolve(PIOTR, lde_id="L1"), D=evolve(ANNA, lde_id="L1"))
    assert [customer.links for customer in dedup.review.queue()] == [(C, D), (A, B)]


@in_memory
def test_confirming_takes_no_retired_id_since_the_customer_has_grown_unseen(dedup):
    book(dedup, A=JAN)
    seen = id_of(dedup, A)
    assert dedup.review.confirm(seen) is None
    book(dedup, B=KOVALSKY)
    with pytest.raises(Refused, match="has since become customer 2"):
        dedup.review.confirm(seen)


def test_decisions_on_what_is_not_there_say_so(dedup):
    book(dedup, A=JAN, B=evolve(JAN, gender=None))
    for attempt, error, words in (
        (lambda: dedup.review.same(A, A), BadInput, "Name two"),
        (lambda: dedup.review.same(A, B), NotFound, "skipped .missing gender"),
        (lambda: dedup.review.different(A, C), NotFound, "Order C has no person P1"),
        (lambda: dedup.review.different(A, ("\x00", "\ud800")), NotFound, "has no person"),
        (lambda: dedup.review.detach(A), Refused, "only link"),
        (lambda: dedup.review.confirm(2**70), NotFound, "no customer"),
        (lambda: dedup.review.undo(2**70), NotFound, "No decision"),
        (lambda: dedup.review.undo((A, B)), NotFound, "No decision"),
    ):
        with pytest.raises(error, match=words):
            attempt()
    assert dedup.review.decisions() == []


def test_a_note_or_an_operator_that_cannot_be_stored_is_refused(dedup):
    book(dedup, A=JAN, B=PIOTR, C=ANNA)
    number = dedup.review.different(A, C)
    for text in ("a\x00b", "a\udcffb", "x" * 5000):
        with pytest.raises(BadInput, match="note"):
            dedup.review.same(A, B, note=text)
    for text in ("a\x00b", "a\udcffb", "x" * 5000, " "):
        for act, arguments in (
            (dedup.review.same, (A, B)),
            (dedup.review.undo, (number,)),
            (dedup.privacy.view, (A,)),
            (dedup.privacy.erase, (A,)),
        ):
            with pytest.raises(BadInput, match="operator"):
                act(*arguments, operator=text)
    assert groups(dedup) == ["A", "B", "C"]


@in_memory
@pytest.mark.parametrize("by", ["a decision", "an LDE id"])
def test_joining_two_first_names_drives_out_no_other_spelling_of_either(dedup, by):
    account = "L1" if by == "an LDE id" else None
    book(dedup, A=evolve(JAN, lde_id=account), B=evolve(PIOTR, lde_id=account))
    if not account:
        dedup.review.same(A, B)
    book(dedup, C=evolve(JAN, first_name="Janek"), D=evolve(PIOTR, first_name="Piotrek"))
    assert dedup.customer_for(*A).links == (A, B, C, D)
