"""Runs the report's SQL and turns its rows into a `ReturningReport`."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from dedup.adapters.analytics import views
from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql import json_text
from dedup.application.ports.reporting import (
    Audience,
    Cohort,
    ReturningReport,
    Revenue,
    TimeToSecondOrder,
    Year,
)

_COLUMNS = {
    "analytics_returning": "customers, returning_customers",
    "analytics_returning_by_year": "year, orders, customers, new_customers, returning_customers",
    "analytics_returning_by_cohort": "cohort, customers, returning_customers",
    "analytics_returning_revenue": (
        "currency, CAST(total AS text), CAST(from_returning_customers AS text),"
        " CAST(from_repeat_orders AS text)"
    ),
    "analytics_time_to_second_order": "customers, median_days, mean_days, within_a_year",
}


def returning_report(connection: sa.Connection, tables: Tables) -> ReturningReport:
    array = "json_array"
    if connection.dialect.name == "postgresql":
        array = "json_build_array"
        connection.exec_driver_sql("SET LOCAL work_mem = '64MB'")
    selects = " UNION ALL ".join(
        f"SELECT audience, '{view}', CAST({array}({columns}) AS text) FROM {view}"
        for view, columns in _COLUMNS.items()
    )
    rows: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    query = f"{views.as_with_clause(connection, tables.schema)} {selects}"
    for audience, view, cells in connection.exec_driver_sql(query):
        rows[audience][view].append(json_text.loads(cells))
    counts = sa.select(sa.func.count(), sa.func.count(tables.orders.c.customer_id))
    orders, with_customer = connection.execute(counts).one()
    return ReturningReport(
        **_figures(rows["orderers"]),
        orders=orders,
        orders_without_customer=orders - with_customer,
        travellers=Audience(**_figures(rows["travellers"])),
    )


def _figures(rows: dict[str, list[Any]]) -> dict[str, Any]:
    [(customers, returning)] = rows["analytics_returning"] or [(0, 0)]
    [(waited, median, mean, soon)] = rows["analytics_time_to_second_order"] or [(0, None, None, 0)]
    revenue = [_revenue(*row) for row in rows["analytics_returning_revenue"]]
    return {
        "customers": customers,
        "returning_customers": returning,
        "returning_share": returning / customers if customers else None,
        "by_year": tuple(Year(*row) for row in sorted(rows["analytics_returning_by_year"])),
        "by_cohort": tuple(Cohort(*row) for row in sorted(rows["analytics_returning_by_cohort"])),
        "revenue": tuple(sorted(revenue, key=lambda each: (-each.total, each.currency or ""))),
        "time_to_second_order": TimeToSecondOrder(waited, _days(median), _days(mean), soon),
    }


def _revenue(currency: str | None, *sums: str) -> Revenue:
    total, returning, repeat = map(_amount, sums)
    return Revenue(currency, total, returning, repeat, float(returning / total) if total else None)


def _amount(text: str) -> Decimal:
    """Two decimal places, or more where they are not zero, on either database."""
    whole, _, fraction = text.partition(".")
    return Decimal(f"{whole}.{fraction.rstrip('0').ljust(2, '0')}")


def _days(days: float | None) -> float | None:
    return None if days is None else round(float(days), 1)
