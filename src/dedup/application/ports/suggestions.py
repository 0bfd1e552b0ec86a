"""Where the store keeps the possible duplicates."""

from collections.abc import Collection, Iterable
from typing import Protocol

from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


class Suggestions(Protocol):
    """Each is a pair of links, the lesser first, and is filed under that first link."""

    def of_orders(self, order_ids: Collection[str]) -> list[Join]:
        """Return those whose first link is on one of the orders."""

    def likeliest(self, offset: int, limit: int | None) -> list[Join]:
        """Return a page by `likelihood_rank`, then by their links. None means no limit."""

    def count(self) -> int: ...

    def add_many(self, pairs: Iterable[Join], /) -> None: ...

    def remove_of_links(self, keys: Collection[LinkKey]) -> None:
        """Remove those whose first link is one of these."""
