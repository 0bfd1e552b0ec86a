"""The rows that the store holds on people: linked, skipped or still queued."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import attrs

from dedup.application.ports.records import Sale
from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import ERASED, OrderLink
from dedup.domain.model.orders import ORDERER, LinkKey, Order, Person
from dedup.domain.privacy.contacts import written_contacts


@attrs.frozen(eq=False)
class Record:
    """One person on one version of an order."""

    key: LinkKey
    person: Person
    # Whether it is their order: they are its orderer, or its first person if it names none.
    leads: bool
    link: OrderLink | None = None
    skip_reason: str | None = None
    # That of the link, or the one that a skipped person is attached to.
    customer_id: int | None = None
    # The version in the inbox that they are on, unless it is the stored one.
    queued: Order | None = None

    def contacts(self, matcher: Matcher) -> list[str]:
        """Return the row's contacts, with those that have been replaced."""
        return [
            *written_contacts(self.person, matcher),
            *(self.link.past_contacts if self.link else ()),
        ]


class LoadedOrder(NamedTuple):
    sale: Sale
    records: list[Record]

    def as_order(self, order_id: str) -> Order:
        """Put the order together again, as far as redaction and Stage1 need it."""
        people = [record.person for record in self.records]
        return Order(order_id, people, details=self.sale.details, items=self.sale.items)


def stored_orders(uow: UnitOfWork, order_ids: Collection[str]) -> dict[str, LoadedOrder]:
    """Load those of the orders that are live, with everyone on them."""
    orders = {
        order_id: LoadedOrder(record.sale, [])
        for order_id, record in uow.orders.get_many(order_ids).items()
        if record.sale
    }

    def add(key: LinkKey, person: Person, **stored: Any) -> None:
        if order := orders.get(key.order_id):
            leads = person.role == ORDERER or person.id == order.sale.lead_id
            order.records.append(Record(key, person, leads, **stored))

    for link in uow.links.of_orders(orders):
        add(link.key, link.snapshot.person, link=link, customer_id=link.customer_id)
    for skipped in uow.skipped.of_orders(orders):
        add(
            skipped.key, skipped.person, skip_reason=skipped.reason, customer_id=skipped.customer_id
        )
    return orders


def queued_records(uow: UnitOfWork) -> Iterator[Record]:
    """Yield everyone in the inbox and in the dead letters."""
    for message in uow.queues.with_payload():
        if order := message.order:
            lead = order.lead
            for person in order.people:
                leads = person.role == ORDERER or person is lead
                yield Record(LinkKey(order.id, person.id), person, leads, queued=order)


class Surroundings:
    """The orders around some people, each loaded once."""

    def __init__(self, uow: UnitOfWork) -> None:
        self.uow = uow
        self.orders: dict[str, LoadedOrder] = {}
        self._stored: dict[LinkKey, Record] = {}
        self._loaded: set[str] = set()

    @cached_property
    def queued(self) -> list[Record]:
        """Everyone in the inbox and in the dead letters."""
        return list(queued_records(self.uow))

    @cached_property
    def _queued_on(self) -> dict[str, list[Record]]:
        on_order = defaultdict(list)
        for record in self.queued:
            on_order[record.key.order_id].append(record)
        return on_order

    def load(self, order_ids: Iterable[str]) -> None:
        """Read the orders that have not been read yet, in a few statements."""
        wanted = set(order_ids) - self._loaded
        self._loaded |= wanted
        loaded = stored_orders(self.uow, wanted)
        self.orders |= loaded
        self._stored.update((row.key, row) for order in loaded.values() for row in order.records)

    def stored(self, keys: Collection[LinkKey]) -> list[Record]:
        """Return the stored records that have these keys, in key order."""
        self.load(key.order_id for key in keys)
        return [self._stored[key] for key in sorted(keys) if key in self._stored]

    def on(self, order_id: str) -> list[Record]:
        """Return who is on any version of a loaded order, but for the erased."""
        stored = self.orders[order_id].records if order_id in self.orders else []
        present = [record for record in stored if record.skip_reason != ERASED]
        return present + self._queued_on.get(order_id, [])
