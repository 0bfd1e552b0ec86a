"""An analytics database in memory, for tests."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nsmallest
from operator import attrgetter
from threading import Lock

import attrs

from dedup.application.ports.reporting import OrderColumns
from dedup.application.ports.sink import AnalyticsOrder, Delivery, Pairing
from dedup.application.report.pages import columns_of


class MemorySink:
    def __init__(self) -> None:
        self._lock = Lock()
        self._pairing: Pairing | None = None
        self._orders: dict[str, AnalyticsOrder] = {}
        # Deleted orders stay here, so that a late delivery cannot bring one back.
        self._versions: dict[str, int] = {}
        # The order whose delivery last claimed each retired id.
        self._owners: dict[int, str] = {}

    def pairing(self) -> Pairing | None:
        return self._pairing

    def pair(self, pairing: Pairing) -> None:
        with self._lock:
            self._pairing = pairing

    def deliver(self, deliveries: Sequence[Delivery]) -> None:
        with self._lock:
            for delivery in sorted(deliveries, key=attrgetter("version")):
                if delivery.version >= self._versions.get(delivery.order_id, delivery.version):
                    self._take(delivery)

    def read(self, order_ids: Collection[str]) -> Mapping[str, AnalyticsOrder]:
        with self._lock:
            return {key: self._with_own_ids(key) for key in order_ids if key in self._orders}

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        with self._lock:
            later = [key for key in self._orders if order_id is None or key > order_id]
        return nsmallest(limit, later)

    def tabulate(self, *, in_full: bool) -> Iterator[OrderColumns]:
        with self._lock:
            orders = dict(self._orders)
        yield columns_of(orders)

    def _take(self, delivery: Delivery) -> None:
        order_id, version, order = delivery
        if order_id in self._orders:
            for retired_id, _ in self._with_own_ids(order_id).retired_ids:
                del self._owners[retired_id]
            del self._orders[order_id]
        self._versions[order_id] = version
        customer_ids: list[int | None] = []
        if order is not None:
            self._orders[order_id] = order
            customer_ids = [order.customer_id, *(person.customer_id for person in order.people)]
            for retired_id, customer_id in order.retired_ids:
                customer_ids += (retired_id, customer_id)
                if self._versions[self._owners.get(retired_id, order_id)] <= version:
                    self._owners[retired_id] = order_id
        if self._pairing is not None:
            self._pairing = attrs.evolve(
                self._pairing,
                version=max(self._pairing.version, version),
                customer_id=max([self._pairing.customer_id, *filter(None, customer_ids)]),
            )

    def _with_own_ids(self, order_id: str) -> AnalyticsOrder:
        order = self._orders[order_id]
        own = tuple(pair for pair in order.retired_ids if self._owners.get(pair[0]) == order_id)
        return attrs.evolve(order, retired_ids=own)
