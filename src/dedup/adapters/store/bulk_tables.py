"""The bulk path's view of the store's large tables, as the driver's own rows."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import delete_where, fetch_rows, insert_rows, stream_rows
from dedup.adapters.sql.statements import among, listed
from dedup.adapters.store import key_index, rows
from dedup.adapters.store.search_index import SearchIndex
from dedup.adapters.store.tables import customers, links, match_keys, orders
from dedup.application.ports.bulk import LinkPage, Row
from dedup.domain.search.terms import Entry

_CUSTOMERS = customers.select().where(among(customers.c.customer_id))


class _Packer:
    order_row = staticmethod(rows.order_row)
    link_row = staticmethod(rows.link_row)
    link_of = staticmethod(rows.link_of)
    customer_row = staticmethod(rows.customer_row)
    customer_of = staticmethod(rows.customer_of)
    key_rows = staticmethod(key_index.key_rows)
    key_checksum = staticmethod(key_index.key_checksum)


@attrs.frozen
class BulkTables:
    _connection: sa.Connection
    _search_index: SearchIndex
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

    def key_checksum(self) -> int:
        return self.packer.key_checksum(stream_rows(self._connection, match_keys.select()))

    def add_orders(self, rows: Iterable[Row]) -> None:
        insert_rows(self._connection, orders, rows)

    def add_keys(self, rows: Iterable[Row]) -> None:
        insert_rows(self._connection, match_keys, rows)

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

    def change_search_terms(self, added: Collection[Entry], removed: Collection[Entry]) -> None:
        self._search_index.change(added, removed)
