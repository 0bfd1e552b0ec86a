"""Says which of some people's contacts are theirs alone, and so go when they do."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from dedup.application.privacy.subjects import Holdings
from dedup.application.queries.contact_owners import ContactOwners
from dedup.application.queries.records import Record, Surroundings
from dedup.domain.matching.contact_keys import ContactKey
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.ownership import Whose
from dedup.domain.model.identifiers import HashedNumber
from dedup.domain.model.links import ADDRESS
from dedup.domain.privacy.contacts import key_of


class TheirContact(NamedTuple):
    # As one of their rows has it.
    written: str
    whose: Whose
    # Whether they are among its owners, whoever else has it.
    is_owned: bool
    # The other people's records that carry it, now or as a replaced one.
    carriers: list[Record]
    # If it is theirs alone: the other orders on which a child has travelled with it.
    lent_on: set[str]


def their_contacts(
    near: Surroundings, matcher: Matcher, today: date, people: Collection[Holdings]
) -> dict[ContactKey, TheirContact]:
    """Judge each contact of some people who would all leave at once."""
    leaving = {record for held in people for record in held.records}
    orders = {order_id for held in people for order_id in held.order_ids}
    misplaced = set(_misplaced_numbers(near, matcher, leaving, orders))
    contacts = misplaced.union(*(held.contacts(matcher) for held in people))
    owners = ContactOwners(near, matcher, today, contacts, near.queued)
    them, judged = set(map(owners.who, leaving)), {}
    for contact in sorted(contacts, reverse=True):
        ownership = owners.of(contact)
        whose = ownership.apart_from(them, orders, is_address=contact.startswith(ADDRESS))
        if contact in misplaced and not any(bearer.proven for bearer in ownership.bearers):
            whose = "own"
        carriers = [row for row in owners.rows_with[key_of(contact)] if row not in leaving]
        is_owned = whose == "own" or not them.isdisjoint(ownership.owners)
        children = [bearer for bearer in ownership.bearers if bearer.is_child and whose == "own"]
        lent_on = {child.key.order_id for child in children} - orders
        judged[key_of(contact)] = TheirContact(contact, whose, is_owned, carriers, lent_on)
    return dict(sorted(judged.items()))


def _misplaced_numbers(
    near: Surroundings, matcher: Matcher, records: Collection[Record], orders: Collection[str]
) -> Iterator[str]:
    """Yield the numbers on fellow travellers' rows that give one of these dates and genders."""
    numbers_of: dict[tuple[str, ...], set[str]] = {}
    for link in filter(None, (record.link for record in records)):
        snapshot = link.snapshot
        numbers_of.setdefault(snapshot.identity[2:], set()).update(snapshot.identifier_keys)
    key_for = matcher.identifiers.key_of
    for fellow in (row for order_id in orders for row in near.on(order_id)):
        counted = fellow.link.snapshot.identifier_keys if fellow.link else ()
        for name, text in (fellow.person.identifiers or {}).items():
            number = HashedNumber.parse(text)
            if (
                number
                and (own := numbers_of.get((number.gender, number.birth_date))) is not None
                and name in matcher.identifiers.by_name
                and key_for(name, number.hash) not in counted
                # If they have their own, this one is a twin's.
                and not any(key.startswith(key_for(name, "")) for key in own)
            ):
                yield key_for(name, number.hash)
