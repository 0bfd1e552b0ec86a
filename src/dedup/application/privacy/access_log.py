"""Reads the access log: who viewed, exported or erased whom."""

from datetime import UTC, date, datetime, time, timedelta

from dedup.application.intake.screening import is_id
from dedup.application.ports.privacy import AccessFilter
from dedup.application.ports.records import Access
from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.subjects import Subject, history_of
from dedup.application.queries.by_id import customer_at, resolve
from dedup.application.reader import Reader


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
        return uow.access_log.newest(
            offset, limit, AccessFilter(subjects, operator, action, start, end)
        )


def _names_of(uow: UnitOfWork, person: Subject) -> set[str]:
    """Return all that the log may have called a person: their ids, past and present, and links."""
    customer = resolve(uow, person) if isinstance(person, int) else customer_at(uow, person)
    names: set[Subject] = {person, customer.id, *customer.links} if customer else {person}
    # The history outlives an erasure, and so does the question who saw the person.
    customer_id = customer.id if customer else person
    for event in history_of(uow, customer_id) if isinstance(customer_id, int) else ():
        if event.kind == "merged":
            names.update(event.other_ids)
        elif event.kind in ("detached", "deleted"):
            names.update(event.links)
    return set(map(named, names))


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)
