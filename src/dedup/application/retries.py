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

log = logging.getLogger(__name__)

T = TypeVar("T")


def bisect_failures(
    batch: Sequence[T], attempt: Callable[[Sequence[T]], None], failed: Callable[[T, str], None]
) -> None:
    """Halve a failing batch until the fault stands alone. An outage is nobody's fault."""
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


def describe(error: BaseException) -> str:
    """Without the text of an unforeseen error, which may quote a person's data."""
    if isinstance(error, DedupError):
        return str(error)
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"Unexpected {type(error).__name__} at {PurePath(where.filename).name}:{where.lineno}."


def after_failure(
    message: Message, cause: str, policy: RetryPolicy | None, now: datetime, summary: Summary
) -> Message:
    """With no policy, trying again is pointless."""
    attempts = message.attempts + 1
    delay = policy.delay_after(attempts) if policy else None
    facts = {"order_id": message.order_id, "queue": message.queue, "cause": cause}
    if delay is None:
        summary.dead_letters += 1
        log.error("order moved to the dead letters", extra=facts)
        return attrs.evolve(message, attempts=attempts, error=cause, state="dead", due_at=now)
    summary.retries += 1
    log.warning("order failed and will be retried", extra=facts)
    return attrs.evolve(
        message, attempts=attempts, error=cause, state="waiting", due_at=now + delay
    )
