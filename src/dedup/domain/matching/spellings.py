"""Links with the same four key fields. They are compared as one, and pool their support."""

from collections.abc import Iterable, Set
from typing import Self

from dedup.domain.matching.companions import companion_hash
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey

_NONE: frozenset[str] = frozenset()


class Spelling:
    __slots__ = ("_key", "_misplaced", "identity", "links")

    def __init__(
        self, identity: Identity, links: list[OrderLink], misplaced: Set[str] = _NONE
    ) -> None:
        """`misplaced` names the identifiers on these links that are someone else's."""
        self._misplaced = misplaced
        self._key: LinkKey | None = None
        self.identity = identity
        self.links = links

    @property
    def key(self) -> LinkKey:
        """The link that stands for all of them."""
        self._key = self._key or min([link.key for link in self.links])
        return self._key

    def identifiers(self, overused_keys: Set[str]) -> set[str]:
        """The keys of the identifiers that count for them, accounts included."""
        return {
            key
            for link in self.links
            for key in link.snapshot.identifier_keys
            if key not in overused_keys and key not in self._misplaced
        }

    def contacts(self) -> set[str]:
        return {contact for link in self.links for contact in link.snapshot.contacts}

    def orders(self) -> set[str]:
        return {link.key.order_id for link in self.links}

    def seats(self) -> set[str]:
        """The orders on which they are a passenger."""
        return {link.key.order_id for link in self.links if link.snapshot.person.role == PASSENGER}

    def shares_a_contact(self, other: Self, overused_keys: Set[str]) -> bool:
        own = self.contacts()
        return bool(own) and not (own & other.contacts()) <= overused_keys

    def shares_a_companion(self, other: Self) -> bool:
        own = {mark for link in self.links for mark in link.snapshot.party}
        shared = own and own.intersection([m for link in other.links for m in link.snapshot.party])
        return bool(
            shared and shared - {companion_hash(self.identity), companion_hash(other.identity)}
        )


def by_identity(links: Iterable[OrderLink]) -> dict[Identity, list[OrderLink]]:
    grouped: dict[Identity, list[OrderLink]] = {}
    for link in links:
        if alike := grouped.get(identity := link.snapshot.identity):
            alike.append(link)
        else:
            grouped[identity] = [link]
    return grouped
