"""The inbox and the outbox: one table, in the same transaction as the data."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import any_of, delete_where, insert_rows
from dedup.adapters.store.rows import message_of, message_row
from dedup.adapters.store.tables import messages
from dedup.application.ports.records import Message, MessageState, QueueName, Tally
from dedup.domain.model.sources import UNNAMED

_IN_TURN = messages.select().order_by(messages.c.id)


def _due(queue: QueueName, from_source: bool, now: datetime) -> sa.Select[tuple[object, ...]]:
    """Select the waiting messages for which `Message.is_due` holds, in turn."""
    columns = messages.c
    # The state is a range, so that only the queues' index gives this order. With `=`, stale
    # statistics make PostgreSQL walk the primary key through the whole of the other queue.
    return (
        messages.select()
        .where(
            columns.queue == queue,
            columns.state >= "waiting",
            columns.state <= "waiting",
            columns.from_source == from_source,
            columns.failed_at.is_(None) | (columns.failed_at > now) | (columns.due_at <= now),
        )
        .order_by(columns.state, columns.id)
    )


@attrs.frozen
class Queues:
    _connection: sa.Connection

    def add_many(self, new: Iterable[Message], /) -> None:
        insert_rows(self._connection, messages, map(message_row, new))

    def enqueue_for_analytics(self, order_ids: Collection[str], now: datetime) -> None:
        if not order_ids:
            return
        # A claimed message stays: its sender may have read the order before this change.
        earlier = sa.select(messages.c.id).where(self._for("outbox", order_ids))
        # Not a subquery: on a queue last analysed when empty, it would run again for every row.
        self.remove_many(self._connection.scalars(earlier.with_for_update(skip_locked=True)).all())
        rest = message_row(Message("", "outbox", now))[1:]
        insert_rows(self._connection, messages, ((order_id, *rest) for order_id in order_ids))

    def update(self, message: Message) -> None:
        values = dict(zip(messages.c.keys()[1:], message_row(message), strict=True))
        self._connection.execute(
            messages.update().where(messages.c.id == message.id).values(values)
        )

    def remove_many(self, ids: Collection[int]) -> None:
        delete_where(self._connection, messages.c.id, ids)

    def get_many(self, ids: Collection[int]) -> list[Message]:
        return self._select(_IN_TURN.where(any_of(self._connection, messages.c.id, ids)))

    def of_orders(self, queue: QueueName, order_ids: Collection[str]) -> list[Message]:
        if not order_ids:
            return []
        found = self._select(messages.select().where(self._for(queue, order_ids)))
        return sorted(found, key=lambda message: message.id)

    def due(
        self, now: datetime, limit: int, *, from_source: bool, source: str = UNNAMED
    ) -> list[Message]:
        due = _due("inbox", from_source, now)
        if from_source:
            due = due.where(messages.c.source == (source or None))
        return self._select(due.limit(limit))

    def claim(self, now: datetime, limit: int) -> list[Message]:
        due = _due("outbox", False, now)
        return self._select(due.limit(limit).with_for_update(skip_locked=True))

    def with_payload(self) -> list[Message]:
        return self._select(_IN_TURN.where(messages.c.payload.is_not(None)))

    def dead(self, offset: int, limit: int, state: MessageState = "dead") -> list[Message]:
        columns = messages.c
        dead = _IN_TURN.where(
            columns.queue.in_(["inbox", "outbox"]),
            columns.state == state,
            columns.error.is_not(None),
        )
        return self._select(dead.offset(offset).limit(limit))

    def tallies(self) -> list[Tally]:
        columns = messages.c
        kind = columns.queue, columns.state, columns.from_source, columns.source
        figures = sa.func.count(), sa.func.count(columns.error), sa.func.min(columns.due_at)
        found = self._connection.execute(sa.select(*kind, *figures).group_by(*kind))
        return [Tally._make(row)._replace(source=row.source or UNNAMED) for row in found]

    def counts(self) -> Mapping[tuple[QueueName, MessageState], int]:
        kind = messages.c.queue, messages.c.state
        found = self._connection.execute(sa.select(*kind, sa.func.count()).group_by(*kind))
        return {(queue, state): count for queue, state, count in found}

    def _for(self, queue: QueueName, order_ids: Collection[str]) -> sa.ColumnElement[bool]:
        # The + '' keeps the planner on the order's index when the outbox is long.
        return any_of(self._connection, messages.c.order_id, order_ids) & (
            messages.c.queue + "" == queue
        )

    def _select(self, query: sa.Executable) -> list[Message]:
        return list(map(message_of, self._connection.execute(query).all()))
