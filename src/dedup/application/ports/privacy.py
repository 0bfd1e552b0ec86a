"""The store's erasures and its access log."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple, Protocol

from dedup.application.ports.records import Access
from dedup.domain.privacy.erasures import Erasure


class Erasures(Protocol):
    def add_many(self, erasures: Iterable[Erasure], /) -> None: ...

    def save_many(self, erasures: Collection[Erasure], /) -> None:
        """Replace those with the same `entry`."""

    def of_orders(self, order_ids: Collection[str]) -> list[Erasure]: ...

    def all(self) -> Iterator[Erasure]:
        """Yield them in the order of their `entry`."""

    def seat_blocks(self) -> list[Erasure]:
        """Return those that block a seat, in key order."""


class AccessFilter(NamedTuple):
    """Which entries of the access log are wanted. None lets all through."""

    # An entry must name at least one of these, such as "customer 7" or "link 1001/P2".
    subjects: Collection[str] | None = None
    operators: Collection[str] | None = None
    action: str | None = None
    since: datetime | None = None
    before: datetime | None = None


class AccessLog(Protocol):
    def add(self, access: Access) -> None: ...

    def operators(self) -> set[str]: ...

    def newest(self, offset: int, limit: int, only: AccessFilter | None = None) -> list[Access]: ...
