"""Writes an exchange database in the default layout, for the demo, tests and benchmarks."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from operator import attrgetter

import sqlalchemy as sa

from dedup.adapters.sql.bulk import delete_where, insert_rows
from dedup.adapters.sql.database import Database, Location
from dedup.domain.model.orders import Order

_BATCH = 20_000

_metadata = sa.MetaData()
_orders = sa.Table(
    "orders",
    _metadata,
    sa.Column("order_id", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("modified_at", sa.TIMESTAMP, nullable=False),
    sa.Column("ordered_at", sa.TIMESTAMP),
    sa.Column("total_amount", sa.Numeric(12, 2)),
    sa.Column("currency", sa.Text),
    sa.Column("destination", sa.Text),
    sa.Index("orders_by_change", "modified_at", "order_id"),
)
_persons = sa.Table(
    "order_persons",
    _metadata,
    sa.Column("order_id", sa.Text, primary_key=True),
    sa.Column("order_person_id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("role", "first_name", "last_name", "gender")),
    sa.Column("birth_date", sa.Date),
    *(
        sa.Column(name, sa.Text)
        for name in ("email", "phone", "street", "postal_code", "city", "lde_id")
    ),
)
_items = sa.Table(
    "order_items",
    _metadata,
    sa.Column("order_id", sa.Text, primary_key=True),
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("product", sa.Text),
    sa.Column("quantity", sa.Integer),
    sa.Column("amount", sa.Numeric(12, 2)),
)
_person_cells = attrgetter("id", *_persons.columns.keys()[2:])


def create_exchange(location: Location) -> None:
    """Create the tables that are missing."""
    with _writing(location) as connection:
        _metadata.create_all(connection)


def write_orders(location: Location, orders: Iterable[Order]) -> None:
    """Insert or replace, in one transaction. An order without `modified_at` gets the present.

    Details are kept where the layout has a column: destination; product, quantity and amount.
    """
    orders, now = iter(orders), datetime.now(UTC)
    with _writing(location) as connection:
        while batch := {order.id: order for order in islice(orders, _BATCH)}:
            _delete(connection, batch)
            _insert(connection, batch.values(), now)


@contextmanager
def _writing(location: Location) -> Iterator[sa.Connection]:
    with (
        closing(Database(location, "source")) as database,
        database.writing(long_running=True) as connection,
    ):
        yield connection


def _delete(connection: sa.Connection, order_ids: Collection[str]) -> None:
    for table in (_orders, _persons, _items):
        delete_where(connection, table.c.order_id, order_ids)


def _insert(connection: sa.Connection, orders: Collection[Order], now: datetime) -> None:
    order_rows = (
        (
            order.id,
            order.status,
            _time_text(order.modified_at or now),
            _time_text(order.ordered_at),
            _text(order.total_amount),
            order.currency,
            order.details.get("destination"),
        )
        for order in orders
    )
    person_rows = (
        (order.id, *_person_cells(person)) for order in orders for person in order.people
    )
    item_rows = (
        (
            order.id,
            item.id,
            *(_text(item.details.get(name)) for name in ("product", "quantity", "amount")),
        )
        for order in orders
        for item in order.items
    )
    insert_rows(connection, _orders, order_rows)
    insert_rows(connection, _persons, person_rows)
    insert_rows(connection, _items, item_rows)


def _time_text(moment: datetime | None) -> str | None:
    return None if moment is None else str(moment.replace(tzinfo=None))


def _text(value: object) -> str | None:
    return None if value is None else str(value)
