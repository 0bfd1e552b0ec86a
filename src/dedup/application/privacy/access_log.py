"""Reads the access log: who viewed, exported or erased whom."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from anyascii import anyascii

from dedup.application.intake.screening import is_id
from dedup.application.ports.privacy import AccessFilter
from dedup.application.ports.records import Access
from dedup.application.ports.store import ALL, UnitOfWork
from dedup.application.privacy.subjects import Subject, earlier_ids, history_of
from dedup.application.queries.by_id import customer_at, resolve
from dedup.application.reader import Reader
from dedup.domain.lifecycle.history import Event

_CUSTOMER = re.compile(r"customer (\d+)")


def named(subject: Subject) -> str:
    """Name a person as the log does: by id, so that an entry can outlive an erasure."""
    return f"customer {subject}" if isinstance(subject, int) else f"link {subject}"


def read_access_log(
    reader: Reader,
    offset: int,
    limit: int,
    *,
    person: Subject | None,
    operator: str | None,
    action: str | None,
    since: date | None,
    until: date | None,
) -> list[Access]:
    """Return the entries that pass every filter, newest first. Both days count, in UTC."""
    texts = (operator, action, *(person if isinstance(person, tuple) else ()))
    if not all(is_id(text) for text in texts if text is not None):
        return []
    start = _start_of(since) if since else None
    end = _start_of(until) + timedelta(days=1) if until and until < date.max else None
    with reader.reading() as uow:
        subjects = None if person is None else _names_of(uow, person)
        operators = None if operator is None else _operators_like(uow, operator)
        return uow.access_log.newest(
            offset, limit, AccessFilter(subjects, operators, action, start, end)
        )


def _operators_like(uow: UnitOfWork, part: str) -> list[str]:
    folded = anyascii(part).casefold()
    return [name for name in uow.access_log.operators() if folded in anyascii(name).casefold()]


def _names_of(uow: UnitOfWork, person: Subject) -> set[str]:
    """Return all that the log may have called a person: their ids, past and present, and links."""
    customer = resolve(uow, person) if isinstance(person, int) else customer_at(uow, person)
    names: set[Subject] = {person, customer.id, *customer.links} if customer else {person}
    erased_as = _erased_as(uow, person)
    names.update(_ids_in(erased_as))
    # The history outlives an erasure, and so does the question who saw the person.
    for event in history_of(uow, *(name for name in names if isinstance(name, int))):
        names.update(_given_up(event))
    return erased_as.union(map(named, names))


def _erased_as(uow: UnitOfWork, person: Subject) -> set[str]:
    """Return what the log calls the erased people who once had an id or a link."""
    entries = uow.access_log.newest(0, ALL, AccessFilter(action="erase"))
    erased, later = _ids_in(entry.subject for entry in entries), defaultdict[Subject, set[int]](set)
    for event in history_of(uow, *erased):
        for old in _given_up(event):
            later[old].add(event.customer_id)
    reached, ids = set[int](), later[person]
    while ids:
        reached |= ids
        ids = {new for old in ids for new in later[old]} - reached
    on_order = [] if isinstance(person, int) else uow.erasures.of_orders([person.order_id])
    seated = {erasure.subject for erasure in on_order if erasure.key == person and erasure.subject}
    return seated.union(map(named, reached))


def _given_up(event: Event) -> list[Subject]:
    return [*earlier_ids(event), *(event.links if event.kind in ("detached", "deleted") else ())]


def _ids_in(names: Iterable[str]) -> set[int]:
    return {int(found[1]) for name in names if (found := _CUSTOMER.fullmatch(name))}


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)
