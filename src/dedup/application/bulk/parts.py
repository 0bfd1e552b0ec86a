"""Sorts batches of links into parts from which no match leads further."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial
from itertools import chain, count

import attrs

from dedup.application.bulk import link_batches
from dedup.application.bulk.link_batches import LinkBatch, PackedLinks, Packing
from dedup.application.ports.bulk import LinkPage, Row
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.partition import Partition
from dedup.domain.model.decisions import Docket
from dedup.domain.model.orders import LinkKey

# About how many links one task works on. It sets a worker's memory.
LINKS_A_TASK = 10_000
# Every batch gives a piece to every part, so their number must not grow for ever.
_MOST_PARTS = 1_000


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

    def unpack(self) -> tuple[Part, dict[LinkKey, int]]:
        """Return the part, and where each of its arrivals stands among all the arrivals."""
        packer, links, changes, positions = self.packing.packer, [], LinkChanges(), {}
        customers = {found.id: found for found in map(packer.customer_of, self._customers)}
        for kind, row, position in chain.from_iterable(map(pickle.loads, self._pieces)):
            link = packer.link_of(row)
            if kind == link_batches.ARRIVED:
                links.append(link)
                changes.arrived.append(link)
                positions[link.key] = position
            elif kind == link_batches.STORED:
                links.append(link)
            elif kind in (link_batches.EDITED, link_batches.REREAD, link_batches.REPLACED):
                changes.replaced.append(link)
                changes.edited.update([link.key] if kind != link_batches.REPLACED else ())
                changes.reread.update([link.key] if kind == link_batches.REREAD else ())
            else:
                changes.depart(link, kind)
        blocks = Blocks(links, self.packing.matcher.keys)
        part = Part(blocks, changes, customers, self._docket, self._retired, self.overused_keys)
        return part, positions

    def provisional_ids(self) -> Iterator[int]:
        """Yield negative ids that no other part uses."""
        return count(-self.offset - 1, -1)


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
        self._noted: list[tuple[int, str | int]] = []
        self.size = self.arrivals = 0
        # The fraction of the parts that has been given out.
        self.given_out = 0.0
        # Once the parts have been given out: the customers that their links had.
        self.customer_ids = array("q")
        self.overused_keys: Set[str] = frozenset()

    def add(self, batch: LinkBatch) -> None:
        self._batches.put([(self.size, batch.links)])
        self._buckets.put(batch.buckets)
        self._noted += batch.noted
        self.size += batch.size
        self.arrivals += batch.arrivals

    def add_stored(self, look_at: Callable[[LinkPage], object] = lambda page: None) -> None:
        """Add the store's links as they are."""

        def tasks() -> Iterator[Callable[[], LinkBatch]]:
            for page in self._uow.bulk.link_pages(LINKS_A_TASK):
                look_at(page)
                yield partial(_stored_batch, self.packing, page.rows)

        for batch in self._workspace.run(tasks()):
            self.add(batch)

    def __iter__(self) -> Iterator[PackedPart]:
        number_of_parts = min(self.size // LINKS_A_TASK + 1, _MOST_PARTS)
        joined, self.overused_keys = self._find_edges()
        pieces, sizes = self._workspace.spool(), [0] * number_of_parts
        customers_in: dict[int, array[int]] = defaultdict(lambda: array("q"))
        noted_in: dict[int, set[str | int]] = defaultdict(set)
        for node, noted in self._noted:
            noted_in[joined.root(node) % number_of_parts].add(noted)
        first_position = 0
        for kinds, rows, nodes, customer_ids in self._packed_batches():
            entries: dict[int, list[tuple[str, Row, int]]] = defaultdict(list)
            numbers = [joined.root(node) % number_of_parts for node in nodes]
            for number, entry in zip(numbers, zip(kinds, rows, count(first_position)), strict=True):
                entries[number].append(entry)
            for number, customer_id in set(zip(numbers, customer_ids, strict=True)):
                customers_in[number].extend([customer_id] if customer_id else ())
            for number, piece in entries.items():
                sizes[number] += len(piece)
            pieces.put((number, pickle.dumps(piece)) for number, piece in entries.items())
            first_position += kinds.count(link_batches.ARRIVED)
        del joined
        for number in range(number_of_parts):
            ids = sorted(set(customers_in.pop(number, ())))
            self.customer_ids.extend(ids)
            self.given_out = number / number_of_parts
            yield PackedPart(
                self.packing,
                self.overused_keys,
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
        for kinds, rows, _, _ in self._packed_batches() if self.arrivals else ():
            yield from rows[: kinds.count(link_batches.ARRIVED)]

    def _packed_batches(self) -> Iterator[PackedLinks]:
        return map(pickle.loads, self._batches.in_order())

    def _find_edges(self) -> tuple[Partition[int], set[str]]:
        at_once = max(1, link_batches.KEY_BUCKETS * LINKS_A_TASK // max(self.size, LINKS_A_TASK))

        def buckets_from(first: int) -> list[bytes]:
            return [piece for n in range(first, first + at_once) for piece in self._buckets.get(n)]

        tasks = (
            partial(link_batches.find_edges, self.packing.matcher, buckets_from(first))
            for first in range(0, link_batches.KEY_BUCKETS, at_once)
        )
        joined, overused_keys = Partition[int](), set[str]()
        for nodes, overused in self._workspace.run(tasks):
            for a, b in zip(nodes[::2], nodes[1::2], strict=True):
                joined.join(a, [b])
            overused_keys.update(overused)
        self._buckets.close()
        return joined, overused_keys


def _stored_batch(packing: Packing, rows: Sequence[Row]) -> LinkBatch:
    return packing.pack(LinkChanges(), [(packing.packer.link_of(r), r) for r in rows])
