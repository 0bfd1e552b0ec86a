"""Operators' decisions and open cases, in SQL."""

from collections.abc import Collection
from operator import attrgetter

import sqlalchemy as sa

from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.sql.statements import among, any_of, listed, run
from dedup.adapters.store import tables
from dedup.adapters.store.keyed import KeyedTable
from dedup.adapters.store.rows import Row
from dedup.application.ports.review import DecisionFilter, OpenCase
from dedup.domain.model.decisions import UNDONE, Decision
from dedup.domain.model.orders import LinkKey

_table, _columns = tables.decisions, tables.decisions.c
_NEWEST_FIRST = (_columns.number.desc(), *list(_table.primary_key)[1:])
_OF_ORDERS = _table.select().where(among(_columns.a_order_id) | among(_columns.b_order_id))
_IN_STATE = {
    "stands": _columns.lapsed.is_(None),
    "undone": _columns.lapsed == UNDONE,
    "lapsed": _columns.lapsed != UNDONE,
}


class Decisions:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def of_orders(self, order_ids: Collection[str]) -> list[Decision]:
        if not order_ids:
            return []
        return self._select(_OF_ORDERS, values=listed(self._connection, order_ids))

    def numbered(self, number: int) -> list[Decision]:
        query = _table.select().where(_columns.number == number)
        return self._select(query.order_by(*_table.primary_key))

    def save_many(self, decisions: Collection[Decision]) -> None:
        if not decisions:
            return
        # An action's pairs are few, so its rows are rewritten together.
        numbered = any_of(self._connection, _columns.number, {d.number for d in decisions})
        stored = self._select(_table.select().where(numbered))
        kept = {decision.key: decision for decision in (*stored, *decisions)}
        self._connection.execute(_table.delete().where(numbered))
        insert_rows(self._connection, _table, map(_decision_row, kept.values()))

    def newest(self, offset: int, limit: int) -> list[Decision]:
        return self._select(_table.select().order_by(*_NEWEST_FIRST).offset(offset).limit(limit))

    def newest_whole(self, wanted: DecisionFilter, offset: int, limit: int) -> list[Decision]:
        numbers = sa.select(_columns.number).distinct().order_by(_columns.number.desc())
        if wanted.operator is not None:
            numbers = numbers.where(_columns.operator == wanted.operator)
        if wanted.state is not None:
            numbers = numbers.where(_IN_STATE[wanted.state])
        if wanted.numbers is not None:
            numbers = numbers.where(any_of(self._connection, _columns.number, wanted.numbers))
        on_page = _columns.number.in_(numbers.offset(offset).limit(limit).correlate(None))
        return self._select(_table.select().where(on_page).order_by(*_NEWEST_FIRST))

    def operators(self) -> list[str]:
        return sorted(self._connection.scalars(sa.select(_columns.operator).distinct()))

    def count_lapsed(self, cause: str) -> int:
        query = sa.select(sa.func.count()).where(_columns.lapsed == cause)
        return self._connection.scalar(query) or 0

    def _select(self, query: sa.Executable, **parameters: str) -> list[Decision]:
        return list(map(_decision_of, run(self._connection, query, **parameters).all()))


def open_cases(connection: sa.Connection) -> KeyedTable[str, OpenCase]:
    return KeyedTable(
        connection,
        tables.open_cases,
        attrgetter("operator"),
        lambda case: (case.operator, *case.link, case.until),
        lambda row: OpenCase(row.operator, LinkKey(row.order_id, row.order_person_id), row.until),
    )


def _decision_row(decision: Decision) -> Row:
    return (
        decision.number,
        *decision.a,
        *decision.b,
        decision.action,
        decision.operator,
        decision.decided_at,
        decision.note,
        decision.lapsed,
        decision.undone_by,
        decision.undone_at,
        decision.kept_for,
    )


def _decision_of(row: Row) -> Decision:
    return Decision(
        row.number,
        row.action,
        LinkKey(row.a_order_id, row.a_person_id),
        LinkKey(row.b_order_id, row.b_person_id),
        row.operator,
        row.decided_at,
        row.note,
        row.lapsed,
        row.undone_by,
        row.undone_at,
        row.kept_for,
    )
