"""The possible duplicates, in SQL."""

from collections.abc import Collection, Iterable

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.sql.statements import among, listed, run
from dedup.adapters.store.keyed import among_pairs, listed_pairs
from dedup.adapters.store.tables import suggestions
from dedup.domain.matching.rules import likelihood_rank
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey

_OF_ORDERS = suggestions.select().where(among(suggestions.c.a_order_id))
_REMOVE = suggestions.delete().where(
    among_pairs(suggestions.c.a_order_id, suggestions.c.a_person_id)
)


@attrs.frozen
class Suggestions:
    _connection: sa.Connection

    def of_orders(self, order_ids: Collection[str]) -> list[Join]:
        if not order_ids:
            return []
        return self._select(_OF_ORDERS, values=listed(self._connection, order_ids))

    def likeliest(self, offset: int, limit: int | None) -> list[Join]:
        query = suggestions.select().order_by(suggestions.c.rank, *suggestions.primary_key)
        return self._select(query.offset(offset).limit(limit))

    def count(self) -> int:
        return self._connection.scalar(sa.select(sa.func.count()).select_from(suggestions)) or 0

    def add_many(self, pairs: Iterable[Join]) -> None:
        rows = ((*pair.a, *pair.b, pair.rule, likelihood_rank(pair)) for pair in pairs)
        insert_rows(self._connection, suggestions, rows)

    def remove_of_links(self, keys: Collection[LinkKey]) -> None:
        if keys:
            run(self._connection, _REMOVE, **listed_pairs(self._connection, keys))

    def _select(self, query: sa.Executable, **parameters: str) -> list[Join]:
        rows = run(self._connection, query, **parameters).all()
        return [Join(LinkKey._make(row[:2]), LinkKey._make(row[2:4]), row.rule) for row in rows]
