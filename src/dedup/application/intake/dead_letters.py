"""The operator's error queue."""

from collections.abc import Collection
from datetime import datetime

import attrs

from dedup.application.ports.records import Message, MessageState
from dedup.application.ports.store import UnitOfWork
from dedup.application.transaction import Writer
from dedup.domain.errors import NotFound
from dedup.domain.phrases import phrase

_ALL = 2**31 - 1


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


@attrs.frozen
class DeadLetters:
    _writer: Writer

    def list(self, state: MessageState, offset: int, limit: int) -> list[DeadLetter]:
        with self._writer.reading() as uow:
            return [_letter(message) for message in uow.queues.dead(offset, limit, state)]

    def retry(self, ids: Collection[int] | None) -> int:
        """Queue them again; None means all. One from the source is read anew by the runner."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            letters = tx.uow.queues.dead(0, _ALL) if ids is None else _dead(tx.uow, ids)
            for letter in letters:
                tx.uow.queues.update(
                    attrs.evolve(letter, state="waiting", attempts=0, due_at=tx.now)
                )
            tx.commit()
        return len(letters)

    def discard(self, ids: Collection[int]) -> int:
        """Give versions up. Their data goes, and a marker stays until a later one is taken."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            letters = _dead(tx.uow, ids)
            for letter in letters:
                tx.uow.queues.update(attrs.evolve(letter, state="discarded", order=None))
            tx.commit()
        return len(letters)


def _dead(uow: UnitOfWork, ids: Collection[int]) -> list[Message]:
    found = uow.queues.get_many([number for number in ids if 0 < number < 2**63])
    letters = [message for message in found if message.state == "dead"]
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
    )
