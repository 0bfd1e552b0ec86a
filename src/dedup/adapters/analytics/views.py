"""The report's figures as views for BI tools. Each has an `audience`: orderers or travellers."""

from datetime import datetime, timedelta
from typing import Final
from zoneinfo import ZoneInfo

import sqlalchemy as sa

# Raise it with any change below, and the views are replaced. Add columns only at the end.
REVISION: Final = 1
_SEATS = """
    SELECT 'orderers' AS audience, customer_id, order_id, ordered_at, total_amount, currency
    FROM {analytics_orders}
    WHERE customer_id IS NOT NULL
    UNION ALL
    SELECT 'travellers', p.customer_id, o.order_id, o.ordered_at, o.total_amount, o.currency
    FROM (
        SELECT DISTINCT order_id, customer_id
        FROM {analytics_order_persons}
        WHERE customer_id IS NOT NULL
    ) AS p
    JOIN {analytics_orders} AS o ON o.order_id = p.order_id
"""
_IS_REFUND = "(CAST(coalesce(total_amount, 0) AS numeric) < 0)"
# Only those who came back outlive an expiry, so the shares leave out what lies before its cut-off.
_COUNTS = (
    "coalesce({time} >= (SELECT {day} FROM {analytics_sync_notes} WHERE name = 'expired_before'),"
    " true)"
)
# A name in braces is a table, an earlier view, or an expression from `_DIALECTS`.
DEFINITIONS: Final = {
    # A row per customer and order. Orders without a date come last, and a refund is no order.
    "analytics_customer_orders": """
        SELECT audience, customer_id, order_id, ordered_at, {year} AS year, total_amount, currency,
            row_number() OVER history AS order_number,
            count(*) OVER history AS customer_orders
        FROM ({seats}) AS visits
        WHERE NOT {is_refund}
        WINDOW history AS (
            PARTITION BY customer_id, audience
            ORDER BY ordered_at NULLS LAST, length(order_id), order_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        )
    """,
    # A row per order, so that amounts can be summed. The numbers are those of whoever ordered.
    "analytics_order_facts": """
        SELECT o.order_id, o.customer_id, o.ordered_at, o.year, o.total_amount,
            nullif(upper(trim(o.currency)), '') AS currency, v.order_number, v.customer_orders
        FROM (
            SELECT order_id, customer_id, ordered_at, total_amount, currency, {year} AS year
            FROM {analytics_orders}
        ) AS o
        LEFT JOIN {analytics_customer_orders} AS v
            ON v.order_id = o.order_id AND v.audience = 'orderers'
    """,
    "analytics_households": """
        SELECT customer_id, max(household_id) AS household_id
        FROM {analytics_order_persons}
        WHERE household_id IS NOT NULL
        GROUP BY customer_id
    """,
    "analytics_customers": """
        SELECT customers.*, {days_to_second} AS days_to_second_order
        FROM (
            SELECT audience, customer_id, count(*) AS orders, min(year) AS cohort,
                min(ordered_at) AS first_order_at,
                min(CASE WHEN order_number = 2 THEN ordered_at END) AS second_order_at,
                max(ordered_at) AS last_order_at
            FROM {analytics_customer_orders} AS visits
            GROUP BY customer_id, audience
        ) AS customers
    """,
    "analytics_returning": """
        SELECT audience, count(*) AS customers,
            count(*) FILTER (WHERE orders > 1) AS returning_customers
        FROM {analytics_customers} AS customers
        WHERE {cohort_counts}
        GROUP BY audience
    """,
    "analytics_returning_by_year": """
        SELECT audience, year, count(DISTINCT order_id) AS orders,
            count(DISTINCT customer_id) AS customers,
            count(*) FILTER (WHERE order_number = 1) AS new_customers,
            count(DISTINCT customer_id) FILTER (WHERE order_number > 1) AS returning_customers
        FROM {analytics_customer_orders} AS visits
        WHERE year IS NOT NULL AND {order_counts}
        GROUP BY audience, year
    """,
    "analytics_returning_by_cohort": """
        SELECT audience, cohort, count(*) AS customers,
            count(*) FILTER (WHERE orders > 1) AS returning_customers
        FROM {analytics_customers} AS customers
        WHERE cohort IS NOT NULL AND {cohort_counts}
        GROUP BY audience, cohort
    """,
    # The total takes in orders with no customer too, so that it agrees with the books.
    "analytics_returning_revenue": """
        SELECT audience, nullif(upper(trim(currency)), '') AS currency, {total} AS total,
            {from_returning_customers} AS from_returning_customers,
            {from_repeat_orders} AS from_repeat_orders
        FROM (
            SELECT audience, currency, {units} AS total,
                0 AS from_returning_customers, 0 AS from_repeat_orders
            FROM {analytics_orders}
            CROSS JOIN (SELECT 'orderers' AS audience UNION ALL SELECT 'travellers') AS audiences
            WHERE total_amount IS NOT NULL AND {order_counts}
            UNION ALL
            SELECT audience, min(currency), 0, min({units}),
                CASE WHEN max(order_number) > 1 THEN min({units}) ELSE 0 END
            FROM {analytics_customer_orders} AS visits
            WHERE customer_orders > 1 AND total_amount IS NOT NULL AND {order_counts}
            GROUP BY order_id, audience
            UNION ALL
            SELECT audience, min(currency), 0, min({units}), 0
            FROM ({seats}) AS refunds
            JOIN {analytics_customers} AS customers USING (audience, customer_id)
            WHERE {is_refund} AND orders > 1 AND {order_counts}
            GROUP BY order_id, audience
        ) AS amounts
        GROUP BY audience, nullif(upper(trim(currency)), '')
    """,
    "analytics_time_to_second_order": """
        SELECT audience, count(*) AS customers,
            avg(days) FILTER (WHERE 2 * place BETWEEN places AND places + 2) AS median_days,
            avg(days) AS mean_days,
            count(*) FILTER (WHERE days <= 365) AS within_a_year
        FROM (
            SELECT audience, days_to_second_order AS days,
                row_number() OVER (PARTITION BY audience ORDER BY days_to_second_order) AS place,
                count(*) OVER (PARTITION BY audience) AS places
            FROM {analytics_customers} AS customers
            WHERE days_to_second_order IS NOT NULL AND {cohort_counts}
        ) AS waits
        GROUP BY audience
    """,
}
NAMES: Final = tuple(DEFINITIONS)

_TABLES = ("analytics_orders", "analytics_order_persons", "analytics_sync_notes")
_SUMS = ("total", "from_returning_customers", "from_repeat_orders")
_DIALECTS = {
    "postgresql": {
        "year": "CAST(date_part('year', ordered_at AT TIME ZONE '{zone}') AS integer)",
        "days_to_second": "date_part('epoch', second_order_at - first_order_at) / 86400",
        "day": "CAST(value || ' 00:00+00' AS timestamptz)",
        "units": "total_amount",
        **{name: f"sum({name})" for name in _SUMS},
    },
    "sqlite": {
        # It knows no zones, but only the offset at New Year can move an order to another year.
        "year": "CAST(strftime('%Y', substr(ordered_at, 1, 19), '{seconds} seconds') AS integer)",
        "days_to_second": "round(julianday(second_order_at) - julianday(first_order_at), 8)",
        "day": "value",
        # SQLite sums fractions as floats, so sum whole ten-thousandths and write the point back.
        "units": "CAST(round(total_amount * 10000) AS integer)",
        **{
            name: f"printf('%s%d.%04d', CASE WHEN sum({name}) < 0 THEN '-' END,"
            f" abs(sum({name})) / 10000, abs(sum({name})) % 10000)"
            for name in _SUMS
        },
    },
}


def create(connection: sa.Connection, schema: str | None, name: str, zone: str) -> None:
    """Create or replace a view. PostgreSQL keeps its grants, and the views that rest on it."""
    preparer = connection.dialect.identifier_preparer
    qualified = {
        relation: preparer.format_table(sa.table(relation, schema=schema))
        for relation in (*_TABLES, *NAMES)
    }
    offset = ZoneInfo(zone).utcoffset(datetime(2020, 1, 1)) or timedelta()  # noqa: DTZ001
    own = _DIALECTS[connection.dialect.name]
    year = own["year"].format(zone=zone, seconds=round(offset.total_seconds()))
    pieces = {"year": year, "is_refund": _IS_REFUND, "seats": _SEATS.format(**qualified)}
    for piece, time in (("order_counts", "ordered_at"), ("cohort_counts", "first_order_at")):
        pieces[piece] = _COUNTS.format(time=time, day=own["day"], **qualified)
    query = DEFINITIONS[name].format(**qualified, **own | pieces)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {qualified[name]}")
        connection.exec_driver_sql(f"CREATE VIEW {qualified[name]} AS {query}")
    else:
        connection.exec_driver_sql(f"CREATE OR REPLACE VIEW {qualified[name]} AS {query}")
