"""Reads orders back for comparison with the store. Other people may have edited the rows."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql import json_text
from dedup.adapters.sql.statements import any_of
from dedup.adapters.sql.undecodable import fetch_foreign_rows
from dedup.application.ports.sink import AnalyticsOrder, AnalyticsPerson
from dedup.domain.model.orders import Item

# Details that no real order has, so a damaged one never compares equal and is sent again.
_DAMAGED = {"\x00": "damaged"}


def read(
    connection: sa.Connection, tables: Tables, order_ids: Collection[str]
) -> dict[str, AnalyticsOrder]:
    def rows(table: sa.Table, *names: str) -> dict[str, list[tuple[Any, ...]]]:
        # As text, a value that the driver cannot load spoils only its own order.
        columns = [
            column if isinstance(column.type, sa.Integer) else sa.cast(column, sa.Text)
            for column in (table.c[name] for name in names)
        ]
        wanted = any_of(connection, table.c.order_id, order_ids)
        grouped = defaultdict(list)
        query = sa.select(table.c.order_id, *columns).where(wanted)
        for row in fetch_foreign_rows(connection, query).rows:
            grouped[row[0]].append(row[1:])
        return grouped

    own = "customer_id", "ordered_at", "total_amount", "currency", "details", "source"
    orders = rows(tables.orders, *own)
    people = rows(
        tables.persons, "order_person_id", "role", "customer_id", "age_band", "household_id"
    )
    items = rows(tables.items, "item_id", "details")
    retired = rows(tables.retired, "retired_id", "customer_id")
    return {
        key: AnalyticsOrder(
            *_own_columns(orders.get(key)),
            people=tuple(sorted(AnalyticsPerson(*row[:3]) for row in people.get(key, ()))),
            segments={row[0]: row[3:] for row in people.get(key, ()) if row[2]},
            items=tuple(Item(item, _details(text)) for item, text in sorted(items.get(key, ()))),
            retired_ids=tuple(sorted(retired.get(key, ()))),
            source=orders[key][0][-1] if key in orders else None,
        )
        for key in {**orders, **people, **items, **retired}
    }


def ids_after(
    connection: sa.Connection, tables: Tables, order_id: str | None, limit: int
) -> list[str]:
    found: set[str] = set()
    for table in tables.order_parts:
        key = table.c.order_id
        later = key.is_not(None) if order_id is None else key > order_id
        found.update(
            connection.scalars(sa.select(key).distinct().where(later).order_by(key).limit(limit))
        )
    # The keys' collation is byte order, which is Python's too.
    return sorted(found)[:limit]


def _own_columns(
    rows: list[tuple[Any, ...]] | None,
) -> tuple[int | None, datetime | None, Decimal | None, str | None, dict[str, Any]]:
    if not rows:
        return None, None, None, None, dict(_DAMAGED)
    customer_id, placed, total, currency, details, _ = rows[0]
    try:
        ordered_at = None if placed is None else datetime.fromisoformat(placed)
        if ordered_at is not None:
            ordered_at = ordered_at.replace(tzinfo=ordered_at.tzinfo or UTC).astimezone(UTC)
        amount = None if total is None else Decimal(total)
    except (ValueError, ArithmeticError):
        return customer_id, None, None, currency, dict(_DAMAGED)
    return customer_id, ordered_at, amount, currency, _details(details)


def _details(text: str) -> dict[str, Any]:
    try:
        details = json_text.loads(text)
    except ValueError:
        details = None
    return details if isinstance(details, dict) else dict(_DAMAGED)
