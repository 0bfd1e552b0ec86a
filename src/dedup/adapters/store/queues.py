"""The inbox and the outbox: one table, in the same transaction as the data."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

import attrs
import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import delete_where, insert_rows
from dedup.adapters.sql.columns import Instant
from dedup.adapters.sql.statements import among, listed, over_values, run
from dedup.adapters.store.rows import message_of, message_row
from dedup.adapters.store.tables import messages
from dedup.application.ports.records import Message, MessageState, QueueName, Tally
from dedup.domain.model.sources import UNNAMED

_IN_TURN = messages.select().order_by(messages.c.id)
_WITH_IDS = messages.select().where(among(messages.c.id))
# The + '' keeps the planner on the order's index when the outbox is long.
_OF_ORDERS = messages.select().where(
    among(messages.c.order_id), messages.c.queue + "" == sa.bindparam("queue")
)
_UNCLAIMED_IDS = (
    _OF_ORDERS.with_only_columns(messages.c.id)
    # An earlier release's marker has no digest, and so cannot tell whether the order has changed.
    .where((messages.c.state != "discarded") | (messages.c.digest == 0))
    .with_for_update(skip_locked=True)
)
_ENQUEUE = over_values(
    "INSERT INTO dedup_messages (order_id, queue, state, from_source, due_at, attempts, digest)"
    " SELECT value, 'outbox', 'waiting', false, :now, 0, 0 FROM {values}",
    sa.bindparam("now", type_=Instant()),
)


def _due(queue: QueueName, from_source: bool) -> sa.Select[tuple[object, ...]]:
    """Select the waiting messages for which `Message.is_due` holds, in turn."""
    columns, now = messages.c, sa.bindparam("now", type_=Instant())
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
        .limit(sa.bindparam("most", type_=sa.Integer))
    )


_SUBMITTED = _due("inbox", from_source=False)
_TO_READ_AGAIN = _due("inbox", from_source=True).where(
    messages.c.source.is_not_distinct_from(sa.bindparam("source"))
)
_TO_CLAIM = _due("outbox", from_source=False).with_for_update(skip_locked=True)


@attrs.frozen
class Queues:
    _connection: sa.Connection

    def add_many(self, new: Iterable[Message], /) -> None:
        insert_rows(self._connection, messages, map(message_row, new))

    def enqueue_for_analytics(self, order_ids: Collection[str], now: datetime) -> None:
        if not order_ids:
            return
        # A claimed message stays: its sender may have read the order before this change.
        wanted = listed(self._connection, order_ids)
        earlier = run(self._connection, _UNCLAIMED_IDS, queue="outbox", values=wanted)
        # Not a subquery: on a queue last analysed when empty, it would run again for every row.
        self.remove_many(earlier.scalars().all())
        enqueue = _ENQUEUE[self._connection.dialect.name]
        run(self._connection, enqueue, json=json_text.dumps(list(order_ids)), now=now)

    def update(self, message: Message) -> None:
        values = dict(zip(messages.c.keys()[1:], message_row(message), strict=True))
        self._connection.execute(
            messages.update().where(messages.c.id == message.id).values(values)
        )

    def remove_many(self, ids: Collection[int]) -> None:
        delete_where(self._connection, messages.c.id, ids)

    def get_many(self, ids: Collection[int]) -> list[Message]:
        return self._in_turn(_WITH_IDS, values=listed(self._connection, ids))

    def of_orders(self, queue: QueueName, order_ids: Collection[str]) -> list[Message]:
        if not order_ids:
            return []
        return self._in_turn(_OF_ORDERS, queue=queue, values=listed(self._connection, order_ids))

    def due(
        self, now: datetime, limit: int, *, from_source: bool, source: str = UNNAMED
    ) -> list[Message]:
        if from_source:
            return self._select(_TO_READ_AGAIN, now=now, most=limit, source=source or None)
        return self._select(_SUBMITTED, now=now, most=limit)

    def claim(self, now: datetime, limit: int) -> list[Message]:
        return self._select(_TO_CLAIM, now=now, most=limit)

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

    def _in_turn(self, query: sa.Executable, **parameters: Any) -> list[Message]:
        # Sorted here, because ORDER BY tempts the planner to walk the whole primary key.
        return sorted(self._select(query, **parameters), key=lambda message: message.id)

    def _select(self, query: sa.Executable, **parameters: Any) -> list[Message]:
        return list(map(message_of, run(self._connection, query, **parameters).all()))
