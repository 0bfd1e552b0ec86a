"""One audience of a report as a table for a spreadsheet. Its orders add up to all orders."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import attrs

from dedup.application.ports.reporting import Audience

_HEADS = ("customers", "new_customers", "returning_customers")
_COUNTS = ("orders", "orders_without_customer", "repeat_orders", *_HEADS)
_SUMS = ("total", "from_returning_customers", "from_repeat_orders", "without_customer")


class ReportTable(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


def report_table(audience: Audience, by: str | None) -> ReportTable:
    """Give the breakdown, or the years where there is none."""
    return _breakdown(audience, by) if by else years_table(audience)


def years_table(audience: Audience) -> ReportTable:
    rows: list[Sequence[object]] = [attrs.astuple(year) for year in audience.by_year]
    for label, orders in (
        ("no date", audience.orders_without_date),
        ("no customer", audience.orders_without_customer),
    ):
        if orders:
            rows.append((label, orders, *[None] * len(_HEADS)))
    return ReportTable(("year", "orders", *_HEADS), rows)


def _breakdown(audience: Audience, by: str) -> ReportTable:
    """Each currency gets columns of its own, so that summing a column never mixes two."""
    currencies = [revenue.currency for revenue in audience.revenue]
    names = [currency or "(no currency)" for currency in currencies]
    columns = [by, *_COUNTS, *(f"{figure} {name}" for name in names for figure in _SUMS)]
    rows = []
    for segment in audience.breakdown:
        sums = {revenue.currency: attrgetter(*_SUMS)(revenue) for revenue in segment.revenue}
        amounts = [cell for code in currencies for cell in sums.get(code, [None] * len(_SUMS))]
        rows.append((segment.value, *attrgetter(*_COUNTS)(segment), *amounts))
    return ReportTable(columns, rows)
