"""Works out which customers live together. Nothing here feeds back into matching.

Two people may live together if they share a surname and a trip or a home, or if they behave as a
couple does. Those joins are then made, the best attested first, unless two homes contradict them.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime, timedelta
from hashlib import blake2b
from itertools import product, starmap
from operator import attrgetter
from typing import Final, Literal, NamedTuple, Self, TypeAlias

from dedup.domain.comparison.likeness import Level
from dedup.domain.comparison.surnames import Surnames
from dedup.domain.matching.ownership import are_many_families
from dedup.domain.model.links import ADDRESS, Copied, Identity
from dedup.domain.model.orders import precedence

# Why someone is in their household. The first two say that they share a surname.
Reason: TypeAlias = Literal["family_home", "family_trip", "shared_home", "couple", "alone"]
# The identities that give each address. An agency's is left out.
Holders: TypeAlias = Mapping[str, Collection[Identity]]

# A larger party is a coach, a class or a wedding.
_LARGEST_PARTY = 9
_LARGEST_HOUSEHOLD = 12
_GENERATION_YEARS = 16
ADULT_YEARS: Final = 18
# Twins may be born on either side of midnight.
_NO_SIBLINGS_DAYS = range(2, 280)
_LONGEST_PAUSE = timedelta(days=4 * 365)

_AGE = attrgetter("since", "order_id", "person_id")


class Traveller(NamedTuple):
    """The little of a link that households need, which is far quicker to read."""

    order_id: str
    person_id: str
    role: str
    customer_id: int
    identity: Identity
    # The keys of the address on their row.
    address: frozenset[str]
    since: datetime
    ordered_on: date | None
    copied: int

    @property
    def day(self) -> date:
        return self.ordered_on or self.since.date()


class Party(NamedTuple):
    """The people on one order."""

    # The one whose order it is comes first.
    travellers: list[Traveller]
    # False for a refund, and for a party too large to say anything.
    is_outing: bool

    @classmethod
    def of(cls, travellers: Iterable[Traveller], *, is_refund: bool) -> Self:
        ranked = sorted(travellers, key=_claim_to_the_order)
        is_small = len(ranked) <= _LARGEST_PARTY or (
            len({it.identity for it in ranked}) <= _LARGEST_PARTY
        )
        return cls(ranked, is_small and not is_refund)


def _claim_to_the_order(traveller: Traveller) -> tuple[int, int, str]:
    return precedence(traveller.role), len(traveller.person_id), traveller.person_id


def address_in(contacts: Iterable[str]) -> frozenset[str]:
    return frozenset([key for key in contacts if key[:2] == ADDRESS])


class Membership(NamedTuple):
    customer_id: int
    household_id: int
    reason: Reason


class Resident:
    """What one customer's orders say about whom they live with."""

    def __init__(
        self, own: Sequence[Traveller], parties: Mapping[str, Party], holders: Holders
    ) -> None:
        """Of two rows on one order, such as orderer and passenger, the first counts."""
        self.id, self.age = own[0].customer_id, min(map(_AGE, own))
        identities = [it.identity for it in own]
        usual = max(sorted(set(identities)), key=identities.count)
        self.gender, self.birth_date = usual.gender, date.fromisoformat(usual.birth_date)
        self.born = self.birth_date.year
        # A surname that the desk copied from the orderer counts only if they have no other.
        self.surnames = {it.identity.last_name for it in own if not it.copied & Copied.SURNAME}
        self.surnames = self.surnames or {identity.last_name for identity in identities}
        # By order: their row, and the address on it unless that is an agency's.
        self.trips = {it.order_id: it for it in reversed(own)}
        self.address_on: dict[str, frozenset[str]] = {}
        # The addresses that they gave as their own, by day and order, the earliest first.
        self.stays: list[tuple[date, datetime, str, frozenset[str]]] = []
        self.homes, self.ordered_from = set[str](), set[str]()
        # Their trips with a small party, and everyone's rows on those.
        self.outings, self.company = set[str](), list[Traveller]()
        for order_id, row in self.trips.items():
            travellers, is_outing = parties[order_id]
            if is_outing:
                self.outings.add(order_id)
                self.company += travellers
            if (address := row.address) and holders.keys() >= address:
                self.address_on[order_id] = address
                if leads := travellers[0] is row:
                    self.ordered_from |= address
                # A guest's row may just repeat the orderer's address.
                if leads or not row.copied & Copied.CONTACTS:
                    self.stays.append((row.day, row.since, order_id, address))
                    self.homes |= address
        self.stays.sort()


class Bond(NamedTuple):
    """Two people who may live together. The lesser `rank` is the better attested."""

    rank: tuple[object, ...]
    a: int
    b: int
    reason: Reason


def candidates_of(
    resident: Resident, at_home: Collection[tuple[Identity, int]], surnames: Surnames
) -> set[int]:
    """Return every customer with whom `bond_between` could find a bond, and few strangers.

    `at_home` has the identities that give one of the resident's homes, each with its customer.
    Nobody may be missed, or a household would depend on which of its people was placed last.
    """
    written = {row.identity.last_name for row in resident.trips.values()}
    found = {resident.id}
    for identity, number in at_home:
        if number not in found and any(
            surnames.of_one_family(identity.last_name, own) for own in written
        ):
            found.add(number)
    neighbours, first_seen_on = {number for _, number in at_home}, dict[int, str]()
    for row in resident.company:
        if row.customer_id not in found and (
            row.customer_id in neighbours
            or first_seen_on.setdefault(row.customer_id, row.order_id) != row.order_id
            or _named_alike(row, resident.trips[row.order_id], surnames)
        ):
            found.add(row.customer_id)
    return found - {resident.id}


def bond_between(a: Resident, b: Resident, holders: Holders, surnames: Surnames) -> Bond | None:
    """Say what suggests that two people live together. The result is the same in either order."""
    if b.age < a.age:
        a, b = b, a
    trips, gap = a.outings & b.outings, abs(a.born - b.born)
    same_home = not a.homes.isdisjoint(b.homes)
    reason: Reason
    if any(starmap(surnames.of_one_family, product(a.surnames, b.surnames))):
        reason = "family_home" if same_home else "family_trip"
        if same_home and not (trips or _home_alone_joins(a, b, holders, surnames)):
            return None
        if not (same_home or _trips_alone_join(a, b, trips, surnames)):
            return None
    elif trips and not a.ordered_from.isdisjoint(b.ordered_from):
        reason = "shared_home"
    elif gap < _GENERATION_YEARS and a.gender != b.gender and _are_a_couple(a, b):
        reason = "couple"
    else:
        return None
    rank = (not same_home, reason == "couple", gap >= _GENERATION_YEARS, -len(trips), a.age, b.age)
    return Bond(rank, a.id, b.id, reason)


def _named_alike(a: Traveller, b: Traveller, surnames: Surnames) -> bool:
    x, y = a.identity.last_name, b.identity.last_name
    return x == y or surnames.compare(x, y).level is not Level.DIFFERENT


def _home_alone_joins(a: Resident, b: Resident, holders: Holders, surnames: Surnames) -> bool:
    """Tell relatives who never travel together from an agency's clients, or tenants in turn."""
    homes = {home for home in a.homes & b.homes if not are_many_families(holders[home])}
    own, theirs = ([it.trips[stay[2]] for stay in it.stays if stay[3] & homes] for it in (a, b))
    names = ({row.identity.last_name for row in rows} for rows in (own, theirs))
    if not any(starmap(surnames.of_one_family, product(*names))):
        return False
    pause = max(own[0].day - theirs[-1].day, theirs[0].day - own[-1].day)
    return pause <= _LONGEST_PAUSE or not any(map(surnames.is_very_common, a.surnames))


def _trips_alone_join(a: Resident, b: Resident, trips: Set[str], surnames: Surnames) -> bool:
    """Tell relatives from classmates, or from two who had different surnames on their one trip."""
    if abs(a.birth_date - b.birth_date).days in _NO_SIBLINGS_DAYS and any(
        a.trips[order_id].day.year - a.born <= ADULT_YEARS for order_id in trips
    ):
        return False
    return len(trips) > 1 or any(_named_alike(a.trips[it], b.trips[it], surnames) for it in trips)


def _are_a_couple(a: Resident, b: Resident) -> bool:
    """Say whether two adults travel together again and again, and never write two addresses."""
    shared = a.outings & b.outings
    for order_id in shared:
        one, other = a.address_on.get(order_id), b.address_on.get(order_id)
        two_addresses = one and other and one.isdisjoint(other)
        if two_addresses or a.trips[order_id].day.year - max(a.born, b.born) < ADULT_YEARS:
            return False
    return len(shared) > 1 and 2 * len(shared) > min(len(a.trips), len(b.trips))


def _live_apart(a: Resident, b: Resident) -> bool:
    """Say whether their latest homes differ, other than by a move that one has yet to report."""
    if not (a.stays and b.stays) or not a.stays[-1][-1].isdisjoint(b.stays[-1][-1]):
        return False
    behind, ahead = sorted((a, b), key=lambda resident: (resident.stays[-1][:3], resident.age))
    (last_day, _, _, old), new = behind.stays[-1], ahead.stays[-1][-1]
    if new & behind.homes:
        return False
    at_the_new = {order_id: day for day, _, order_id, home in ahead.stays if home & new}
    if last_day > min(at_the_new.values()):
        return True
    # Parents who move take their children along, but a child who moves has left.
    if ahead.born - behind.born >= _GENERATION_YEARS:
        return True
    came_along = not behind.outings.isdisjoint(at_the_new)
    return not (came_along or old & ahead.homes)


def households_of(residents: Mapping[int, Resident], bonds: Iterable[Bond]) -> Iterator[Membership]:
    """Place everyone. The residents must include both people of each bond that any of them has."""
    members = {number: [resident] for number, resident in residents.items()}
    reasons: dict[int, Reason] = {}
    for _, a, b, reason in sorted(bonds):
        left, right = members[a], members[b]
        if left is right or len(left) + len(right) > _LARGEST_HOUSEHOLD:
            continue
        if any(starmap(_live_apart, product(left, right))):
            continue
        if reason == "family_trip" and (_has_left(left, right) or _has_left(right, left)):
            continue
        if reason == "couple" and _has_a_partner(residents[a], left, residents[b], right):
            continue
        left += right
        for resident in right:
            members[resident.id] = left
        reasons.setdefault(a, reason)
        reasons.setdefault(b, reason)
    for number, household in members.items():
        if household[0].id == number:
            household_id = _id_of(household)
            for it in household:
                yield Membership(it.id, household_id, reasons.get(it.id, "alone"))


def _has_left(young: list[Resident], old: list[Resident]) -> bool:
    """Say whether grown children order from a home that their elders have never given."""
    eldest = min(resident.born for resident in old)
    hosts = [resident for resident in young if resident.ordered_from]
    return bool(hosts) and all(
        host.born - eldest >= _GENERATION_YEARS
        and all(host.homes.isdisjoint(it.homes) for it in old)
        for host in hosts
    )


def _has_a_partner(
    a: Resident, with_a: list[Resident], b: Resident, with_b: list[Resident]
) -> bool:
    return any(
        other is not own and abs(other.born - own.born) < _GENERATION_YEARS
        for own, household in ((a, with_a), (b, with_b))
        for other in household
    )


def _id_of(household: Iterable[Resident]) -> int:
    """Hash its first seat on any order, which outlasts customer ids, to the 53 bits of JSON."""
    key = min([resident.age for resident in household])[1:]
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=7).digest()) >> 3


def age_on(born: date, day: date) -> int:
    """Return the full years lived by that day."""
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def age_band(born: date, day: date) -> str:
    age = age_on(born, day)
    bands = ((2, "0-1"), (12, "2-11"), (18, "12-17"), (26, "18-25"), (40, "26-39"), (60, "40-59"))
    return next((band for below, band in bands if age < below), "60+")
