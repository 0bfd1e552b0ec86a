"""Which identities hold each match key. Keys are stored as 64-bit hashes."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import sqlalchemy as sa
from xxhash import xxh3_64_intdigest

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import fetch_rows, insert_rows
from dedup.adapters.sql.statements import run
from dedup.adapters.store.keyed import among_pairs, listed_pairs
from dedup.adapters.store.rows import identity_of, identity_text
from dedup.adapters.store.tables import match_keys
from dedup.domain.model.links import Identity
from dedup.domain.normalisation.memo import Memo

# A row for each key, in which a line break parts the identities. There is a limit for each, so that
# an agency's thousands of rows are never read.
_HOLDERS = {
    "postgresql": sa.text(
        "SELECT wanted.hash, array_to_string(ARRAY("
        "SELECT identity FROM dedup_match_keys WHERE key_hash = wanted.hash LIMIT :most), chr(10))"
        " FROM unnest(CAST(translate(:hashes, '[]', '{}') AS bigint[])) AS wanted (hash)"
    ),
    "sqlite": sa.text(
        "SELECT wanted.value, (SELECT group_concat(identity, char(10)) FROM"
        " (SELECT identity FROM dedup_match_keys WHERE key_hash = wanted.value LIMIT :most))"
        " FROM json_each(:hashes) AS wanted"
    ),
}
_REMOVE = match_keys.delete().where(among_pairs(match_keys.c.key_hash, match_keys.c.identity))


@attrs.frozen
class KeyIndex:
    _connection: sa.Connection

    def holders(self, keys: Collection[str], limit: int | None) -> dict[str, list[Identity]]:
        if not keys:
            return {}
        key_of = {key_hash(key): key for key in keys}
        query, hashes = _HOLDERS[self._connection.dialect.name], json_text.dumps(sorted(key_of))
        found = fetch_rows(self._connection, query, hashes=hashes, most=limit or 2**31 - 1)
        identity = Memo(identity_of).__getitem__
        return {
            key_of[hashed]: list(map(identity, texts.split("\n")))
            for hashed, texts in found
            if texts
        }

    def add_many(self, keys_of: Iterable[tuple[Identity, Iterable[str]]]) -> None:
        insert_rows(self._connection, match_keys, key_rows(keys_of))

    def remove_many(self, keys_of: Mapping[Identity, Collection[str]]) -> None:
        if pairs := list(key_rows(keys_of.items())):
            run(self._connection, _REMOVE, **listed_pairs(self._connection, pairs))

    def clear(self) -> None:
        self._connection.execute(match_keys.delete())


def key_hash(key: str) -> int:
    """Return the number that stands for a key in the store."""
    return xxh3_64_intdigest(key.encode()) >> 1


def key_rows(keys_of: Iterable[tuple[Identity, Iterable[str]]]) -> Iterator[tuple[int, str]]:
    for identity, keys in keys_of:
        text = identity_text(identity)
        for key in keys:
            yield key_hash(key), text


def key_checksum(rows: Iterable[Sequence[Any]]) -> int:
    """Sum the rows' hashes, which gives the same in any order and needs no memory."""
    return sum(xxh3_64_intdigest(text.encode(), seed=hashed) for hashed, text in rows)
