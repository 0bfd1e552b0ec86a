from attrs import evolve

from tests.integration.people import ANNA, JAN, KOVALSKY, A, B, C, book, cancel, id_of
from tests.stores import in_memory


def history(dedup, link):
    return [event[1:] for event in dedup.privacy.view(link).history]


def test_every_merge_split_and_deletion_is_recorded_by_time_keys_and_rule(dedup, store, clock):
    start = clock()
    book(dedup, A=JAN)
    book(dedup, B=KOVALSKY, C=JAN)
    dedup.review.detach(B)
    cancel(dedup, "C")
    cancel(dedup, "A")
    with store.reading() as uow:
        events = uow.history.of_customers([1, 2])
    assert [event[1:] for event in events] == [
        ("merged", 2, (1,), (B, C), ("one_discrepancy", "same_key_fields")),
        ("split", 2, (3,), (B,), ("operator_different",)),
        ("detached", 2, (), (C,), ("left_order",)),
        ("deleted", 2, (), (A,), ("left_order",)),
    ]
    times = [start, *(event.at for event in events), clock()]
    assert times == sorted(set(times))


@in_memory
def test_both_sides_of_a_split_have_it_in_their_history(dedup):
    book(dedup, A=JAN, B=JAN)
    summary = book(dedup, B=evolve(JAN, last_name="Nowak"))
    assert history(dedup, A)[-1] == ("split", 1, (2,), (B,), ("other_surname",))
    assert history(dedup, B) == [("split_off", 2, (1,), (B,), ("other_surname",))]
    assert summary.splits == 1


@in_memory
def test_a_split_is_not_put_down_to_a_decision_about_someone_else(dedup):
    book(dedup, A=JAN, B=JAN, C=ANNA)
    dedup.review.different(B, C)
    book(dedup, B=evolve(JAN, last_name="Nowak"))
    assert history(dedup, A)[-1][-1] == ("other_surname",)


@in_memory
def test_a_customers_history_reaches_back_through_its_retired_ids(dedup):
    for order_id in "ABC":
        book(dedup, **{order_id: JAN})
    assert id_of(dedup, A) == 3
    assert [event[:3] for event in history(dedup, A)] == [("merged", 2, (1,)), ("merged", 3, (2,))]
