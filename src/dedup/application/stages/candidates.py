"""Loads the links that people who lack a key field could belong to."""

from collections.abc import Collection

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.blocking import MOST_HOLDERS, is_overused
from dedup.domain.matching.incomplete import Incomplete, customer_behind
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.links import Identity


def customers_behind(
    uow: UnitOfWork, matcher: Matcher, people: Collection[Incomplete]
) -> list[int | None]:
    """Return each person's customer, or None, in two statements for any number of people."""
    keys = [(person.name_keys(matcher), person.support_keys()) for person in people]
    wanted = {key for names, support in keys if names for key in names | support}
    holders = uow.match_keys.holders(wanted, MOST_HOLDERS)
    # Such a name is followed only through the person's contacts and identifiers.
    too_common = {key for key, found in holders.items() if len(found) == MOST_HOLDERS}
    overused = {key for key, found in holders.items() if is_overused(found)}

    def fitting(person: Incomplete, names: set[str], support: set[str]) -> list[Identity]:
        followed = (names - too_common) | (support - overused)
        return [
            identity
            for identity in {identity for key in followed for identity in holders.get(key, ())}
            # By a shared name key, a change to that identity finds this person again.
            if not names.isdisjoint(matcher.keys.of(identity, ()))
            and person.fits(identity, matcher)
        ]

    identities = [fitting(person, *own) for person, own in zip(people, keys, strict=True)]
    links_of = by_identity(uow.links.with_identities(set[Identity]().union(*identities)))
    return [
        customer_behind(person, [link for fit in own for link in links_of.get(fit, ())], overused)
        for person, own in zip(people, identities, strict=True)
    ]
