"""What the store keeps of a sold order besides its people."""

from operator import attrgetter

from dedup.application.json_values import as_json_values
from dedup.application.ports.records import Sale
from dedup.domain.model.orders import Item, Order

_ID = attrgetter("id")


def sale_of(order: Order) -> Sale:
    """Return an order's own data as any store gives it back, so that equal means unchanged."""
    lead = order.lead
    items = order.items and [Item(item.id, as_json_values(item.details)) for item in order.items]
    return Sale(
        lead.id if lead else None,
        order.ordered_at,
        order.total_amount,
        order.currency,
        as_json_values(order.details),
        tuple(sorted(items, key=_ID)),
    )
