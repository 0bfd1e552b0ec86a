"""Sorts batches of links into parts from which no match leads further."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial
from itertools import chain
from typing import Final, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from dedup.application.bulk.edges import BUCKETS, Edges, KeyRange, find_edges
from dedup.application.bulk.link_batches import (
    ARRIVED,
    EDITED,
    REPLACED,
    REREAD,
    STORED,
    LinkBatch,
    Packing,
)
from dedup.application.ports.bulk import LinkPage, Row
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.partition import Partition
from dedup.domain.model.decisions import Docket
from dedup.domain.model.orders import LinkKey

T = TypeVar("T")

# About how many links one task works on. It sets a worker's memory.
LINKS_PER_TASK = 10_000
# Every batch may give a piece to every part, so their number must not grow for ever.
_MOST_PARTS = 1_000
# Each part numbers its new customers from here, far above any stored id, until ids are given.
FIRST_PROVISIONAL_ID: Final = 2**62


@attrs.frozen
class PackedPart:
    """A part of about one task's size, with all that the store holds about it, for a worker."""

    packing: Packing
    _overused_keys: Set[str]
    _pieces: list[bytes]
    _customers: list[Row]
    _docket: Docket
    _retired: list[RetiredId]

    def unpack(self) -> tuple[Part, dict[LinkKey, Row]]:
        """Return the part, and the rows of its arrivals."""
        packer, links, changes, rows = self.packing.packer, [], LinkChanges(), {}
        with_edges = []
        for (kind, row), has_edges in chain.from_iterable(map(pickle.loads, self._pieces)):
            link = packer.link_of(row)
            if kind in (ARRIVED, STORED):
                links.append(link)
                if has_edges:
                    with_edges.append(link)
                if kind == ARRIVED:
                    changes.arrived.append(link)
                    rows[link.key] = row
            elif kind in (EDITED, REREAD, REPLACED):
                changes.replaced.append(link)
                changes.edited.update([link.key] if kind != REPLACED else ())
                changes.reread.update([link.key] if kind == REREAD else ())
            else:
                changes.depart(link, kind)
        keys = self.packing.matcher.keys.of_each(with_edges)
        customers = {found.id: found for found in map(packer.customer_of, self._customers)}
        stored = customers, self._docket, self._retired, self._overused_keys
        return Part(links, changes, keys, *stored), rows


class Parts:
    """Takes every link, batch by batch, and then gives them back part by part."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher, workspace: Workspace) -> None:
        self._uow, self._workspace = uow, workspace
        decided = defaultdict(set)
        for number, order_id, sought in uow.decisions.watched():
            decided[order_id].add(number)
            decided[sought].add(number)
        self.packing = Packing(matcher, uow.bulk.packer, dict(decided))
        self._batches, self._buckets = workspace.spool(), workspace.spool()
        # As in `LinkBatch`, with positions among all the links.
        self._nodes, self.customer_ids = array("Q"), array("q")
        self._decided_at, self._decisions = array("q"), array("q")
        self._departed_at, self._left_orders = array("q"), list[str]()
        # The nodes that must share a part.
        self._joined = Partition[int]()
        # These two are known once the links are divided.
        self.part_count = 0
        self.overused_keys: set[str] = set()

    @property
    def link_count(self) -> int:
        return len(self._nodes)

    def add(self, batch: LinkBatch) -> None:
        self._batches.put([(self.link_count, batch.links)])
        self._buckets.put(batch.buckets)
        for at, number in batch.decisions:
            self._decided_at.append(self.link_count + at)
            self._decisions.append(number)
        for at, order_id in batch.left_orders:
            self._departed_at.append(self.link_count + at)
            self._left_orders.append(order_id)
        for old, new in batch.handovers:
            self._joined.join(old, [new])
        self._nodes += batch.nodes
        self.customer_ids += batch.customer_ids

    def add_stored(self, on_page: Callable[[LinkPage], object] = lambda page: None) -> None:
        """Add the store's links as they are."""

        def tasks() -> Iterator[Callable[[], LinkBatch]]:
            for page in self._uow.bulk.link_pages(LINKS_PER_TASK):
                on_page(page)
                yield partial(_stored_batch, self.packing, page.rows)

        for batch in self._workspace.run(tasks()):
            self.add(batch)

    def divide(
        self, on_keys: Callable[[KeyRange], object] = lambda keys: None
    ) -> Iterator[PackedPart]:
        """Return the parts. Before that, `on_keys` hears all that the key index should hold."""
        has_edges, customer_ids = self._follow_edges(on_keys), np.asarray(self.customer_ids)
        stored = np.flatnonzero(customer_ids)
        self._join_alike(stored, customer_ids[stored])
        self._join_alike(np.asarray(self._decided_at), np.asarray(self._decisions))
        part_of = self._part_numbers()
        pieces, done = self._workspace.spool(), 0
        for links in map(pickle.loads, self._batches.in_order()):
            here = slice(done, done := done + len(links))
            marked = zip(links, has_edges[here].tolist(), strict=True)
            in_part = _by_part(part_of[here], marked)
            pieces.put((number, pickle.dumps(piece)) for number, piece in in_part.items())
        self._batches.close()
        self.part_count = len(numbers := np.unique(part_of).tolist())
        decisions = _by_part(part_of[self._decided_at], self._decisions)
        left_orders = _by_part(part_of[self._departed_at], self._left_orders)
        return (
            PackedPart(
                self.packing,
                self.overused_keys,
                pieces.get(number),
                self._uow.bulk.customer_rows(set(customer_ids[part_of == number].tolist()) - {0}),
                self._uow.decisions.numbered(set(decisions[number])),
                self._uow.retired_ids.of_orders(set(left_orders[number])),
            )
            for number in numbers
        )

    def _follow_edges(self, on_keys: Callable[[KeyRange], object]) -> NDArray[np.bool]:
        """Join the nodes that could match, and say for each link whether its node has an edge."""
        at_once = max(1, BUCKETS * LINKS_PER_TASK // max(self.link_count, LINKS_PER_TASK))

        def task(buckets: range) -> Callable[[], Edges]:
            pieces = [piece for number in buckets for piece in self._buckets.get(number)]
            return partial(find_edges, self.packing.matcher, buckets, pieces)

        with_edges = array("Q")
        ranges = (range(BUCKETS)[first : first + at_once] for first in range(0, BUCKETS, at_once))
        for nodes, overused, keys in self._workspace.run(map(task, ranges)):
            for a, b in zip(nodes[::2], nodes[1::2], strict=True):
                self._joined.join(a, [b])
            with_edges += nodes
            self.overused_keys |= overused
            on_keys(keys)
        self._buckets.close()
        return np.isin(self._nodes, with_edges)

    def _join_alike(self, positions: NDArray[np.int64], labels: NDArray[np.int64]) -> None:
        """Join the nodes of the links that have one label: a customer's id, say."""
        in_turn = np.argsort(labels)
        nodes, labels = np.asarray(self._nodes)[positions[in_turn]], labels[in_turn]
        for at in np.flatnonzero((labels[:-1] == labels[1:]) & (nodes[:-1] != nodes[1:])):
            self._joined.join(int(nodes[at]), [int(nodes[at + 1])])

    def _part_numbers(self) -> NDArray[np.int16]:
        """Say which part each link is in.

        Joined links stay together, and parts are filled in the order in which their links came.
        So they are of one size, and their customers are stored nearly in the order of their ids.
        """
        roots = np.fromiter(map(self._joined.root, self._nodes), np.uint64, self.link_count)
        self._joined = Partition()
        _, first, root_of, sizes = np.unique(
            roots, return_index=True, return_inverse=True, return_counts=True
        )
        in_turn, links_before = np.argsort(first), np.empty_like(sizes)
        links_before[in_turn] = np.cumsum(sizes[in_turn]) - sizes[in_turn]
        links_per_part = max(LINKS_PER_TASK, self.link_count // _MOST_PARTS)
        return (links_before // links_per_part).astype(np.int16)[root_of]


def _by_part(part_numbers: NDArray[np.int16], values: Iterable[T]) -> dict[int, list[T]]:
    in_part = defaultdict(list)
    for number, value in zip(part_numbers.tolist(), values, strict=True):
        in_part[number].append(value)
    return in_part


def _stored_batch(packing: Packing, rows: Sequence[Row]) -> LinkBatch:
    return packing.pack(LinkChanges(), [(packing.packer.link_of(row), row) for row in rows])
