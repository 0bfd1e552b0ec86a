"""A journal, replayed on a new store with the same orders, gives the customers of its own store."""

from datetime import UTC, datetime

import pytest
from attrs import evolve

from dedup import Deduplicator, Journal
from tests.integration.people import JAN, PIOTR, A, B, order
from tests.integration.resilience.accidents import Operator
from tests.integration.resilience.booking_desk import Sales
from tests.integration.resilience.bookings import customer_ids, groups


@pytest.mark.parametrize("seed", [0, 2, 53, 73])
def test_after_edits_erasures_and_decisions(seed):
    sales, live, fresh = Sales(seed, 160), Deduplicator.in_memory(), Deduplicator.in_memory()
    live.take(sales.orders.values())
    operator = Operator(live, sales, seed)
    for _ in range(30):
        changed = [evolve(sales.change(), modified_at=datetime.now(UTC)) for _ in range(6)]
        live.take(changed)
        sales.orders.update((order.id, order) for order in changed)
        operator.try_the_next_action()

    journal = live.privacy.journal()
    fresh.privacy.replay(Journal(journal.erasures))
    fresh.take(sales.orders.values())
    fresh.privacy.replay(journal)
    assert groups(customer_ids(fresh)) == groups(customer_ids(live))
    assert fresh.privacy.replay(journal) == 0
    assert fresh.check() == []


def test_a_parting_does_not_lapse_for_a_join_of_the_same_journal():
    """Two decisions can come to be about one pair, as they follow their people."""
    joined, parted, fresh = stores = [Deduplicator.in_memory() for _ in range(3)]
    for dedup in stores:
        dedup.take([order("A", JAN), order("B", PIOTR)])
    joined.review.same(A, B)
    parted.review.different(A, B)
    first, second = joined.privacy.journal(), parted.privacy.journal()
    fresh.privacy.replay(
        evolve(
            first,
            decisions=(*first.decisions, *(evolve(it, number=2) for it in second.decisions)),
            traces=(*first.traces, *(evolve(it, number=2) for it in second.traces)),
        )
    )
    assert [made.state for made in fresh.privacy.journal().decisions] == ["stands", "stands"]
    assert fresh.customer_for(*A).id != fresh.customer_for(*B).id
