"""Who travels with whom. Two records that travel with the same person support each other.

A snapshot keeps a mark for each person on its order: their birth date and the first two letters of
their first name, in one number. The mark survives a marriage and most misspellings.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from datetime import date
from typing import TypeAlias

from rapidfuzz.distance import OSA

from dedup.domain.model.links import Identity
from dedup.domain.model.orders import PASSENGER, Person
from dedup.domain.normalisation.memo import Memo

# For each day of birth, the initials of the companions who were born on it.
Companions: TypeAlias = Mapping[int, Set[int]]

# On a coach or a charter, fellow passengers are strangers and the guide travels with everyone.
LARGEST_PARTY = 8
_INITIALS = 36 * 36

_day_of = Memo[str, int](lambda born: date.fromisoformat(born).toordinal())
_initials_of = Memo[str, int](lambda letters: int(letters.strip(), 36))


def mark_of(identity: Identity) -> int:
    """Make a person's mark. An elder's is the lower number."""
    return _day_of[identity.birth_date] * _INITIALS + _initials_of[identity.first_name[:2]]


def party_of(people: Sequence[tuple[Person, Identity]]) -> tuple[int, ...]:
    """Return the marks of an order's people, the eldest first."""
    if not 1 < len(people) <= LARGEST_PARTY:
        return ()
    surnames = {identity.last_name for person, identity in people if person.role == PASSENGER}
    # An orderer of another name may be an agent, who books for hundreds.
    marks = {
        mark_of(identity) for _, identity in people if _is_family(identity.last_name, surnames)
    }
    return tuple(sorted(marks))


def _is_family(surname: str, surnames: Set[str]) -> bool:
    return surname in surnames or any(
        other[:4] == surname[:4] or OSA.distance(other, surname) <= len(surname) // 4
        for other in surnames
    )


def companions_among(marks: Set[int], traveller: Identity) -> Companions:
    """Sort the marks of someone's parties by day of birth, without that person's own."""
    companions: dict[int, set[int]] = {}
    for mark in marks - {mark_of(traveller)}:
        day, initials = divmod(mark, _INITIALS)
        companions.setdefault(day, set()).add(initials)
    return companions


def count_shared(a: Identity, with_a: Companions, b: Identity, with_b: Companions) -> int:
    """Count the people whom both have travelled with."""
    days = with_a.keys() & with_b.keys()
    named_alike = {day for day in days if not with_a[day].isdisjoint(with_b[day])}
    others = days - {_day_of[a.birth_date], _day_of[b.birth_date]}
    if a.birth_date == b.birth_date:
        # Or an orderer Kuba would be the companion of Jakub, the passenger.
        named_alike &= others
    # Two birth dates in common are no chance, whatever was done to the names.
    return len(named_alike | others if len(others) > 1 else named_alike)


def count_moved(a: Identity, with_a: Companions, b: Identity, with_b: Companions) -> int:
    """Count the companions whose birth dates differ just as these two people's do."""
    moved = 0
    if a.birth_date != b.birth_date and with_a and with_b:
        sides = [(a.birth_date, with_a), (b.birth_date, with_b)]
        # A date can be turned into 1 January, but not back.
        sides.sort(key=lambda side: (side[0].endswith("01-01"), len(side[1]), side[0]))
        (start, before), (end, after) = sides
        change = _change_between(date.fromisoformat(start), date.fromisoformat(end))
        for day, initials in before.items():
            changed = change(day)
            moved += changed != day and not initials.isdisjoint(after.get(changed, ()))
    return moved


def dates_exchanged(a: Identity, with_a: Companions, b: Identity, with_b: Companions) -> bool:
    """Say whether one companion has the second's date beside the first, and the other way round."""
    beside_a, beside_b = with_a.get(_day_of[b.birth_date]), with_b.get(_day_of[a.birth_date])
    own = {_initials_of[a.first_name[:2]], _initials_of[b.first_name[:2]]}
    return bool(beside_a and beside_b and (beside_a & beside_b) - own)


def has_a_companions_date(traveller: Identity, companions: Companions) -> bool:
    """Say whether somebody else among these companions was born on the traveller's date."""
    initials = companions.get(_day_of[traveller.birth_date], ())
    return any(other != _initials_of[traveller.first_name[:2]] for other in initials)


def _change_between(start: date, end: date) -> Callable[[int], int]:
    """Work out what software did to a date, as a function that does it to any day."""

    def swapped(day: int) -> int:
        born = date.fromordinal(day)
        return date(born.year, born.day, born.month).toordinal() if born.day <= 12 else day

    def new_year(day: int) -> int:
        return date(date.fromordinal(day).year, 1, 1).toordinal()

    for change in (swapped, new_year):
        if change(start.toordinal()) == end.toordinal():
            return change
    return (end - start).days.__add__
