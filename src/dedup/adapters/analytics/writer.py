"""Applies a batch of deliveries, in the same few statements however large it is."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import sqlalchemy as sa

from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql.bulk import delete_where, fetch_rows, insert_rows
from dedup.adapters.sql.json_text import exact_dumps as dumps
from dedup.adapters.sql.statements import any_of
from dedup.application.ports.sink import Delivery


def apply(connection: sa.Connection, tables: Tables, deliveries: Sequence[Delivery]) -> None:
    """Call it under the sink's lock."""
    known = _versions(connection, tables.versions.c.order_id, [d.order_id for d in deliveries])
    taken = [d for d in deliveries if d.version >= known.get(d.order_id, d.version)]
    if not taken:
        return
    # In key order, neighbouring rows fall on the same index pages.
    taken.sort(key=attrgetter("order_id"))
    order_ids = [delivery.order_id for delivery in taken]
    # Also for orders with no known version: damage may have left rows of theirs behind.
    for table in (*tables.order_parts, tables.versions):
        delete_where(connection, table.c.order_id, order_ids)
    insert_rows(connection, tables.versions, [(d.order_id, d.version) for d in taken])
    live = [(order_id, version, order) for order_id, version, order in taken if order is not None]
    orders = [
        (
            key,
            order.customer_id,
            order.ordered_at,
            order.total_amount,
            order.currency,
            dumps(order.details),
            version,
            order.source,
        )
        for key, version, order in live
    ]
    people = [
        (key, *person, *(order.segments or {}).get(person.order_person_id, (None, None)))
        for key, _, order in live
        for person in order.people
    ]
    items = ((key, item.id, dumps(item.details)) for key, _, order in live for item in order.items)
    claims = [(*pair, key, version) for key, version, order in live for pair in order.retired_ids]
    insert_rows(connection, tables.orders, orders)
    insert_rows(connection, tables.persons, people)
    insert_rows(connection, tables.items, items)
    _claim_retired_ids(connection, tables, claims)
    customer_ids = [
        *(order.customer_id for _, _, order in live),
        *(person[3] for person in people),
        *(max(claim[:2]) for claim in claims),
    ]
    _raise_marks(
        connection,
        tables.state,
        version=max(delivery.version for delivery in taken),
        customer_id=max(filter(None, customer_ids), default=0),
    )


def _claim_retired_ids(
    connection: sa.Connection, tables: Tables, claims: Sequence[tuple[int, int, str, int]]
) -> None:
    """An id that moved between orders belongs to the delivery with the highest version."""
    if not claims:
        return
    newest = {claim[0]: claim for claim in sorted(claims, key=lambda claim: claim[-1])}
    held = _versions(connection, tables.retired.c.retired_id, list(newest))
    won = [claim for retired_id, claim in newest.items() if claim[-1] >= held.get(retired_id, 0)]
    delete_where(connection, tables.retired.c.retired_id, [claim[0] for claim in won])
    insert_rows(connection, tables.retired, won)


def _versions(
    connection: sa.Connection, key: sa.Column[str], values: Sequence[str | int]
) -> Mapping[str | int, int]:
    query = sa.select(key, sa.func.coalesce(key.table.c.version, 0))
    return dict(fetch_rows(connection, query.where(any_of(connection, key, values))))


def _raise_marks(connection: sa.Connection, state: sa.Table, **marks: int) -> None:
    greatest = sa.func.greatest if connection.dialect.name == "postgresql" else sa.func.max
    raised = {
        name: greatest(state.c[name], sa.literal(mark, sa.BigInteger))
        for name, mark in marks.items()
    }
    connection.execute(state.update().values(raised))
