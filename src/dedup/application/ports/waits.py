"""What a job is waiting for. The adapters say it, so that a job that hangs can name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Final

import attrs

from dedup.domain.phrases import Phrase, phrase

# A company's own source or sink says nothing of its waits.
_UNKNOWN: Final = phrase(
    "step_hangs", "A step of its work has not ended. Its database may be frozen or locked."
)


@attrs.define
class Wait:
    # What is wrong if it lasts. None during work that may rightly take long.
    cause: Phrase | None = _UNKNOWN
    began: float = attrs.field(factory=monotonic)

    @property
    def seconds(self) -> float:
        return monotonic() - self.began


_watched: ContextVar[Wait | None] = ContextVar("dedup_wait", default=None)


@contextmanager
def watching_waits() -> Iterator[Wait]:
    """Give an object from which another thread can read what this one is waiting for."""
    token = _watched.set(wait := Wait())
    try:
        yield wait
    finally:
        _watched.reset(token)


@contextmanager
def waiting(cause: Phrase | None) -> Iterator[None]:
    """Say what is wrong should this block not end. None means that it is only long work."""
    wait = _watched.get() or Wait()
    outer = wait.cause
    wait.began, wait.cause = monotonic(), cause
    try:
        yield
    finally:
        wait.began, wait.cause = monotonic(), outer
