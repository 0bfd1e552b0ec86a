"""Where orders come from."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol, runtime_checkable

from dedup.domain.model.orders import IncomingOrder


class Change(NamedTuple):
    order_id: str
    modified_at: datetime


class OrderSource(Protocol):
    """A read-only view of the exchange database. Any method may raise `Unavailable`."""

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        """Yield, in pages and oldest first, the orders modified at or after the moment.

        None means all orders. Times carry a zone. Yielding earlier orders too does no harm, and
        is needed where the source's clock repeats an hour. The caller may take minutes over a page.
        """

    def read(self, order_ids: Collection[str]) -> Sequence[IncomingOrder]:
        """Return those that exist, each with its people and items as of one instant."""

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        """Return the next order ids in the source's own key order; None starts at the first."""


@runtime_checkable
class HasOptionalParts(Protocol):
    """A source that may lack some tables or columns. Losing one that it had is an outage."""

    def require_parts(self, parts: Collection[str]) -> None:
        """Raise `Unavailable` from any later read that misses one of these."""

    def known_parts(self) -> frozenset[str]:
        """Name the parts that it has been seen with, or was told to require."""
