"""Puts on record the lists of people that were shown. `privacy.view` records single people."""

from collections.abc import Iterable

from dedup.domain.model.customers import Customer
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.logins import Caller


def record_customers(
    dedup: Deduplicator, who: Caller, action: str, customers: Iterable[Customer]
) -> None:
    """By id, and never by the words searched for, which must not outlive an erasure."""
    _record(dedup, who, action, [f"customer {one.id}" for one in customers])


def record_links(dedup: Deduplicator, who: Caller, action: str, keys: Iterable[LinkKey]) -> None:
    _record(dedup, who, action, [f"link {key}" for key in keys])


def _record(dedup: Deduplicator, who: Caller, action: str, subjects: list[str]) -> None:
    # A search that found nobody still told the caller something; an empty list did not.
    if subjects or action == "search":
        dedup.privacy.record(action, ", ".join(subjects) or "nobody", operator=who.name)
