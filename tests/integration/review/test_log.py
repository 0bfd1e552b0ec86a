import pytest
from attrs import evolve

from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, A, B, C, D, book, id_of
from tests.stores import in_memory


def test_the_log_has_an_entry_for_each_decision_and_is_narrowed_and_paged_by_entries(dedup):
    book(dedup, A=JAN, B=JAN, C=KOVALSKY, D=PIOTR, E=ANNA)
    dedup.review.detach(C, operator="ola")
    dedup.review.undo(dedup.review.same(A, D, operator="ewa"))
    dedup.review.different(D, ("E", "P1"), operator="ola")
    book(dedup, E=JAN)

    def numbers(*page, **wanted):
        return [entry.number for entry in dedup.review.log(*page, **wanted)]

    assert (numbers(), numbers(1, 1), numbers(2, 1)) == ([3, 2, 1], [2], [1])
    assert (numbers(by="ola"), numbers(by="\x00")) == ([3, 1], [])
    assert [numbers(state=state) for state in ("stands", "undone", "waits")] == [[1], [2], [3]]
    assert (numbers(about=[A]), numbers(about=[]), numbers(about=[A], by="ewa")) == (
        [2, 1],
        [],
        [2],
    )
    assert (numbers(number=2), numbers(number=2**70), numbers(number=3, about=[A])) == ([2], [], [])
    assert dedup.review.operators() == ["ewa", "ola"]
    (detached,) = dedup.review.log(about=[B], state="stands")
    assert [(person.links, person.names) for person in detached.people] == [
        ((C,), ("Jan Kovalsky",)),
        ((A, B, ("E", "P1")), ("Jan Kowalski",)),
    ]


@in_memory
@pytest.mark.parametrize("undone", [False, True])
def test_the_log_names_neither_a_stranger_who_took_the_place_nor_someone_erased(dedup, undone):
    def names():
        return [name for person in dedup.review.log()[-1].people for name in person.names]

    book(dedup, A=JAN, B=KOVALSKY)
    number = dedup.review.different(A, B)
    if undone:
        dedup.review.undo(number)
    book(dedup, B=ANNA)
    assert names() == ["Jan Kowalski"]
    dedup.privacy.erase(id_of(dedup, A))
    assert names() == []


def test_the_log_names_a_skipped_person_who_was_attached(new_dedup):
    dedup = new_dedup(incomplete="attach")
    book(dedup, A=JAN, B=evolve(JAN, first_name="Janek", birth_date=None))
    dedup.review.attach(B, id_of(dedup, A))
    (entry,) = dedup.review.log()
    assert [person.names for person in entry.people] == [("Jan Kowalski", "Janek Kowalski")]
