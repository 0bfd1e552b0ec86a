"""The erasures and the access log, in memory."""

from dedup.adapters.memory.tables import Table, UndoLog
from dedup.application.ports.privacy import AccessFilter
from dedup.application.ports.records import Access
from dedup.domain.model.orders import LinkKey
from dedup.domain.privacy.erasures import Erasure


class Erasures(Table[tuple[LinkKey, str], Erasure]):
    def __init__(self, undo: UndoLog) -> None:
        super().__init__(
            undo, lambda erasure: erasure.entry, order=lambda erasure: [erasure.key.order_id]
        )

    def seat_blocks(self) -> list[Erasure]:
        return [erasure for erasure in self.all() if erasure.blocks_seat]


class AccessLog:
    def __init__(self, undo: UndoLog) -> None:
        self._table = Table[int, tuple[int, Access]](undo, lambda row: row[0])

    def add(self, access: Access) -> None:
        self._table.add_many([(self._table.count(), access)])

    def operators(self) -> set[str]:
        return {access.operator for _, access in self._table.all()}

    def newest(self, offset: int, limit: int, only: AccessFilter | None = None) -> list[Access]:
        wanted = only or AccessFilter()
        found = [access for _, access in self._table.all() if _passes(access, wanted)]
        return found[::-1][offset : offset + limit]


def _passes(access: Access, only: AccessFilter) -> bool:
    listed = f", {access.subject}, "
    return (
        (only.subjects is None or any(f", {name}, " in listed for name in only.subjects))
        and (only.operators is None or access.operator in only.operators)
        and only.action in (None, access.action)
        and (only.since is None or access.at >= only.since)
        and (only.before is None or access.at < only.before)
    )
