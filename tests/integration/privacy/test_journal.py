import json
from datetime import UTC, datetime

import pytest
from attrs import evolve

from dedup import BadInput, LinkKey
from dedup.application.privacy.journal import Journal
from dedup.entrypoints.plain_data import from_plain, plain
from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, A, B, C, D, book, groups, id_of
from tests.stores import in_memory

ORDERS = {"A": JAN, "B": KOVALSKY, "C": PIOTR, "D": ANNA}


@pytest.fixture
def live(dedup):
    book(dedup, **ORDERS)
    return dedup


@pytest.fixture
def restored(new_dedup, new_store):
    """As a backup taken before any decision would be."""
    dedup = new_dedup(store=new_store())
    book(dedup, **ORDERS)
    return dedup


def test_a_journal_brings_a_restored_store_up_to_date_once(live, restored):
    live.review.undo(live.review.same(A, C))
    live.review.different(A, B, operator="ola", note="Jan Kowalski rang")
    live.privacy.erase(id_of(live, D))
    text = json.dumps(plain(live.privacy.journal()))
    assert [word for word in ("Jan", "Kowalski", "Anna", "1990") if word in text] == []

    journal = from_plain(json.loads(text), Journal)
    assert restored.privacy.replay(journal) == 3
    assert restored.privacy.replay(journal) == 0
    book(restored, **ORDERS)
    assert groups(restored) == ["A", "B", "C"]
    assert [(person.key, person.reason) for person in restored.skipped()] == [(D, "erased")]
    assert restored.privacy.journal() == journal
    assert restored.check() == []


def test_a_journal_replayed_into_an_empty_store_governs_the_first_load(live, new_dedup, new_store):
    live.review.different(A, B)
    live.privacy.erase(id_of(live, D))
    fresh = new_dedup(store=new_store())
    fresh.privacy.replay(live.privacy.journal())
    book(fresh, **ORDERS)
    assert groups(fresh) == ["A", "B", "C"]


@in_memory
def test_a_decision_undone_after_the_backup_is_undone_again_and_keeps_its_note(
    live, restored, store
):
    live.review.same(A, C, note="by phone")
    with store.reading() as uow:
        backed_up = uow.decisions.newest(0, 9)
    restored.privacy.replay(Journal(decisions=tuple(backed_up)))
    assert groups(restored) == ["ABC?", "D"]
    live.review.undo((A, C))
    restored.privacy.replay(live.privacy.journal())
    assert groups(restored) == ["AB?", "C", "D"]
    assert [(decision.lapsed, decision.note) for decision in restored.review.decisions()] == [
        ("undone", "by phone")
    ]


@in_memory
def test_replayed_decisions_keep_apart_from_those_made_since_and_from_each_other(
    new_dedup, restored
):
    live = new_dedup(clock=lambda: datetime(2026, 1, 1, tzinfo=UTC))
    book(live, **ORDERS)
    live.review.different(A, B)
    live.review.different(A, C)
    restored.review.same(C, D)
    restored.privacy.replay(live.privacy.journal())
    numbers = {decision.pair: decision.number for decision in restored.review.decisions()}
    assert numbers == {(C, D): 1, (A, B): 2, (A, C): 3}


@in_memory
def test_a_replayed_decision_yields_visibly_to_an_opposite_one_made_since(live, restored):
    live.review.different(A, B)
    restored.review.same(A, B)
    restored.privacy.replay(live.privacy.journal())
    assert groups(restored) == ["AB", "C", "D"]
    assert [decision.lapsed for decision in restored.review.decisions()] == ["contradicted", None]
    assert restored.privacy.replay(live.privacy.journal()) == 0


@in_memory
@pytest.mark.parametrize(
    "damage",
    [
        {"a": LinkKey(1001, "P1")},
        {"a": LinkKey("", "P1")},
        {"a": LinkKey("Z", "P1")},
        {"operator": "a\x00"},
        {"decided_at": datetime(2026, 1, 1)},
    ],
    ids=str,
)
def test_a_damaged_journal_is_refused_whole(live, restored, damage):
    live.privacy.erase(id_of(live, D))
    live.review.different(A, B)
    journal = live.privacy.journal()
    with pytest.raises(BadInput, match="journal"):
        restored.privacy.replay(
            evolve(journal, decisions=(evolve(journal.decisions[0], **damage),))
        )
    assert groups(restored) == ["AB?", "C", "D"]
