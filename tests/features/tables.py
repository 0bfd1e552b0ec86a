"""Reads the tables and links that scenarios are written with."""

from datetime import datetime
from decimal import Decimal

import attrs

from dedup import LinkKey, Order, Person

LINK = r"[\w-]+/\w+"
_PERSONAL = attrs.fields_dict(Person).keys()


def rows_of(datatable):
    header, *rows = datatable
    return [dict(zip(header, row, strict=True)) for row in rows]


def link_of(text):
    return LinkKey(*text.split("/"))


def key_of(row):
    return LinkKey(row["order"], row["person"])


def orders_of(datatable):
    rows_by_order = {}
    for row in rows_of(datatable):
        rows_by_order.setdefault(row["order"], []).append(row)
    return [_order(order_id, rows) for order_id, rows in rows_by_order.items()]


def as_cell(value):
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _person(row):
    numbers = {name: row[name] for name in ("pesel", "passport", "loyalty_card") if row.get(name)}
    fields = {name: row[name] for name in _PERSONAL if row.get(name)}
    return Person(row["person"], **fields, identifiers=numbers or None)


def _order(order_id, rows):
    modified_at, amount = rows[0].get("modified_at"), rows[0].get("total_amount")
    ordered_at = rows[0].get("ordered_at")
    return Order(
        order_id,
        map(_person, rows),
        status=rows[0].get("status", "sold"),
        modified_at=datetime.fromisoformat(modified_at) if modified_at else None,
        ordered_at=datetime.fromisoformat(ordered_at) if ordered_at else None,
        total_amount=Decimal(amount) if amount else None,
    )
