"""The bulk path's view of the store's large tables, as the driver's own rows."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import delete_where, fetch_rows, insert_rows, stream_rows
from dedup.adapters.sql.statements import among, listed
from dedup.adapters.store import rows
from dedup.adapters.store.tables import customers, links, orders
from dedup.application.ports.bulk import LinkPage, Row

_CUSTOMERS = customers.select().where(among(customers.c.customer_id))


class _Packer:
    order_row = staticmethod(rows.order_row)
    link_row = staticmethod(rows.link_row)
    link_of = staticmethod(rows.link_of)
    customer_row = staticmethod(rows.customer_row)
    customer_of = staticmethod(rows.customer_of)


@attrs.frozen
class BulkTables:
    _connection: sa.Connection
    packer = _Packer()

    def link_pages(self, size: int) -> Iterator[LinkPage]:
        order_id, last = links.c.order_id, ""
        query = links.select().order_by(order_id, links.c.order_person_id)
        while page := fetch_rows(self._connection, query.where(order_id > last).limit(size)):
            last, last_seat = page[-1][:2]
            rest = query.where(order_id == last, links.c.order_person_id > last_seat)
            page += fetch_rows(self._connection, rest)
            yield LinkPage(list(dict.fromkeys([row[0] for row in page])), page)

    def customer_ids(self) -> Iterator[int]:
        return chain.from_iterable(
            stream_rows(self._connection, sa.select(customers.c.customer_id))
        )

    def customer_rows(self, customer_ids: Collection[int]) -> list[Row]:
        if not customer_ids:
            return []
        return fetch_rows(
            self._connection, _CUSTOMERS, values=listed(self._connection, customer_ids)
        )

    def add_orders(self, rows: Iterable[Row]) -> None:
        insert_rows(self._connection, orders, rows)

    def add_links(self, rows: Iterable[tuple[int, Row]]) -> None:
        placed = (
            (order_id, seat, role, customer_id, identity, data)
            for customer_id, (order_id, seat, role, _, identity, data) in rows
        )
        insert_rows(self._connection, links, placed)

    def add_customers(self, rows: Iterable[tuple[int, Row]]) -> None:
        numbered = ((customer_id, doubt, data) for customer_id, (_, doubt, data) in rows)
        insert_rows(self._connection, customers, numbered)

    def remove_customers(self, customer_ids: Collection[int]) -> None:
        delete_where(self._connection, customers.c.customer_id, customer_ids)
