"""Finds the orders and the people that a typed number names outright."""

import re
from collections.abc import Iterator

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import resolve
from dedup.domain.model.links import ERASED
from dedup.domain.model.orders import LinkKey
from dedup.domain.model.sources import id_prefix
from dedup.domain.search.terms import Findable

_CUSTOMER_ID = re.compile(r"#?([0-9]{1,19})")


def _orders_named(uow: UnitOfWork, text: str) -> list[str]:
    """Return the stored orders that go by this number: in any case, and in any source."""
    if not text:
        return []
    prefixes = {"", *map(id_prefix, uow.state.get().sources)}
    # A number that is read out loses its hyphen.
    numbers = {
        text,
        text.removeprefix("#"),
        text.upper(),
        *(text.replace(" ", by) for by in ("", "-", "/", "_")),
    }
    return uow.orders.ids_in_any_case({start + number for start in prefixes for number in numbers})


def known_orders(uow: UnitOfWork, text: str) -> tuple[str, ...]:
    """Return the orders with this number, be they stored or only in the inbox."""
    if not is_id(text):
        return ()
    queued = [message.order_id for message in uow.queues.of_orders("inbox", {text, text.upper()})]
    return tuple(sorted({*_orders_named(uow, text), *queued}))


def people_named(uow: UnitOfWork, text: str) -> Iterator[tuple[Findable, str, str]]:
    """Yield those whom a word names by an order, a link or an id, with the field and value."""
    order_id, _, person_id = text.rpartition("/")
    whole_orders = _orders_named(uow, text)
    order_ids = {*whole_orders, *_orders_named(uow, order_id)}

    def is_named(key: LinkKey) -> bool:
        return key.order_id in whole_orders or key.order_person_id.lower() == person_id.lower()

    placed = [p for p in uow.links.placements(order_ids) if is_named(LinkKey(*p[:2]))]
    customers = uow.customers.get_many({placement.customer_id for placement in placed})
    for placement in placed:
        if customer := customers.get(placement.customer_id):
            yield customer, "order", placement.order_id
    for skipped in uow.skipped.of_orders(order_ids):
        if is_named(skipped.key) and skipped.reason != ERASED:
            yield skipped, "order", skipped.key.order_id
    if (number := _CUSTOMER_ID.fullmatch(text)) and (customer := resolve(uow, int(number[1]))):
        field = "customer_id" if customer.id == int(number[1]) else "retired_id"
        yield customer, field, number[1]
