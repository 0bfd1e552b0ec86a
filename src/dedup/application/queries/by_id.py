"""Finds customers and links by their ids, or says why they are not there."""

from collections.abc import Sequence

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import NotFound, Refused
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase

_LARGEST_ID = 2**63 - 1


def resolve(uow: UnitOfWork, customer_id: int) -> Customer | None:
    """Find a customer by id. A retired id gives its successor."""
    if not 0 < customer_id <= _LARGEST_ID:
        return None
    if customer := uow.customers.get_many([customer_id]).get(customer_id):
        return customer
    retired = uow.retired_ids.get_many([customer_id]).get(customer_id)
    return customer_at(uow, retired.link) if retired else None


def customer_at(uow: UnitOfWork, key: LinkKey) -> Customer | None:
    link = uow.links.get_many([key]).get(key) if all(map(is_id, key)) else None
    if link is None or link.customer_id is None:
        return None
    return uow.customers.get_many([link.customer_id]).get(link.customer_id)


def require_customer(uow: UnitOfWork, customer_id: int) -> Customer:
    if customer := resolve(uow, customer_id):
        return customer
    raise no_such_customer(customer_id)


def require_current(uow: UnitOfWork, customer_id: int) -> Customer:
    """Find a customer, and refuse a retired id: its successor may have links not yet seen."""
    customer = require_customer(uow, customer_id)
    if customer.id != customer_id:
        raise Refused(
            phrase(
                "customer_retired",
                "Customer {id} has since become customer {successor}. "
                "Look at that one, and use its id.",
                id=customer_id,
                successor=customer.id,
            )
        )
    return customer


def require_links(uow: UnitOfWork, keys: Sequence[LinkKey]) -> list[OrderLink]:
    possible = [key for key in keys if all(map(is_id, key))]
    links = uow.links.get_many(possible)
    for key in keys:
        if key in links:
            continue
        if key in possible and (skipped := uow.skipped.get_many([key]).get(key)):
            raise NotFound(
                phrase(
                    "person_skipped",
                    "Person {person} on order {order} was skipped ({skip_reason}), "
                    "and so has no customer.",
                    person=key.order_person_id,
                    order=key.order_id,
                    skip_reason=skipped.reason,
                )
            )
        raise no_such_person(key)
    return [links[key] for key in keys]


def no_such_customer(customer_id: int) -> NotFound:
    return NotFound(
        phrase(
            "no_customer",
            "There is no customer {id}. Their last order may have been cancelled; "
            "`dedup export --customers` lists the current ones.",
            id=customer_id,
        )
    )


def no_such_person(key: LinkKey) -> NotFound:
    return NotFound(
        phrase(
            "no_person",
            "Order {order} has no person {person}. "
            "It may have been cancelled; `dedup export` lists the current ones.",
            order=key.order_id,
            person=key.order_person_id,
        )
    )
