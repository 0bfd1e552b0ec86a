"""The contract of `ports/store.py`: the inbox, the outbox and claims."""

from datetime import timedelta
from decimal import Decimal

import pytest
from attrs import evolve

from dedup import Item, Order
from dedup.application.ports.records import Message
from tests.integration.store.values import NOW, ODD, person

LATER = NOW + timedelta(microseconds=1)


def names(messages):
    return "".join(queued.order_id for queued in messages)


def mark(store, order_ids):
    with store.writing() as uow:
        uow.queues.enqueue_for_analytics(list(order_ids), NOW)


def outbox(store):
    with store.reading() as uow:
        return uow.queues.of_orders("outbox", list("ABC"))


def test_a_queued_order_comes_back_as_it_went_in(store):
    def message(text):
        people = [person(text), evolve(person("2"), birth_date="30 lutego", email=None)]
        sale = Decimal("0.10"), text, {text: [1, None]}, [Item(text, {"a": text})]
        order = Order(text, people, "sold", NOW, NOW, *sale)
        return Message(text, "inbox", NOW, order, False, NOW, 2**63 - 1, "waiting", 2, text)

    with store.writing() as uow:
        uow.queues.add_many(map(message, ODD))
    with store.reading() as uow:
        assert [evolve(queued, id=0) for queued in uow.queues.with_payload()] == list(
            map(message, ODD)
        )
        assert [names(uow.queues.of_orders("inbox", [text])) for text in ODD] == ODD


def test_message_ids_rise_across_both_queues_and_are_never_reused(store):
    ids = []
    for queue in ("inbox", "outbox", "inbox"):
        with store.writing() as uow:
            uow.queues.add_many([Message("A", queue, NOW)])
            (queued,) = uow.queues.of_orders(queue, ["A"])
            assert uow.queues.get_many([queued.id, queued.id + 1]) == [queued]
            uow.queues.remove_many([queued.id])
        ids.append(queued.id)
    assert 0 < ids[0] < ids[1] < ids[2]


def test_only_waiting_messages_whose_time_has_come_are_due(store):
    with store.writing() as uow:
        queues = uow.queues
        assert (queues.tallies(), queues.counts(), queues.get_many([])) == ([], {}, [])
        queues.add_many(
            [
                Message("Z", "inbox", NOW),
                Message("B", "inbox", LATER, failed_at=NOW, error="no"),
                Message("C", "inbox", LATER, from_source=True),
                Message("D", "outbox", NOW, state="dead", error="no"),
                Message("E", "inbox", NOW, state="dead", error="no"),
                Message("F", "inbox", NOW, state="discarded", error="no"),
                Message("H", "inbox", NOW, from_source=True, source="old"),
                Message("G", "outbox", LATER),
                Message("A", "inbox", NOW),
            ]
        )
        assert names(queues.due(NOW, 9, from_source=False)) == "ZA"
        assert names(queues.due(LATER, 2, from_source=False)) == "ZB"
        assert names(queues.due(LATER, 9, from_source=True)) == "C"
        assert (names(queues.dead(0, 9)), names(queues.dead(1, 1))) == ("DE", "E")
        assert names(queues.due(NOW, 9, from_source=True, source="old")) == "H"
        assert [names(queues.dead(0, 9, state)) for state in ("waiting", "discarded")] == ["B", "F"]
        assert {tally for tally in queues.tallies() if tally.state == "waiting"} == {
            ("inbox", "waiting", False, "", 3, 1, NOW),
            ("inbox", "waiting", True, "", 1, 0, LATER),
            ("inbox", "waiting", True, "old", 1, 0, NOW),
            ("outbox", "waiting", False, "", 1, 0, LATER),
        }
        assert queues.counts() == {
            ("inbox", "waiting"): 5,
            ("inbox", "dead"): 1,
            ("inbox", "discarded"): 1,
            ("outbox", "waiting"): 1,
            ("outbox", "dead"): 1,
        }


def test_what_a_fast_clock_queued_is_due_at_once(store):
    with store.writing() as uow:
        for queue in ("inbox", "outbox"):
            retry = Message("B", queue, LATER, error="no", failed_at=LATER)
            uow.queues.add_many([Message("A", queue, LATER), retry])
        assert names(uow.queues.due(NOW, 9, from_source=False)) == "AB"
    with store.claiming(NOW, 9) as claim:
        assert names(claim.messages) == "AB"


def test_marking_an_order_replaces_its_earlier_message_even_a_dead_one(store):
    mark(store, "AB")
    with store.writing() as uow:
        uow.queues.update(evolve(uow.queues.of_orders("outbox", ["A"])[0], state="dead"))
    mark(store, "A")
    assert [(queued.order_id, queued.state) for queued in outbox(store)] == [
        ("B", "waiting"),
        ("A", "waiting"),
    ]


def test_finishing_a_claim_removes_the_delivered_and_puts_off_the_failed(store):
    mark(store, "ABC")
    with store.claiming(NOW, 2) as claim:
        a, b = claim.messages
        claim.finish(
            [a.id], [failed := evolve(b, attempts=1, error="no", due_at=LATER, failed_at=NOW)]
        )
    assert (names(outbox(store)), outbox(store)[0]) == ("BC", failed)
    with store.claiming(NOW, 9) as claim:
        assert names(claim.messages) == "C"


def test_a_worker_that_fails_gives_its_claim_back(store):
    mark(store, "A")
    with pytest.raises(ZeroDivisionError), store.claiming(NOW, 9):
        raise ZeroDivisionError
    with store.claiming(NOW, 9) as claim:
        assert names(claim.messages) == "A"


@pytest.mark.parametrize("outcome", ["delivered", "failed"])
def test_an_order_that_changes_while_it_is_being_sent_is_sent_again(store, outcome):
    mark(store, "A")
    with store.claiming(NOW, 9) as claim:
        (sent,) = claim.messages
        mark(store, "A")
        if outcome == "delivered":
            claim.finish([sent.id], [])
        else:
            claim.finish([], [evolve(sent, state="dead")])
    with store.claiming(NOW, 9) as claim:
        assert [(queued.order_id, queued.id > sent.id) for queued in claim.messages] == [
            ("A", True)
        ]


# SQLite has one lock, which a slow sink must not hold; there an order may be sent twice.
@pytest.mark.parametrize("store_kind", ["memory", "postgresql"])
def test_two_workers_never_claim_one_message(store):
    mark(store, "ABC")
    with store.claiming(NOW, 2) as first, store.claiming(NOW, 2) as second:
        assert (names(first.messages), names(second.messages)) == ("AB", "C")
