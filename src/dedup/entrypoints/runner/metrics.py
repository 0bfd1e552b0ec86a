"""Prometheus metrics, in a registry of their own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import attrs
from prometheus_client import CollectorRegistry, Counter, Gauge
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from dedup.application.queries.status import Backlog
from dedup.application.summary import Summary
from dedup.domain.errors import DedupError

_PEOPLE = ("new", "changed", "already_processed", "skipped", "removed")


class Metrics:
    def __init__(self, backlog: Callable[[], Backlog]) -> None:
        self.registry = registry = CollectorRegistry()
        registry.register(_BacklogCollector(backlog))
        # Prometheus keeps the label `job` for itself.
        self.last_success = Gauge(
            "dedup_last_success_timestamp_seconds",
            "When each of the runner's jobs last worked.",
            ["task"],
            registry=registry,
        )
        self.outages = Counter(
            "dedup_job_failures", "Times that a job could not run.", ["task"], registry=registry
        )
        orders = Counter("dedup_orders", "Orders, by outcome.", ["outcome"], registry=registry)
        people = Counter("dedup_people", "People, by decision.", ["decision"], registry=registry)
        merges = Counter("dedup_merges", "Merges, by verdict.", ["verdict"], registry=registry)
        events = Counter("dedup_events", "Everything else.", ["kind"], registry=registry)
        self._counters = {}
        for name in attrs.fields_dict(Summary).keys() - {"orders", "misreadings"}:
            if name.startswith("orders_"):
                self._counters[name] = orders.labels(name.removeprefix("orders_"))
            elif name.endswith("_merges"):
                self._counters[name] = merges.labels(name.removesuffix("_merges"))
            else:
                self._counters[name] = (people if name in _PEOPLE else events).labels(name)

    def expect(self, jobs: Iterable[str]) -> None:
        """No alert fires on a series that is missing, as it would be for a job that never works."""
        for job in jobs:
            self.last_success.labels(job)
            self.outages.labels(job)

    def count(self, summary: Summary) -> None:
        for name, counter in self._counters.items():
            counter.inc(getattr(summary, name))


@attrs.frozen
class _BacklogCollector(Collector):
    """Reads the store at each scrape, so that every process reports the same figures."""

    _backlog: Callable[[], Backlog]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        backlog = None
        with suppress(DedupError):
            backlog = self._backlog()
        yield GaugeMetricFamily("dedup_store_up", "Whether the store answers.", backlog is not None)
        if backlog is None:
            return
        depth = GaugeMetricFamily("dedup_queue_depth", "Waiting messages.", labels=["queue"])
        depth.add_metric(["inbox"], backlog.inbox)
        depth.add_metric(["outbox"], backlog.outbox)
        yield depth
        yield GaugeMetricFamily("dedup_dead_letters", "Orders in error.", backlog.dead_letters)
        yield GaugeMetricFamily(
            "dedup_lag_seconds", "How long the oldest due message has waited.", backlog.lag_seconds
        )
        if backlog.cursor:
            yield GaugeMetricFamily(
                "dedup_cursor_timestamp_seconds",
                "The time of the newest change read from the source.",
                backlog.cursor.timestamp(),
            )
