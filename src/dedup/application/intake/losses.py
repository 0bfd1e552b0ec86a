"""Recognises a batch that would remove more than ordinary changes do."""

from collections.abc import Iterable

from dedup.application.stages.stage1 import OrderVersion
from dedup.domain.model.orders import SOLD, is_older


def tolerable_loss(orders: int) -> int:
    """Say how many of these orders may lose everything at once before it looks like an accident."""
    return max(orders // 50, min(10, orders // 3))


def emptied_orders(versions: Iterable[OrderVersion]) -> set[str]:
    """Find the sold orders that have lost all their people with no newer `modified_at`."""
    return {
        order.id
        for order, _, _, old, _ in versions
        if not order.people
        and order.status == SOLD
        and old
        and old.sale
        and old.sale.lead_id
        and not is_older(old.modified_at, order.modified_at)
    }
