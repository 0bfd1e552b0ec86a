"""The inbox's failed orders: records each version once, and says when another replaces it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from dedup.application.intake.order_changes import is_older
from dedup.application.intake.screening import Screened, is_id
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.retries import after_failure
from dedup.application.transaction import Turn
from dedup.domain.model.orders import IncomingOrder, Order


class FailedOrders:
    """The earlier failures of one batch's orders."""

    def __init__(self, turn: Turn, order_ids: Iterable[str], *, from_source: bool) -> None:
        self._turn, self._from_source = turn, from_source
        failures = defaultdict(list)
        for message in turn.uow.queues.of_orders("inbox", list(filter(is_id, order_ids))):
            if message.error:
                failures[message.order_id].append(message)
        self.by_order = dict(failures)

    def must_wait(self, screened: Screened) -> bool:
        """A poll that brings a failed version again is no reason to try it out of turn."""
        return self._from_source and any(
            (one.digest, one.modified_at) == (screened.digest, screened.order.modified_at)
            and (one.state != "waiting" or one.due_at > self._turn.now)
            for one in self.by_order.get(screened.order.id, ())
            if one.from_source
        )

    def superseded_by(self, order: IncomingOrder, message: Message | None) -> list[int]:
        """The failures that this version, now taken, makes pointless."""
        return [one.id for one in self.by_order[order.id] if self._replaces(order, message, one)]

    def _replaces(self, order: IncomingOrder, message: Message | None, failure: Message) -> bool:
        # The source holds one version of an order, whichever way its clock has gone.
        if self._from_source and failure.from_source:
            return True
        if is_older(order.modified_at, failure.modified_at):
            return False
        if is_older(failure.modified_at, order.modified_at):
            return True
        # The times cannot tell, so the later arrival wins. Reading the source again is no arrival.
        if self._from_source:
            return order.id in self._turn.stage2.dirty
        return message is None or message.id > failure.id


def inbox_message(screened: Screened, from_source: bool, now: datetime) -> Message:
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


def record_failure(turn: Turn, message: Message, cause: str, retries: RetryPolicy | None) -> None:
    """Queue a retry or a dead letter, unless this very version has one."""
    queues = turn.uow.queues
    if not message.id:
        earlier = [
            one
            for one in queues.of_orders("inbox", [message.order_id])
            if one.error and one.from_source == message.from_source
        ]
        repeated = next((one for one in earlier if _version(one) == _version(message)), None)
        if repeated is None:
            # A message that holds an order may be its only copy.
            queues.remove_many([one.id for one in earlier if one.order is None])
        elif repeated.state == "waiting":
            message = repeated
        else:
            turn.summary.dead_letters += not message.from_source
            return
    message = after_failure(message, cause, retries, turn.now, turn.summary)
    if message.id:
        queues.update(message)
    else:
        queues.add_many([message])


def _version(message: Message) -> tuple[int, datetime | None]:
    return message.digest, message.modified_at
