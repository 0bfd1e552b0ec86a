"""Holds a decision to what its operator was shown."""

from collections.abc import Collection
from hashlib import sha256

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.review import refusals
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey


def seen_of(uow: UnitOfWork, keys: Collection[LinkKey]) -> str:
    """Digest the links' customers: their records as written, their doubts and their decisions.

    The number of the newest decision comes first, so that a later one can be named.
    """
    named = uow.links.get_many(_storable(keys)).values()
    found = uow.customers.get_many({link.customer_id or 0 for link in named}).values()
    customers = sorted((customer.links, customer.doubts) for customer in found)
    links = uow.links.get_many([key for own, _ in customers for key in own])
    people = [attrs.astuple(links[key].snapshot.person) for key in sorted(links)]
    skipped = uow.skipped.get_many(_storable(keys) - links.keys())
    people += [attrs.astuple(skipped[key]) for key in sorted(skipped)]
    decisions = [decision.key for decision in standing_on(uow, [*links, *skipped])]
    digest = sha256(repr((customers, people, decisions)).encode()).hexdigest()
    return f"{decisions[-1][0] if decisions else 0}-{digest[:24]}"


def require_unchanged(
    uow: UnitOfWork, keys: Collection[LinkKey], seen: str | None, *, same: bool | None = None
) -> None:
    """Raise `Refused` unless the links' customers are as they were when `seen` was taken.

    With `same`, the verdict that is wanted, the error tells a colleague's opposite one apart.
    """
    if seen is None or seen == seen_of(uow, keys):
        return
    newest_seen = seen.partition("-")[0][:20]
    for decision in standing_on(uow, keys):
        on_these = len(keys) == 1 or (decision.a in keys and decision.b in keys)
        if on_these and newest_seen.isdecimal() and decision.number > int(newest_seen):
            opposite = same is not None and same != decision.same
            raise (refusals.contradicts if opposite else refusals.already_decided)(decision)
    raise refusals.changed()


def standing_on(uow: UnitOfWork, keys: Collection[LinkKey]) -> list[Decision]:
    """Return the standing decisions on the people who have any of the links, oldest first."""
    keys = _storable(keys)
    about = uow.decisions.concerning({key.order_id for key in keys}).about(keys)
    return [made for made in about if not made.lapsed]


def _storable(keys: Collection[LinkKey]) -> set[LinkKey]:
    return {key for key in keys if all(map(is_id, key))}
