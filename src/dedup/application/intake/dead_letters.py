"""The operator's error queue."""

from collections.abc import Collection
from datetime import datetime

import attrs

from dedup.application.ports.records import Message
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

    def list(self, offset: int, limit: int) -> list[DeadLetter]:
        with self._writer.reading() as uow:
            return [_letter(one) for one in uow.queues.dead(offset, limit)]

    def retry(self, ids: Collection[int] | None) -> int:
        """Queue them again; None means all. One from the source is read anew by the runner."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            letters = tx.uow.queues.dead(0, _ALL) if ids is None else _dead(tx.uow, ids)
            for one in letters:
                tx.uow.queues.update(attrs.evolve(one, state="waiting", attempts=0, due_at=tx.now))
            tx.commit()
        return len(letters)

    def discard(self, ids: Collection[int]) -> int:
        """The data goes. Where a poll or a check would meet the order again, a marker stays."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            letters = _dead(tx.uow, ids)
            for one in letters:
                if one.from_source or one.queue == "outbox":
                    tx.uow.queues.update(attrs.evolve(one, state="discarded"))
                else:
                    tx.uow.queues.remove_many([one.id])
            tx.commit()
        return len(letters)


def _dead(uow: UnitOfWork, ids: Collection[int]) -> list[Message]:
    found = uow.queues.get_many([one for one in ids if 0 < one < 2**63])
    letters = [one for one in found if one.state == "dead"]
    if unknown := sorted(set(ids).difference(one.id for one in letters)):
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
        message.due_at,
    )
