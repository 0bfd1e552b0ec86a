"""Some orders' links, packed for the disk, with the keys by which they meet other links."""

import pickle
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

import attrs

from dedup.application.bulk.edges import buckets_of, node_of
from dedup.application.ports.bulk import Packer, Row
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import sought_by
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import OrderLink

# The kinds of link in a batch: two that are current, and three for an outdated version of one. A
# link that has left its order has, in place of a kind, the cause for which it left.
ARRIVED: Final = "arrived"
STORED: Final = "stored"
EDITED: Final = "edited"
REREAD: Final = "reread"
REPLACED: Final = "replaced"


class LinkBatch(NamedTuple):
    """Some links, ready for the disk. The first three fields have an entry for each."""

    # A pickled list of each link's kind and row.
    links: bytes
    # Its identity's node.
    nodes: "array[int]"
    # Zero where it has none.
    customer_ids: "array[int]"
    # (bucket's number, this batch's keys in it)
    buckets: list[tuple[int, bytes]]
    # The nodes of the old and the new holder of each seat that has changed hands.
    handovers: list[tuple[int, int]]
    # (link's position, a decision that it may be in), and (position, the order that it has left)
    decisions: list[tuple[int, int]]
    left_orders: list[tuple[int, str]]


@attrs.frozen
class Packing:
    """Makes batches. It can be sent to a worker."""

    matcher: Matcher
    packer: Packer
    # The decisions that have a trace on each order, and those that seek each person.
    decided: Mapping[str, Collection[int]]

    def pack(self, changes: LinkChanges, stored: Sequence[tuple[OrderLink, Row]] = ()) -> LinkBatch:
        """Pack changes, and stored links that stay as they are."""
        row_of = self.packer.link_row
        how = dict.fromkeys(changes.edited, EDITED) | dict.fromkeys(changes.reread, REREAD)
        entries = [(ARRIVED, link, row_of(link)) for link in changes.arrived]
        entries += [(STORED, link, row) for link, row in stored]
        current = [link for _, link, _ in entries]
        entries += [(how.get(link.key, REPLACED), link, row_of(link)) for link in changes.replaced]
        entries += [(cause, link, row_of(link)) for link, cause in changes.departed]
        links = [link for _, link, _ in entries]
        left = {link.key: node_of(link.snapshot.identity) for link, _ in changes.departed}
        return LinkBatch(
            pickle.dumps([(kind, row) for kind, _, row in entries]),
            array("Q", [node_of(link.snapshot.identity) for link in links]),
            array("q", [link.customer_id or 0 for link in links]),
            buckets_of(current, self.matcher.keys),
            [(left[it.key], node_of(it.snapshot.identity)) for it in current if it.key in left],
            list(self._decided(links, len(changes.arrived))),
            [(at, links[at].key.order_id) for at in range(len(current), len(links))],
        )

    def _decided(self, links: Sequence[OrderLink], arrivals: int) -> Iterator[tuple[int, int]]:
        """Yield a link's position with each decision that it may be in."""
        for at, link in enumerate(links if self.decided else ()):
            sought = sought_by(link.snapshot.identity) if at < arrivals else None
            for key in filter(None, (link.key.order_id, sought)):
                yield from ((at, number) for number in self.decided.get(key, ()))
