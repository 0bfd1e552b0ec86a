"""Reads any sink for the report, a page of orders at a time."""

from collections.abc import Generator, Mapping
from datetime import UTC, datetime, timedelta

from dedup.application.ports.reporting import OrderColumns, Tabulating
from dedup.application.ports.sink import AnalyticsOrder, AnalyticsSink
from dedup.domain.model.orders import PASSENGER

_PAGE_ORDERS = 5_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def pages_of(sink: AnalyticsSink, *, in_full: bool) -> Generator[OrderColumns, None, None]:
    """Yield every order. A sink that cannot tabulate them is read through its usual methods."""
    if isinstance(sink, Tabulating):
        yield from sink.tabulate(in_full=in_full)
        return
    last_id = None
    while order_ids := sink.ids_after(last_id, _PAGE_ORDERS):
        yield columns_of(sink.read(order_ids))
        last_id = order_ids[-1]


def columns_of(orders_by_id: Mapping[str, AnalyticsOrder]) -> OrderColumns:
    ids = sorted(orders_by_id)
    orders = [orders_by_id[order_id] for order_id in ids]
    people = [
        (
            order_id,
            person.customer_id if person.role == PASSENGER else -person.customer_id,
            (order.segments or {}).get(person.order_person_id, (None, None))[1],
        )
        for order_id, order in orders_by_id.items()
        for person in order.people
        if person.customer_id is not None
    ]
    return OrderColumns(
        ids,
        [order.customer_id for order in orders],
        [_microseconds(order.ordered_at) for order in orders],
        [None if order.total_amount is None else str(order.total_amount) for order in orders],
        [order.currency for order in orders],
        [order.source for order in orders],
        [order.details for order in orders],
        [person[0] for person in people],
        [person[1] for person in people],
        [person[2] for person in people],
    )


def _microseconds(moment: datetime | None) -> int | None:
    if moment is None:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND
