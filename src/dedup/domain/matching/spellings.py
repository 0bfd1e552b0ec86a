"""Links with the same four key fields. They are compared as one, and pool their support."""

import re
from collections.abc import Iterable, Set
from datetime import date
from functools import cached_property
from typing import Self

from dedup.domain.matching.companions import Companions, companions_among
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.model.links import EMAIL, Copied, Identity, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey

_NONE: frozenset[str] = frozenset()
_NOT_A_LETTER = re.compile("[^a-z]")


class Spelling:
    """What it gathers from its links is kept, and must not be changed."""

    def __init__(
        self, identity: Identity, links: list[OrderLink], misplaced: Set[str] = _NONE
    ) -> None:
        """`misplaced` names the identifiers on these links that are someone else's."""
        self._misplaced = misplaced
        self.identity = identity
        self.links = links

    @cached_property
    def key(self) -> LinkKey:
        """The link that stands for all of them."""
        return min([link.key for link in self.links])

    def identifiers(self, overused_keys: Set[str]) -> Set[str]:
        """Return the keys of the identifiers that count for them, accounts included."""
        keys = self._identifiers
        return keys - overused if keys and (overused := keys & overused_keys) else keys

    @cached_property
    def _identifiers(self) -> Set[str]:
        keys = {key for link in self.links for key in link.snapshot.identifier_keys}
        return keys - self._misplaced if self._misplaced else keys

    @cached_property
    def contacts(self) -> Set[str]:
        """Their contacts as they are compared."""
        return contact_keys({contact for link in self.links for contact in link.snapshot.contacts})

    @cached_property
    def mailbox_letters(self) -> Set[str]:
        """The letters that stand before the @ in each of their e-mails."""
        emails = (contact[2:] for contact in self.contacts if contact.startswith(EMAIL))
        return {_NOT_A_LETTER.sub("", email.partition("@")[0]) for email in emails}

    @cached_property
    def contacts_at_home(self) -> Set[str]:
        """Their contacts, without those that they were given as somebody's guest."""
        own = [link.snapshot for link in self.links if not link.snapshot.copied & Copied.CONTACTS]
        return {contact for snapshot in own for contact in snapshot.contacts}

    @cached_property
    def orders(self) -> Set[str]:
        return {link.key.order_id for link in self.links}

    @cached_property
    def seats(self) -> Set[str]:
        """The orders on which they are a passenger."""
        return {link.key.order_id for link in self.links if link.snapshot.person.role == PASSENGER}

    @cached_property
    def companions(self) -> Companions:
        marks = {mark for link in self.links for mark in link.snapshot.party}
        return companions_among(marks, self.identity) if marks else {}

    @cached_property
    def span(self) -> tuple[date, date] | None:
        """The days of their first and last orders, or None if no order has a date."""
        days = [link.snapshot.ordered_on for link in self.links if link.snapshot.ordered_on]
        return (min(days), max(days)) if days else None

    def shares_a_contact(self, other: Self, overused_keys: Set[str]) -> bool:
        own = self.contacts
        return bool(own) and not (own & other.contacts) <= overused_keys


def by_identity(links: Iterable[OrderLink]) -> dict[Identity, list[OrderLink]]:
    """Sort links by their key fields."""
    grouped: dict[Identity, list[OrderLink]] = {}
    for link in links:
        if alike := grouped.get(identity := link.snapshot.identity):
            alike.append(link)
        else:
            grouped[identity] = [link]
    return grouped
