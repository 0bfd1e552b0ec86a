"""Prometheus metrics, in a registry of their own."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

import attrs
from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from dedup.application.queries.status import Backlog
from dedup.application.summary import Summary
from dedup.domain.errors import DedupError

_PEOPLE = ("new", "changed", "already_processed", "skipped", "removed")
# Prometheus keeps the label `job` for itself.
_TASK = "task"


class Metrics:
    def __init__(self, backlog: Callable[[], Backlog]) -> None:
        self.registry = registry = CollectorRegistry()
        self._worked_at: dict[str, float] = {}
        registry.register(_StoreCollector(backlog, self._worked_at))
        self.outages = Counter(
            "dedup_job_failures", "Times that a job could not run.", [_TASK], registry=registry
        )
        orders = Counter("dedup_orders", "Orders, by outcome.", ["outcome"], registry=registry)
        people = Counter("dedup_people", "People, by decision.", ["decision"], registry=registry)
        merges = Counter("dedup_merges", "Merges, by verdict.", ["verdict"], registry=registry)
        events = Counter("dedup_events", "Everything else.", ["kind"], registry=registry)
        self._counters = {}
        counts = {field.name for field in attrs.fields(Summary) if field.type is int}
        for name in counts - {"orders"}:
            if name.startswith("orders_"):
                self._counters[name] = orders.labels(name.removeprefix("orders_"))
            elif name.endswith("_merges"):
                self._counters[name] = merges.labels(name.removesuffix("_merges"))
            else:
                self._counters[name] = (people if name in _PEOPLE else events).labels(name)

    def expect(self, jobs: Iterable[str]) -> None:
        """Start each job's series. No alert fires on one that is missing."""
        for job in jobs:
            self._worked_at.setdefault(job, 0)
            self.outages.labels(job)

    def worked(self, job: str) -> None:
        self._worked_at[job] = time.time()

    def count(self, summary: Summary) -> None:
        for name, counter in self._counters.items():
            counter.inc(getattr(summary, name))


@attrs.frozen(eq=False)
class _StoreCollector(Collector):
    """Reads the store at each scrape, so that every process reports the same figures."""

    _backlog: Callable[[], Backlog]
    # This process's own successes, which are known even when the store is down.
    _worked_at: Mapping[str, float]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        backlog, worked_at = None, dict(self._worked_at)
        with suppress(DedupError):
            backlog = self._backlog()
        yield GaugeMetricFamily("dedup_store_up", "Whether the store answers.", backlog is not None)
        if backlog is not None:
            yield from _queues(backlog)
            yield from _jobs(backlog)
            for status in backlog.jobs:
                stored = status.worked_at.timestamp() if status.worked_at else 0
                worked_at[status.job] = max(stored, worked_at.get(status.job, 0))
        yield _gauge(
            "dedup_last_success_timestamp_seconds", "When each job last worked.", worked_at
        )


def _queues(backlog: Backlog) -> Iterator[GaugeMetricFamily]:
    depths = {"inbox": backlog.inbox, "outbox": backlog.outbox}
    yield _gauge("dedup_queue_depth", "Waiting messages.", depths, label="queue")
    for name, meaning, value in (
        ("dedup_dead_letters", "Orders in error.", backlog.dead_letters),
        ("dedup_retrying_orders", "Failed orders that wait for a retry.", backlog.retrying_orders),
        ("dedup_vanished_orders", "Sold orders that their source lost.", backlog.vanished_orders),
        ("dedup_lag_seconds", "How long the oldest due message has waited.", backlog.lag_seconds),
    ):
        yield GaugeMetricFamily(name, meaning, value)


def _jobs(backlog: Backlog) -> Iterator[GaugeMetricFamily]:
    troubled = {alert.job for alert in backlog.alerts if alert.kind != "loading"}
    yield _gauge(
        "dedup_job_up",
        "0 while a job is down, has no runner, or holds a loss back.",
        {status.job: status.job not in troubled for status in backlog.jobs},
    )
    alerts = GaugeMetricFamily(
        "dedup_alert_since_timestamp_seconds",
        "When each present alert began; 0 for a job that has never run.",
        labels=[_TASK, "kind"],
    )
    for alert in backlog.alerts:
        alerts.add_metric([alert.job, alert.kind], alert.since.timestamp() if alert.since else 0)
    yield alerts
    yield _gauge(
        "dedup_source_cursor_timestamp_seconds",
        "The time of the newest change read from each source.",
        {status.job: status.cursor.timestamp() for status in backlog.jobs if status.cursor},
    )
    if backlog.cursor:
        yield GaugeMetricFamily(
            "dedup_cursor_timestamp_seconds",
            "The time of the newest change read from the unnamed source.",
            backlog.cursor.timestamp(),
        )


def _gauge(
    name: str, meaning: str, values: Mapping[str, float], label: str = _TASK
) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for labelled, value in values.items():
        gauge.add_metric([labelled], value)
    return gauge
