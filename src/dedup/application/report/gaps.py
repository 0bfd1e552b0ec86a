"""Says what a report lacks, from what the store knows of the work still to be done."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from dedup.application.ports.reporting import ReturningReport
from dedup.application.queries.status import Backlog
from dedup.domain.phrases import phrase

STORE_UNKNOWN = phrase(
    "report_without_store",
    "The store cannot be read, so it is not known whether analytics is up to date.",
)


def gaps_in(report: ReturningReport, backlog: Backlog, live: int, now: datetime) -> Iterator[str]:
    """`live` is the number of sold orders in the store."""
    yield from (alert.message for alert in backlog.alerts)
    if waiting := backlog.inbox + backlog.outbox:
        yield phrase(
            "report_behind",
            "Changes to {orders:,} orders have not reached analytics, the oldest since {since}.",
            orders=waiting,
            since=f"{now - timedelta(seconds=backlog.lag_seconds):%Y-%m-%d %H:%M} UTC",
        )
    if failed := backlog.dead_letters + backlog.discarded_orders:
        yield phrase(
            "report_failed_orders",
            "Orders that failed, and so are missing or out of date: {orders:,}.",
            orders=failed,
        )
    held = report.orders + report.refunds
    if held < live and not (waiting or failed or report.counted_from):
        yield phrase(
            "report_lacks_orders",
            "Analytics holds {held:,} of the store's {live:,} orders. Run `dedup reconcile`.",
            held=held,
            live=live,
        )
