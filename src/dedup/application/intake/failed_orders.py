"""The inbox's failed orders: records each version once, and says when another replaces it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from dedup.application.intake.arrivals import Arrival
from dedup.application.intake.screening import Screened, is_id
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message, OrderRecord
from dedup.application.retries import after_failure
from dedup.application.transaction import WriteTransaction
from dedup.domain.model.orders import IncomingOrder, Order, is_older


class FailedOrders:
    """The earlier failures of one batch's orders."""

    def __init__(
        self, tx: WriteTransaction, arrivals: Iterable[Arrival], *, from_source: bool
    ) -> None:
        self._now, self._from_source = tx.now, from_source
        order_ids = [arrival.order.id for arrival in arrivals if is_id(arrival.order.id)]
        failures = defaultdict(list)
        for message in tx.uow.queues.of_orders("inbox", order_ids):
            if message.error:
                failures[message.order_id].append(message)
        self._of_order = dict(failures)

    def __contains__(self, order_id: str) -> bool:
        return order_id in self._of_order

    def must_wait(self, screened: Screened) -> bool:
        """Say whether a poll has brought a failed version again before its retry is due."""
        return self._from_source and any(
            _version(failure) == (screened.digest, screened.order.modified_at)
            and (failure.state != "waiting" or failure.due_at > self._now)
            for failure in self._of_order.get(screened.order.id, ())
            if failure.from_source
        )

    def superseded_by(
        self, order: IncomingOrder, message: Message | None, changed: bool
    ) -> list[int]:
        """Return the ids of the failures that this version, now taken, makes pointless."""

        def is_replaced(failure: Message) -> bool:
            # The source holds one version of an order, whichever way its clock has gone.
            if self._from_source and failure.from_source:
                return True
            if is_older(order.modified_at, failure.modified_at):
                return False
            if is_older(failure.modified_at, order.modified_at):
                return True
            # The times cannot tell, so the later arrival wins. A repeated read is no arrival.
            if self._from_source:
                return changed
            return message is None or message.id > failure.id

        return [failure.id for failure in self._of_order[order.id] if is_replaced(failure)]


def inbox_message(screened: Screened, from_source: bool, now: datetime) -> Message:
    """Make the message for an order. One from the source is not copied, but read again."""
    order = screened.order
    return Message(
        order.id,
        "inbox",
        due_at=now,
        order=order if isinstance(order, Order) and not from_source else None,
        from_source=from_source,
        modified_at=order.modified_at,
        digest=screened.digest,
    )


def reject(tx: WriteTransaction, letter: Message, cause: str, stored: OrderRecord | None) -> None:
    """Make an unreadable order a dead letter, unless the store has a newer version of it."""
    if stored and not letter.from_source and is_older(letter.modified_at, stored.modified_at):
        tx.summary.orders_outdated += 1
        tx.uow.queues.remove_many([letter.id])
    else:
        record_failure(tx, letter, cause, None)


def record_failure(
    tx: WriteTransaction, message: Message, cause: str, retries: RetryPolicy | None
) -> None:
    """Queue a retry or a dead letter, unless this very version has one."""
    queues = tx.uow.queues
    if not message.id:
        earlier = [
            queued
            for queued in queues.of_orders("inbox", [message.order_id])
            if queued.error and queued.from_source == message.from_source
        ]
        repeated = next((old for old in earlier if _version(old) == _version(message)), None)
        if repeated is None:
            # A message that holds an order may be its only copy.
            queues.remove_many([old.id for old in earlier if old.order is None])
        elif repeated.state == "waiting":
            message = repeated
        else:
            tx.summary.dead_letters += not message.from_source
            return
    message = after_failure(message, cause, retries, tx.now, tx.summary)
    if message.id:
        queues.update(message)
    else:
        queues.add_many([message])


def _version(message: Message) -> tuple[int, datetime | None]:
    return message.digest, message.modified_at
