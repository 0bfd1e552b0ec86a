"""Sorts lots of links into parts from which no match leads further."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import attrs

from dedup.application.bulk import lots
from dedup.application.bulk.lots import Lot, PackedLinks, Packing
from dedup.application.ports.bulk import LinkPage, Row
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workbench import Workbench
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Before
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.partition import Partition
from dedup.domain.model.decisions import Docket
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey

# About how many links one task works on. It sets a worker's memory.
LINKS_A_TASK = 10_000
# Every lot gives a piece to every part, so their number must not grow for ever.
_MOST_PARTS = 1_000


class Part(NamedTuple):
    # As they are now: the stored ones, and the arrivals.
    links: list[OrderLink]
    changes: LinkChanges
    before: Before
    # Where each arrival stands among all the arrivals.
    positions: dict[LinkKey, int]


@attrs.frozen
class PackedPart:
    """Many small parts in one, with all that the store holds about them. It can go to a worker."""

    packing: Packing
    overused_keys: Set[str]
    # How many links the parts before it have.
    offset: int
    _pieces: list[bytes]
    _customers: list[Row]
    _docket: Docket
    _retired: list[RetiredId]

    def unpack(self) -> Part:
        packer = self.packing.packer
        customers = {found.id: found for found in map(packer.customer_of, self._customers)}
        part = Part([], LinkChanges(), Before(customers, self._docket, self._retired), {})
        for kind, row, position in chain.from_iterable(map(pickle.loads, self._pieces)):
            link = packer.link_of(row)
            if kind == lots.ARRIVED:
                part.links.append(link)
                part.changes.arrived.append(link)
                part.positions[link.key] = position
            elif kind == lots.STORED:
                part.links.append(link)
            elif kind in (lots.EDITED, lots.REREAD, lots.REPLACED):
                part.changes.replaced.append(link)
                part.changes.edited.update([link.key] if kind != lots.REPLACED else ())
                part.changes.reread.update([link.key] if kind == lots.REREAD else ())
            else:
                part.changes.depart(link, kind)
        return part


class Parts:
    """Takes every link, lot by lot, and then gives them back part by part."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher, bench: Workbench) -> None:
        self._uow, self._bench = uow, bench
        decided = defaultdict(set)
        for number, order_id, sought in uow.decisions.watched():
            decided[order_id].add(number)
            decided[sought].add(number)
        self.packing = Packing(matcher, uow.bulk.packer, dict(decided))
        self._lots, self._shares = bench.pile(), bench.pile()
        self._noted: list[tuple[int, str | int]] = []
        self.size = self.arrivals = 0
        # The fraction of the parts that has been given out.
        self.given_out = 0.0
        # Once the parts have been given out: the customers that their links had.
        self.customer_ids = array("q")

    def add(self, lot: Lot) -> None:
        self._lots.put([(self.size, lot.links)])
        self._shares.put(lot.shares)
        self._noted += lot.noted
        self.size += lot.size
        self.arrivals += lot.arrivals

    def add_stored(self, look_at: Callable[[LinkPage], object] = lambda page: None) -> None:
        """Add the store's links as they are."""

        def tasks() -> Iterator[Callable[[], Lot]]:
            for page in self._uow.bulk.link_pages(LINKS_A_TASK):
                look_at(page)
                yield partial(_stored_lot, self.packing, page.rows)

        for lot in self._bench.run(tasks()):
            self.add(lot)

    def __iter__(self) -> Iterator[PackedPart]:
        number_of_parts = min(self.size // LINKS_A_TASK + 1, _MOST_PARTS)
        joined, overused_keys = self._find_bonds()
        pieces, sizes = self._bench.pile(), [0] * number_of_parts
        customers_in: dict[int, array[int]] = defaultdict(lambda: array("q"))
        noted_in: dict[int, set[str | int]] = defaultdict(set)
        for node, noted in self._noted:
            noted_in[joined.root(node) % number_of_parts].add(noted)
        first_position = 0
        for kinds, rows, nodes, customer_ids in self._packed_lots():
            entries: dict[int, list[tuple[str, Row, int]]] = defaultdict(list)
            numbers = [joined.root(node) % number_of_parts for node in nodes]
            for number, entry in zip(numbers, zip(kinds, rows, count(first_position)), strict=True):
                entries[number].append(entry)
            for number, customer_id in set(zip(numbers, customer_ids, strict=True)):
                customers_in[number].extend([customer_id] if customer_id else ())
            for number, piece in entries.items():
                sizes[number] += len(piece)
            pieces.put((number, pickle.dumps(piece)) for number, piece in entries.items())
            first_position += kinds.count(lots.ARRIVED)
        del joined
        for number in range(number_of_parts):
            ids = sorted(set(customers_in.pop(number, ())))
            self.customer_ids.extend(ids)
            self.given_out = number / number_of_parts
            yield PackedPart(
                self.packing,
                overused_keys,
                sum(sizes[:number]),
                pieces.get(number),
                self._uow.bulk.customer_rows(ids),
                self._uow.decisions.numbered([n for n in noted_in[number] if isinstance(n, int)]),
                self._uow.retired_ids.of_orders(
                    [n for n in noted_in[number] if isinstance(n, str)]
                ),
            )
        pieces.close()

    def arrived_rows(self) -> Iterator[Row]:
        """Yield the arrivals in the order in which they came."""
        for kinds, rows, _, _ in self._packed_lots() if self.arrivals else ():
            yield from rows[: kinds.count(lots.ARRIVED)]

    def _packed_lots(self) -> Iterator[PackedLinks]:
        return map(pickle.loads, self._lots.in_order())

    def _find_bonds(self) -> tuple[Partition[int], set[str]]:
        at_once = max(1, lots.KEY_SHARES * LINKS_A_TASK // max(self.size, LINKS_A_TASK))

        def shares_from(first: int) -> list[bytes]:
            return [piece for n in range(first, first + at_once) for piece in self._shares.get(n)]

        tasks = (
            partial(lots.find_bonds, self.packing.matcher, shares_from(first))
            for first in range(0, lots.KEY_SHARES, at_once)
        )
        joined, overused_keys = Partition[int](), set[str]()
        for nodes, overused in self._bench.run(tasks):
            for a, b in zip(nodes[::2], nodes[1::2], strict=True):
                joined.join(a, [b])
            overused_keys.update(overused)
        self._shares.close()
        return joined, overused_keys


def _stored_lot(packing: Packing, rows: Sequence[Row]) -> Lot:
    return packing.lot(LinkChanges(), [(packing.packer.link_of(r), r) for r in rows])
