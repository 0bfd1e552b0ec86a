"""Keeps each source's orders apart: gives them their full ids, and guards the names."""

from collections.abc import Container, Iterable

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import Refused
from dedup.domain.model.orders import IncomingOrder, UnreadableOrder
from dedup.domain.model.sources import id_prefix, source_of
from dedup.domain.phrases import phrase


def qualified(orders: Iterable[IncomingOrder], source: str) -> list[IncomingOrder]:
    """Give a source's orders the ids that they have everywhere else."""
    if not source:
        return list(orders)
    prefix = id_prefix(source)
    return [attrs.evolve(order, id=prefix + order.id) for order in orders]


def in_own_name(order: IncomingOrder, source: str, known: Container[str]) -> IncomingOrder:
    """Return the order, made unreadable if its id is not one that its source may use."""
    if source:
        if order.id != id_prefix(source):
            return order
        cause = phrase("empty_order_id", "The order id is empty. Correct it.")
    elif other := source_of(order.id, known):
        cause = phrase(
            "id_of_another_source",
            "The order id begins with {name}:, which marks the orders of the source {name}. If it "
            "is one of them, name that source and leave the prefix out; otherwise change the id.",
            name=other,
        )
    else:
        return order
    return UnreadableOrder(order.id, cause, order.modified_at)


def is_known(uow: UnitOfWork, source: str) -> bool:
    """Say whether the store knows a name. Raise `Refused` for a new one that it cannot take."""
    known = uow.state.get().sources
    if not source or source in known:
        return True
    if alike := next((name for name in known if name.casefold() == source.casefold()), None):
        raise Refused(
            phrase(
                "source_name_alike",
                "The store already has the source {known}. Write its name so, or choose a name "
                "that differs by more than capitals.",
                known=alike,
            )
        )
    prefix = id_prefix(source)
    following = [*uow.orders.get_many([prefix]).values(), *uow.orders.page(prefix, 1)]
    if following and following[0].id.startswith(prefix):
        raise Refused(
            phrase(
                "source_name_taken",
                "A source cannot be named {name}: stored order ids, such as {order_id}, already "
                "begin with {name}:. Choose another name.",
                name=source,
                order_id=following[0].id,
            )
        )
    return False


def count_live(uow: UnitOfWork, source: str) -> int:
    """Count one source's sold orders."""
    others = () if source else filter(None, uow.state.get().sources)
    own = uow.orders.count_live(id_prefix(source))
    return own - sum(uow.orders.count_live(id_prefix(other)) for other in others)
