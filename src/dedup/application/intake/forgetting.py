"""Makes the store forget what it knows of orders, for a new key or a lifted erasure."""

from collections.abc import Collection

import attrs

from dedup.application.intake.hashing import holds_hashes, without_hashes
from dedup.application.ports.store import UnitOfWork


def read_in_full_next_time(uow: UnitOfWork, order_ids: Collection[str]) -> None:
    """Drop the orders' digests, so that an unchanged version is not passed over as a repeat."""
    uow.orders.save_many(
        [old._replace(digest=0) for old in uow.orders.get_many(order_ids).values()]
    )


def forget_queued_hashes(uow: UnitOfWork) -> None:
    for message in uow.queues.with_payload():
        if message.order and holds_hashes(message.order):
            order = attrs.evolve(message.order, people=map(without_hashes, message.order.people))
            uow.queues.update(attrs.evolve(message, order=order))
