"""Lists decisions as operators made them: one entry for each, with the people's names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal, get_args

import attrs
from more_itertools import map_reduce

from dedup.application.intake.screening import is_id
from dedup.application.ports.review import DecisionFilter
from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.traces import Record, person_of
from dedup.domain.model.decisions import (
    SOMEONE_ELSE,
    Action,
    Decision,
    DecisionState,
    Trace,
    people_in,
)
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.phrases import phrase

# In format 2, a pair that went on under other seats.
_RESEATED = "reseated"


@attrs.frozen
class DecidedPerson:
    """One person in a decision: their links and names, or with no names the last link they had."""

    links: tuple[LinkKey, ...]
    names: tuple[str, ...]


@attrs.frozen
class DecisionEntry:
    """A whole decision. It stands as long as any of its pairs does."""

    number: int
    action: Action | Literal["sort"]
    people: tuple[DecidedPerson, ...]
    operator: str
    decided_at: datetime
    note: str
    state: DecisionState
    # Why some or all of its pairs have ended, other than by an undo.
    lapsed: tuple[str, ...]
    undone_by: str | None
    undone_at: datetime | None
    # Made by an erasure, to keep other people grouped as they were, and not by an operator.
    by_erasure: bool


def read_log(
    uow: UnitOfWork, wanted: DecisionFilter, offset: int, limit: int
) -> list[DecisionEntry]:
    """Return the newest entries that pass a filter."""
    if wanted.state not in (None, *get_args(DecisionState)):
        raise BadInput(phrase("bad_decision_state", "A state is stands, waits, undone or lapsed."))
    if wanted.operator is not None and not is_id(wanted.operator):
        return []
    rows = uow.decisions.newest_whole(wanted, offset, limit)
    traces = uow.decisions.numbered({row.number for row in rows}).traces
    present = {trace.key for trace in traces if trace.present}
    records: dict[LinkKey, Record] = {
        **uow.skipped.get_many(present),
        **uow.links.get_many(present),
    }
    names = {key: _name(person_of(record)) for key, record in records.items()}
    traces_of = map_reduce(sorted(traces), lambda trace: trace.number)
    return [
        _entry(list(own), traces_of.get(number, []), names)
        for number, own in groupby(rows, lambda row: row.number)
    ]


def numbers_of(
    uow: UnitOfWork, about: Collection[LinkKey] | None, number: int | None
) -> set[int] | None:
    """Find the decisions that are about any of some links, and have a number. None is any."""
    numbered = None if number is None else {number} if 0 < number < 2**63 else set()
    if about is None:
        return numbered
    keys = {key for key in about if all(map(is_id, key))}
    found = {row.number for row in uow.decisions.concerning({k.order_id for k in keys}).about(keys)}
    return found if numbered is None else found & numbered


def _entry(
    rows: Sequence[Decision], traces: Sequence[Trace], names: Mapping[LinkKey, str]
) -> DecisionEntry:
    first = min(rows, key=lambda row: get_args(DecisionState).index(row.state))
    actions = {row.action for row in rows}
    people = [
        DecidedPerson(keys, tuple(dict.fromkeys(names[key] for key in present if names.get(key))))
        for keys, present in _people([row for row in rows if row.state == first.state], traces)
    ]
    return DecisionEntry(
        first.number,
        first.action if len(actions) == 1 else "sort",
        tuple(people),
        first.operator,
        first.decided_at,
        max(row.note for row in rows),
        first.state,
        tuple(sorted({row.lapsed or "" for row in rows if row.state == "lapsed"} - {_RESEATED})),
        first.undone_by,
        first.undone_at,
        bool(first.kept_for),
    )


def _people(
    rows: Sequence[Decision], traces: Sequence[Trace]
) -> Iterator[tuple[tuple[LinkKey, ...], list[LinkKey]]]:
    """Yield each person's links, and those of them that the person has now."""
    own = [trace for trace in traces if trace.person != SOMEONE_ELSE]
    person_named = {trace.named: trace.person for trace in own}
    present = map_reduce((t for t in own if t.present), lambda t: t.person, lambda t: t.key)
    last_had = defaultdict[object, set[LinkKey]](set)
    joined = people_in(rows)
    for row in rows:
        for named, key in zip(row.ends, row.pair, strict=True):
            last_had[person_named.get(named, min(joined[key]))].add(key)
    people = [
        (tuple(sorted(now or keys)), sorted(now))
        for person, keys in last_had.items()
        for now in [present.get(person, []) if isinstance(person, int) else []]
    ]
    # The one who was detached comes first.
    yield from sorted(people, key=lambda own: (rows[0].action == "detach" and len(own[0]), own))


def _name(person: Person) -> str:
    return " ".join(f"{person.first_name or ''} {person.last_name or ''}".split())
