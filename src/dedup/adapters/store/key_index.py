"""Which identities hold each match key."""

from collections.abc import Collection, Iterable

import attrs
import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import fetch_rows, insert_rows
from dedup.adapters.sql.statements import run
from dedup.adapters.store.keyed import among_pairs, listed_pairs
from dedup.adapters.store.tables import match_keys
from dedup.application.ports.keys import KeyRow, key_hash
from dedup.domain.model.links import Identity, identity_of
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
_IN_RANGE = match_keys.select().where(
    match_keys.c.key_hash.between(sa.bindparam("first"), sa.bindparam("last"))
)
_REMOVE = match_keys.delete().where(among_pairs(match_keys.c.key_hash, match_keys.c.identity))


@attrs.frozen
class KeyIndex:
    _connection: sa.Connection

    def holders(self, keys: Collection[str], limit: int) -> dict[str, list[Identity]]:
        if not keys:
            return {}
        key_of = {key_hash(key): key for key in keys}
        query, hashes = _HOLDERS[self._connection.dialect.name], json_text.dumps(sorted(key_of))
        found = fetch_rows(self._connection, query, hashes=hashes, most=limit)
        identity = Memo(identity_of).__getitem__
        return {
            key_of[hashed]: list(map(identity, texts.split("\n")))
            for hashed, texts in found
            if texts
        }

    def rows_in(self, hashes: range) -> list[KeyRow]:
        return fetch_rows(self._connection, _IN_RANGE, first=hashes[0], last=hashes[-1])

    def add_many(self, rows: Iterable[KeyRow]) -> None:
        insert_rows(self._connection, match_keys, rows)

    def remove_many(self, rows: Collection[KeyRow]) -> None:
        if rows:
            run(self._connection, _REMOVE, **listed_pairs(self._connection, rows))
