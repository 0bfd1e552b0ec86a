"""The store's large tables as rows, which other processes can make and read without the store."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

from dedup.application.ports.records import OrderRecord
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import OrderLink

# Only the store and its packer know what is in it.
Row: TypeAlias = Any


class Packer(Protocol):
    """Turns values into rows, and back. It does no I/O, and can be pickled."""

    def order_row(self, record: OrderRecord, /) -> Row: ...

    def link_row(self, link: OrderLink, /) -> Row: ...

    def link_of(self, row: Row, /) -> OrderLink: ...

    def customer_row(self, customer: Customer, /) -> Row: ...

    def customer_of(self, row: Row, /) -> Customer: ...


class LinkPage(NamedTuple):
    """All the links of some orders."""

    order_ids: list[str]
    rows: list[Row]


class BulkTables(Protocol):
    @property
    def packer(self) -> Packer: ...

    def link_pages(self, size: int) -> Iterator[LinkPage]:
        """Yield every link, about `size` at a time."""

    def customer_ids(self) -> Iterator[int]: ...

    def customer_rows(self, customer_ids: Collection[int]) -> list[Row]: ...

    def add_orders(self, rows: Iterable[Row]) -> None: ...

    def add_links(self, rows: Iterable[tuple[int, Row]]) -> None:
        """Insert each row with the customer id that stands before it."""

    def add_customers(self, rows: Iterable[tuple[int, Row]]) -> None:
        """Insert each row under the id that stands before it, and leave the search index."""

    def remove_customers(self, customer_ids: Collection[int]) -> None:
        """Remove them, and leave the search index."""
