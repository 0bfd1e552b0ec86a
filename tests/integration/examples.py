from datetime import UTC, date, datetime
from decimal import Decimal

from dedup.application.ports.sink import AnalyticsOrder, AnalyticsPerson
from dedup.domain.model.orders import Item, Order, Person

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
JAN = Person(
    "P1",
    "Jan",
    "Kowalski",
    "M",
    date(1985, 3, 15),
    "orderer",
    "jan@example.com",
    "501 234 567",
    "ul. Długa 5",
    "00-950",
    "Łódź",
    "LDE-1",
)
ANNA = Person("P2", "Anna", "Kowalska", "K", date(1987, 7, 1))


def order(order_id="A", modified_at=NOON, **changes):
    fields = {
        "people": [JAN, ANNA],
        "ordered_at": datetime(2026, 2, 1, 9, 30, 0, 250_000, tzinfo=UTC),
        "total_amount": Decimal("8999.90"),
        "currency": "PLN",
        "details": {"destination": "Kreta"},
        "items": [Item("1", {"product": "hotel", "quantity": 2, "amount": "4000.10"})],
    }
    return Order(order_id, modified_at=modified_at, **fields | changes)


def analytics_order(customer_id=1, **changes):
    fields = {
        "ordered_at": datetime(2026, 2, 1, 9, 30, 0, 250_000, tzinfo=UTC),
        "total_amount": Decimal("8999.90"),
        "currency": "PLN",
        "details": {"destination": 'Łeba "Morska"', "nights": 7, "extras": [True, None, 1.5]},
        "people": (
            AnalyticsPerson("P1", "orderer", customer_id),
            AnalyticsPerson("P2", "passenger", None),
        ),
        "items": (Item("1", {"amount": "4000.10"}), Item("2")),
        "retired_ids": (),
    }
    return AnalyticsOrder(customer_id, **fields | changes)


def changed_ids(source, moment=None):
    return [change.order_id for page in source.changes_since(moment) for change in page]


def read_by_id(source, *order_ids):
    return {order.id: order for order in source.read(order_ids)}


def walk_ids(port, limit):
    found = []
    while page := port.ids_after(found[-1] if found else None, limit):
        assert not set(page) & set(found)
        found += page
    return found
