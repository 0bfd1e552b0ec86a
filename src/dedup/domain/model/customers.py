"""A customer: one person's links, and the profile made from them."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import Self

import attrs

from dedup.domain.model.links import EMAIL, PHONE, Join, OrderLink, contacts_of_kind
from dedup.domain.model.orders import LinkKey

_newness = attrgetter("stamped_at", "key")


@attrs.frozen(weakref_slot=False)
class Customer:
    id: int
    first_name: str
    last_name: str
    gender: str
    birth_date: date
    street: str | None
    postal_code: str | None
    city: str | None
    emails: tuple[str, ...]
    phones: tuple[str, ...]
    lde_ids: tuple[str, ...]
    # Every name on their links, folded: a maiden name still finds them.
    names: tuple[str, ...]
    links: tuple[LinkKey, ...]
    # The joins that an operator should look at, and why.
    doubts: tuple[Join, ...]
    # For each link that fits two people: that link, and a link of the other person.
    rivals: tuple[Join, ...] = ()

    @classmethod
    def from_links(
        cls,
        customer_id: int,
        links: Iterable[OrderLink],
        doubts: tuple[Join, ...] = (),
        rivals: tuple[Join, ...] = (),
    ) -> Self:
        """Refresh a profile: the newest names, birth date and address, and all the contacts."""
        links = sorted(links, key=_newness)
        contacts: set[str] = set()
        lde_ids, identities = set(), set()
        newest = addressed = links[-1].snapshot
        for link in links:
            snapshot = link.snapshot
            contacts.update(snapshot.contacts, link.past_contacts)
            identities.add(snapshot.identity)
            if snapshot.lde_id:
                lde_ids.add(snapshot.lde_id)
            # Passengers are seldom asked for an address, which is no sign that they moved.
            if snapshot.has_address:
                addressed = snapshot
        ordered, home = sorted(contacts), addressed.person
        return cls(
            customer_id,
            (newest.person.first_name or "").strip(),
            (newest.person.last_name or "").strip(),
            newest.identity.gender,
            date.fromisoformat(newest.identity.birth_date),
            home.street,
            home.postal_code,
            home.city,
            contacts_of_kind(EMAIL, ordered),
            contacts_of_kind(PHONE, ordered),
            tuple(sorted(lde_ids)),
            tuple(sorted({f"{first} {last}" for first, last, _, _ in identities})),
            tuple(sorted([link.key for link in links])),
            doubts,
            rivals,
        )

    @property
    def needs_review(self) -> bool:
        """Whether the customer is flagged for an operator."""
        return bool(self.doubts)
