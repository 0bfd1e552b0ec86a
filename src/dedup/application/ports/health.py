"""What the store remembers about each source, and about the jobs that runners do."""

from datetime import datetime
from typing import Final

import attrs

from dedup.domain.phrases import Phrase

INBOX: Final = "inbox"
ANALYTICS: Final = "analytics"
_SOURCE: Final = "source"


def job_of(source: str) -> str:
    """Name the job that polls a source: `source`, or `source:old`."""
    return f"{_SOURCE}:{source}" if source else _SOURCE


def polled_by(job: str) -> str | None:
    """Return the source that a job polls, if it polls one."""
    kind, _, source = job.partition(":")
    return source if kind == _SOURCE else None


@attrs.frozen
class SourceState:
    # The newest change that has been read.
    cursor: datetime | None = None
    # How far the rolling reconciliation has come, in the source and in the store.
    source_checked_to: str | None = None
    store_checked_to: str | None = None
    # Since when many of its orders have had no people, and whether this round has met any.
    emptied_since: datetime | None = None
    emptied_in_round: bool = False
    # Since when too many of its orders have vanished, and how many an operator said were meant to.
    missing_since: datetime | None = None
    accepted_missing: int = 0
    # Digests of its mapping: that under which its history was read, and that which reads it now.
    loaded_as: str = ""
    read_as: str = ""
    # The optional tables and columns that it has had: see `HasOptionalParts`.
    parts: tuple[str, ...] = ()

    @property
    def held_back_since(self) -> datetime | None:
        """Since when the source has looked emptied or half restored, if it does."""
        return min(filter(None, (self.emptied_since, self.missing_since)), default=None)


@attrs.frozen
class JobRecord:
    """The last report on a job, from whichever process made it."""

    reported_at: datetime | None = None
    # If no report follows within this time, nobody is doing the job.
    valid_seconds: float = 0
    # When the job last ran to its end, or finished a batch while it was up to date.
    worked_at: datetime | None = None
    failing_since: datetime | None = None
    cause: Phrase | None = None
    # Since when it has been working through a first load or a backlog.
    loading_since: datetime | None = None

    def is_current(self, now: datetime) -> bool:
        """Say whether the job reported lately. A report from the future does not count."""
        if self.reported_at is None:
            return False
        return abs((now - self.reported_at).total_seconds()) <= self.valid_seconds

    def is_sound(self, now: datetime) -> bool:
        """Say whether the job is being done, and is up to date."""
        return self.is_current(now) and not (self.cause or self.loading_since)
