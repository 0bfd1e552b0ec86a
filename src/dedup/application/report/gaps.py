"""Says what a report lacks: work that is still to be done, and rows that analytics has lost."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from dedup.application.queries.status import Backlog
from dedup.application.report.order_table import OrderTable
from dedup.domain.phrases import phrase

STORE_UNKNOWN = phrase(
    "report_without_store",
    "The store cannot be read, so it is not known whether analytics is up to date.",
)


def work_undone(backlog: Backlog, now: datetime) -> Iterator[str]:
    """Yield what has failed, or has yet to reach analytics."""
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


def rows_lost(table: OrderTable, delivered: int) -> Iterator[str]:
    """`delivered` is how many of the store's orders must have reached analytics, at least."""
    if (held := len(table.times)) < delivered:
        yield phrase(
            "report_lacks_orders",
            "Analytics holds {held:,} of the store's {live:,} orders. Run `dedup reconcile`.",
            held=held,
            live=delivered,
        )
    orderers, travellers = table.seats["orderers"], table.seats["travellers"]
    if bare := int(np.isin(orderers.orders, travellers.orders, invert=True).sum()):
        yield phrase(
            "report_lacks_people",
            "Orders whose people analytics has lost: {orders:,}. Run `dedup reconcile`.",
            orders=bare,
        )
