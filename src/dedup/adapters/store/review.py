"""Operators' decisions and open cases, in SQL."""

from collections.abc import Collection, Iterator
from operator import attrgetter

import attrs
import msgspec
import sqlalchemy as sa

from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.sql.statements import among, any_of, listed, run
from dedup.adapters.store import tables
from dedup.adapters.store.keyed import KeyedTable
from dedup.adapters.store.rows import Row
from dedup.application.ports.review import DecisionFilter, OpenCase, SampledMerge
from dedup.domain.model.decisions import UNDONE, WAITING, Decision, Docket, Trace
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey

_table, _columns = tables.decisions, tables.decisions.c
_NEWEST_FIRST = (_columns.number.desc(), *list(_table.primary_key)[1:])
_traces = tables.traces
_CONCERNING = sa.union(
    *(
        # Asked for the number alone, PostgreSQL may read all of the primary key instead.
        sa.select(column.table.c.number, column.table.c.get("action", column)).where(among(column))
        for column in (
            _columns.a_order_id,
            _columns.b_order_id,
            _traces.c.order_id,
            _traces.c.sought,
        )
    )
)
_ONE_TRACE = _traces.delete().where(
    _traces.c.number == sa.bindparam("of"), _traces.c.serial == sa.bindparam("at")
)
_read_pair = msgspec.json.Decoder(tuple[LinkKey, LinkKey]).decode
_read_trace = msgspec.json.Decoder(
    tuple[int, int, int, LinkKey, LinkKey, bool, str, tuple[str, ...], bool]
).decode
_IN_STATE = {
    "stands": _columns.lapsed.is_(None),
    "undone": _columns.lapsed == UNDONE,
    "waits": _columns.lapsed == WAITING,
    "lapsed": _columns.lapsed.not_in([UNDONE, WAITING]),
}


class Decisions:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def concerning(self, order_ids: Collection[str], sought: Collection[str] = ()) -> Docket:
        # An order whose id is also a hash only brings a decision too many.
        values = listed(self._connection, {*order_ids, *sought})
        found = (
            run(self._connection, _CONCERNING, values=values).all() if order_ids or sought else ()
        )
        return self.numbered({row[0] for row in found})

    def numbered(self, numbers: Collection[int]) -> Docket:
        if not numbers:
            return Docket()
        connection = self._connection
        rows = connection.execute(
            _table.select().where(any_of(connection, _columns.number, numbers))
        )
        data = sa.select(_traces.c.data).where(any_of(connection, _traces.c.number, numbers))
        return Docket(
            map(_decision_of, rows),
            (Trace(*_read_trace(text)) for text in connection.scalars(data).all()),
        )

    def save(self, docket: Docket, instead_of: Docket | None = None) -> None:
        before, connection = instead_of or Docket(), self._connection
        if changed := docket.decisions - before.decisions:
            # An action's pairs are rewritten together.
            numbered = any_of(connection, _columns.number, {made.number for made in changed})
            stored = self._select(_table.select().where(numbered))
            kept = {decision.key: decision for decision in (*stored, *changed)}
            connection.execute(_table.delete().where(numbered))
            insert_rows(connection, _table, map(_decision_row, kept.values()))
        if gone := before.traces - docket.traces:
            connection.execute(_ONE_TRACE, [{"of": old.number, "at": old.serial} for old in gone])
        if new := docket.traces - before.traces:
            insert_rows(connection, _traces, map(_trace_row, new))

    def watched(self) -> Iterator[tuple[int, str, str]]:
        query = sa.select(_traces.c.number, _traces.c.order_id, _traces.c.sought)
        return (
            (number, order_id, sought)
            for number, order_id, sought in self._connection.execute(query)
        )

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
        having = sa.select(_columns.number).where(_columns.lapsed == cause)
        numbers = having.except_(sa.select(_columns.number).where(_IN_STATE["stands"])).subquery()
        return self._connection.scalar(sa.select(sa.func.count()).select_from(numbers)) or 0

    def _select(self, query: sa.Executable, **parameters: str) -> list[Decision]:
        return list(map(_decision_of, run(self._connection, query, **parameters).all()))


def samples(connection: sa.Connection) -> KeyedTable[int, SampledMerge]:
    return KeyedTable(
        connection,
        tables.samples,
        lambda drawn: drawn.number,
        lambda it: (it.number, *it.merge.a, *it.merge.b, it.merge.rule, it.after_decision),
        lambda row: SampledMerge(
            row[0], Join(LinkKey(*row[1:3]), LinkKey(*row[3:5]), row[5]), row[6]
        ),
    )


def open_cases(connection: sa.Connection) -> KeyedTable[str, OpenCase]:
    return KeyedTable(
        connection,
        tables.open_cases,
        attrgetter("operator"),
        lambda case: (case.operator, *case.link, case.until),
        lambda row: OpenCase(row.operator, LinkKey(row.order_id, row.order_person_id), row.until),
    )


def _trace_row(trace: Trace) -> Row:
    data = msgspec.json.encode(attrs.astuple(trace, recurse=False)).decode()
    return trace.number, trace.serial, trace.key.order_id, trace.sought, data


def _decision_row(decision: Decision) -> Row:
    (first, a), (second, b) = sorted(zip(decision.ends, decision.pair, strict=True))
    return (
        decision.number,
        *first,
        *second,
        decision.action,
        decision.operator,
        decision.decided_at,
        decision.note,
        decision.lapsed,
        decision.undone_by,
        decision.undone_at,
        decision.kept_for,
        msgspec.json.encode((a, b)).decode() if decision.named else None,
    )


def _decision_of(row: Row) -> Decision:
    decision = Decision(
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
    return decision.between(*_read_pair(row.now)) if row.now else decision
