"""Reads every order for the report: one pass over two tables, in pages of JSON arrays.

An array for each column costs a fraction of what a Python tuple for each row would.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from dedup.adapters.analytics import setup
from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import fetch_rows
from dedup.adapters.sql.statements import any_of
from dedup.application.ports.reporting import OrderColumns
from dedup.domain.model.orders import PASSENGER

PAGE_ORDERS = 10_000
_SAMPLED_ORDERS = 200


def pages(connection: sa.Connection, tables: Tables, *, in_full: bool) -> Iterator[OrderColumns]:
    orders, people = tables.orders.c, tables.persons.c
    # The report changes nothing, so it may meet a table that no run has given this column yet.
    lacking = {it.name for it in setup.lacking_columns(connection, tables.orders, tables.persons)}
    source = sa.null() if "source" in lacking else orders.source
    household = (
        sa.cast(sa.null(), sa.BigInteger) if "household_id" in lacking else people.household_id
    )
    described = [source.label("source"), sa.cast(orders.details, sa.Text).label("details")]
    counted = [
        orders.order_id,
        orders.customer_id,
        _time(connection, orders.ordered_at).label("time"),
        sa.cast(orders.total_amount, sa.Text).label("amount"),
        orders.currency,
    ]
    every_order = sa.select(*counted, *(described if in_full else ())).order_by(orders.order_id)
    signed_id = sa.case((people.role == PASSENGER, people.customer_id), else_=-people.customer_id)
    every_person = sa.select(people.order_id, signed_id, household).where(
        people.customer_id.is_not(None)
    )
    remaining = every_order
    while (columns := _as_arrays(connection, remaining.limit(PAGE_ORDERS)))[0]:
        ids = columns[0]
        if not in_full:
            sample = any_of(connection, orders.order_id, ids[:: len(ids) // _SAMPLED_ORDERS + 1])
            columns += _as_arrays(connection, sa.select(*described).where(sample))
        columns[-1] = _objects(columns[-1])
        on_these = every_person.where(people.order_id >= ids[0], people.order_id <= ids[-1])
        yield OrderColumns(*columns, *_as_arrays(connection, on_these))
        remaining = every_order.where(orders.order_id > ids[-1])


def _time(connection: sa.Connection, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    if connection.dialect.name == "sqlite":
        return column
    return sa.cast(sa.func.date_part("epoch", column) * 1_000_000, sa.BigInteger)


def _as_arrays(connection: sa.Connection, query: sa.SelectBase) -> list[Sequence[Any]]:
    """Run the query, and return a list of values for each of its columns."""
    columns = query.subquery().c
    if connection.dialect.name == "sqlite":
        arrays = [sa.func.json_group_array(column) for column in columns]
    else:
        # json_agg looks up how to write each value, and this does so once for the array.
        arrays = [sa.func.array_to_json(sa.func.array_agg(column)) for column in columns]
    [texts] = fetch_rows(connection, sa.select(*(sa.cast(array, sa.Text) for array in arrays)))
    return [json_text.loads(text or "[]") for text in texts]


def _objects(texts: Sequence[str]) -> list[dict[str, Any]]:
    values = map(json_text.loads, texts)
    return [value if isinstance(value, dict) else {} for value in values]
