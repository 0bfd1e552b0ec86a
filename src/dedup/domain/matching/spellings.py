"""Links with the same four key fields. They are compared as one, and pool their support."""

import re
from collections.abc import Iterable, Sequence, Set
from datetime import date
from typing import NamedTuple, Self

from dedup.domain.matching.companions import Companions, companions_among
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.model.links import EMAIL, Copied, Identity, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey
from dedup.domain.normalisation.memo import lazy

_NONE: frozenset[str] = frozenset()
_NOT_A_LETTER = re.compile("[^a-z]")


class LinkOutline(NamedTuple):
    """What one link adds to its identity's outline. The fields are as in its snapshot."""

    order_id: str
    contacts: tuple[str, ...]
    party: tuple[int, ...]
    ordered_on: date | None
    copied: int


def outlines_of(links: Iterable[OrderLink]) -> list[LinkOutline]:
    return [
        LinkOutline(key[0], snapshot.contacts, snapshot.party, snapshot.ordered_on, snapshot.copied)
        for key, snapshot, _, _, _, _ in links
    ]


class Outline:
    """The little of an identity's links that tells whether a pair is worth judging.

    What it gathers is kept, and must not be changed.
    """

    def __init__(self, identity: Identity, outlines: Sequence[LinkOutline]) -> None:
        self.identity, self.outlines = identity, outlines

    @lazy
    def contacts(self) -> Set[str]:
        """Their contacts as they are compared."""
        return contact_keys({contact for link in self.outlines for contact in link.contacts})

    @lazy
    def mailbox_letters(self) -> Set[str]:
        """The letters that stand before the @ in each of their e-mails."""
        emails = [contact[2:] for contact in self.contacts if contact.startswith(EMAIL)]
        return {_NOT_A_LETTER.sub("", email.partition("@")[0]) for email in emails}

    @lazy
    def orders(self) -> Set[str]:
        return {link.order_id for link in self.outlines}

    @lazy
    def companions(self) -> Companions:
        marks = {mark for link in self.outlines for mark in link.party}
        return companions_among(marks, self.identity) if marks else {}

    def shares_a_contact(self, other: Self, overused_keys: Set[str]) -> bool:
        own = self.contacts
        return bool(own) and not (own & other.contacts) <= overused_keys


class Spelling(Outline):
    """An identity's whole links, or those of one person where namesakes share it."""

    def __init__(
        self, identity: Identity, links: list[OrderLink], misplaced: Set[str] = _NONE
    ) -> None:
        """`misplaced` names the identifiers on these links that are someone else's."""
        self.identity, self.links, self._misplaced = identity, links, misplaced

    @lazy
    def outlines(self) -> Sequence[LinkOutline]:
        return outlines_of(self.links)

    @lazy
    def key(self) -> LinkKey:
        """The link that stands for all of them."""
        return min([link.key for link in self.links])

    def identifiers(self, overused_keys: Set[str]) -> Set[str]:
        """Return the keys of the identifiers that count for them, accounts included."""
        keys = self._identifiers
        return keys - overused if keys and (overused := keys & overused_keys) else keys

    @lazy
    def _identifiers(self) -> Set[str]:
        keys = {key for link in self.links for key in link.snapshot.identifier_keys}
        return keys - self._misplaced if self._misplaced else keys

    @lazy
    def contacts_at_home(self) -> Set[str]:
        """Their contacts, without those that they were given as somebody's guest."""
        own = [link for link in self.outlines if not link.copied & Copied.CONTACTS]
        return {contact for link in own for contact in link.contacts}

    @lazy
    def seats(self) -> Set[str]:
        """The orders on which they are a passenger."""
        return {link.key.order_id for link in self.links if link.snapshot.person.role == PASSENGER}

    @lazy
    def span(self) -> tuple[date, date] | None:
        """The days of their first and last orders, or None if no order has a date."""
        days = [link.ordered_on for link in self.outlines if link.ordered_on]
        return (min(days), max(days)) if days else None


def by_identity(links: Iterable[OrderLink]) -> dict[Identity, list[OrderLink]]:
    """Sort links by their key fields."""
    grouped: dict[Identity, list[OrderLink]] = {}
    for link in links:
        if alike := grouped.get(identity := link.snapshot.identity):
            alike.append(link)
        else:
            grouped[identity] = [link]
    return grouped
