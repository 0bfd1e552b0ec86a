"""The polling runner. Its jobs run side by side, so one database's outage stops only its own."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from threading import Event, Thread

from prometheus_client import CollectorRegistry

from dedup.application.pipeline import Pipeline
from dedup.application.queries.status import Backlog
from dedup.application.retries import describe
from dedup.application.stages.misreadings import misreadings_in_source
from dedup.application.summary import Progress, Summary, silently
from dedup.entrypoints.runner.metrics import Metrics

log = logging.getLogger(__name__)

_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 8.0
_WARN_AGAIN_SECONDS = 3600
_NEWS = (
    *("orders_added", "orders_changed", "orders_cancelled", "delivered"),
    *("certain_merges", "probable_merges", "splits", "capped_blocks"),
)


class Runner:
    """Several may share one store, in one process or many."""

    def __init__(self, pipeline: Pipeline, backlog: Callable[[], Backlog]) -> None:
        self._pipeline, self._policy = pipeline, pipeline.scan
        self._metrics = Metrics(backlog)
        self._stopping, self._news = Event(), Event()
        self._watched = "source" if pipeline.scanner else "inbox"
        self._polled_at = self._reconciled_at = time.monotonic()
        self._warned_at = -math.inf

    @property
    def registry(self) -> CollectorRegistry:
        """Its Prometheus metrics."""
        return self._metrics.registry

    def healthy(self) -> bool:
        """False when the last good poll is too old."""
        return time.monotonic() - self._polled_at <= self._policy.unhealthy_after_seconds

    def stop(self) -> None:
        """From any thread or a signal handler. The batches in hand are finished."""
        self._stopping.set()
        self._news.set()

    def run_once(self, progress: Progress = silently) -> Summary:
        """Stop when nothing is left to do. An outage is raised, after all that could be done."""
        total, pipeline = Summary(), self._pipeline
        pipeline.require_source()
        pipeline.require_fit_sink()
        for summary in pipeline.finish(polling=True, wait=self._stopping.wait, progress=progress):
            self._report(self._watched, summary)
            total += summary
            if self._stopping.is_set():
                break
        total.misreadings = misreadings_in_source(total)
        return total

    def run(self) -> None:
        """Until `stop`. Only a fault that waiting cannot mend is raised, and only at the start."""
        pipeline = self._pipeline
        pipeline.require_fit_start()
        jobs: dict[str, tuple[Callable[[], Iterator[Summary]], Event]] = {
            "inbox": (pipeline.take_submitted, self._stopping)
        }
        if pipeline.scanner is not None:
            jobs["source"] = (self._poll, self._stopping)
        if pipeline.sync is not None:
            jobs["analytics"] = (pipeline.deliver, self._news)
        threads = [
            Thread(target=self._repeat, args=(name, *job), name=f"dedup-{name}")
            for name, job in jobs.items()
        ]
        self._metrics.expect(jobs)
        log.info("runner started", extra={"jobs": sorted(jobs)})
        for thread in threads:
            thread.start()
        try:
            for thread in threads:
                thread.join()
        finally:
            self.stop()
        log.info("runner stopped")

    def _poll(self) -> Iterator[Summary]:
        reconciling = time.monotonic() - self._reconciled_at >= self._policy.reconcile_seconds
        if reconciling:
            self._reconciled_at = time.monotonic()
        return self._pipeline.poll(reconciling=reconciling)

    def _repeat(self, job: str, work: Callable[[], Iterator[Summary]], wake: Event) -> None:
        backoff, logged = 0.0, None
        while not self._stopping.is_set():
            started = time.monotonic()
            try:
                for summary in work():
                    self._report(job, summary)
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
            self._worked(job)
            if backoff:
                log.info("job recovered", extra={"job": job})
                backoff, logged = 0.0, None
            wake.wait(self._policy.interval_seconds - (time.monotonic() - started))
            if wake is self._news:
                wake.clear()

    def _report(self, job: str, summary: Summary) -> None:
        self._metrics.count(summary)
        if news := {name: count for name in _NEWS if (count := getattr(summary, name))}:
            log.info("batch done", extra={"job": job, **news})
            # An empty step may come before the one that fails, and shows nothing.
            self._worked(job)
            if job != "analytics":
                self._news.set()
        for cause in misreadings_in_source(summary):
            log.error("a batch identified nobody", extra={"job": job, "cause": cause})
        if summary.orders_held_back and time.monotonic() - self._warned_at >= _WARN_AGAIN_SECONDS:
            self._warned_at = time.monotonic()
            log.error(
                "the source looks emptied or half restored, so nothing was removed",
                extra={"orders": summary.orders_held_back},
            )

    def _worked(self, job: str) -> None:
        self._metrics.last_success.labels(job).set_to_current_time()
        if job == self._watched:
            self._polled_at = time.monotonic()
