"""Finds the bad message in a batch, and decides between another try and the dead letters."""

import logging
import traceback
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import TypeVar

import attrs

from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.summary import Summary
from dedup.domain.errors import DedupError, Unavailable
from dedup.domain.phrases import Phrase, phrase

log = logging.getLogger(__name__)

T = TypeVar("T")


def bisect_failures(
    batch: Sequence[T], attempt: Callable[[Sequence[T]], None], failed: Callable[[T, str], None]
) -> None:
    """Attempt a batch, and halve it on failure until the bad item stands alone.

    An outage is raised at once, since no item caused it.
    """
    try:
        attempt(batch)
    except (Unavailable, MemoryError):
        raise
    except Exception as error:
        if not batch:
            raise
        cause = describe(error)
    else:
        return
    if len(batch) == 1:
        failed(batch[0], cause)
    else:
        bisect_failures(batch[: len(batch) // 2], attempt, failed)
        bisect_failures(batch[len(batch) // 2 :], attempt, failed)


def describe(error: BaseException) -> Phrase:
    """Give an error's cause. An unforeseen error's text is left out: it may quote a person."""
    if isinstance(error, DedupError):
        return error.message
    where = traceback.extract_tb(error.__traceback__)[-1]
    return phrase(
        "unexpected",
        "Unexpected {kind} at {place}.",
        kind=type(error).__name__,
        place=f"{PurePath(where.filename).name}:{where.lineno}",
    )


def after_failure(
    message: Message, cause: str, policy: RetryPolicy | None, now: datetime, summary: Summary
) -> Message:
    """Return a failed message as a retry or a dead letter. With no policy, it is not retried."""
    attempts = message.attempts + 1
    delay = policy.delay_after(attempts) if policy else None
    message = attrs.evolve(message, attempts=attempts, error=cause, failed_at=now)
    facts = {"order_id": message.order_id, "queue": message.queue, "cause": cause}
    if delay is None:
        summary.dead_letters += 1
        log.error("order moved to the dead letters", extra=facts)
        return attrs.evolve(message, state="dead", due_at=now)
    summary.retries += 1
    log.warning("order failed and will be retried", extra=facts)
    return attrs.evolve(message, state="waiting", due_at=now + delay)
