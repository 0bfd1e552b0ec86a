"""All that the store holds on one person."""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from typing import Any

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.links import EMAIL, PHONE, contacts_of_kind
from dedup.domain.model.orders import Item, LinkKey, Person


@attrs.frozen
class Booking:
    """One person on one order, as written, with the order's own data."""

    key: LinkKey
    person: Person
    past_emails: tuple[str, ...]
    past_phones: tuple[str, ...]
    skip_reason: str | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    details: dict[str, Any]
    items: tuple[Item, ...]


@attrs.frozen
class Dossier:
    # None for a skipped person.
    customer: Customer | None
    bookings: tuple[Booking, ...]
    retired_ids: tuple[int, ...] = ()
    history: tuple[Event, ...] = ()
    decisions: tuple[Decision, ...] = ()
    # Their rows in the inbox and the dead letters. Only an export has them.
    queued: tuple[Booking, ...] = ()
    # The skipped rows that are attached to them. An export has these among its `bookings`.
    attached: tuple[Booking, ...] = ()


def dossier_of(uow: UnitOfWork, customer: Customer) -> Dossier:
    """Gather what an operator sees of a customer."""
    keys, orders = set(customer.links), {key.order_id for key in customer.links}
    attached = {row.key for row in uow.skipped.attached_to([customer.id])}
    retired = sorted(old.id for old in uow.retired_ids.of_orders(orders) if old.link in keys)
    decisions = uow.decisions.concerning(orders).about(keys)
    return Dossier(
        customer,
        bookings_of(uow, keys),
        tuple(retired),
        tuple(uow.history.of_customers([customer.id, *retired])),
        tuple(decisions),
        attached=bookings_of(uow, attached),
    )


def bookings_of(uow: UnitOfWork, keys: Collection[LinkKey]) -> tuple[Booking, ...]:
    """Return the stored records that have these keys, in key order."""
    links, skipped = uow.links.get_many(keys), uow.skipped.get_many(keys)
    orders = uow.orders.get_many({key.order_id for key in keys})
    bookings = []
    for key in sorted(links.keys() | skipped.keys()):
        link, sale = links.get(key), orders[key.order_id].sale
        assert sale is not None
        past = link.past_contacts if link else ()
        bookings.append(
            Booking(
                key,
                link.snapshot.person if link else skipped[key].person,
                contacts_of_kind(EMAIL, past),
                contacts_of_kind(PHONE, past),
                None if link else skipped[key].reason,
                sale.ordered_at,
                sale.total_amount,
                sale.currency,
                dict(sale.details),
                sale.items,
            )
        )
    return tuple(bookings)
