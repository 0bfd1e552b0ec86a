"""The contract of `ports/store.py`: what each repository keeps and finds."""

from datetime import timedelta

import pytest
from attrs import evolve

from dedup.application.ports.health import SourceState
from dedup.application.ports.keys import HASHES, key_hash, key_rows
from dedup.application.ports.records import Access, StoreState
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.grouping import Join
from dedup.domain.model.decisions import Decision, Docket, Trace
from dedup.domain.model.orders import LinkKey
from tests.integration.store.values import KEYED, NOW, ODD, customer, identity, link, order

A, B, C = (LinkKey(order_id, "P1") for order_id in "ABC")


@pytest.mark.parametrize("name", KEYED)
def test_odd_ids_are_kept_exactly_found_singly_and_paged_in_one_order(store, name):
    make, key = KEYED[name]
    values = sorted((make(n, text) for n, text in enumerate(ODD)), key=key)
    with store.writing() as uow:
        getattr(uow, name).add_many(value for value in reversed(values))
    with store.writing() as uow:
        table = getattr(uow, name)
        assert (list(table.all()), table.count()) == (values, len(values))
        for at, value in enumerate(values):
            assert table.get_many([key(value)]) == {key(value): value}
            assert table.page(key(value), 2) == values[at + 1 : at + 3]
        assert table.page(None, 3) == values[:3]
        if name not in ("orders", "customers"):
            assert [table.of_orders([text]) for text in ODD] == [
                [make(n, text)] for n, text in enumerate(ODD)
            ]

        gone, kept = list(map(key, values[::2])), values[1::2]
        table.remove_many(gone)
        table.remove_many(gone)
        table.remove_many([])
        table.add_many([])
        assert table.get_many([]) == {}
        assert table.get_many(list(map(key, values))) == {key(value): value for value in kept}
        table.save_many(values)
        assert list(table.all()) == values


def test_saving_replaces_and_the_indexes_follow(store):
    with store.writing() as uow:
        uow.links.add_many([link("A", "1"), link("A", "2"), link("B", "1")])
        uow.links.save_many([link("A", "1", "piotr", 5)])
    with store.reading() as uow:
        assert uow.links.with_identities([identity("piotr")]) == [link("A", "1", "piotr", 5)]
        assert sorted(uow.links.with_identities([identity()])) == [link("A", "2"), link("B", "1")]
        assert sorted(uow.links.placements(["A", "Z"])) == [
            ("A", "1", "payer", 5),
            ("A", "2", "payer", 2**40),
        ]
        assert uow.links.placements([]) == uow.links.with_identities([]) == []


def test_moving_a_link_changes_only_its_customer(store):
    with store.writing() as uow:
        uow.links.add_many([link("A", "1"), link("A", "2"), link("1", "A")])
        uow.links.move({link("A", "1").key: 2**41})
    with store.reading() as uow:
        moved = link("A", "1").of_customer(2**41)
        assert list(uow.links.all()) == [link("1", "A"), moved, link("A", "2")]


def test_the_two_parts_of_a_key_are_never_confused(store):
    keys = [("a", "bc"), ("ab", "c"), ("a", "c"), ("ab", "bc"), ("🌈", "a"), ("a", "🌈")]
    with store.writing() as uow:
        uow.links.add_many(link(*key) for key in keys)
        uow.links.remove_many([LinkKey("a", "bc"), LinkKey("ab", "c"), LinkKey("🌈", "a")])
        assert [stored.key for stored in uow.links.all()] == [("a", "c"), ("a", "🌈"), ("ab", "bc")]


def test_a_batch_may_be_larger_than_any_limit_on_parameters_or_pages(store):
    with store.writing() as uow:
        uow.retired_ids.add_many(KEYED["retired_ids"][0](n, "A") for n in range(10_001))
        assert len(uow.retired_ids.get_many(range(2**40 - 70_000, 2**40 + 1))) == 10_001
        assert [retired.id for retired in uow.retired_ids.all()] == list(
            range(2**40 - 10_000, 2**40 + 1)
        )


def test_orders_are_counted_by_whether_they_are_live(store):
    with store.writing() as uow:
        assert uow.orders.is_empty()
        uow.orders.add_many([order("C", live=False)])
        assert not uow.orders.is_empty()
        uow.orders.add_many([order("B", vanished=True), order("A")])
        assert (uow.orders.count_live(), uow.orders.vanished_ids()) == (2, ["B"])


def test_flagged_customers_come_most_doubtful_first_then_by_id(store):
    slight, grave = (Join(A, B, "new_surname"),), (Join(A, B, "lde_id_alone"),)
    everyone = [
        customer(n, doubts=doubts) for n, doubts in enumerate([slight, (), grave, slight], 1)
    ]
    with store.writing() as uow:
        uow.customers.add_many(reversed(everyone))
        assert uow.customers.flagged(0, 9) == [everyone[2], everyone[0], everyone[3]]
        assert uow.customers.flagged(1, 1) == [everyone[0]]
        assert uow.customers.flagged_ids() == {1, 3, 4}


def test_the_key_index_knows_exactly_who_holds_each_key(store):
    jan, ewa, ola = identity("jan"), identity("ewa"), identity("ola")
    held = {jan: ["shared", *ODD], ewa: ["shared"], ola: ["shared", "own"]}
    with store.writing() as uow:
        index = uow.match_keys
        index.add_many(iter(key_rows(held)))
        assert index.holders([*ODD, "nobody's"], 9) == {key: [jan] for key in ODD}
        assert {key: len(x) for key, x in index.holders(["shared", "own"], 2).items()} == {
            "shared": 2,
            "own": 1,
        }
        assert sorted(index.rows_in(HASHES)) == key_rows(held)
        own = key_hash("own")
        assert index.rows_in(range(own, own + 1)) == [(own, ola.text)]
        assert (own, ola.text) not in index.rows_in(HASHES[:own]) + index.rows_in(HASHES[own + 1 :])
        index.remove_many(key_rows({jan: ["shared"], ewa: ["own"]}))
        assert sorted(index.holders(["shared"], 9)["shared"]) == [ewa, ola]
        assert index.holders(["own"], 9) == {"own": [ola]}
        index.remove_many(index.rows_in(HASHES))
        assert index.holders(["shared"], 9) == index.holders([], 9) == {}


def test_decisions_are_found_from_either_end_and_replaced_pair_by_pair(store):
    ab, ac = (Decision(1, "detach", A, other, "ż'", NOW, "🌈\\") for other in (B, C))
    bc = Decision(2, "same", B, C, "ola", NOW)
    trace = Trace(2, 0, 0, B, LinkKey("Z", "P1"), True, "ab12", ("cd34",))
    with store.writing() as uow:
        uow.decisions.save(Docket([bc, ac, ab], [trace]))
        uow.decisions.save(Docket([ab := evolve(ab, lapsed="undone")]))
        uow.decisions.save(Docket([bc := bc.between(trace.key, C)]))
    with store.reading() as uow:
        assert uow.decisions.concerning(["A", "B"]) == Docket([ab, ac, bc], [trace])
        for found in (uow.decisions.concerning(["Z"]), uow.decisions.concerning([], ["ab12"])):
            assert found == Docket([bc], [trace])
        assert uow.decisions.numbered([1]) == Docket([ab, ac])
        assert (uow.decisions.newest(0, 9), uow.decisions.newest(1, 1)) == ([bc, ab, ac], [ab])


def test_history_and_the_access_log_keep_the_order_of_writing(store):
    times = [NOW - timedelta(hours=n) for n in range(4)]
    events = [Event(at, "merged", 3 - n % 3, (9,), (A, B), ("x",)) for n, at in enumerate(times)]
    accesses = [Access(at, "ż'", "view", "customer 1") for at in times]
    for event, access in zip(events, accesses, strict=True):
        with store.writing() as uow:
            uow.history.add_many([event])
        with store.bookkeeping() as uow:
            uow.access_log.add(access)
    with store.reading() as uow:
        assert uow.history.of_customers([1, 3]) == [events[0], events[2], events[3]]
        assert uow.history.of_customers([]) == []
        assert uow.access_log.newest(1, 2) == [accesses[2], accesses[1]]


def test_every_field_of_the_state_is_kept(store):
    with store.writing() as uow:
        first = uow.state.get()
        assert first.store_id
        assert first == StoreState(store_id=first.store_id)
        numbers = ("version", "last_customer_id", "last_decision", "offered_version")
        numbers += ("offered_customer_id", "capped_blocks", "cleaned_orders")
        texts = ("rules", "sink_id")
        fields = dict.fromkeys(numbers, 2**40) | dict.fromkeys(texts, "🌈'\\")
        fields["sources"] = {"żółty": SourceState(cursor=NOW, store_checked_to="A")}
        uow.state.change(**fields)
    with store.reading() as uow:
        assert uow.state.get() == evolve(first, **fields)
