"""Any number of orders, in bundles, of which only a few are in memory at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self

from dedup.application.bulk import parts
from dedup.application.intake.arrivals import in_batches, people_on
from dedup.application.ports.workbench import Pile
from dedup.domain.model.orders import IncomingOrder


class Bundle(NamedTuple):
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


class Bundles:
    """Orders in the sequence in which they came. With no pile, they stay in memory."""

    def __init__(self, pile: Pile | None = None) -> None:
        self._pile = pile
        # None stands for a bundle that is on the pile.
        self._kept: list[Bundle | None] = []
        self.people = 0

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[Bundle]:
        return map(self._get, range(len(self)))

    def add(self, bundle: Bundle) -> None:
        self.people += bundle.people
        self._kept.append(bundle)
        if self._pile:
            self._pile.put([(len(self) - 1, pickle.dumps(bundle))])
            self._kept[-1] = None

    def add_orders(self, orders: Iterable[IncomingOrder]) -> Self:
        for bundle in map(Bundle.of, in_batches(orders, parts.LINKS_A_TASK)):
            packed = None
            # A company's own source may put anything into an order's details.
            with suppress(pickle.PicklingError, TypeError, AttributeError, RecursionError):
                packed = self._pile and bundle.packed()
            if packed:
                self.add(packed)
            else:
                self.people += bundle.people
                self._kept.append(bundle)
        return self

    def orders(self, first_bundle: int = 0) -> Iterator[IncomingOrder]:
        for number in range(first_bundle, len(self)):
            yield from self._get(number).unpack()

    def _get(self, number: int) -> Bundle:
        bundle = self._kept[number]
        if bundle is None:
            assert self._pile
            bundle = pickle.loads(self._pile.get(number)[0])
        return bundle
