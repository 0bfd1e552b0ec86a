"""Brings all the holders of each match key together, and finds who among them could match.

Each identity is a node of a graph, and each two that could match have an edge. Keys are divided
into buckets by their hash, so a bucket also gives one range of the store's key index.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import Final, NamedTuple, TypeAlias

import msgspec
from xxhash import xxh3_64_intdigest

from dedup.application.ports.keys import HASHES, KeyIndex, KeyRow, key_hash
from dedup.domain.matching.blocking import MatchKeys, finds_candidates, is_of_key_fields, overuse_of
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.parts import edges_under
from dedup.domain.matching.spellings import LinkOutline, Outline, by_identity, outlines_of
from dedup.domain.model.links import Identity, OrderLink, identity_of
from dedup.domain.normalisation.memo import Memo

BUCKETS: Final = 256
_HASHES_PER_BUCKET = HASHES.stop // BUCKETS

# A key's row, the key, and the holder's encoded outlines if `edges_under` may ask for them.
_Holding: TypeAlias = tuple[int, str, str, bytes]
_encode = msgspec.msgpack.Encoder().encode
_decode_holdings = msgspec.msgpack.Decoder(list[_Holding]).decode
_decode_outlines = msgspec.msgpack.Decoder(list[LinkOutline]).decode
_decode_rows = msgspec.msgpack.Decoder(list[KeyRow]).decode
_HASH, _ROW = itemgetter(0), itemgetter(0, 1)


class KeyRange(NamedTuple):
    """All that the key index should hold in a range of hashes."""

    hashes: range
    encoded_rows: bytes

    def differences(self, index: KeyIndex) -> tuple[list[KeyRow], list[KeyRow]]:
        """Return the rows to remove from the index, and then those to add."""
        rows, stored = _decode_rows(self.encoded_rows), Counter(index.rows_in(self.hashes))
        if not stored:
            return [], rows
        # One that is there twice goes, and comes back once.
        missing = [row for row in rows if stored.get(row) != 1]
        return list(stored.keys() - set(rows).difference(missing)), missing

    def mend(self, index: KeyIndex) -> None:
        surplus, missing = self.differences(index)
        index.remove_many(surplus)
        index.add_many(missing)


class Edges(NamedTuple):
    """What some buckets' keys say."""

    # Each two nodes in turn have an edge.
    nodes: "array[int]"
    overused_keys: set[str]
    keys: KeyRange


def node_of(identity: Identity) -> int:
    # Two identities with one hash only share a part, which does no harm.
    return xxh3_64_intdigest(identity.text.encode())


def buckets_of(links: Iterable[OrderLink], match_keys: MatchKeys) -> list[tuple[int, bytes]]:
    """Return each bucket's number, with what these links put into it."""
    buckets = defaultdict[int, list[_Holding]](list)
    for identity, own in by_identity(links).items():
        text, outlines = identity.text, _encode(outlines_of(own))
        for key in match_keys.of(identity, own):
            hashed = key_hash(key)
            holding = hashed, text, key, outlines if is_of_key_fields(key) else b""
            buckets[hashed // _HASHES_PER_BUCKET].append(holding)
    return [(number, _encode(holdings)) for number, holdings in buckets.items()]


def find_edges(matcher: Matcher, buckets: range, pieces: Iterable[bytes]) -> Edges:
    """Go through all that the batches have put into some buckets. This is a worker's task."""
    holdings = sorted(chain.from_iterable(map(_decode_holdings, pieces)), key=_HASH)
    hashes = HASHES[buckets.start * _HASHES_PER_BUCKET : buckets.stop * _HASHES_PER_BUCKET]
    rows = _encode(list(dict.fromkeys(map(_ROW, holdings))))
    edges = Edges(array("Q"), set(), KeyRange(hashes, rows))
    for _, of_one_key in groupby(holdings, _HASH):
        encoded: dict[str, list[bytes]] = {}
        for _, text, key, outlines in of_one_key:  # noqa: B007
            encoded.setdefault(text, []).append(outlines)
        if len(encoded) > 1:
            _add_edges(edges, matcher, key, encoded)
    return edges


def _add_edges(edges: Edges, matcher: Matcher, key: str, encoded: dict[str, list[bytes]]) -> None:
    def outline_of(holder: Identity) -> Outline:
        return Outline(holder, [*chain.from_iterable(map(_decode_outlines, encoded[holder.text]))])

    holders, overused = list(map(identity_of, encoded)), edges.overused_keys
    overused.update(overuse_of(key, holders))
    if finds_candidates(key, overused):
        outlines = Memo(outline_of).__getitem__
        for pair in edges_under(key, holders, matcher.comparer, outlines, overused):
            edges.nodes.extend(map(node_of, pair))
