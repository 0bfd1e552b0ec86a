"""The bulk path's view of a store in memory, whose rows are the values themselves."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import TypeVar

import attrs

from dedup.adapters.memory import repositories
from dedup.application.ports.bulk import LinkPage, Row

T = TypeVar("T")


class _Packer:
    def _itself(self, value: T) -> T:
        return value

    order_row = link_row = link_of = customer_row = customer_of = _itself


@attrs.frozen
class BulkTables:
    _orders: repositories.Orders
    _links: repositories.Links
    _customers: repositories.Customers
    packer = _Packer()

    def link_pages(self, size: int) -> Iterator[LinkPage]:
        page = LinkPage([], [])
        for order_id, links in groupby(self._links.all(), lambda link: link.key.order_id):
            if len(page.rows) >= size:
                yield page
                page = LinkPage([], [])
            page.order_ids.append(order_id)
            page.rows.extend(links)
        yield page

    def customer_ids(self) -> Iterator[int]:
        return iter(list(self._customers.rows))

    def customer_rows(self, customer_ids: Collection[int]) -> list[Row]:
        return list(self._customers.get_many(customer_ids).values())

    def add_orders(self, rows: Iterable[Row]) -> None:
        self._orders.add_many(rows)

    def add_links(self, rows: Iterable[tuple[int, Row]]) -> None:
        self._links.add_many(link.of_customer(customer_id) for customer_id, link in rows)

    def add_customers(self, rows: Iterable[tuple[int, Row]]) -> None:
        self._customers.add_many(attrs.evolve(row, id=customer_id) for customer_id, row in rows)

    def remove_customers(self, customer_ids: Collection[int]) -> None:
        self._customers.remove_many(customer_ids)
