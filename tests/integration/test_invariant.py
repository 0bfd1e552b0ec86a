"""Which links share a customer depends on the current state alone, never on how it was reached."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from itertools import product

import pytest
from attrs import evolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from dedup import DedupError, Deduplicator, Order, Person, Settings
from dedup.application.ports.store import ALL
from dedup.application.stages import neighbourhood
from dedup.domain.matching import blocking
from dedup.testing import MemorySink, MemorySource
from tests.bulk import in_bulk
from tests.integration.resilience.installation import poll
from tests.mirror import Mirror
from tests.pesels import KEY, pesel

# Chosen to collide: twins, a slip that fits both, a marriage, near dates, swapped names.
NAMES = [
    *((first, "Kowalska") for first in ("Maria", "Marta", "Marysia", "Marja", "Marua", "Mar")),
    *(("Maria", last) for last in ("Kovalska", "Nowak", "Szeląg", "Szeląg-Kowalska")),
    *((first, "Lis") for first in ("Aleksandra", "Ola", "Olga")),
    ("Kowalska", "Maria"),
    ("TBA", "TBA"),
]
DATES = [date(1990, 5, 3)] * 4 + [date(1990, 3, 5), date(1991, 5, 3), date(1960, 5, 3)]
# Two for namesakes, a mother's, and an invalid one.
PESELS = [pesel(DATES[0]), pesel(DATES[0], serial=456), pesel(DATES[-1]), "90050312340"]
IDENTIFIERS = st.none() | st.fixed_dictionaries(
    {},
    optional={
        "pesel": st.sampled_from(PESELS),
        "passport": st.sampled_from(["EA1029384", "EK5647382"]),
        "loyalty_card": st.just("RC77001"),
    },
)
# Three systems with the same numbers. `old` is polled, and the others submit.
ORDER_IDS = st.sampled_from(["A", "B", "C", "old:A", "old:B", "desk:A", "desk:B"])
LINKS = st.tuples(ORDER_IDS, st.sampled_from(["P0", "P1"]))


@st.composite
def orders(draw):
    people = [
        Person(
            f"P{n}",
            *draw(st.sampled_from(NAMES)),
            draw(st.sampled_from("KKKKKM")),
            draw(st.sampled_from([*DATES, None])),
            draw(st.sampled_from(["passenger", "orderer"])),
            email=draw(st.sampled_from([None, "dom@example.com", "biuro@example.com"])),
            lde_id=draw(st.sampled_from([None, None, None, "L1", "L2"])),
            identifiers=draw(IDENTIFIERS),
        )
        for n in range(draw(st.sampled_from([0, 1, 1, 1, 2, 2, 3])))
    ]
    status = draw(st.sampled_from(["sold"] * 6 + ["cancelled", "in_progress"]))
    return Order(draw(ORDER_IDS), people, status)


BATCHES = st.lists(orders(), min_size=1, max_size=4)
ACTIONS = st.one_of(
    st.tuples(st.sampled_from(["same", "different"]), LINKS, LINKS),
    st.tuples(st.sampled_from(["detach", "confirm", "erase"]), LINKS),
    st.tuples(st.just("undo"), st.integers(1, 3)),
)


@pytest.fixture(autouse=True)
def _low_limits(monkeypatch):
    """So that a handful of people can make an agency, or fill a block past the cap."""
    monkeypatch.setattr(blocking, "MOST_BIRTH_DATES", 2)
    monkeypatch.setattr(blocking, "MOST_SURNAMES", 2)
    monkeypatch.setattr(neighbourhood, "_HOLDER_LIMITS", (4, 8, ALL))
    for module in (blocking, neighbourhood):
        monkeypatch.setattr(module, "MOST_CANDIDATES", 3)


@pytest.fixture(autouse=True)
def _with_the_key(monkeypatch):
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)


def seeded(store_kind):
    return settings(
        max_examples=150 if store_kind == "memory" else 12,
        derandomize=True,
        database=None,
        deadline=None,
        # Shrinking a failure on a real database takes ten minutes.
        phases=[Phase.generate, *[Phase.shrink] * (store_kind == "memory")],
        suppress_health_check=list(HealthCheck),
    )


def groups(dedup):
    found = defaultdict(set)
    for row in dedup.export():
        found[row.customer_id, row.needs_review].add(row[:2])
    return {(frozenset(links), key[0] is None, key[1]) for key, links in found.items()}


class Systems:
    """A deduplicator, and the three systems that bring it orders."""

    def __init__(self, store, clock, analytics=None, **settings):
        self._old, self._clock = MemorySource(), clock
        sources = {"old": self._old}
        self.dedup = Deduplicator(store, Settings(**settings), None, analytics, clock, sources)

    def send(self, batch):
        for order in batch:
            source, _, bare_id = order.id.rpartition(":")
            if source == "old":
                self._old.put([evolve(order, id=bare_id, modified_at=self._clock())])
                poll(self.dedup, source)
            else:
                self.dedup.submit([evolve(order, id=bare_id)], source_name=source or None)
        self.dedup.process()


def test_any_history_ends_in_the_groups_of_one_load(store_kind, new_store, clock):
    @seeded(store_kind)
    @given(st.lists(BATCHES, min_size=3, max_size=10))
    def holds(history):
        final, systems = {}, Systems(new_store(), clock)
        with systems.dedup as dedup, Deduplicator.in_memory() as fresh:
            for batch in history:
                systems.send(batch)
                final.update((order.id, order) for order in batch if order.status != "in_progress")
            fresh.submit(final.values())
            fresh.process()
            assert groups(dedup) == groups(fresh)
            assert dedup.check() == []

    holds()


@pytest.mark.parametrize("merge_ids", ["new", "keep-oldest"])
def test_decisions_and_erasures_keep_the_store_sound(store_kind, new_store, clock, merge_ids):
    @seeded(store_kind)
    @given(st.lists(st.tuples(BATCHES, st.lists(ACTIONS, max_size=3)), min_size=3, max_size=8))
    def holds(history):
        gone, current = set(), set()
        systems = Systems(new_store(), clock, MemorySink(), merge_ids=merge_ids)
        with systems.dedup as dedup:
            mirror = Mirror(dedup)
            for batch, actions in history:
                systems.send(batch)
                for action in actions:
                    with suppress(DedupError):
                        act(dedup, *action)
                assert dedup.process().retries == 0
                assert dedup.check() == []
                assert_decisions_hold(dedup)
                mirror.assert_equals_the_store()
                before, current = current, {customer.id for customer in dedup.customers()}
                assert not current & gone
                gone |= before - current
            assert dedup.status().pending == 0
            assert dedup.rebuild().events == ()

    holds()


@pytest.mark.parametrize("merge_ids", ["new", "keep-oldest"])
def test_the_bulk_path_does_what_the_live_path_does(store_kind, new_store, clock, merge_ids):
    def told(dedup):
        changes = {(c.kind, c.customer_id) for c in dedup.changes(limit=1000)}
        return list(dedup.export()), list(dedup.customers()), changes

    @seeded(store_kind)
    @given(st.lists(st.tuples(BATCHES, st.lists(ACTIONS, max_size=3)), min_size=2, max_size=6))
    def holds(history):
        chosen, now, repeated = Settings(merge_ids=merge_ids, incomplete="attach"), clock(), False
        with (
            Deduplicator(new_store(), chosen, None, None, lambda: now) as bulk,
            Deduplicator.in_memory(settings=chosen, clock=lambda: now) as live,
        ):
            for batch, actions in history:
                now = clock()
                live.take(batch)
                with in_bulk():
                    bulk.take(batch)
                    assert bulk.check() == []
                assert groups(bulk) == groups(live)
                assert bulk.review.decisions() == live.review.decisions()
                # Two versions of an order in one load may spend fewer ids than two batches would.
                repeated |= len({order.id for order in batch}) < len(batch)
                assert repeated or told(bulk) == told(live)
                for dedup, action in product((bulk, live), actions):
                    with suppress(DedupError):
                        act(dedup, *action)

    holds()


def act(dedup, action, *links):
    if action in ("confirm", "erase"):
        if customer := dedup.customer_for(*links[0]):
            (dedup.review.confirm if action == "confirm" else dedup.privacy.erase)(customer.id)
    else:
        getattr(dedup.review, action)(*links)


def assert_decisions_hold(dedup):
    customer_of = {row[:2]: row.customer_id for row in dedup.export() if row.customer_id}
    for decision in dedup.review.decisions():
        if not decision.lapsed and decision.a in customer_of and decision.b in customer_of:
            together = customer_of[decision.a] == customer_of[decision.b]
            if decision.same and not together:
                assert dedup.why(*decision.pair).kept_apart_by.rule == "two_identifiers"
            else:
                assert together == decision.same


def test_a_flag_goes_with_the_twin_who_caused_it(dedup):
    names = {"A": "Aleksandra", "B": "Ola", "C": "Olga"}
    dedup.take(
        Order(order_id, [Person("P0", names[order_id], "Lis", "K", DATES[0])]) for order_id in names
    )
    assert dedup.customer_for("A", "P0").needs_review
    dedup.take([Order("C", status="cancelled")])
    assert not dedup.customer_for("A", "P0").needs_review
    assert dedup.check() == []
