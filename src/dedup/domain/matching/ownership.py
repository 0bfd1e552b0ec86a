"""Whose contact is this? Profiles, search, a person's export and erasure all ask here."""

from collections.abc import Collection, Iterable, Set
from typing import Literal, NamedTuple, TypeAlias

from dedup.domain.comparison.birth_dates import a_generation_apart
from dedup.domain.matching.blocking import is_overused
from dedup.domain.model.links import Identity
from dedup.domain.model.orders import ORDERER, LinkKey, precedence

# A customer's id, or the seat of someone who has none.
Who: TypeAlias = int | LinkKey
# Some people's alone; another's as its owner; an adult's on an order without them; the address of
# someone who lives with them; an agency's.
Whose: TypeAlias = Literal["own", "orderer", "elsewhere", "household", "agency"]

# A couple may have two surnames and one mailbox. Orderers of three families share an agency.
_MOST_FAMILIES = 2


class Bearer(NamedTuple):
    """One person's row that has a contact."""

    who: Who
    key: LinkKey
    role: str
    # Whether it is their order: they are its orderer, or its first person if it names none.
    leads: bool
    # A key field that the row lacks is empty.
    identity: Identity
    is_child: bool
    # The row had the contact, and has another now.
    replaced: bool = False
    # Matching has found that this number or account names them.
    proven: bool = False

    @property
    def family(self) -> set[str]:
        """What the forms of their surname have in common."""
        return {word[:4] for word in self.identity.last_name.split()}


class Ownership(NamedTuple):
    """All that is known of whose one contact is."""

    is_agencys: bool
    owners: Set[Who]
    bearers: Collection[Bearer]

    def apart_from(self, people: Set[Who], orders: Set[str], *, is_address: bool) -> Whose:
        """Say who else has a claim to it than some people, who are on certain orders."""
        if self.is_agencys:
            return "agency"
        if not self.owners <= people:
            return "orderer"
        others = [other for other in self.bearers if other.who not in people and not other.replaced]
        if any(not other.is_child and other.key.order_id not in orders for other in others):
            return "elsewhere"
        theirs = [bearer for bearer in self.bearers if bearer.who in people]
        return "household" if is_address and _live_together(theirs, others) else "own"


def are_many_families(people: Iterable[Identity]) -> bool:
    """Say whether they have more surnames than one household does."""
    return len({identity.last_name[:4] for identity in people}) > _MOST_FAMILIES


def ownership_of(holders: Collection[Identity], bearers: Collection[Bearer]) -> Ownership:
    """Judge a contact. It belongs to those who order with it, or else to the first on each order.

    A child owns none that an adult has, and a number belongs to whoever it is proven to name.
    """
    bearers = [bearer for bearer in bearers if bearer.proven] or bearers
    first_on: dict[str, Bearer] = {}
    for bearer in sorted([b for b in bearers if not b.is_child] or bearers, key=_rank):
        first_on.setdefault(bearer.key.order_id, bearer)
    # A skipped orderer who does not travel may be anyone, so they only speak for their own order.
    orderers = {
        first.who: first.identity
        for first in first_on.values()
        if first.role == ORDERER and isinstance(first.who, int) and not first.replaced
    }
    if is_overused(holders) or are_many_families(orderers.values()):
        return Ownership(True, frozenset(), ())
    return Ownership(False, {*orderers} or {first.who for first in first_on.values()}, bearers)


def _rank(bearer: Bearer) -> tuple[object, ...]:
    born = bearer.identity.birth_date or "unknown"
    return precedence(bearer.role), not bearer.leads, born, bearer.key


def _live_together(some: Collection[Bearer], others: Collection[Bearer]) -> bool:
    """Tell a relative or a partner from a guest, whose row only has the orderer's address."""
    families = {part for bearer in some for part in bearer.family}
    if any(not families.isdisjoint(other.family) for other in others):
        return True
    adults = {bearer.who: bearer.identity for bearer in (*some, *others) if not bearer.is_child}
    if len(adults) != 2 or not any(other.who in adults for other in others):
        return False
    a, b = adults.values()
    dated = bool(a.birth_date and b.birth_date)
    return dated and a.gender != b.gender and not a_generation_apart(a.birth_date, b.birth_date)
