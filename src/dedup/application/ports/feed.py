"""The part of the store that holds the change feed."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, Protocol

from dedup.domain.lifecycle.feed import Notice


class FeedEntry(NamedTuple):
    # Rises, and may skip numbers.
    position: int
    # A random number. After a restore, a position is given out again with another stamp.
    stamp: int
    at: datetime
    notice: Notice


class Feed(Protocol):
    """Only the one writer appends, so entries become visible in the order of their positions."""

    def append(self, notices: Iterable[Notice], at: datetime, stamp: int) -> None: ...

    def starting_at(self, position: int, limit: int) -> list[FeedEntry]:
        """Return the entries at this position and after it, oldest first."""

    def newest(self) -> FeedEntry | None: ...

    def remove_up_to(self, position: int) -> None:
        """Remove the entries at this position and before it. No position is used again."""
