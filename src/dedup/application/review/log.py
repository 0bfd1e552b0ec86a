"""Lists decisions as operators made them: one entry for each, with the people's names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal, get_args

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.review import DecisionFilter
from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import BadInput
from dedup.domain.model.decisions import (
    ON_SKIPPED,
    RESEATED,
    Action,
    Decision,
    DecisionState,
    people_in,
)
from dedup.domain.model.links import BECAME_ANOTHER_PERSON, OrderLink, SkippedPerson
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.phrases import phrase


@attrs.frozen
class DecidedPerson:
    """Links that a decision treats as one person, and the names of those that still are."""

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
    # Why some or all of its pairs have lapsed.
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
        raise BadInput(phrase("bad_decision_state", "A state is stands, undone or lapsed."))
    if wanted.operator is not None and not is_id(wanted.operator):
        return []
    rows = uow.decisions.newest_whole(wanted, offset, limit)
    links = uow.links.get_many({key for row in rows for key in row.pair})
    attached = {key for row in rows if row.action in ON_SKIPPED for key in row.pair}
    skipped = uow.skipped.get_many(attached - links.keys())
    return [_entry(list(own), links, skipped) for _, own in groupby(rows, lambda row: row.number)]


def numbers_of(
    uow: UnitOfWork, about: Collection[LinkKey] | None, number: int | None
) -> set[int] | None:
    """Find the decisions that name any of some links, and have a number. None is no condition."""
    numbered = None if number is None else {number} if 0 < number < 2**63 else set()
    if about is None:
        return numbered
    keys = {key for key in about if all(map(is_id, key))}
    rows = uow.decisions.of_orders({key.order_id for key in keys})
    found = {row.number for row in rows if not keys.isdisjoint(row.pair)}
    return found if numbered is None else found & numbered


def _entry(
    rows: Sequence[Decision],
    links: Mapping[LinkKey, OrderLink],
    skipped: Mapping[LinkKey, SkippedPerson],
) -> DecisionEntry:
    standing = [row for row in rows if not row.lapsed]
    undone = [row for row in rows if row.state == "undone"]
    current = standing or undone or rows
    first, actions = current[0], {row.action for row in rows}
    names = {
        link.key: _name(link.snapshot.person) for row in current for link in _as_decided(row, links)
    }
    names |= {
        key: _name(skipped[key].person) for row in standing for key in row.pair if key in skipped
    }
    people = [
        DecidedPerson(keys, tuple(dict.fromkeys(names[key] for key in keys if names.get(key))))
        for keys in _people(current)
    ]
    return DecisionEntry(
        first.number,
        first.action if len(actions) == 1 else "sort",
        tuple(people),
        first.operator,
        first.decided_at,
        max(row.note for row in rows),
        first.state,
        tuple(sorted({row.lapsed or "" for row in rows if row.state == "lapsed"} - {RESEATED})),
        first.undone_by,
        first.undone_at,
        bool(first.kept_for),
    )


def _people(rows: Sequence[Decision]) -> list[tuple[LinkKey, ...]]:
    people = people_in(rows)
    in_every_pair = set(people).intersection(*(row.pair for row in rows))
    if rows[0].action == "detach" and len(in_every_pair) == 1:
        return [tuple(in_every_pair), tuple(sorted(people.keys() - in_every_pair))]
    return sorted({tuple(sorted(person)) for person in people.values()})


def _as_decided(row: Decision, links: Mapping[LinkKey, OrderLink]) -> Iterator[OrderLink]:
    """Yield those of a pair's links that are still the people whom it was about."""
    present = sorted((links[key] for key in row.pair if key in links), key=lambda link: link.since)
    if row.lapsed == BECAME_ANOTHER_PERSON:
        present = present[:-1]
    return (link for link in present if not row.lapsed or link.since <= row.decided_at)


def _name(person: Person) -> str:
    return " ".join(f"{person.first_name or ''} {person.last_name or ''}".split())
