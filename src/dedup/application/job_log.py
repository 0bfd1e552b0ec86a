"""Records in the store when each job last worked and why it is waiting."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime

import attrs

from dedup.application.policy import ScanPolicy
from dedup.application.ports.health import LONG_WORK_SECONDS, JobRecord
from dedup.application.ports.store import Store
from dedup.application.reader import Clock
from dedup.application.retries import describe
from dedup.application.summary import Summary
from dedup.domain.errors import DedupError, NotFound
from dedup.domain.phrases import Phrase, phrase

# An unchanged record is written again this often in the time for which it is valid.
_RENEWALS = 4


class JobLog:
    """A report that the store cannot take is dropped. The missing report then shows instead."""

    def __init__(self, store: Store, clock: Clock, policy: ScanPolicy) -> None:
        self._store, self._clock = store, clock
        self._valid_seconds = min(policy.unhealthy_after_seconds + policy.interval_seconds, 1e9)
        # Since when each job has been failing in this process.
        self._failing: dict[str, datetime] = {}

    def watching(self, job: str, work: Iterable[Summary]) -> Iterator[Summary]:
        """Pass a job's batches on, and record how it ends."""
        try:
            for summary in work:
                self._report(job, _advanced if summary != Summary() else _still_at_it)
                yield summary
        except Exception as error:
            self.failed(job, describe(error))
            raise
        self.worked(job)

    def worked(self, job: str) -> None:
        """Record that a job has run to its end, which clears its alert."""
        self._failing.pop(job, None)
        self._report(job, lambda _, now: JobRecord(worked_at=now))

    def failed(self, job: str, cause: Phrase) -> None:
        """Raise a job's alert. `cause` says what is wrong and what to do."""
        since = self._failing.setdefault(job, self._clock())

        def change(record: JobRecord, now: datetime) -> JobRecord | None:
            if _done_by_another(record, since, now):
                return None
            return attrs.evolve(record, failing_since=record.failing_since or now, cause=cause)

        self._report(job, change)

    def first_load(self, job: str) -> None:
        """Record the start of one long transaction, during which the job cannot report."""
        self._report(job, _loading, max(LONG_WORK_SECONDS, self._valid_seconds))

    def forget(self, job: str) -> None:
        """Drop the record of a job that is no longer meant to run."""
        with self._store.bookkeeping() as uow:
            state = uow.state.get()
            if job not in state.jobs:
                raise NotFound(
                    phrase("no_job", "There is no job {job}. `dedup status` lists them.", job=job)
                )
            others = {name: record for name, record in state.jobs.items() if name != job}
            uow.state.save(attrs.evolve(state, jobs=others))

    def _report(
        self,
        job: str,
        change: Callable[[JobRecord, datetime], JobRecord | None],
        valid_seconds: float | None = None,
    ) -> None:
        now, valid_seconds = self._clock(), valid_seconds or self._valid_seconds

        def to_write(stored: JobRecord | None) -> JobRecord | None:
            if changed := change(stored or JobRecord(), now):
                changed = attrs.evolve(changed, reported_at=now, valid_seconds=valid_seconds)
            return None if changed and stored and _says_the_same(stored, changed, now) else changed

        with suppress(DedupError):
            # A mistyped source must not leave a new, empty store behind.
            if not self._store.exists():
                return
            with self._store.reading() as uow:
                if to_write(uow.state.get().jobs.get(job)) is None:
                    return
            with self._store.bookkeeping() as uow:
                state = uow.state.get()
                if record := to_write(state.jobs.get(job)):
                    uow.state.save(attrs.evolve(state, jobs={**state.jobs, job: record}))


def _loading(record: JobRecord, now: datetime) -> JobRecord:
    return JobRecord(worked_at=record.worked_at, loading_since=record.loading_since or now)


def _advanced(record: JobRecord, now: datetime) -> JobRecord:
    """Record a batch's progress. A job that was not up to date is loading until it ends."""
    return record if record.is_sound(now) else _loading(record, now)


def _still_at_it(record: JobRecord, now: datetime) -> JobRecord | None:
    """Record that a job is alive. This ends no failure, since the next batch may fail again."""
    return None if record.cause else _advanced(record, now)


def _done_by_another(record: JobRecord, since: datetime, now: datetime) -> bool:
    """Say whether another runner has done the job since this one began to fail at it."""
    return record.is_sound(now) and record.worked_at is not None and since < record.worked_at <= now


def _says_the_same(stored: JobRecord, new: JobRecord, now: datetime) -> bool:
    """Say whether a report can be left out, so that an idle runner seldom writes."""
    fresh = attrs.evolve(stored, valid_seconds=new.valid_seconds / _RENEWALS).is_current(now)
    same = (stored.cause, stored.loading_since) == (new.cause, new.loading_since)
    return fresh and same and stored.valid_seconds >= new.valid_seconds
