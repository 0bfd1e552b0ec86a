"""Which job is down, since when, and what to do about it. Any process reads the same."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import Literal, TypeAlias

import attrs

from dedup.application.ports.health import ANALYTICS, INBOX, JobRecord, job_of, polled_by
from dedup.application.ports.records import StoreState, Tally
from dedup.domain.phrases import Phrase, phrase

Trouble: TypeAlias = Literal["down", "stopped", "held_back", "loading"]
# `idle`: nobody is doing the job, and nothing waits for it.
JobState: TypeAlias = Trouble | Literal["ok", "idle"]


@attrs.frozen
class Alert:
    """Something that keeps the store or analytics from being up to date."""

    job: str
    kind: Trouble
    since: datetime | None
    # Names the part, and says what to do.
    message: str


@attrs.frozen
class JobStatus:
    # `source`, `source:NAME`, `inbox`, `analytics` or `retention`.
    job: str
    state: JobState
    worked_at: datetime | None
    # Of a source, the newest change that has been read.
    cursor: datetime | None


@attrs.frozen
class Health:
    jobs: tuple[JobStatus, ...]
    alerts: tuple[Alert, ...]

    @property
    def source_alerts(self) -> list[Alert]:
        """The reasons why the store may lack orders that a source has."""
        return [alert for alert in self.alerts if polled_by(alert.job) is not None]


def assess(
    state: StoreState,
    tallies: Iterable[Tally],
    configured: Collection[str],
    now: datetime,
    store_is_locked: Callable[[], bool],
) -> Health:
    """Judge each job that has reported, that this process has settings for, or that work awaits."""
    # Finding out takes time, so it is asked only of a job that seems to have no runner.
    store_is_locked = cache(store_is_locked)
    waiting = Counter[str]()
    for tally in tallies:
        if tally.state == "waiting":
            waiting[job_for(tally)] += tally.messages
    # With no analytics database, the outbox is meant to wait.
    names = {*state.jobs, *configured, *(waiting.keys() - {ANALYTICS})}
    jobs, alerts = [], []
    for job in sorted(names):
        record, source = state.jobs.get(job, JobRecord()), polled_by(job)
        found = list(_job_alerts(job, record, waiting[job], now))
        if any(alert.kind == "stopped" for alert in found) and store_is_locked():
            found = [_locked_out(job, record)]
        if source is not None and (since := state.source(source).held_back_since):
            found.append(Alert(job, "held_back", since, _held_back(job, since)))
        calm: JobState = "ok" if record.is_current(now) else "idle"
        cursor = None if source is None else state.source(source).cursor
        jobs.append(JobStatus(job, found[0].kind if found else calm, record.worked_at, cursor))
        alerts += found
    return Health(tuple(jobs), tuple(alerts))


def job_for(tally: Tally) -> str:
    """Name the job that works such messages off."""
    if tally.queue == "outbox":
        return ANALYTICS
    return job_of(tally.source) if tally.from_source else INBOX


def part_of(job: str) -> Phrase:
    """Name the part of the system that a job stands for."""
    if source := polled_by(job):
        return phrase("part.named_source", "Source {name}", name=source)
    parts = {
        job_of(""): phrase("part.source", "The exchange database"),
        INBOX: phrase("part.inbox", "The inbox"),
        ANALYTICS: phrase("part.analytics", "Analytics"),
    }
    return parts.get(job) or phrase("part.job", "The job {name}", name=job)


def _job_alerts(job: str, record: JobRecord, waiting: int, now: datetime) -> Iterator[Alert]:
    if record.cause and record.failing_since:
        # The message names the part itself.
        cause = (
            record.cause.arguments["cause"] if record.cause.code == "in_source" else record.cause
        )
        message = phrase(
            "alert.down",
            "{part} has not worked since {since}. {cause}",
            part=part_of(job),
            since=_time(record.failing_since),
            cause=cause,
        )
        yield Alert(job, "down", record.failing_since, message)
    if not record.is_current(now):
        if waiting or polled_by(job) is not None:
            yield Alert(job, "stopped", record.reported_at, _stopped(job, record, waiting))
    elif record.loading_since and not record.cause:
        yield _loading(job, record.loading_since)


def _loading(job: str, since: datetime) -> Alert:
    message = phrase(
        "alert.loading",
        "{part} has been loading or catching up since {since}. "
        "The figures are incomplete until that ends.",
        part=part_of(job),
        since=_time(since),
    )
    return Alert(job, "loading", since, message)


def _locked_out(job: str, record: JobRecord) -> Alert:
    """Explain a job's silence by the store's lock, which on SQLite its own first load holds."""
    if record.loading_since and not record.cause:
        return _loading(job, record.loading_since)
    message = phrase(
        "alert.locked_out",
        "{part} waits for the store: another transaction keeps it locked, so that runners cannot "
        "report. Unless that is a large import or a rebuild, end it.",
        part=part_of(job),
    )
    return Alert(job, "down", record.reported_at, message)


def _stopped(job: str, record: JobRecord, waiting: int) -> Phrase:
    if record.reported_at is None:
        return phrase(
            "alert.never_run",
            "{part} has no runner. Orders queued for one: {waiting:,}. Start `dedup run`.",
            part=part_of(job),
            waiting=waiting,
        )
    return phrase(
        "alert.stopped",
        "{part} has had no runner since {since}. Orders queued for one: {waiting:,}. Start "
        "`dedup run`, or, if this part is gone for good, run `dedup status --forget {job}`.",
        part=part_of(job),
        since=_time(record.reported_at),
        waiting=waiting,
        job=job,
    )


def _held_back(job: str, since: datetime) -> Phrase:
    source = polled_by(job)
    return phrase(
        "alert.held_back",
        "{part} has looked emptied or half restored since {since}, so nobody was removed. Restore "
        "it and run `{command}`. If the loss is meant, add --allow-loss.",
        part=part_of(job),
        since=_time(since),
        command=f"dedup reconcile --source-name {source}" if source else "dedup reconcile",
    )


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
