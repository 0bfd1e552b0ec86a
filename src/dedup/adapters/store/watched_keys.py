"""The keys that attachments depend on, in SQL."""

from collections.abc import Collection, Mapping

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import delete_where, insert_rows
from dedup.adapters.sql.statements import among, listed, run
from dedup.adapters.store.tables import watched_keys
from dedup.application.ports.keys import key_hash

_WATCHING = sa.select(watched_keys.c.order_id).where(among(watched_keys.c.key_hash))


@attrs.frozen
class WatchedKeys:
    _connection: sa.Connection

    def orders_watching(self, keys: Collection[str]) -> set[str]:
        hashes = listed(self._connection, set(map(key_hash, keys)))
        return set(run(self._connection, _WATCHING, values=hashes).scalars())

    def replace(self, keys_of: Mapping[str, Collection[str]]) -> None:
        delete_where(self._connection, watched_keys.c.order_id, keys_of.keys())
        rows = ((order_id, key_hash(key)) for order_id, keys in keys_of.items() for key in keys)
        insert_rows(self._connection, watched_keys, rows)

    def clear(self) -> None:
        self._connection.execute(watched_keys.delete())
