"""The possible duplicates, in memory."""

from collections.abc import Collection

from dedup.adapters.memory.tables import Table, UndoLog
from dedup.domain.matching.rules import likelihood_rank
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


class Suggestions(Table[tuple[LinkKey, LinkKey], Join]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(
            undo,
            lambda pair: (pair.a, pair.b),
            order=lambda pair: [pair.a.order_id],
            link=lambda pair: [pair.a],
        )

    def likeliest(self, offset: int, limit: int | None) -> list[Join]:
        return sorted(self.all(), key=likelihood_rank)[offset:][:limit]

    def remove_of_links(self, keys: Collection[LinkKey]) -> None:
        self.remove_many([(pair.a, pair.b) for pair in self.where("link", keys)])
