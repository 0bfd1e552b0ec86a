"""Finds the customer behind a person who lacks a key field.

The answer never goes back into the grouping, so such a person cannot create, join or change a
customer.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from datetime import date
from typing import NamedTuple

from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.companions import mark_of, party_of
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.identifiers import OrderIdentifiers, with_identifiers
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.identifiers import EXCLUSIVE
from dedup.domain.model.links import Identity, OrderLink, Snapshot
from dedup.domain.model.orders import PASSENGER, Person

# Stands in for a missing date while keys are made. Nobody is born on it.
_NO_DATE = "0001-01-01"


class Incomplete(NamedTuple):
    """A person as far as they are known, with the identified people on their order.

    In the snapshot's identity, a missing field is empty.
    """

    snapshot: Snapshot
    fellows: Sequence[OrderLink] = ()

    @property
    def says_enough(self) -> bool:
        """Whether there are both names, or one and a birth date."""
        first_name, last_name, _, born = self.snapshot.identity
        return bool(first_name) + bool(last_name) + bool(born) >= 2

    def name_keys(self, matcher: Matcher) -> set[str]:
        """Return the match keys under which anyone who fits is indexed."""
        if not self.says_enough:
            return set()
        first_name, last_name, gender, born = self.snapshot.identity
        names = first_name or last_name, last_name or first_name
        guesses = (Identity(*names, guess, born or _NO_DATE) for guess in gender or "FM")
        keys = {key for guess in guesses for key in matcher.keys.of(guess, ())}
        return {key for key in keys if _NO_DATE not in key}

    def support_keys(self) -> set[str]:
        """Return their contacts and identifiers."""
        return _keys_of(self.snapshot)

    def fits(self, identity: Identity, matcher: Matcher) -> bool:
        """Whether all that is known of them agrees with an identity, but for one plain typo."""
        known = self.snapshot.identity
        filled = Identity._make(own or other for own, other in zip(known, identity, strict=True))
        if filled.gender != identity.gender:
            return False
        fields = matcher.comparer.compare(filled, identity)
        return fields.discrepancies <= 1 and not any(
            found.doubtful or found.level is Level.DIFFERENT
            for found in (fields.first_name, fields.last_name, fields.birth_date)
        )


def incomplete_people(
    skipped: Sequence[Person], fellows: Sequence[OrderLink], matcher: Matcher, today: date
) -> list[Incomplete]:
    """Normalise what is known of one order's skipped people."""
    normaliser, day = matcher.normaliser, today.isoformat()
    identifiers = OrderIdentifiers(matcher.identifiers, normaliser, matcher.comparer, day)
    claims_of = identifiers.own([*skipped, *(link.snapshot.person for link in fellows)])
    snapshots = []
    for person in skipped:
        fields = identifiers.completed(normaliser.key_fields(person), claims_of.get(person.id, ()))
        snapshots.append(Snapshot(person, Identity(*fields), normaliser.contacts(person), None, ()))
    return [Incomplete(snapshot, fellows) for snapshot in with_identifiers(snapshots, claims_of)]


def customer_behind(
    person: Incomplete, fitting: Iterable[OrderLink], overused_keys: Set[str]
) -> int | None:
    """Choose among the links that fit: the one customer whom something else also points to."""
    links_of: dict[int | None, list[OrderLink]] = defaultdict(list)
    for link in fitting:
        links_of[link.customer_id].append(link)
    if person.snapshot.person.role == PASSENGER:
        # Nobody takes two seats, so a twin on the same order is no rival.
        for fellow in person.fellows:
            if fellow.snapshot.person.role == PASSENGER:
                links_of.pop(fellow.customer_id, None)
    keys = person.support_keys() - overused_keys
    # Someone with a PESEL is only ever the holder of that PESEL.
    if exclusive := {key for key in keys if key.startswith(EXCLUSIVE)}:
        keys = exclusive
    supported = [
        customer_id
        for customer_id, links in links_of.items()
        if any(
            not keys.isdisjoint(_keys_of(link.snapshot))
            or (not exclusive and _travels_with(person, link))
            for link in links
        )
    ]
    if len(supported) != 1:
        return None
    # A father's phone is copied onto the son who travels with him and bears his name.
    orders = {link.key.order_id for link in links_of.pop(supported[0])}
    has_namesake = any(link.key.order_id in orders for links in links_of.values() for link in links)
    return None if has_namesake and not exclusive else supported[0]


def _keys_of(snapshot: Snapshot) -> set[str]:
    return {*contact_keys(snapshot.contacts), *snapshot.identifier_keys}


def _travels_with(person: Incomplete, link: OrderLink) -> bool:
    """Whether the link is on the person's order, or has been with one of its travellers."""
    if link in person.fellows:
        return True
    identity = link.snapshot.identity
    people = [(fellow.snapshot.person, fellow.snapshot.identity) for fellow in person.fellows]
    companions = set(party_of([*people, (person.snapshot.person, identity)]))
    return not (companions - {mark_of(identity)}).isdisjoint(link.snapshot.party)
