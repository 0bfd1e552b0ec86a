"""Orders as they arrive: where they come from, and how they are cut into batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from more_itertools import map_reduce

from dedup.application.ports.records import Message
from dedup.application.ports.store import UnitOfWork
from dedup.domain.model.orders import IncomingOrder, Order
from dedup.domain.model.sources import UNNAMED


class Arrival(NamedTuple):
    order: IncomingOrder
    # The inbox message that brought it.
    message: Message | None = None
    source: str = UNNAMED


class Origin(NamedTuple):
    """Where a batch comes from, and how far it is to be trusted."""

    # Polled from a source's database, rather than sent in a file or by a program.
    from_source: bool = False
    # The store's version just before the source was read.
    read_at_version: int | None = None
    # Compare in full, trusting no digest.
    thorough: bool = False
    # Take even what looks like a half-restored source.
    allow_loss: bool = False
    # The batch is a fair sample of the source, so a few losses in it are no accident.
    sample: bool = False
    # Believe it over what is stored, and leave of each order what a first load would have.
    afresh: bool = False
    # The system whose orders these are. Inbox messages each name their own.
    source: str = UNNAMED
    # Raise `EarlierWorkDue` rather than overtake the inbox.
    only_if_nothing_is_due: bool = False


def arrivals_of(orders: Iterable[IncomingOrder], origin: Origin) -> list[Arrival]:
    return [Arrival(order, None, origin.source) for order in orders]


def still_queued(uow: UnitOfWork, arrivals: Sequence[Arrival]) -> Sequence[Arrival]:
    """Leave out the messages that another worker has taken, or a newer version has replaced."""
    ids = [arrival.message.id for arrival in arrivals if arrival.message]
    if not ids:
        return arrivals
    queued = {message.attempt for message in uow.queues.get_many(ids)}
    return [
        arrival for arrival in arrivals if arrival.message and arrival.message.attempt in queued
    ]


def rounds(arrivals: Iterable[Arrival]) -> Iterable[list[Arrival]]:
    """Split a batch into the orders' first versions, their second versions, and so on."""
    versions_of: dict[str, Iterator[int]] = defaultdict(count)
    return map_reduce(arrivals, lambda arrival: next(versions_of[arrival.order.id])).values()


def people_on(order: IncomingOrder) -> int:
    """Measure the work that an order makes. One with nobody on it counts as one person."""
    return len(order.people) or 1 if isinstance(order, Order) else 1


def in_batches(orders: Iterable[IncomingOrder], people: int) -> Iterator[list[IncomingOrder]]:
    """Cut orders into batches, each of which ends once it holds this many people."""
    batch, room = list[IncomingOrder](), people
    for order in orders:
        batch.append(order)
        room -= people_on(order)
        if room <= 0:
            yield batch
            batch, room = [], people
    if batch:
        yield batch
