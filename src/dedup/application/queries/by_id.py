"""Finds customers and links by their ids, or says why they are not there."""

from collections.abc import Sequence

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import NotFound, Refused
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey

_LARGEST_ID = 2**63 - 1


def resolve(uow: UnitOfWork, customer_id: int) -> Customer | None:
    """A retired id gives its successor."""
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
    raise NotFound(
        f"There is no customer {customer_id}. Their last order may have been cancelled; "
        "`dedup export --customers` lists the current ones."
    )


def require_current(uow: UnitOfWork, customer_id: int) -> Customer:
    """For actions that must not reach links which the operator has not seen."""
    customer = require_customer(uow, customer_id)
    if customer.id != customer_id:
        raise Refused(
            f"Customer {customer_id} has since become customer {customer.id}. "
            "Look at that one, and use its id."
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
                f"Person {key.order_person_id} on order {key.order_id} was skipped "
                f"({skipped.reason}), and so has no customer."
            )
        raise no_such_person(key)
    return [links[key] for key in keys]


def no_such_person(key: LinkKey) -> NotFound:
    return NotFound(
        f"Order {key.order_id} has no person {key.order_person_id}. "
        "It may have been cancelled; `dedup export` lists the current ones."
    )
