"""The change feed."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

from dedup import BadInput, Deduplicator, Refused
from tests.integration.people import ANNA, JAN, PIOTR, A, B, book, cancel, id_of, order
from tests.mirror import Mirror


def follower(dedup):
    """Call it for what the feed has said since the last call."""
    cursor = None

    def news():
        nonlocal cursor
        changes = dedup.changes(cursor)
        cursor = changes[-1].cursor if changes else cursor
        return [(change.kind, change.customer_id, *change.other_ids) for change in changes]

    return news


def test_each_kind_of_change_is_named(dedup):
    news = follower(dedup)
    book(dedup, A=JAN)
    assert news() == [("created", 1)]
    book(dedup, A=evolve(JAN, phone="601 240 118"))
    assert news() == [("changed", 1)]
    book(dedup, B=JAN)
    assert news() == [("created", 2), ("merged", 1, 2)]
    dedup.review.different(A, B)
    assert news() == [("split", 2, 3), ("created", 3)]
    cancel(dedup, "B")
    assert news() == [("deleted", 3)]
    dedup.privacy.erase(2)
    assert news() == [("erased", 2)]


def test_a_repeat_order_only_changes_a_customer_whose_id_is_kept(new_dedup):
    dedup = new_dedup(merge_ids="keep-oldest")
    book(dedup, A=JAN)
    book(dedup, B=JAN)
    assert follower(dedup)() == [("created", 1), ("changed", 1)]


def test_what_changes_no_customer_is_not_in_the_feed(dedup):
    book(dedup, A=JAN, B=ANNA)
    cursor = dedup.latest_cursor()
    book(dedup, A=JAN)
    dedup.take([order("B", ANNA, currency="EUR")])
    dedup.rebuild()
    assert dedup.changes(cursor) == []


def test_a_mirror_ends_equal_from_the_start_or_from_an_export(dedup):
    from_nothing = Mirror(dedup, from_export=True)
    book(dedup, A=JAN, B=ANNA, C=PIOTR, D=JAN, E=ANNA, F=[JAN, ANNA])
    from_start, from_export = Mirror(dedup), Mirror(dedup, from_export=True)
    from_start.catch_up(limit=1)
    book(dedup, A=PIOTR, G=ANNA)
    cancel(dedup, "D", "F")
    for mirror in (from_nothing, from_start, from_export):
        mirror.assert_equals_the_store()
        assert len(mirror.customers) == 2


def test_nothing_is_skipped_while_several_write(new_dedup):
    reader, writers = new_dedup(), [new_dedup() for _ in range(3)]

    def sell(number):
        for n in range(5):
            writers[number].take([order(f"{number}-{n}", (JAN, ANNA)[n % 2])])

    news, seen = follower(reader), []
    with ThreadPoolExecutor(len(writers)) as pool:
        selling = [pool.submit(sell, number) for number in range(len(writers))]
        while not all(job.done() for job in selling):
            seen += news()
        for job in selling:
            job.result()
    assert seen + news() == follower(reader)()
    assert len(reader.changes()) == 2 * 15 - 2


def test_pruning_refuses_only_the_cursors_that_it_overtook(dedup, clock):
    book(dedup, A=JAN, B=ANNA)
    behind, caught_up = (change.cursor for change in dedup.changes())
    clock.advance(days=40)
    assert (dedup.prune_changes(days=50), dedup.prune_changes(days=30)) == (0, 2)
    assert dedup.latest_cursor() == caught_up
    book(dedup, C=PIOTR)
    assert dedup.prune_changes(days=30) == 0
    assert [change.customer_id for change in dedup.changes(caught_up)] == [
        id_of(dedup, ("C", "P1"))
    ]
    for cursor in (None, behind):
        with pytest.raises(Refused, match="Start again from an export"):
            dedup.changes(cursor)


def test_a_restore_refuses_a_later_cursor_even_once_the_feed_has_grown_again(tmp_path, clock):
    store, backup = tmp_path / "store.db", tmp_path / "backup.db"
    with Deduplicator.connect(store) as dedup:
        book(dedup, A=JAN)
        earlier = dedup.latest_cursor()
    shutil.copy(store, backup)
    with Deduplicator.connect(store, clock=lambda: clock.now) as dedup:
        book(dedup, B=ANNA)
        later = dedup.latest_cursor()
    with Deduplicator.connect(backup, clock=lambda: clock.now) as restored:
        for order_id, person in (("C", PIOTR), ("B", ANNA), ("D", ANNA)):
            with pytest.raises(Refused, match="Start again from an export"):
                restored.changes(later)
            book(restored, **{order_id: person})
        assert len(restored.changes(earlier)) == 4


def test_the_cursor_of_another_store_is_refused():
    ours, theirs = Deduplicator.in_memory(), Deduplicator.in_memory()
    with pytest.raises(Refused, match="replaced"):
        ours.changes(theirs.latest_cursor())


@pytest.mark.parametrize(("after", "limit"), [("", 1), ("17", 1), (17, 1), (None, 0), (None, -1)])
def test_a_wrong_argument_is_refused(after, limit):
    with Deduplicator.in_memory() as dedup, pytest.raises(BadInput):
        dedup.changes(after, limit)
