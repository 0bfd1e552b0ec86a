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

from dedup.application.bulk import link_batches
from dedup.application.bulk.link_batches import LinkBatch, Packing
from dedup.application.ports.bulk import LinkPage, Row
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.key_changes import KeyChanges, key_changes, keys_of
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.partition import Partition
from dedup.domain.model.decisions import Docket
from dedup.domain.model.orders import LinkKey

T = TypeVar("T")

# About how many links one task works on. It sets a worker's memory.
LINKS_A_TASK = 10_000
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

    def unpack(self, *, all_keys: bool = False) -> tuple[Part, dict[LinkKey, Row]]:
        """Return the part, and the rows of its arrivals.

        With `all_keys`, the part has every identity's keys, and counts none as gained or lost.
        """
        packer, staying, changes, rows = self.packing.packer, [], LinkChanges(), {}
        for kind, row in chain.from_iterable(map(pickle.loads, self._pieces)):
            link = packer.link_of(row)
            if kind == link_batches.ARRIVED:
                changes.arrived.append(link)
                rows[link.key] = row
            elif kind == link_batches.STORED:
                staying.append(link)
            elif kind in (link_batches.EDITED, link_batches.REREAD, link_batches.REPLACED):
                changes.replaced.append(link)
                changes.edited.update([link.key] if kind != link_batches.REPLACED else ())
                changes.reread.update([link.key] if kind == link_batches.REREAD else ())
            else:
                changes.depart(link, kind)
        links, match_keys = changes.arrived + staying, self.packing.matcher.keys
        if all_keys:
            keys = KeyChanges(held := keys_of(links, match_keys), held)
        else:
            keys = key_changes(changes, staying, match_keys)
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
        self._decisions: list[tuple[int, int]] = []
        self._left_orders: list[tuple[int, str]] = []
        # These two are known once the first part has been given out.
        self.count = 0
        self.overused_keys: set[str] = set()

    @property
    def size(self) -> int:
        return len(self._nodes)

    def add(self, batch: LinkBatch) -> None:
        self._batches.put([(self.size, batch.links)])
        self._buckets.put(batch.buckets)
        self._decisions += [(self.size + at, number) for at, number in batch.decisions]
        self._left_orders += [(self.size + at, order_id) for at, order_id in batch.left_orders]
        self._nodes += batch.nodes
        self.customer_ids += batch.customer_ids

    def add_stored(self, on_page: Callable[[LinkPage], object] = lambda page: None) -> None:
        """Add the store's links as they are."""

        def tasks() -> Iterator[Callable[[], LinkBatch]]:
            for page in self._uow.bulk.link_pages(LINKS_A_TASK):
                on_page(page)
                yield partial(_stored_batch, self.packing, page.rows)

        for batch in self._workspace.run(tasks()):
            self.add(batch)

    def __iter__(self) -> Iterator[PackedPart]:
        uow, part_of = self._uow, self._part_numbers()
        decisions, left_orders = (
            _by_part(self._decisions, part_of),
            _by_part(self._left_orders, part_of),
        )
        pieces, done = self._workspace.spool(), 0
        for links in map(pickle.loads, self._batches.in_order()):
            in_part = _by_part(enumerate(links), part_of[done : done + len(links)].tolist())
            pieces.put((number, pickle.dumps(piece)) for number, piece in in_part.items())
            done += len(links)
        self._batches.close()
        numbers, customer_ids = np.unique(part_of).tolist(), np.asarray(self.customer_ids)
        self.count = len(numbers)
        for number in numbers:
            yield PackedPart(
                self.packing,
                self.overused_keys,
                pieces.get(number),
                uow.bulk.customer_rows(set(customer_ids[part_of == number].tolist()) - {0}),
                uow.decisions.numbered(set(decisions[number])),
                uow.retired_ids.of_orders(set(left_orders[number])),
            )
        pieces.close()

    def _part_numbers(self) -> NDArray[np.int16]:
        """Say which part each link is in.

        Connected links stay together, and parts are filled in the order in which their links came.
        So they are of one size, and their customers are stored nearly in the order of their ids.
        """
        roots = np.fromiter(map(self._connected().root, self._nodes), np.uint64, self.size)
        _, first, root_of, sizes = np.unique(
            roots, return_index=True, return_inverse=True, return_counts=True
        )
        in_turn, links_before = np.argsort(first), np.empty_like(sizes)
        links_before[in_turn] = np.cumsum(sizes[in_turn]) - sizes[in_turn]
        links_a_part = max(LINKS_A_TASK, self.size // _MOST_PARTS)
        return (links_before // links_a_part).astype(np.int16)[root_of]

    def _connected(self) -> Partition[int]:
        """Join the nodes that could match, and note the overused keys."""
        at_once = max(1, link_batches.KEY_BUCKETS * LINKS_A_TASK // max(self.size, LINKS_A_TASK))

        def buckets_from(first: int) -> list[bytes]:
            return [piece for n in range(first, first + at_once) for piece in self._buckets.get(n)]

        tasks = (
            partial(link_batches.find_edges, self.packing.matcher, buckets_from(first))
            for first in range(0, link_batches.KEY_BUCKETS, at_once)
        )
        joined = Partition[int]()
        for nodes, overused in self._workspace.run(tasks):
            for a, b in zip(nodes[::2], nodes[1::2], strict=True):
                joined.join(a, [b])
            self.overused_keys |= overused
        self._buckets.close()
        return joined


def _by_part(
    values: Iterable[tuple[int, T]], part_of: Sequence[int] | NDArray[np.int16]
) -> dict[int, list[T]]:
    """Sort values, each given after a link's position, by that link's part."""
    in_part = defaultdict(list)
    for at, value in values:
        in_part[int(part_of[at])].append(value)
    return in_part


def _stored_batch(packing: Packing, rows: Sequence[Row]) -> LinkBatch:
    return packing.pack(LinkChanges(), [(packing.packer.link_of(row), row) for row in rows])
