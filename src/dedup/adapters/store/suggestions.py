"""The possible duplicates, in SQL."""

from collections.abc import Collection, Iterable

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import any_of, insert_rows
from dedup.adapters.store.keyed import any_pair
from dedup.adapters.store.tables import suggestions
from dedup.domain.matching.rules import likelihood_rank
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


@attrs.frozen
class Suggestions:
    _connection: sa.Connection

    def of_orders(self, order_ids: Collection[str]) -> list[Join]:
        if not order_ids:
            return []
        on_them = any_of(self._connection, suggestions.c.a_order_id, order_ids)
        return self._select(suggestions.select().where(on_them))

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
            first = suggestions.c.a_order_id, suggestions.c.a_person_id
            theirs = any_pair(self._connection, *first, keys)
            self._connection.execute(suggestions.delete().where(theirs))

    def _select(self, query: sa.Executable) -> list[Join]:
        rows = self._connection.execute(query)
        return [Join(LinkKey(*row[:2]), LinkKey(*row[2:4]), row.rule) for row in rows]
