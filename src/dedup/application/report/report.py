"""The report on returning customers, worked out in the same way from any sink."""

from contextlib import closing
from datetime import UTC, date, datetime, tzinfo

import attrs

from dedup.application.ports.reporting import ReturningReport
from dedup.application.ports.sink import AnalyticsSink, KnowsExpiry
from dedup.application.report import breakdown
from dedup.application.report.figures import figures_of
from dedup.application.report.gaps import rows_lost
from dedup.application.report.order_table import order_table
from dedup.application.report.pages import pages_of
from dedup.domain.errors import BadInput, WrongLayout
from dedup.domain.phrases import phrase


def returning_report(
    sink: AnalyticsSink,
    by: str | None = None,
    zone: tzinfo = UTC,
    now: datetime | None = None,
    since: date | None = None,
    delivered: int = 0,
) -> ReturningReport:
    """Read every order once, and count. `by` is "source" or a column of the orders' data.

    Only those who came back outlive an expiry, so what lies before it, `since`, is left out.
    The report says so if the sink holds fewer orders than were `delivered`.
    """
    if isinstance(sink, KnowsExpiry):
        since = max(filter(None, (since, sink.expired_before())), default=None)
    try:
        with closing(pages_of(sink, in_full=bool(by))) as pages:
            table = order_table(pages, zone, by, since)
        figures = figures_of(table, with_breakdown=bool(by))
    except BadInput:
        raise
    except (ValueError, ArithmeticError) as error:
        raise WrongLayout(
            phrase(
                "report_damaged_rows",
                "Analytics holds a date, an amount or order data that cannot be read. "
                "`dedup reconcile` repairs it.",
            )
        ) from error
    if by and len(table.times):
        breakdown.require_known(by, table.data_columns)
    return ReturningReport(
        **attrs.asdict(figures["orderers"], recurse=False),
        travellers=figures["travellers"],
        passengers=figures["passengers"],
        households=figures["households"],
        counted_from=since,
        by=by or None,
        breakdowns=breakdown.choices(table.data_columns),
        time_zone=str(zone),
        as_of=now,
        missing=tuple(rows_lost(table, delivered)),
    )
