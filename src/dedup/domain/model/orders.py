"""Orders and the people on them, as they were written."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from operator import attrgetter
from typing import Any, Final, NamedTuple, TypeAlias

import attrs

SOLD: Final = "sold"
CANCELLED: Final = "cancelled"
IN_PROGRESS: Final = "in_progress"
STATUSES: Final = (SOLD, CANCELLED, IN_PROGRESS)

ORDERER: Final = "orderer"
PAYER: Final = "payer"
PASSENGER: Final = "passenger"
ROLES: Final = (ORDERER, PAYER, PASSENGER)
_PRECEDENCE: Final = {ORDERER: 0, PAYER: 1}


def precedence(role: str) -> int:
    """Rank a role by its claim to an order: the orderer first, then the payer, then anyone."""
    return _PRECEDENCE.get(role, 2)


class LinkKey(NamedTuple):
    """One person on one order."""

    order_id: str
    order_person_id: str

    def __str__(self) -> str:
        return f"{self.order_id}/{self.order_person_id}"


@attrs.frozen(weakref_slot=False)
class Person:
    """One person on an order. `email` and `phone` may each hold several, separated by , or ;."""

    id: str
    first_name: str | None = None
    last_name: str | None = None
    gender: str | None = None
    # Text is an ISO date, or what was typed where no date could be read from it.
    birth_date: date | str | None = None
    role: str = PASSENGER
    email: str | None = None
    phone: str | None = None
    street: str | None = None
    postal_code: str | None = None
    city: str | None = None
    lde_id: str | None = None
    # By name, such as {"pesel": "…"}. Screening replaces each number with its keyed hash.
    identifiers: Mapping[str, str] | None = attrs.field(default=None, repr=False, hash=False)

    def __reduce__(self) -> tuple[object, ...]:
        # Several times as fast as attrs' own way, which a large load would feel.
        return Person, _fields_of(self)


_fields_of = attrgetter(*attrs.fields_dict(Person))


@attrs.frozen(weakref_slot=False)
class Item:
    """One product line of an order. `details` holds JSON values; write amounts as text."""

    id: str
    details: Mapping[str, Any] = attrs.field(factory=dict)


def _in_utc(moment: datetime | None) -> datetime | None:
    if not isinstance(moment, datetime) or moment.tzinfo is UTC:
        return moment
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _people(people: Iterable[Person]) -> tuple[Person, ...]:
    return tuple(people)


def _items(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(items)


@attrs.frozen(weakref_slot=False)
class Order:
    """The whole current state of an order. A time without a zone is in UTC."""

    id: str
    people: tuple[Person, ...] = attrs.field(default=(), converter=_people)
    status: str = SOLD
    modified_at: datetime | None = attrs.field(default=None, converter=_in_utc)
    ordered_at: datetime | None = attrs.field(default=None, converter=_in_utc)
    total_amount: Decimal | None = None
    currency: str | None = None
    details: Mapping[str, Any] = attrs.field(factory=dict)
    items: tuple[Item, ...] = attrs.field(default=(), converter=_items)

    @property
    def lead(self) -> Person | None:
        """Whose order it is: the orderer; with none, the payer; with neither, the first person."""
        return min(self.people, key=lambda person: precedence(person.role), default=None)

    def __reduce__(self) -> tuple[object, ...]:
        return Order, _order_fields_of(self)


_order_fields_of = attrgetter(*attrs.fields_dict(Order))


@attrs.frozen
class UnreadableOrder:
    """An order whose own columns could not be read. It becomes a dead letter.

    `cause` names the column and the remedy, and holds no personal data.
    """

    id: str
    cause: str
    modified_at: datetime | None = None


IncomingOrder: TypeAlias = Order | UnreadableOrder


def is_older(moment: datetime | None, other: datetime | None) -> bool:
    """Compare two versions' times. Where either is missing, neither is older."""
    return moment is not None and other is not None and moment < other
