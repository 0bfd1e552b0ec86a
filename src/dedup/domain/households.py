"""Works out which customers live together. Nothing here feeds back into matching.

Two people may live together if they share a surname and a trip or a home, or if they behave as a
couple does. Those joins are then made, the best attested first, unless two homes contradict them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime
from hashlib import blake2b
from itertools import product
from typing import Final, Literal, NamedTuple, TypeAlias

from dedup.domain.comparison.surnames import Surnames
from dedup.domain.model.links import ADDRESS, Copied, OrderLink, age_of
from dedup.domain.model.orders import ORDERER, precedence

# Why someone is in their household. The first two say that they share a surname.
Reason: TypeAlias = Literal["family_home", "family_trip", "shared_home", "couple", "alone"]

# A larger party is a coach, a class or a wedding.
LARGEST_PARTY: Final = 9
_LARGEST_HOUSEHOLD = 12
_GENERATION_YEARS = 16
ADULT_YEARS = 18


class Seat(NamedTuple):
    person_id: str
    role: str
    customer_id: int | None


class Trip(NamedTuple):
    """An order, as one of its customers sees it."""

    at: datetime
    leads: bool
    # The keys of the address on their row, unless it is an agency's.
    address: frozenset[str]
    # The same, unless it may just be the orderer's.
    home: frozenset[str]
    # The other customers on it, unless the party is too large to say anything.
    company: frozenset[int]


class Membership(NamedTuple):
    customer_id: int
    household_id: int
    reason: Reason


class Resident:
    """What one customer's orders say about whom they live with."""

    def __init__(
        self,
        customer_id: int,
        links: Collection[OrderLink],
        seats_on: Mapping[str, Sequence[Seat]],
        agencies: Set[str],
    ) -> None:
        self.id, oldest = customer_id, min(links, key=age_of)
        self.age = age_of(oldest)
        identities = [link.snapshot.identity for link in links]
        usual = max(sorted(set(identities)), key=identities.count)
        self.gender, self.born = usual.gender, int(usual.birth_date[:4])
        # A surname that the desk copied from the orderer counts only if they have no other.
        own = [link for link in links if not link.snapshot.copied & Copied.SURNAME]
        self.surnames = {link.snapshot.identity.last_name for link in own or links}
        self.trips = {
            link.key.order_id: _trip(link, seats_on[link.key.order_id], agencies)
            for link in sorted(links, key=lambda link: link.snapshot.person.role == ORDERER)
        }
        self.stays = sorted((trip.at, trip.home) for trip in self.trips.values() if trip.home)
        self.homes = frozenset[str]().union(*(home for _, home in self.stays))
        self.together: dict[int, list[str]] = defaultdict(list)
        for order_id, trip in self.trips.items():
            for other in trip.company:
                self.together[other].append(order_id)

    def since(self, home: Set[str]) -> datetime:
        return min(at for at, own in self.stays if own & home)


def _trip(link: OrderLink, seats: Sequence[Seat], agencies: Set[str]) -> Trip:
    snapshot = link.snapshot
    lead = min(seats, key=lambda seat: (precedence(seat.role), len(seat[0]), seat[0]))
    leads = lead.person_id == link.key.order_person_id
    address = written if agencies.isdisjoint(written := addresses_on(link)) else frozenset()
    company = {seat.customer_id for seat in seats if seat.customer_id} - {link.customer_id}
    day = snapshot.ordered_on
    return Trip(
        datetime(day.year, day.month, day.day, tzinfo=link.since.tzinfo) if day else link.since,
        leads,
        address,
        address if leads or not snapshot.copied & Copied.CONTACTS else frozenset(),
        frozenset(company if len(company) < LARGEST_PARTY else ()),
    )


def addresses_on(link: OrderLink) -> frozenset[str]:
    return frozenset(key for key in link.snapshot.contacts if key.startswith(ADDRESS))


class Bond(NamedTuple):
    """Two people who may live together. The lesser `rank` is the better attested."""

    rank: tuple[object, ...]
    a: int
    b: int
    reason: Reason


def bond_between(a: Resident, b: Resident, surnames: Surnames) -> Bond | None:
    """Say what suggests that two people live together. The result is the same in either order."""
    a, b = sorted((a, b), key=lambda resident: resident.age)
    trips, gap = len(a.together.get(b.id, ())), abs(a.born - b.born)
    same_home = not a.homes.isdisjoint(b.homes)
    reason: Reason
    if any(surnames.of_one_family(x, y) for x, y in product(a.surnames, b.surnames)):
        reason = "family_home" if same_home else "family_trip"
        if not (same_home or trips):
            return None
    elif same_home and trips and _both_order_from(a, b):
        reason = "shared_home"
    elif gap < _GENERATION_YEARS and a.gender != b.gender and _are_a_couple(a, b):
        reason = "couple"
    else:
        return None
    rank = (not same_home, reason == "couple", -trips, gap >= _GENERATION_YEARS, a.age, b.age)
    return Bond(rank, a.id, b.id, reason)


def _both_order_from(a: Resident, b: Resident) -> bool:
    """Say whether each has ordered from one home. A guest's row may just repeat the orderer's."""
    homes = ({key for it in own.trips.values() if it.leads for key in it.home} for own in (a, b))
    return bool(set.intersection(*homes))


def _are_a_couple(a: Resident, b: Resident) -> bool:
    """Say whether two adults travel together again and again, and never write two addresses."""
    shared = [(a.trips[it], b.trips[it]) for it in a.together.get(b.id, ()) if it in b.trips]
    for one, other in shared:
        two_addresses = one.address and other.address and one.address.isdisjoint(other.address)
        if two_addresses or one.at.year - max(a.born, b.born) < ADULT_YEARS:
            return False
    return len(shared) > 1 and 2 * len(shared) > min(len(a.trips), len(b.trips))


def _live_apart(a: Resident, b: Resident) -> bool:
    """Say whether their latest homes differ, other than by a move that one has yet to report."""
    if not (a.stays and b.stays):
        return False
    behind, ahead = sorted((a, b), key=lambda resident: resident.stays[-1][0])
    (last_at, old), (_, new) = behind.stays[-1], ahead.stays[-1]
    if old & new or new & behind.homes:
        return False
    if last_at > ahead.since(new):
        return True
    # Parents who move take their children along, but a child who moves has left.
    if ahead.born - behind.born >= _GENERATION_YEARS:
        return True
    came_along = any(ahead.trips[it].home & new for it in ahead.together.get(behind.id, ()))
    return not (came_along or old & ahead.homes)


def households_of(residents: Mapping[int, Resident], bonds: Iterable[Bond]) -> Iterator[Membership]:
    """Place everyone. The residents must include both people of each bond that any of them has."""
    members = {number: [resident] for number, resident in residents.items()}
    reasons: dict[int, Reason] = {}
    for _, a, b, reason in sorted(set(bonds)):
        left, right = members[a], members[b]
        if left is right or len(left) + len(right) > _LARGEST_HOUSEHOLD:
            continue
        if any(_live_apart(x, y) for x, y in product(left, right)):
            continue
        if reason == "couple" and _has_a_partner(residents[a], left, residents[b], right):
            continue
        left += right
        members.update((resident.id, left) for resident in right)
        reasons.setdefault(a, reason)
        reasons.setdefault(b, reason)
    for number, household in members.items():
        yield Membership(number, _id_of(household), reasons.get(number, "alone"))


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
    _, key = min(resident.age for resident in household)
    return int.from_bytes(blake2b(repr(tuple(key)).encode(), digest_size=7).digest()) >> 3


def age_band(born: date, day: date) -> str:
    age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    bands = ((2, "0-1"), (12, "2-11"), (18, "12-17"), (26, "18-25"), (40, "26-39"), (60, "40-59"))
    return next((band for below, band in bands if age < below), "60+")
