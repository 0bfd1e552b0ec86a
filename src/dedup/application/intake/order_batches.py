"""Any number of orders, in batches, of which only a few are in memory at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self

from dedup.application.bulk import parts
from dedup.application.intake.arrivals import in_batches, people_on
from dedup.application.ports.workspace import Spool
from dedup.domain.model.orders import IncomingOrder


class OrderBatch(NamedTuple):
    ids: list[str]
    people: int
    unpack: Callable[[], list[IncomingOrder]]

    @classmethod
    def of(cls, orders: Sequence[IncomingOrder]) -> Self:
        ids = [order.id for order in orders]
        return cls(ids, sum(map(people_on, orders)), partial(list, orders))

    def packed(self) -> Self:
        """Return it in a form that is cheap to pass on, since only `unpack` reads the orders."""
        return self._replace(unpack=partial(pickle.loads, pickle.dumps(self.unpack())))


class OrderBatches:
    """Orders in the sequence in which they came. With no spool, they stay in memory."""

    def __init__(self, spool: Spool | None = None) -> None:
        self._spool = spool
        # None stands for a batch that is on the spool.
        self._kept: list[OrderBatch | None] = []
        self.people = 0

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[OrderBatch]:
        return map(self._get, range(len(self)))

    def add(self, batch: OrderBatch) -> None:
        self.people += batch.people
        self._kept.append(batch)
        if self._spool:
            self._spool.put([(len(self) - 1, pickle.dumps(batch))])
            self._kept[-1] = None

    def add_orders(self, orders: Iterable[IncomingOrder]) -> Self:
        for batch in map(OrderBatch.of, in_batches(orders, parts.LINKS_PER_TASK)):
            packed = None
            # A company's own source may put anything into an order's details.
            with suppress(pickle.PicklingError, TypeError, AttributeError, RecursionError):
                packed = self._spool and batch.packed()
            if packed:
                self.add(packed)
            else:
                self.people += batch.people
                self._kept.append(batch)
        return self

    def orders(self, first_batch: int = 0) -> Iterator[IncomingOrder]:
        for number in range(first_batch, len(self)):
            yield from self._get(number).unpack()

    def _get(self, number: int) -> OrderBatch:
        batch = self._kept[number]
        if batch is None:
            assert self._spool
            batch = pickle.loads(self._spool.get(number)[0])
        return batch
