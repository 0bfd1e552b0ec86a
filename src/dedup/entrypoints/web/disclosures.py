"""Puts on record the lists of people that were shown. `privacy.view` records single people."""

from collections.abc import Iterable, Sequence, Set

from dedup.application.queries.orders import PersonOnOrder
from dedup.application.queries.search import SearchHit
from dedup.application.review.log import DecisionEntry
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import ERASED
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.logins import Caller


def record_customers(
    dedup: Deduplicator, who: Caller, action: str, customers: Iterable[Customer]
) -> None:
    """By id, and never by the words searched for, which must not outlive an erasure."""
    _record(dedup, who, action, [f"customer {customer.id}" for customer in customers])


def record_links(dedup: Deduplicator, who: Caller, action: str, keys: Iterable[LinkKey]) -> None:
    _record(dedup, who, action, [f"link {key}" for key in keys])


def record_decided(
    dedup: Deduplicator,
    who: Caller,
    entries: Iterable[DecisionEntry],
    shown: Set[LinkKey] = frozenset(),
) -> None:
    """Record the people whom decisions name, unless their viewing is on record as `shown`."""
    people = (person for entry in entries for person in entry.people if person.names)
    named = (person.links[0] for person in people if shown.isdisjoint(person.links))
    record_links(dedup, who, "list", dict.fromkeys(named))


def record_hits(dedup: Deduplicator, who: Caller, action: str, hits: Sequence[SearchHit]) -> None:
    subjects = [f"customer {hit.customer.id}" for hit in hits if hit.customer]
    subjects += [f"link {hit.skipped.key}" for hit in hits if hit.skipped]
    _record(dedup, who, action, subjects)


def record_people_on_orders(
    dedup: Deduplicator, who: Caller, action: str, people: Iterable[PersonOnOrder]
) -> None:
    """Name each person once. Nothing is shown of the erased, so they are left out."""
    subjects = (
        f"customer {someone.customer_id}" if someone.customer_id else f"link {someone.key}"
        for someone in people
        if someone.skip_reason != ERASED
    )
    _record(dedup, who, action, list(dict.fromkeys(subjects)))


def _record(dedup: Deduplicator, who: Caller, action: str, subjects: list[str]) -> None:
    # A search that found nobody still told the caller something; an empty list did not.
    if subjects or action == "search":
        dedup.privacy.record(action, ", ".join(subjects) or "nobody", operator=who.name)
