"""The change feed, in SQL."""

from collections.abc import Iterable
from datetime import datetime

import attrs
import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.store.tables import feed
from dedup.application.ports.feed import FeedEntry
from dedup.domain.lifecycle.feed import Notice


@attrs.frozen
class Feed:
    _connection: sa.Connection

    def append(self, notices: Iterable[Notice], at: datetime, stamp: int) -> None:
        rows = (
            (stamp, at, kind, customer_id, json_text.dumps(other_ids) if other_ids else None)
            for kind, customer_id, other_ids in notices
        )
        insert_rows(self._connection, feed, rows)

    def starting_at(self, position: int, limit: int) -> list[FeedEntry]:
        return self._select(feed.select().where(feed.c.id >= position).order_by(feed.c.id), limit)

    def newest(self) -> FeedEntry | None:
        return next(iter(self._select(feed.select().order_by(feed.c.id.desc()), 1)), None)

    def remove_up_to(self, position: int) -> None:
        self._connection.execute(feed.delete().where(feed.c.id <= position))

    def _select(self, query: sa.Select[tuple[object, ...]], limit: int) -> list[FeedEntry]:
        return [
            FeedEntry(
                row.id,
                row.stamp,
                row.at,
                Notice(row.kind, row.customer_id, tuple(json_text.loads(row.other_ids or "[]"))),
            )
            for row in self._connection.execute(query.limit(limit))
        ]
