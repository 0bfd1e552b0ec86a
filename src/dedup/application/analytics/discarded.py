"""Keeps an order that an operator gave up out of analytics, until the order itself changes."""

from collections.abc import Collection

from dedup.application.analytics.projection import analytics_orders
from dedup.application.json_values import digest, to_json
from dedup.application.ports.records import Message
from dedup.application.ports.sink import AnalyticsOrder
from dedup.application.ports.store import UnitOfWork


def digest_of(order: AnalyticsOrder | None) -> int:
    """Digest an order without its customer ids and households, which other orders change.

    Whether each seat has a customer counts, so that an erasure is always sent.
    """
    own = order and (
        (order.ordered_at, order.total_amount, order.currency, order.details),
        [(item.id, item.details) for item in order.items],
        [(seat, role, customer_id is None) for seat, role, customer_id in order.people],
    )
    return digest(to_json(own))


def discarded_among(uow: UnitOfWork, order_ids: Collection[str]) -> tuple[set[str], list[Message]]:
    """Return the orders that are still as they were discarded, and the others' obsolete markers."""
    if not uow.state.get().has_discarded_deliveries:
        return set(), []
    markers = [it for it in uow.queues.of_orders("outbox", order_ids) if it.state == "discarded"]
    orders = analytics_orders(uow, {marker.order_id for marker in markers}) if markers else {}
    unchanged = {it.order_id for it in markers if it.digest == digest_of(orders.get(it.order_id))}
    return unchanged, [marker for marker in markers if marker.order_id not in unchanged]
