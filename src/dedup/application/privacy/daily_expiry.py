"""The runner's retention job. An erasure cannot be undone, so in doubt it waits and alerts."""

import logging
from collections.abc import Generator, Iterator
from datetime import datetime, timedelta
from typing import Final

from dedup.application.job_log import JobLog
from dedup.application.policy import RetentionPolicy
from dedup.application.privacy.retention import Due, Retention
from dedup.application.queries.health import part_of
from dedup.application.queries.status import StatusQueries
from dedup.application.retries import describe
from dedup.application.summary import Summary
from dedup.application.transaction import Writer
from dedup.domain.errors import BadInput
from dedup.domain.phrases import Phrase, phrase

log = logging.getLogger(__name__)

RETENTION: Final = "retention"
_ONCE_IN = timedelta(days=1)
# Counting who is due reads the whole store.
_COUNT_AGAIN_AFTER = timedelta(hours=1)
# In a small store, a few people are a large share.
_ALWAYS_USUAL = 10


class DailyExpiry:
    """The day is kept in the store, so restarts and further runners do not repeat it."""

    def __init__(
        self, writer: Writer, policy: RetentionPolicy, status: StatusQueries, job_log: JobLog
    ) -> None:
        self._writer, self._policy, self._status, self._job_log = writer, policy, status, job_log
        self._retention = Retention(writer)
        self._last_count: tuple[datetime, Phrase] | None = None
        self._logged: str | None = None

    @property
    def is_wanted(self) -> bool:
        """Whether the company has set a period."""
        return self._policy.years is not None

    def work(self) -> Iterator[Summary]:
        """Erase whoever has expired, unless that was done within a day. Yields after each batch."""
        if self._policy.years is None:
            return
        try:
            objection = (
                None if self._done_today() else (yield from self._expire(self._policy.years))
            )
        except Exception as error:
            self._job_log.failed(RETENTION, describe(error))
            raise
        if objection is None:
            self._job_log.worked(RETENTION)
        else:
            self._job_log.failed(RETENTION, objection)
            if objection.code != self._logged:
                log.warning("nobody is being expired", extra={"cause": str(objection)})
        self._logged = objection.code if objection else None

    def _expire(self, years: int) -> Generator[Summary, None, Phrase | None]:
        """Erase those who are due, or return the reason for holding back."""
        now = self._writer.clock()
        if objection := self._lagging_source():
            return objection
        if self._last_count and timedelta() <= now - self._last_count[0] < _COUNT_AGAIN_AFTER:
            return self._last_count[1]
        try:
            due = self._retention.due(years, self._policy.column)
            objection = self._unusual_share(due)
        except BadInput as error:
            objection = describe(error)
        if objection:
            self._last_count = now, objection
            return objection
        before = 0
        for _, totals in self._retention.expire(due, RETENTION):
            yield Summary(expired=totals.customers + totals.skipped - before)
            before = totals.customers + totals.skipped
            if objection := self._lagging_source():
                return objection
        self._retention.note_done()
        return None

    def _done_today(self) -> bool:
        with self._writer.reading() as uow:
            last = uow.state.get().expired_at
        # A time in the future was written by a wrong clock.
        return last is not None and timedelta() <= self._writer.clock() - last < _ONCE_IN

    def _lagging_source(self) -> Phrase | None:
        for alert in self._status.health().source_alerts:
            return phrase(
                "expiry_waits",
                "{part} is not up to date, and may hold people's newer orders. "
                "Nobody expires until it is.",
                part=part_of(alert.job),
            )
        return None

    def _unusual_share(self, due: Due) -> Phrase | None:
        count, people = len(due.subjects), due.counts.people
        if count <= max(
            people * self._policy.most_percent / 100, min(_ALWAYS_USUAL, people - 1), 1
        ):
            return None
        return phrase(
            "expiry_held_back",
            "{count:,} of {people:,} people have no order since {day}, which is more than "
            "retention.most_percent allows, so nobody was erased. Check the clock and the "
            "orders' dates. If they are right, run `dedup expire`.",
            count=count,
            people=people,
            day=str(due.period.before),
        )
