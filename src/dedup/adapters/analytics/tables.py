"""The tables of the analytics database."""

from typing import Any, Final

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from dedup.adapters.sql.columns import ExactAmount, Instant, Key

# Raise it with any change to the tables that an older release could not write.
FORMAT: Final = 1

_Json = sa.Text().with_variant(JSONB(), "postgresql")


def _order_id() -> sa.Column[Any]:
    return sa.Column("order_id", Key, primary_key=True)


def _number(name: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.BigInteger, autoincrement=False, **options)


class Tables:
    def __init__(self, schema: str | None) -> None:
        self.schema = schema
        self.metadata = sa.MetaData(schema=schema)
        self.orders = self._table(
            "analytics_orders",
            _order_id(),
            _number("customer_id"),
            sa.Column("ordered_at", Instant),
            sa.Column("total_amount", ExactAmount),
            sa.Column("currency", sa.Text),
            sa.Column("details", _Json, nullable=False),
            _number("version", nullable=False),
            # NULL for the unnamed source.
            sa.Column("source", sa.Text),
        )
        self.persons = self._table(
            "analytics_order_persons",
            _order_id(),
            sa.Column("order_person_id", Key, primary_key=True),
            sa.Column("role", sa.Text, nullable=False),
            _number("customer_id"),
            sa.Column("age_band", sa.Text),
            _number("household_id"),
        )
        self.items = self._table(
            "analytics_order_items",
            _order_id(),
            sa.Column("item_id", Key, primary_key=True),
            sa.Column("details", _Json, nullable=False),
        )
        self.retired = self._table(
            "analytics_customer_ids",
            _number("retired_id", primary_key=True),
            _number("customer_id", nullable=False),
            # The delivery that the row came with; the order's next one replaces it.
            sa.Column("order_id", Key),
            _number("version"),
            sa.Index("analytics_customer_ids_by_order", "order_id"),
        )
        # Deleted orders stay here as tombstones, so a late delivery cannot bring one back.
        self.versions = self._table(
            "analytics_sync_versions", _order_id(), _number("version", nullable=False)
        )
        # One row.
        self.state = self._table(
            "analytics_sync_state",
            _number("format", primary_key=True),
            sa.Column("store_id", sa.Text),
            sa.Column("sink_id", sa.Text),
            _number("version", nullable=False),
            _number("customer_id", nullable=False),
        )
        # What the views were made from and for which time zone, and the day of the last expiry.
        self.notes = self._table(
            "analytics_sync_notes",
            sa.Column("name", Key, primary_key=True),
            sa.Column("value", sa.Text, nullable=False),
        )
        self.order_parts = (self.orders, self.persons, self.items, self.retired)

    def _table(self, name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
        # With a row id, SQLite would keep every key twice.
        return sa.Table(name, self.metadata, *parts, sqlite_with_rowid=False)
