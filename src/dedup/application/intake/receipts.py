"""What became of submitted orders: ids, and no personal data."""

from collections.abc import Iterable
from typing import Literal

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork


@attrs.define
class Receipt:
    order_id: str
    # Unless it is `processed`, the people are those of the order's last good version.
    state: Literal["processed", "waiting", "failed"] = "processed"
    error: str | None = None
    # Both by order person id.
    customer_ids: dict[str, int] = attrs.field(factory=dict)
    skip_reasons: dict[str, str] = attrs.field(factory=dict)


def receipts_for(uow: UnitOfWork, order_ids: Iterable[str]) -> list[Receipt]:
    receipts = {order_id: Receipt(order_id) for order_id in order_ids}
    possible = list(filter(is_id, receipts))
    for order_id, person_id, _, customer_id in uow.links.placements(possible):
        receipts[order_id].customer_ids[person_id] = customer_id
    for one in uow.skipped.of_orders(possible):
        receipts[one.key.order_id].skip_reasons[one.key.order_person_id] = one.reason
    for message in sorted(uow.queues.of_orders("inbox", possible), key=lambda one: one.id):
        receipt = receipts[message.order_id]
        receipt.state = "waiting" if message.state == "waiting" else "failed"
        receipt.error = message.error
    return list(receipts.values())
