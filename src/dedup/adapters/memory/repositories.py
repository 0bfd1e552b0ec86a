"""The store's repositories, in memory."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any
from uuid import uuid4

import attrs

from dedup.adapters.memory.tables import Table, UndoLog
from dedup.application.ports.keys import KeyRow, key_hash
from dedup.application.ports.records import (
    Message,
    MessageState,
    OrderRecord,
    Placement,
    QueueName,
    StoreState,
    Tally,
)
from dedup.application.ports.review import DecisionFilter
from dedup.domain.households import Membership, Traveller, address_in
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.rules import urgency_of
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, Docket, Trace
from dedup.domain.model.links import Identity, OrderLink, SkippedPerson, identity_of
from dedup.domain.model.orders import LinkKey
from dedup.domain.model.sources import UNNAMED


class State:
    def __init__(self, undo: UndoLog) -> None:
        self._table = Table[int, StoreState](undo, lambda _: 0)
        self._table.rows[0] = StoreState(store_id=uuid4().hex)

    def get(self) -> StoreState:
        return self._table.rows[0]

    def change(self, **fields: Any) -> None:
        self._table.save_many([attrs.evolve(self.get(), **fields)])


class Orders(Table[str, OrderRecord]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(undo, lambda order: order.id)

    def is_empty(self) -> bool:
        return not self.rows

    def count_live(self, prefix: str = "") -> int:
        return sum(order.id.startswith(prefix) for order in self.rows.values() if order.sale)

    def count_vanished(self) -> int:
        return len(self.vanished_ids())

    def ids_in_any_case(self, order_ids: Collection[str]) -> list[str]:
        lowered = {text.encode().lower() for text in order_ids}
        return sorted(order_id for order_id in self.rows if order_id.encode().lower() in lowered)

    def refunds_among(self, order_ids: Collection[str]) -> set[str]:
        return {record.id for record in self.get_many(order_ids).values() if record.is_refund}

    def vanished_ids(self) -> list[str]:
        return sorted(order.id for order in self.rows.values() if order.vanished)


class Links(Table[LinkKey, OrderLink]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(
            undo,
            lambda link: link.key,
            order=lambda link: [link.key.order_id],
            identity=lambda link: [link.snapshot.identity],
        )

    def with_identities(self, identities: Collection[Identity]) -> list[OrderLink]:
        return self.where("identity", identities)

    def customers_of(self, identities: Collection[Identity]) -> dict[Identity, set[int]]:
        found = {identity: set[int]() for identity in identities}
        for link in self.with_identities(identities):
            found[link.snapshot.identity].add(link.customer_id or 0)
        return found

    def identities(self) -> Iterator[Identity]:
        return iter({link.snapshot.identity for link in self.rows.values()})

    def move(self, customer_ids: Mapping[LinkKey, int]) -> None:
        links = self.get_many(customer_ids).values()
        self.save_many([link.of_customer(customer_ids[link.key]) for link in links])

    def placements(self, order_ids: Collection[str]) -> list[Placement]:
        return [
            Placement(*link.key, link.snapshot.person.role, link.customer_id or 0)
            for link in self.of_orders(order_ids)
        ]

    def travellers(self, order_ids: Collection[str]) -> list[Traveller]:
        return [
            Traveller(
                *key,
                snapshot.person.role,
                customer_id or 0,
                snapshot.identity,
                address_in(snapshot.contacts),
                since,
                snapshot.ordered_on,
                snapshot.copied,
            )
            for key, snapshot, since, _, _, customer_id in self.of_orders(order_ids)
        ]


class Customers(Table[int, Customer]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(undo, lambda customer: customer.id)

    def flagged(self, offset: int, limit: int) -> list[Customer]:
        flagged = [customer for customer in self.all() if customer.needs_review]
        return sorted(flagged, key=lambda found: -urgency_of(found.doubts))[offset : offset + limit]

    def flagged_places(self) -> list[tuple[int, int]]:
        return [(urgency_of(found.doubts), found.id) for found in self.all() if found.needs_review]

    def flagged_ids(self) -> set[int]:
        return {customer.id for customer in self.rows.values() if customer.needs_review}

    def orders_of(self, customer_ids: Collection[int]) -> set[str]:
        return {key.order_id for it in self.get_many(customer_ids).values() for key in it.links}


class Skipped(Table[LinkKey, SkippedPerson]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(
            undo,
            lambda person: person.key,
            order=lambda person: [person.key[0]],
            customer=lambda person: [person.customer_id],
        )

    def attached_to(self, customer_ids: Collection[int] | None) -> list[SkippedPerson]:
        if customer_ids is None:
            return [person for person in self.rows.values() if person.customer_id]
        return self.where("customer", customer_ids)

    def count_attached(self) -> int:
        return sum(person.customer_id is not None for person in self.rows.values())

    def count_by_reason(self) -> dict[str, int]:
        return dict(Counter(person.reason for person in self.rows.values()))


class KeyIndex(Table[KeyRow, KeyRow]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(undo, lambda row: row, hash=lambda row: [row[0]])

    def holders(self, keys: Collection[str], limit: int) -> dict[str, list[Identity]]:
        found = {key: self.where("hash", [key_hash(key)], limit) for key in keys}
        return {key: [identity_of(text) for _, text in rows] for key, rows in found.items() if rows}

    def rows_in(self, hashes: range) -> list[KeyRow]:
        return [row for row in self.rows if row[0] in hashes]


class Decisions(Table[tuple[int, LinkKey, LinkKey], Decision]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(
            undo,
            lambda decision: decision.key,
            order=lambda decision: [key.order_id for key in decision.ends],
            number=lambda decision: [decision.number],
        )
        self._traces = Table[tuple[int, int], Trace](
            undo,
            lambda trace: (trace.number, trace.serial),
            order=lambda trace: [trace.key.order_id],
            sought=lambda trace: [trace.sought],
            number=lambda trace: [trace.number],
        )

    def concerning(self, order_ids: Collection[str], sought: Collection[str] = ()) -> Docket:
        traces = [*self._traces.of_orders(order_ids), *self._traces.where("sought", sought)]
        numbers = {made.number for made in self.of_orders(order_ids)}
        return self.numbered(numbers.union(trace.number for trace in traces))

    def numbered(self, numbers: Collection[int]) -> Docket:
        return Docket(self.where("number", numbers), self._traces.where("number", numbers))

    def save(self, docket: Docket, instead_of: Docket | None = None) -> None:
        before = instead_of or Docket()
        self.save_many(docket.decisions - before.decisions)
        self._traces.remove_many(
            [(old.number, old.serial) for old in before.traces - docket.traces]
        )
        self._traces.add_many(docket.traces - before.traces)

    def watched(self) -> Iterator[tuple[int, str, str]]:
        return ((trace.number, trace.key.order_id, trace.sought) for trace in self._traces.all())

    def newest(self, offset: int, limit: int) -> list[Decision]:
        return sorted(self.all(), key=lambda decision: -decision.number)[offset : offset + limit]

    def newest_whole(self, wanted: DecisionFilter, offset: int, limit: int) -> list[Decision]:
        numbers = {
            decision.number
            for decision in self.rows.values()
            if wanted.operator in (None, decision.operator)
            and wanted.state in (None, decision.state)
            and (wanted.numbers is None or decision.number in wanted.numbers)
        }
        on_page = sorted(numbers, reverse=True)[offset : offset + limit]
        return sorted(self.where("number", on_page), key=lambda made: (-made.number, made.key))

    def operators(self) -> list[str]:
        return sorted({decision.operator for decision in self.rows.values()})

    def count_lapsed(self, cause: str) -> int:
        having = {made.number for made in self.rows.values() if made.lapsed == cause}
        return len(having - {made.number for made in self.rows.values() if not made.lapsed})


class History:
    def __init__(self, undo: UndoLog) -> None:
        self._table = Table[int, tuple[int, Event]](
            undo, lambda row: row[0], customer=lambda row: [row[1].customer_id]
        )

    def add_many(self, events: Iterable[Event]) -> None:
        self._table.add_many(enumerate(events, self._table.count()))

    def of_customers(self, customer_ids: Collection[int]) -> list[Event]:
        return [event for _, event in sorted(self._table.where("customer", customer_ids))]


class Queues:
    def __init__(self, undo: UndoLog) -> None:
        self._last_id = 0
        self._table = Table[int, Message](
            undo,
            lambda message: message.id,
            order=lambda message: [(message.queue, message.order_id)],
            state=lambda message: [(message.queue, message.state)],
        )
        self.claimed: set[int] = set()

    def add_many(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self._last_id += 1
            self._table.add_many([attrs.evolve(message, id=self._last_id)])

    def enqueue_for_analytics(self, order_ids: Collection[str], now: datetime) -> None:
        earlier = self.of_orders("outbox", order_ids)
        self.remove_many({it.id for it in earlier if it.state != "discarded"} - self.claimed)
        self.add_many(Message(order_id, "outbox", now) for order_id in order_ids)

    def update(self, message: Message) -> None:
        if message.id in self._table.rows:
            self._table.save_many([message])

    def remove_many(self, ids: Collection[int]) -> None:
        self._table.remove_many(ids)

    def get_many(self, ids: Collection[int]) -> list[Message]:
        return list(self._table.get_many(sorted(ids)).values())

    def of_orders(self, queue: QueueName, order_ids: Collection[str]) -> list[Message]:
        return _by_id(self._table.where("order", [(queue, order_id) for order_id in order_ids]))

    def due(
        self, now: datetime, limit: int, *, from_source: bool, source: str = UNNAMED
    ) -> list[Message]:
        due = (message for message in self._waiting("inbox", from_source) if message.is_due(now))
        return _by_id(sent for sent in due if not from_source or sent.source == source)[:limit]

    def claim(self, now: datetime, limit: int) -> list[Message]:
        waiting = (
            message for message in self._waiting("outbox", False) if message.id not in self.claimed
        )
        messages = _by_id(message for message in waiting if message.is_due(now))[:limit]
        self.claimed.update(message.id for message in messages)
        return messages

    def with_payload(self) -> list[Message]:
        return [message for message in self._table.all() if message.order is not None]

    def dead(self, offset: int, limit: int, state: MessageState = "dead") -> list[Message]:
        found = self._table.where("state", [("inbox", state), ("outbox", state)])
        return _by_id(sent for sent in found if sent.error is not None)[offset : offset + limit]

    def tallies(self) -> list[Tally]:
        kinds = defaultdict(list)
        for sent in self._table.rows.values():
            kinds[sent.queue, sent.state, sent.from_source, sent.source].append(sent)
        return [
            Tally(
                *kind,
                messages=len(alike),
                failed=sum(sent.error is not None for sent in alike),
                earliest_due=min(sent.due_at for sent in alike),
            )
            for kind, alike in kinds.items()
        ]

    def counts(self) -> Mapping[tuple[QueueName, MessageState], int]:
        return dict(
            Counter((message.queue, message.state) for message in self._table.rows.values())
        )

    def _waiting(self, queue: QueueName, from_source: bool) -> list[Message]:
        waiting = self._table.where("state", [(queue, "waiting")])
        return [message for message in waiting if message.from_source == from_source]


def _by_id(messages: Iterable[Message]) -> list[Message]:
    return sorted(messages, key=lambda message: message.id)


class Households(Table[int, Membership]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(undo, lambda it: it.customer_id, household=lambda it: [it.household_id])
        self._due = Table[int, int](undo, int)

    def of_households(self, household_ids: Collection[int]) -> list[Membership]:
        return self.where("household", household_ids)

    def mark_due(self, customer_ids: Collection[int]) -> None:
        self._due.save_many(customer_ids)

    def due(self, limit: int) -> list[int]:
        return self._due.page(None, limit)

    def clear_due(self, customer_ids: Collection[int]) -> None:
        self._due.remove_many(customer_ids)
