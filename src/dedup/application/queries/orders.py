"""Stored orders with the people on them, for whoever answers a customer's question."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.records import Sale
from dedup.application.ports.store import UnitOfWork
from dedup.domain.model.orders import ROLES, Item, LinkKey, Person

_NO_SALE = Sale(None, None, None, None, {}, ())


@attrs.frozen
class PersonOnOrder:
    """Someone as written on an order, with their customer and any reason for being skipped."""

    key: LinkKey
    person: Person
    customer_id: int | None
    skip_reason: str | None


@attrs.frozen
class StoredOrder:
    """An order's latest status and its last sold state. A cancelled one keeps only its status."""

    id: str
    status: str
    modified_at: datetime | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    details: dict[str, Any]
    items: tuple[Item, ...]
    # The orderer, the payer, and then the passengers.
    people: tuple[PersonOnOrder, ...]


def stored_orders(uow: UnitOfWork, order_ids: Iterable[str]) -> dict[str, StoredOrder]:
    """Return the orders that the store knows, by id."""
    records = uow.orders.get_many(set(filter(is_id, order_ids)))
    everyone = [
        PersonOnOrder(link.key, link.snapshot.person, link.customer_id, None)
        for link in uow.links.of_orders(records)
    ]
    everyone += [
        PersonOnOrder(skipped.key, skipped.person, skipped.customer_id, skipped.reason)
        for skipped in uow.skipped.of_orders(records)
    ]
    people = defaultdict(list)
    for someone in sorted(everyone, key=_place_on_order):
        people[someone.key.order_id].append(someone)
    orders = {}
    for order_id, record in records.items():
        sale = record.sale or _NO_SALE
        orders[order_id] = StoredOrder(
            order_id,
            record.status,
            record.modified_at,
            sale.ordered_at,
            sale.total_amount,
            sale.currency,
            dict(sale.details),
            sale.items,
            tuple(people[order_id]),
        )
    return orders


def _place_on_order(someone: PersonOnOrder) -> tuple[int, int, str]:
    # By length first, so that P10 follows P9.
    return ROLES.index(someone.person.role), len(someone.person.id), someone.person.id
