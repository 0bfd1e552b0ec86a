"""Records in the store when each job last worked and why it is waiting."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Event, Thread

import attrs

from dedup.application.policy import ScanPolicy
from dedup.application.ports.health import JobRecord
from dedup.application.ports.store import Store
from dedup.application.ports.waits import Wait, watching_waits
from dedup.application.reader import Clock
from dedup.application.retries import describe
from dedup.application.summary import Summary
from dedup.domain.errors import DedupError, NotFound
from dedup.domain.phrases import Phrase, phrase

# An unchanged record is written again this often in the time for which it is valid.
_RENEWALS = 4
# Windows refuses a wait of over 49 days.
_LONGEST_PAUSE_SECONDS = 3600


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
            for summary in self._attended(job, iter(work)):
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
        """Record that a source's whole history is being read, which is one long step."""
        self._report(job, _loading)

    def forget(self, job: str) -> None:
        """Drop the record of a job that is no longer meant to run."""
        with self._store.bookkeeping() as uow:
            state = uow.state.get()
            if job not in state.jobs:
                raise NotFound(
                    phrase("no_job", "There is no job {job}. `dedup status` lists them.", job=job)
                )
            others = {name: record for name, record in state.jobs.items() if name != job}
            uow.state.change(jobs=others)

    def _attended(self, job: str, work: Iterator[Summary]) -> Iterator[Summary]:
        while True:
            with self._attending(job):
                summary = next(work, None)
            if summary is None:
                return
            yield summary

    @contextmanager
    def _attending(self, job: str) -> Iterator[None]:
        """Report from another thread while a step lasts, or its runner would seem to be gone."""
        ended = Event()
        with watching_waits() as wait:
            Thread(target=self._attend, args=(job, wait, ended), daemon=True).start()
            try:
                yield
            finally:
                ended.set()

    def _attend(self, job: str, wait: Wait, ended: Event) -> None:
        def change(record: JobRecord, now: datetime) -> JobRecord | None:
            cause, seconds = wait.cause, wait.seconds
            if ended.is_set():
                return None
            if cause is None or seconds < self._valid_seconds:
                return _renewed(record, now)
            since = now - timedelta(seconds=seconds)
            if _done_by_another(record, since, now):
                return None
            return attrs.evolve(record, failing_since=record.failing_since or since, cause=cause)

        while not ended.wait(min(self._valid_seconds / _RENEWALS, _LONGEST_PAUSE_SECONDS)):
            with suppress(DedupError):
                # Whoever asks for the status finds such a lock for themselves.
                if self._store.exists() and not self._store.is_locked():
                    self._report(job, change)

    def _report(self, job: str, change: Callable[[JobRecord, datetime], JobRecord | None]) -> None:
        now, valid_seconds = self._clock(), self._valid_seconds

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
                    uow.state.change(jobs={**state.jobs, job: record})


def _loading(record: JobRecord, now: datetime) -> JobRecord:
    return JobRecord(worked_at=record.worked_at, loading_since=record.loading_since or now)


def _advanced(record: JobRecord, now: datetime) -> JobRecord:
    """Record a batch's progress. A job that was not up to date is loading until it ends."""
    return attrs.evolve(record, worked_at=now) if record.is_sound(now) else _loading(record, now)


def _still_at_it(record: JobRecord, now: datetime) -> JobRecord | None:
    """Record that a job is alive. This ends no failure, since the next batch may fail again."""
    return None if record.cause else _renewed(record, now)


def _renewed(record: JobRecord, now: datetime) -> JobRecord:
    return record if record.cause or record.is_sound(now) else _loading(record, now)


def _done_by_another(record: JobRecord, since: datetime, now: datetime) -> bool:
    """Say whether another runner has done the job since this one began to fail at it."""
    return record.is_sound(now) and record.worked_at is not None and since < record.worked_at <= now


def _says_the_same(stored: JobRecord, new: JobRecord, now: datetime) -> bool:
    """Say whether a report can be left out, so that an idle runner seldom writes."""
    # A batch may have renewed the record just before the job ended, with the old `worked_at`.
    times = [stored.reported_at, *([stored.worked_at] if new.worked_at != stored.worked_at else [])]
    lately = new.valid_seconds / _RENEWALS
    fresh = all(at and abs((now - at).total_seconds()) <= lately for at in times)
    same = (stored.cause, stored.loading_since) == (new.cause, new.loading_since)
    return fresh and same and stored.valid_seconds >= new.valid_seconds
