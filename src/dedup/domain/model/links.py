"""One person on one order: what was written, and what is compared."""

from collections.abc import Callable, Collection
from datetime import date, datetime
from operator import attrgetter
from typing import Final, NamedTuple

import attrs

from dedup.domain.model.identifiers import LDE
from dedup.domain.model.orders import LinkKey, Person

# A contact is text that begins with its kind, so that all kinds are matched and indexed alike.
EMAIL: Final = "e:"
PHONE: Final = "p:"
ADDRESS: Final = "a:"


class Identity(NamedTuple):
    """The four key fields: folded names, F or M, and an ISO date."""

    first_name: str
    last_name: str
    gender: str
    birth_date: str

    @property
    def text(self) -> str:
        return "|".join(self)


def identity_of(text: str) -> Identity:
    """Read an identity's `text`."""
    return Identity._make(text.split("|"))


class Copied:
    """The fields that may have been copied from someone else on the order."""

    ORDERERS_DATE: Final = 1
    FELLOWS_DATE: Final = 2
    SURNAME: Final = 4
    # A guest of another surname is often given the orderer's address.
    CONTACTS: Final = 8


class Snapshot(NamedTuple):
    """A person's current data, as written and normalised."""

    person: Person
    identity: Identity
    contacts: tuple[str, ...]
    lde_id: str | None
    # Marks of the people who travel together on this order; see `companions.py`.
    party: tuple[int, ...]
    # The keys of the further identifiers that count. Those that families share are contacts.
    identifiers: tuple[str, ...] = ()
    ordered_on: date | None = None
    # The sum of some of `Copied`'s values.
    copied: int = 0

    @property
    def identifier_keys(self) -> tuple[str, ...]:
        """The keys of all that names this person, the LDE id included."""
        return (*self.identifiers, LDE + self.lde_id) if self.lde_id else self.identifiers

    @property
    def has_address(self) -> bool:
        return bool(self.person.street or self.person.city)

    def emails_and_phones(self) -> set[str]:
        """Return the contacts that a profile keeps once they have been replaced."""
        return {contact for contact in self.contacts if contact.startswith((EMAIL, PHONE))}


class OrderLink(NamedTuple):
    """One person on one order, with the history of their contacts there."""

    key: LinkKey
    snapshot: Snapshot
    # When this person came onto the order, and when their data last changed.
    since: datetime
    stamped_at: datetime
    # Replaced e-mails and phones. They stay on the profile, and are never matched.
    past_contacts: tuple[str, ...] = ()
    # None only between Stage1 and Stage2.
    customer_id: int | None = None

    def corrected(self, snapshot: Snapshot, at: datetime) -> "OrderLink":
        """Return the link with the same person's new data. Replaced contacts become past ones."""
        past = self.snapshot.emails_and_phones().union(self.past_contacts)
        past_contacts = tuple(sorted(past.difference(snapshot.contacts)))
        return self._replace(snapshot=snapshot, stamped_at=at, past_contacts=past_contacts)

    def of_customer(self, customer_id: int) -> "OrderLink":
        """Return the link as it is stored under a customer."""
        return OrderLink._make((*self[:-1], customer_id))


class Join(NamedTuple):
    """Two links, and the name of the rule that joined or parted them."""

    a: LinkKey
    b: LinkKey
    rule: str


@attrs.frozen(weakref_slot=False)
class SkippedPerson:
    """Someone who cannot be identified. `reason` says what they lack."""

    key: LinkKey
    person: Person
    reason: str
    # The customer that they are attached to. They are no part of that customer's profile.
    customer_id: int | None = None

    @property
    def lacks_a_key_field(self) -> bool:
        """False for those who are skipped whatever their data says."""
        return not self.reason.startswith((ERASED, TOO_LONG))


class Departure(NamedTuple):
    """A link that has left its order. `cause` is one of the four below."""

    link: OrderLink
    cause: str


LEFT_ORDER: Final = "left_order"
BECAME_ANOTHER_PERSON: Final = "became_another_person"
LOST_KEY_FIELD: Final = "lost_key_field"
ERASED: Final = "erased"
# How the reason begins for a person who is skipped because a field is over its limit.
TOO_LONG: Final = "too long"


# Sorts the oldest link first.
age_of: Callable[[OrderLink], tuple[datetime, LinkKey]] = attrgetter("since", "key")


def contacts_of_kind(kind: str, contacts: Collection[str]) -> tuple[str, ...]:
    """Return the e-mails, phones or addresses among some contacts, without the prefix."""
    return tuple([text[2:] for text in contacts if text[:2] == kind]) if contacts else ()
