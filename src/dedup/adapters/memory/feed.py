"""The change feed, in memory."""

from collections.abc import Iterable
from datetime import datetime

from dedup.adapters.memory.tables import Table, UndoLog
from dedup.application.ports.feed import FeedEntry
from dedup.domain.lifecycle.feed import Notice


class Feed:
    def __init__(self, undo: UndoLog) -> None:
        self._table = Table[int, FeedEntry](undo, lambda entry: entry.position)
        self._last_position = 0

    def append(self, notices: Iterable[Notice], at: datetime, stamp: int) -> None:
        for notice in notices:
            self._last_position += 1
            self._table.add_many([FeedEntry(self._last_position, stamp, at, notice)])

    def starting_at(self, position: int, limit: int) -> list[FeedEntry]:
        return self._table.page(position - 1, limit)

    def newest(self) -> FeedEntry | None:
        return self._table.rows.get(max(self._table.rows, default=0))

    def remove_up_to(self, position: int) -> None:
        self._table.remove_many([earlier for earlier in self._table.rows if earlier <= position])
