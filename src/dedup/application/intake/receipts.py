"""What became of submitted orders: ids, and no personal data."""

from collections.abc import Collection, Iterable
from datetime import datetime
from operator import attrgetter
from typing import Literal, TypeAlias

import attrs

from dedup.application.intake.failed_orders import OUTDATED
from dedup.application.intake.screening import is_id
from dedup.application.ports.records import MessageState
from dedup.application.ports.store import UnitOfWork
from dedup.domain.model.orders import Order
from dedup.domain.model.sources import id_prefix, source_of

ReceiptState: TypeAlias = Literal["processed", "waiting", "failed", "ignored"]

_STATES: dict[MessageState, ReceiptState] = {
    "waiting": "waiting",
    "dead": "failed",
    "discarded": "failed",
    "ignored": "ignored",
}


@attrs.define
class Receipt:
    order_id: str
    # Unless it is `processed`, the people are those of the order's last good version.
    state: ReceiptState = "processed"
    error: str | None = None
    # Both by order person id.
    customer_ids: dict[str, int] = attrs.field(factory=dict)
    skip_reasons: dict[str, str] = attrs.field(factory=dict)


def receipts_for(
    uow: UnitOfWork, order_ids: Iterable[str], sender: str | None = None
) -> list[Receipt]:
    """Report on orders by their full ids. A `sender` hears only of that source's own orders."""
    receipts = {order_id: Receipt(order_id) for order_id in order_ids}
    possible, known = list(filter(is_id, receipts)), uow.state.get().sources
    own = [order_id for order_id in possible if sender in (None, source_of(order_id, known))]
    for order_id, person_id, _, customer_id in uow.links.placements(own):
        receipts[order_id].customer_ids[person_id] = customer_id
    for skipped in uow.skipped.of_orders(own):
        order_id, person_id = skipped.key
        receipts[order_id].skip_reasons[person_id] = skipped.reason
        if skipped.customer_id is not None:
            receipts[order_id].customer_ids[person_id] = skipped.customer_id
    for message in sorted(uow.queues.of_orders("inbox", possible), key=attrgetter("id")):
        receipt = receipts[message.order_id]
        # A bare id that was refused for looking like a source's says nothing of the real order.
        is_real = bool(receipt.customer_ids or receipt.skip_reasons)
        if not is_real or message.source == source_of(message.order_id, known):
            receipt.state, receipt.error = _STATES[message.state], message.error
    return list(receipts.values())


def receipts_of_taken(
    uow: UnitOfWork,
    orders: Iterable[Order],
    source: str,
    outdated: Collection[tuple[str, datetime | None]],
) -> list[Receipt]:
    """Report on orders that have just been processed. Of one order, the last version counts."""
    times = {id_prefix(source) + order.id: order.modified_at for order in orders}
    receipts = receipts_for(uow, times, source)
    for receipt in receipts:
        if (receipt.order_id, times[receipt.order_id]) in outdated:
            receipt.state, receipt.error = "ignored", OUTDATED
    return receipts
