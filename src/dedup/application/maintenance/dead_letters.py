"""The operator's error queue."""

from collections.abc import Callable, Collection
from datetime import datetime

import attrs

from dedup.application.analytics.discarded import digest_of
from dedup.application.analytics.projection import analytics_orders
from dedup.application.ports.records import Message, MessageState
from dedup.application.ports.store import ALL, UnitOfWork
from dedup.application.transaction import Writer
from dedup.domain.errors import NotFound
from dedup.domain.phrases import phrase

_SEND_AGAIN = phrase(
    "send_it_again",
    "A retry cannot help, since this version was not kept. Once it is corrected, import the file "
    "again, or submit the order again.",
)


@attrs.frozen
class DeadLetter:
    id: int
    order_id: str
    error: str
    # Where it failed: `intake` or `analytics`.
    step: str
    from_source: bool
    attempts: int
    failed_at: datetime
    # What to do instead, where a retry could only repeat the error.
    advice: str | None = None


@attrs.frozen
class DeadLetters:
    _writer: Writer

    def list(self, state: MessageState, offset: int, limit: int) -> list[DeadLetter]:
        with self._writer.reading() as uow:
            return [_letter(message) for message in uow.queues.dead(offset, limit, state)]

    def retry(self, ids: Collection[int] | None) -> int:
        """Queue them again, but for those that have `advice`, and count them. None means all."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            named = tx.uow.queues.dead(0, ALL) if ids is None else _named(tx.uow, ids, _may_retry)
            letters = list(filter(_is_at_hand, named))
            for letter in letters:
                tx.uow.queues.update(
                    attrs.evolve(letter, state="waiting", attempts=0, due_at=tx.now)
                )
            tx.commit()
        return len(letters)

    def discard(self, ids: Collection[int]) -> int:
        """Give versions up. Their data goes, and a marker stays until a later one is taken."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            letters = _named(tx.uow, ids, _is_dead)
            unsent = {letter.order_id for letter in letters if letter.queue == "outbox"}
            orders = analytics_orders(tx.uow, unsent)
            for letter in letters:
                marker = attrs.evolve(letter, state="discarded", order=None)
                if letter.queue == "outbox":
                    marker = attrs.evolve(marker, digest=digest_of(orders.get(letter.order_id)))
                tx.uow.queues.update(marker)
            if unsent:
                tx.uow.state.change(has_discarded_deliveries=True)
            tx.commit()
        return len(letters)


def _is_dead(message: Message) -> bool:
    return message.state == "dead"


def _may_retry(message: Message) -> bool:
    """An order discarded at analytics is still in the store, and nothing else would send it."""
    return _is_dead(message) or (message.state, message.queue) == ("discarded", "outbox")


def _is_at_hand(message: Message) -> bool:
    """Say whether the order can be had again: from the store, its source or the message."""
    return message.queue == "outbox" or message.from_source or message.order is not None


def _named(uow: UnitOfWork, ids: Collection[int], fits: Callable[[Message], bool]) -> list[Message]:
    found = uow.queues.get_many([number for number in ids if 0 < number < 2**63])
    letters = list(filter(fits, found))
    if unknown := sorted(set(ids).difference(letter.id for letter in letters)):
        raise NotFound(
            phrase(
                "no_dead_letter",
                "There is no dead letter {ids}. A newer version of the order "
                "may have replaced it; `dedup dead-letters list` shows the current ones.",
                ids=", ".join(map(str, unknown)),
            )
        )
    return letters


def _letter(message: Message) -> DeadLetter:
    return DeadLetter(
        message.id,
        message.order_id,
        message.error or "",
        "intake" if message.queue == "inbox" else "analytics",
        message.from_source,
        message.attempts,
        message.failed_at or message.due_at,
        None if _is_at_hand(message) else _SEND_AGAIN,
    )
