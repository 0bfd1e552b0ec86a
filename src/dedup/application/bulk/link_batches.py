"""Some orders' links, packed for the disk, with the keys by which they meet other links."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import attrs
import msgspec
from xxhash import xxh3_64_intdigest

from dedup.application.ports.bulk import Packer, Row
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import sought_by
from dedup.domain.matching.blocking import (
    family_of,
    finds_candidates,
    is_of_key_fields,
    overuse_of,
)
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.parts import Outline, edges_under, outline_of
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.links import Identity, OrderLink

# What a link is to the regrouping. Any other kind is the cause for which it has left its order.
ARRIVED: Final = "arrived"
STORED: Final = "stored"
EDITED: Final = "edited"
REREAD: Final = "reread"
REPLACED: Final = "replaced"

# All the holders of a key meet in one of this many buckets.
KEY_BUCKETS: Final = 256
# Begins a key that matches nobody, but keeps its holders in one part: a customer, say.
_BINDING = "="

# A bucket's keys; the identity that holds each; and the outlines that `edges_under` may ask for.
_Bucket: TypeAlias = tuple[list[str], list[str], dict[str, bytes]]
_encode = msgspec.msgpack.Encoder().encode
_decode_bucket = msgspec.msgpack.Decoder(_Bucket).decode
_decode_outlines = msgspec.msgpack.Decoder(list[Outline]).decode


class LinkBatch(NamedTuple):
    """Some links, ready for the disk. The first three fields have an entry for each."""

    # A pickled list of each link's kind and row.
    links: bytes
    # A hash of its identity, which is its node in the graph of possible matches.
    nodes: "array[int]"
    # Zero where it has none.
    customer_ids: "array[int]"
    # (bucket's number, this batch's keys in it)
    buckets: list[tuple[int, bytes]]
    # (link's position, a decision that it may be in), and (position, the order that it has left)
    decisions: list[tuple[int, int]]
    left_orders: list[tuple[int, str]]


class Edges(NamedTuple):
    """What some buckets' keys say."""

    # Each two nodes in turn belong in one part.
    nodes: "array[int]"
    overused_keys: set[str]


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
        decided = list(self._decided(links, len(changes.arrived)))
        return LinkBatch(
            pickle.dumps([(kind, row) for kind, _, row in entries]),
            array("Q", [_node("|".join(link.snapshot.identity)) for link in links]),
            array("q", [link.customer_id or 0 for link in links]),
            self._buckets(current, _bindings(links, changes, decided)),
            decided,
            [(at, links[at].key.order_id) for at in range(len(current), len(links))],
        )

    def _decided(self, links: Sequence[OrderLink], arrivals: int) -> Iterator[tuple[int, int]]:
        """Yield a link's position with each decision that it may be in."""
        for at, link in enumerate(links if self.decided else ()):
            sought = sought_by(link.snapshot.identity) if at < arrivals else None
            for key in filter(None, (link.key.order_id, sought)):
                yield from ((at, number) for number in self.decided.get(key, ()))

    def _buckets(
        self, links: Iterable[OrderLink], bindings: Iterable[tuple[str, Identity]]
    ) -> list[tuple[int, bytes]]:
        buckets: dict[int, _Bucket] = defaultdict(lambda: ([], [], {}))
        for identity, own in by_identity(links).items():
            text, outlined = "|".join(identity), _encode(list(map(outline_of, own)))
            for key in self.matcher.keys.of(identity, own):
                keys, holders, outlines = buckets[_bucket_of(key)]
                keys.append(key)
                holders.append(text)
                if is_of_key_fields(key):
                    outlines[text] = outlined
        for key, identity in bindings:
            keys, holders, _ = buckets[_bucket_of(key)]
            keys.append(key)
            holders.append("|".join(identity))
        return [(number, _encode(bucket)) for number, bucket in buckets.items()]


def find_edges(matcher: Matcher, buckets: Iterable[bytes]) -> Edges:
    """Return the pairs of identities that must be grouped together, for some buckets of keys."""
    first: dict[str, str] = {}
    shared: dict[str, set[str]] = {}
    outlines: dict[str, list[bytes]] = defaultdict(list)
    for keys, holders, outlined in map(_decode_bucket, buckets):
        for key, text, earlier in zip(
            keys, holders, map(first.setdefault, keys, holders), strict=True
        ):
            if earlier != text:
                shared.setdefault(key, {earlier}).add(text)
        for text, encoded in outlined.items():
            outlines[text].append(encoded)

    def outlines_of(identity: Identity) -> Iterator[Outline]:
        for encoded in outlines["|".join(identity)]:
            yield from _decode_outlines(encoded)

    edges = Edges(array("Q"), set())
    for key, texts in shared.items():
        if key.startswith(_BINDING):
            one, *others = map(_node, texts)
            edges.nodes.extend(node for other in others for node in (one, other))
            continue
        identities = [Identity._make(text.split("|")) for text in texts]
        edges.overused_keys.update(overuse_of(key, identities))
        if finds_candidates(key, edges.overused_keys):
            for pair in edges_under(
                key, identities, matcher.comparer, outlines_of, edges.overused_keys
            ):
                edges.nodes.extend([_node("|".join(identity)) for identity in pair])
    return edges


def _bucket_of(key: str) -> int:
    # A birth date's keys stay together, so that they need their holders' outlines only once.
    return xxh3_64_intdigest(family_of(key).encode()) % KEY_BUCKETS


def _node(identity: str) -> int:
    # Two identities with one hash only share a part, which does no harm.
    return xxh3_64_intdigest(identity.encode())


def _bindings(
    links: Sequence[OrderLink], changes: LinkChanges, decided: Iterable[tuple[int, int]]
) -> Iterator[tuple[str, Identity]]:
    """Bind a customer's links, those of a decision, and a seat's old and new holder."""
    vacated = {link.key for link, _ in changes.departed}
    for link in links:
        if link.customer_id:
            yield f"{_BINDING}c{link.customer_id}", link.snapshot.identity
        if link.key in vacated:
            yield f"{_BINDING}s{link.key}", link.snapshot.identity
    for at, number in decided:
        yield f"{_BINDING}d{number}", links[at].snapshot.identity
