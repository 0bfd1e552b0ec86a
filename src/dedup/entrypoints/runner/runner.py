"""The polling runner. Its jobs run side by side, so one database's outage stops only its own."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event, Thread
from typing import NamedTuple

from prometheus_client import CollectorRegistry

from dedup.application.pipeline import Pipeline
from dedup.application.ports.health import ANALYTICS, INBOX, job_of
from dedup.application.privacy.daily_expiry import RETENTION, DailyExpiry
from dedup.application.queries.status import Backlog
from dedup.application.retries import describe
from dedup.application.summary import Progress, Summary, silently
from dedup.entrypoints.runner.liveness import Liveness
from dedup.entrypoints.runner.metrics import Metrics
from dedup.entrypoints.runner.threads import wait_for

log = logging.getLogger(__name__)

_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 8.0
_WARN_AGAIN_SECONDS = 3600
_NEWS = (
    *("orders_added", "orders_changed", "orders_cancelled", "delivered"),
    *("certain_merges", "probable_merges", "splits", "capped_blocks", "expired"),
)


class _Job(NamedTuple):
    # Does all that is due, yielding after each batch.
    work: Callable[[], Iterator[Summary]]
    # Cuts the pause between two turns short.
    wake: Event


class Runner:
    """Several may share one store, in one process or many."""

    def __init__(
        self, pipeline: Pipeline, backlog: Callable[[], Backlog], expiry: DailyExpiry
    ) -> None:
        self._expiry = expiry
        self._pipeline, self._policy = pipeline, pipeline.scan
        self._metrics = Metrics(backlog)
        self._stopping, self._news = Event(), Event()
        self._watched = list(map(job_of, pipeline.scanners)) or [INBOX]
        self._liveness = Liveness(self._watched, self._policy.unhealthy_after_seconds)
        self._reconciled_at = dict.fromkeys(pipeline.scanners, time.monotonic())
        self._warned_at: dict[str, float] = {}

    @property
    def registry(self) -> CollectorRegistry:
        """Its Prometheus metrics."""
        return self._metrics.registry

    def healthy(self) -> bool:
        """False when a source's last good poll is too old, unless a first load is under way."""
        return self._liveness.healthy()

    def stop(self) -> None:
        """From any thread or a signal handler. The batches in hand are finished."""
        self._stopping.set()
        self._news.set()

    def run_once(self, progress: Progress = silently) -> Summary:
        """Stop when nothing is left to do. An outage is raised, after all that could be done."""
        total, job = Summary(), self._watched[0]
        with self._liveness.excusing() as long_work_goes_on:
            long_work_goes_on()
            for summary in self._all_once(progress):
                self._report(job, summary)
                total += summary
                if self._stopping.is_set():
                    break
        return total

    def run(self) -> None:
        """Until `stop`. Only a fault that waiting cannot mend is raised, and only at the start."""
        # This may include a rebuild.
        with self._liveness.excusing() as long_work_goes_on:
            long_work_goes_on()
            self._pipeline.require_fit_start()
        jobs = self._jobs()
        threads = [
            Thread(target=self._repeat, args=(name, *job), name=f"dedup-{name}")
            for name, job in jobs.items()
        ]
        self._metrics.expect(jobs)
        log.info("runner started", extra={"jobs": sorted(jobs)})
        for thread in threads:
            thread.start()
        try:
            wait_for(*threads)
        finally:
            self.stop()
        log.info("runner stopped")

    def _all_once(self, progress: Progress) -> Iterator[Summary]:
        yield from self._pipeline.finish(polling=True, wait=self._stopping.wait, progress=progress)
        for summary in self._expiry.work():
            yield summary
            yield from self._pipeline.deliver()

    def _jobs(self) -> dict[str, _Job]:
        pipeline = self._pipeline
        jobs = {INBOX: _Job(self._inbox_and_households, self._stopping)}
        for source in pipeline.scanners:
            jobs[job_of(source)] = _Job(partial(self._poll, source), self._stopping)
        if pipeline.sync is not None:
            jobs[ANALYTICS] = _Job(pipeline.deliver, self._news)
        if self._expiry.is_wanted:
            jobs[RETENTION] = _Job(self._expiry.work, self._stopping)
        return jobs

    def _inbox_and_households(self) -> Iterator[Summary]:
        yield from self._pipeline.take_submitted()
        yield from self._pipeline.job_log.watching(INBOX, self._pipeline.update_households())

    def _poll(self, source: str) -> Iterator[Summary]:
        since_last = time.monotonic() - self._reconciled_at[source]
        if reconciling := since_last >= self._policy.reconcile_seconds:
            self._reconciled_at[source] = time.monotonic()
        with self._liveness.excusing() as long_work_goes_on:
            yield from self._pipeline.poll(
                source, reconciling=reconciling, progress=long_work_goes_on
            )

    def _repeat(self, job: str, work: Callable[[], Iterator[Summary]], wake: Event) -> None:
        backoff, logged = 0.0, None
        while not self._stopping.is_set():
            started = time.monotonic()
            try:
                for summary in work():
                    # A batch with no news may come before the one that fails again.
                    if self._report(job, summary) or not backoff:
                        self._liveness.advanced(job)
                    if self._stopping.is_set():
                        return
            except Exception as error:
                self._metrics.outages.labels(job).inc()
                # An outage may end in a refusal, which needs a person.
                if type(error) is not logged:
                    logged = type(error)
                    log.error("job is waiting", extra={"job": job, "cause": describe(error)})
                backoff = min(backoff * 2 or _FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS)
                self._stopping.wait(backoff)
                continue
            self._metrics.worked(job)
            self._liveness.advanced(job)
            if backoff:
                log.info("job recovered", extra={"job": job})
                backoff, logged = 0.0, None
            wake.wait(self._policy.interval_seconds - (time.monotonic() - started))
            if wake is self._news:
                wake.clear()

    def _report(self, job: str, summary: Summary) -> bool:
        """Count and log a batch, and say whether it brought news."""
        self._metrics.count(summary)
        if news := {name: count for name in _NEWS if (count := getattr(summary, name))}:
            log.info("batch done", extra={"job": job, **news})
            self._metrics.worked(job)
            if job != ANALYTICS:
                self._news.set()
        for cause in summary.misreadings:
            log.error("a poll identified nobody", extra={"job": job, "cause": cause})
        since_warning = time.monotonic() - self._warned_at.get(job, -math.inf)
        if summary.orders_held_back and since_warning >= _WARN_AGAIN_SECONDS:
            self._warned_at[job] = time.monotonic()
            log.error(
                "the source looks emptied or half restored, so nothing was removed",
                extra={"job": job, "orders": summary.orders_held_back},
            )
        return bool(news)
