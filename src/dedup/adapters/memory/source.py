"""An exchange database in memory, for tests."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from heapq import nsmallest
from threading import Lock

from dedup.application.ports.source import Change
from dedup.domain.model.orders import IncomingOrder

_PAGE = 1000
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class MemorySource:
    """An order without `modified_at` is older than any other, so only a full pass finds it."""

    def __init__(self, orders: Iterable[IncomingOrder] = ()) -> None:
        self._lock = Lock()
        self._orders: dict[str, IncomingOrder] = {}
        self.put(orders)

    def put(self, orders: Iterable[IncomingOrder]) -> None:
        """Insert or replace."""
        by_id = {order.id: order for order in orders}
        with self._lock:
            self._orders.update(by_id)

    def remove(self, order_ids: Iterable[str]) -> None:
        order_ids = list(order_ids)
        with self._lock:
            for order_id in order_ids:
                self._orders.pop(order_id, None)

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        with self._lock:
            times = [(order.modified_at or _NEVER, order.id) for order in self._orders.values()]
        recent = sorted(pair for pair in times if moment is None or pair[0] >= moment)
        for start in range(0, len(recent), _PAGE):
            yield [Change(order_id, at) for at, order_id in recent[start : start + _PAGE]]

    def read(self, order_ids: Collection[str]) -> Sequence[IncomingOrder]:
        with self._lock:
            return [self._orders[key] for key in dict.fromkeys(order_ids) if key in self._orders]

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        with self._lock:
            later = [key for key in self._orders if order_id is None or key > order_id]
        return nsmallest(limit, later)
