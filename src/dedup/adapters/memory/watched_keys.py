"""The keys that attachments depend on, in memory."""

from collections.abc import Collection, Mapping

from dedup.adapters.memory.tables import Table, UndoLog


class WatchedKeys:
    def __init__(self, undo: UndoLog) -> None:
        self._table = Table[str, tuple[str, Collection[str]]](
            undo, lambda row: row[0], watched=lambda row: row[1]
        )

    def orders_watching(self, keys: Collection[str]) -> set[str]:
        return {order_id for order_id, _ in self._table.where("watched", keys)}

    def replace(self, keys_of: Mapping[str, Collection[str]]) -> None:
        self._table.remove_many(keys_of.keys())
        self._table.add_many(row for row in keys_of.items() if row[1])

    def clear(self) -> None:
        self._table.remove_many(list(self._table.rows))
