"""The inbox's failed orders: records each version once, and says when another replaces it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Final

import attrs

from dedup.application.intake.arrivals import Arrival
from dedup.application.intake.screening import Screened
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.retries import after_failure
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.versions import believed
from dedup.domain.model.orders import Order, is_older
from dedup.domain.phrases import phrase

OUTDATED: Final = phrase(
    "outdated_version",
    "This version was ignored, because a later one is stored, or the polled source's own. "
    "If it is the current one, correct the source, or else send it with the present time as "
    "modified_at.",
)


class FailedOrders:
    """The earlier failures of one batch's orders."""

    def __init__(self, inbox: Iterable[Message], now: datetime, *, from_source: bool) -> None:
        self._now, self._from_source = now, from_source
        failures = defaultdict(list)
        for message in inbox:
            if message.error:
                failures[message.order_id].append(message)
        self._of_order = dict(failures)

    def __contains__(self, order_id: str) -> bool:
        return order_id in self._of_order

    def must_wait(self, screened: Screened, source: str) -> bool:
        """Say whether a poll has brought a failed version again before its retry is due."""
        return self._from_source and any(
            _version(failure) == (screened.digest, screened.order.modified_at)
            and not (failure.state == "waiting" and failure.is_due(self._now))
            for failure in self._of_order.get(screened.order.id, ())
            if failure.from_source and failure.source == source
        )

    def superseded_by(self, arrival: Arrival, changed: bool) -> list[int]:
        """Return the ids of the failures that this version, now taken, makes pointless."""
        order, message, source = arrival
        modified_at = believed(order.modified_at, self._now)

        def is_replaced(failure: Message) -> bool:
            if failure.source != source:
                return False
            if failure.state == "ignored":
                return changed or not self._from_source
            # The source holds one version of an order, whichever way its clock has gone.
            if self._from_source and failure.from_source:
                return True
            failed_version = believed(failure.modified_at, self._now)
            if is_older(modified_at, failed_version):
                return False
            if is_older(failed_version, modified_at):
                return True
            # The times cannot tell, so the later arrival wins. A repeated read is no arrival.
            if self._from_source:
                return changed
            return message is None or message.id > failure.id

        return [failure.id for failure in self._of_order[order.id] if is_replaced(failure)]


def inbox_message(screened: Screened, from_source: bool, source: str, now: datetime) -> Message:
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
        source=source,
    )


def note_ignored(tx: WriteTransaction, messages: Sequence[Message]) -> None:
    """Replace submitted versions that are out of date by notes, which their receipts show.

    A note holds no order, and goes when any later version is taken.
    """
    if not messages:
        return
    queues, latest = tx.uow.queues, {message.order_id: message for message in messages}
    notes = [old for old in queues.of_orders("inbox", latest) if old.state == "ignored"]
    queues.remove_many([message.id for message in (*messages, *notes)])
    queues.add_many(
        attrs.evolve(message, order=None, digest=0, state="ignored", error=OUTDATED)
        for message in latest.values()
    )


def record_failure(
    tx: WriteTransaction, message: Message, cause: str, retries: RetryPolicy | None
) -> None:
    """Queue a retry or a dead letter, unless this very version has one."""
    queues = tx.uow.queues
    if not message.id:
        earlier = [
            queued
            for queued in queues.of_orders("inbox", [message.order_id])
            if queued.error
            and (queued.from_source, queued.source) == (message.from_source, message.source)
        ]
        # A poll brings a discarded version again by itself, but whoever resends one means it.
        standing = [old for old in earlier if old.from_source or old.state in ("waiting", "dead")]
        repeated = next((old for old in standing if _version(old) == _version(message)), None)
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
