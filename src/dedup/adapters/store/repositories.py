"""The store's repositories, in SQL."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from operator import attrgetter

import attrs
import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import delete_where, fetch_rows, insert_rows, stream_rows
from dedup.adapters.sql.statements import among, any_of, listed, over_values, run
from dedup.adapters.store import rows, tables
from dedup.adapters.store.keyed import KeyedTable
from dedup.adapters.store.search_index import FindableTable, SearchIndex
from dedup.application.ports.records import OrderRecord, Placement
from dedup.domain.households import Membership, Traveller
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Identity, OrderLink, SkippedPerson, identity_of
from dedup.domain.model.orders import LinkKey

_MOVE_ON_SQLITE = (
    "UPDATE dedup_links SET customer_id = ? WHERE order_id = ? AND order_person_id = ?"
)
# No join, which stale statistics would turn into a read of the whole table.
_MOVE_ON_POSTGRESQL = """
    UPDATE dedup_links SET customer_id = (%(ids)s::jsonb -> order_id ->> order_person_id)::bigint
    WHERE order_id = ANY (ARRAY(SELECT jsonb_object_keys(%(ids)s::jsonb)))
    AND (%(ids)s::jsonb -> order_id) ? order_person_id
"""
# One look-up for each. The planner has no statistics on names, and would read the whole table.
_BY_IDENTITY = {
    "postgresql": (
        "SELECT {columns} FROM json_array_elements_text(CAST(:texts AS json)) AS wanted (text),"
        " LATERAL (SELECT * FROM dedup_links WHERE identity = wanted.text OFFSET 0) AS held"
    ),
    "sqlite": (
        "SELECT {columns} FROM dedup_links AS held"
        " WHERE identity IN (SELECT value FROM json_each(:texts))"
    ),
}
_LINKS_WITH, _CUSTOMERS_WITH = (
    {dialect: sa.text(query.format(columns=columns)) for dialect, query in _BY_IDENTITY.items()}
    for columns in ("held.*", "held.identity, held.customer_id")
)
_PLACEMENTS = sa.select(*tables.links.c[:4]).where(among(tables.links.c.order_id))
# An amount is stored as JSON text. This spares the decoding of nearly every order.
_WITH_A_MINUS = tables.orders.select().where(
    among(tables.orders.c.order_id), tables.orders.c.sale.contains('"-')
)
_DUE = tables.households_due.c.customer_id
# The condition lets PostgreSQL's planner see a range of the index.
_LOWEST_DUE = sa.select(_DUE).where(_DUE > 0).order_by(_DUE).limit(sa.bindparam("most"))
_MARK_DUE = over_values(
    "INSERT INTO dedup_households_due SELECT CAST(value AS bigint) FROM {values} WHERE true"
    " ON CONFLICT DO NOTHING"
)


class Orders(KeyedTable[str, OrderRecord]):
    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection, tables.orders, lambda o: o.id, rows.order_row, rows.order_of)

    def is_empty(self) -> bool:
        order_id = tables.orders.c.order_id
        # Not min(), which reads every row when the statistics say that there are none.
        first = sa.select(order_id).where(order_id >= "").order_by(order_id).limit(1)
        return self._connection.scalar(first) is None

    def count_live(self, prefix: str = "") -> int:
        order_id, query = tables.orders.c.order_id, sa.select(sa.func.count(tables.orders.c.sale))
        if prefix:
            # A range, which the key's index serves.
            past = prefix[:-1] + chr(ord(prefix[-1]) + 1)
            query = query.where(order_id >= prefix, order_id < past)
        return self._connection.scalar(query) or 0

    def count_vanished(self) -> int:
        query = sa.select(sa.func.count()).select_from(tables.orders).where(sa.text("vanished"))
        return self._connection.scalar(query) or 0

    def ids_in_any_case(self, order_ids: Collection[str]) -> list[str]:
        order_id = tables.orders.c.order_id
        # Both databases lower only ASCII letters here, as bytes do.
        lowered = {text.encode().lower().decode() for text in order_ids}
        alike = any_of(self._connection, sa.func.lower(order_id), lowered)
        return sorted(self._connection.scalars(sa.select(order_id).where(alike)))

    def refunds_among(self, order_ids: Collection[str]) -> set[str]:
        wanted = listed(self._connection, order_ids)
        found = self._select(_WITH_A_MINUS, values=wanted) if order_ids else []
        return {record.id for record in found if record.is_refund}

    def vanished_ids(self) -> list[str]:
        order_id = tables.orders.c.order_id
        # Spelt as in the partial index, or SQLite would not use it.
        query = sa.select(order_id).where(sa.text("vanished")).order_by(order_id)
        return list(self._connection.scalars(query))


class Links(KeyedTable[LinkKey, OrderLink]):
    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(
            connection, tables.links, lambda link: link.key, rows.link_row, rows.link_of
        )

    def with_identities(self, identities: Collection[Identity]) -> list[OrderLink]:
        return list(map(rows.link_of, self._by_identity(_LINKS_WITH, identities)))

    def customers_of(self, identities: Collection[Identity]) -> dict[Identity, set[int]]:
        found = {identity.text: set[int]() for identity in identities}
        for text, customer_id in self._by_identity(_CUSTOMERS_WITH, identities):
            found[text].add(customer_id)
        return {identity: found[identity.text] for identity in identities}

    def identities(self) -> Iterator[Identity]:
        texts = stream_rows(self._connection, sa.select(self._table.c.identity).distinct())
        return (identity_of(text) for (text,) in texts)

    def move(self, customer_ids: Mapping[LinkKey, int]) -> None:
        if not customer_ids:
            return
        if self._connection.dialect.name == "sqlite":
            moves = [(customer_id, *key) for key, customer_id in customer_ids.items()]
            self._connection.exec_driver_sql(_MOVE_ON_SQLITE, moves)
            return
        on_order: dict[str, dict[str, int]] = {}
        for (order_id, person_id), customer_id in customer_ids.items():
            on_order.setdefault(order_id, {})[person_id] = customer_id
        run(self._connection, _MOVE_ON_POSTGRESQL, ids=json_text.dumps(on_order))

    def placements(self, order_ids: Collection[str]) -> list[Placement]:
        found = fetch_rows(
            self._connection, _PLACEMENTS, values=listed(self._connection, order_ids)
        )
        return list(map(Placement._make, found))

    def travellers(self, order_ids: Collection[str]) -> list[Traveller]:
        return rows.travellers_of(self._rows_where(self._table.c.order_id, order_ids))

    def _by_identity(
        self, queries: Mapping[str, sa.TextClause], identities: Collection[Identity]
    ) -> list[rows.Row]:
        if not identities:
            return []
        texts = json_text.dumps(sorted({identity.text for identity in identities}))
        return fetch_rows(self._connection, queries[self._connection.dialect.name], texts=texts)


class Customers(FindableTable[int, Customer]):
    _FLAGGED = sa.text("doubt > 0")

    def __init__(self, connection: sa.Connection, index: SearchIndex) -> None:
        table, key = tables.customers, attrgetter("id")
        super().__init__(connection, table, key, rows.customer_row, rows.customer_of, index)

    def flagged(self, offset: int, limit: int) -> list[Customer]:
        columns = self._table.c
        query = self._table.select().where(self._FLAGGED).offset(offset).limit(limit)
        return self._select(query.order_by(columns.doubt.desc(), columns.customer_id))

    def flagged_places(self) -> list[tuple[int, int]]:
        query = sa.select(self._table.c.doubt, self._table.c.customer_id).where(self._FLAGGED)
        return [(urgency, number) for urgency, number in fetch_rows(self._connection, query)]

    def flagged_ids(self) -> set[int]:
        query = sa.select(self._table.c.customer_id).where(self._FLAGGED)
        return set(self._connection.scalars(query))

    def orders_of(self, customer_ids: Collection[int]) -> set[str]:
        return rows.orders_in(self._rows_where(self._table.c.customer_id, customer_ids))


class Skipped(FindableTable[LinkKey, SkippedPerson]):
    def __init__(self, connection: sa.Connection, index: SearchIndex) -> None:
        key = attrgetter("key")
        super().__init__(connection, tables.skipped, key, rows.skipped_row, rows.skipped_of, index)

    def attached_to(self, customer_ids: Collection[int] | None) -> list[SkippedPerson]:
        if customer_ids is None:
            attached = self._table.select().where(self._table.c.customer_id.is_not(None))
            return list(map(rows.skipped_of, self._connection.execute(attached)))
        return self._where_any(self._table.c.customer_id, customer_ids)

    def count_attached(self) -> int:
        query = sa.select(sa.func.count()).where(self._table.c.customer_id.is_not(None))
        return self._connection.scalars(query).one()

    def count_by_reason(self) -> dict[str, int]:
        reason = self._table.c.reason
        query = sa.select(reason, sa.func.count()).group_by(reason)
        return dict(fetch_rows(self._connection, query))


def people_and_their_index(connection: sa.Connection) -> tuple[Customers, Skipped, SearchIndex]:
    """Open the two tables of people, and the search index that they keep."""
    index: SearchIndex = SearchIndex(connection, lambda: chain(customers.all(), skipped.all()))
    customers, skipped = Customers(connection, index), Skipped(connection, index)
    return customers, skipped, index


@attrs.frozen
class History:
    _connection: sa.Connection

    def add_many(self, events: Iterable[Event]) -> None:
        insert_rows(self._connection, tables.history, map(rows.event_row, events))

    def of_customers(self, customer_ids: Collection[int]) -> list[Event]:
        table = tables.history
        query = table.select().where(any_of(self._connection, table.c.customer_id, customer_ids))
        # Sorted here, because ORDER BY tempts the planner to walk the whole primary key.
        found = sorted(self._connection.execute(query), key=lambda row: row.id)
        return list(map(rows.event_of, found))


class Households(KeyedTable[int, Membership]):
    def __init__(self, connection: sa.Connection) -> None:
        key = attrgetter("customer_id")
        super().__init__(connection, tables.households, key, tuple, Membership._make)

    def of_households(self, household_ids: Collection[int]) -> list[Membership]:
        return self._where_any(self._table.c.household_id, household_ids)

    def mark_due(self, customer_ids: Collection[int]) -> None:
        if customer_ids:
            statement = _MARK_DUE[self._connection.dialect.name]
            run(self._connection, statement, json=json_text.dumps(sorted(customer_ids)))

    def due(self, limit: int) -> list[int]:
        return [number for (number,) in fetch_rows(self._connection, _LOWEST_DUE, most=limit)]

    def clear_due(self, customer_ids: Collection[int]) -> None:
        delete_where(self._connection, _DUE, customer_ids)
