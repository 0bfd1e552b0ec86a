"""What can be true of two people. The table in `judging.py` is written in these words."""

from collections.abc import Callable
from typing import Final, NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.trust import Suspicion

_SAME, _NEAR, _DIFFERENT = Level.SAME, Level.NEAR, Level.DIFFERENT


class MatchContext(NamedTuple):
    """What is known of two people beyond their key fields."""

    same_lde_id: bool = False
    two_lde_ids: bool = False
    # On one order, and both as passengers.
    together: bool = False
    fellow_passengers: bool = False
    # By the kinds of identifier: a PESEL is exclusive, and a passport is personal.
    same_exclusive: bool = False
    two_exclusives: bool = False
    same_personal: bool = False
    # One for an order in common, one for each companion, and up to two for contacts.
    ties: int = 0
    companions: int = 0
    # The companions whose birth dates differ as these two people's do.
    moved_companions: int = 0
    common_name: bool = False
    # How many orders each is on, the fewer first.
    orders: tuple[int, int] = (1, 1)
    # Why one of the two birth dates may be a mistake.
    date_suspicion: Suspicion | None = None
    # Each has a phone and an address of their own, and they share nothing.
    two_homes: bool = False
    # The same, for a common name on 1 January.
    on_a_default_date: bool = False
    surname_copied: bool = False
    # One surname was last used before the other was first used.
    married: bool = False

    @property
    def support(self) -> bool:
        return self.ties > 0

    @property
    def strong_support(self) -> bool:
        return self.ties > 1

    @property
    def one_off(self) -> bool:
        """Whether one of the two is on a single order. A slip is seldom made twice."""
        return self.orders[0] == 1


def _discrepancies(fields: Comparison, known: MatchContext) -> int:
    return fields.discrepancies + known.two_lde_ids


def _spare_ties(fields: Comparison, known: MatchContext) -> int:
    """Each further discrepancy uses up one tie."""
    return known.ties - _discrepancies(fields, known)


def _levels(fields: Comparison) -> list[Level]:
    return [fields.first_name.level, fields.last_name.level, fields.birth_date.level]


def _two_people(fields: Comparison, known: MatchContext) -> bool:
    # In two seats of one order they are two people, and one was given the other's number.
    strangers = fields.first_name.level is fields.birth_date.level is _DIFFERENT
    return strangers or (known.fellow_passengers and fields.maybe_other_person)


def _little_agrees(fields: Comparison, _: MatchContext) -> bool:
    levels = _levels(fields)
    return levels.count(_DIFFERENT) > 1 or (_DIFFERENT in levels[1:] and _SAME not in levels[1:])


def _rare_name_suffices(_: Comparison, known: MatchContext) -> bool:
    return known.date_suspicion is Suspicion.BOOKING_YEAR and not known.common_name


def _date_strays(fields: Comparison, known: MatchContext) -> bool:
    # Cousins can share a name and their grandparents, so the other date must be well attested.
    attested = known.orders[1] > 1 or fields.birth_date is like.RESEMBLING
    return known.one_off and attested and fields.birth_date is not like.GENERATION_APART


def _surname_outweighed(fields: Comparison, known: MatchContext) -> bool:
    ties = known.ties + known.moved_companions + (fields.last_name is like.RESEMBLING)
    # Strangers share a companion's mark by chance far more often than a phone or an address.
    return ties + (known.ties > known.companions) > 1


FACTS: Final[dict[str, Callable[[Comparison, MatchContext], object]]] = {
    # Numbers
    "two PESELs": lambda _, k: k.two_exclusives,
    "one PESEL": lambda _, k: k.same_exclusive,
    "one LDE id": lambda _, k: k.same_lde_id,
    "two LDE ids": lambda _, k: k.two_lde_ids,
    "one passport": lambda _, k: k.same_personal,
    # Key fields
    "the same key fields": lambda f, k: _levels(f) == [_SAME] * 3 and not _discrepancies(f, k),
    "another first name": lambda f, _: f.first_name.level is _DIFFERENT,
    "two known first names": lambda f, _: f.first_name is like.KNOWN_NAMES,
    "a plain form of one first name": lambda f, _: f.first_name in (like.EQUAL, like.DIMINUTIVE),
    "another surname": lambda f, _: f.last_name.level is _DIFFERENT,
    "a near surname": lambda f, _: f.last_name.level is _NEAR,
    "swapped names": lambda f, _: f.swapped,
    "another birth date": lambda f, _: f.birth_date.level is _DIFFERENT,
    "a doubtful birth date": lambda f, _: f.birth_date.doubtful,
    "a doubtful first name or date": lambda f, _: f.first_name.doubtful or f.birth_date.doubtful,
    "a discrepancy": _discrepancies,
    "one discrepancy": lambda f, k: _discrepancies(f, k) == 1,
    "two discrepancies": lambda f, k: _discrepancies(f, k) == 2,
    "at most two discrepancies": lambda f, k: _discrepancies(f, k) <= 2,
    "at most three discrepancies": lambda f, k: _discrepancies(f, k) <= 3,
    "little in common": _little_agrees,
    # Who else they could be
    "two seats on one order": lambda _, k: k.fellow_passengers,
    "plain signs of two people": _two_people,
    "room for two people": lambda f, _: f.maybe_other_person,
    "a twin's or a parent's details": lambda f, _: (
        f.first_name is like.KNOWN_NAMES or f.birth_date is like.GENERATION_APART
    ),
    "a sibling's details": lambda f, _: f.first_name.doubtful and f.birth_date.level is not _SAME,
    "a married twin's details": lambda f, _: (
        f.first_name.doubtful and f.last_name is not like.RESEMBLING
    ),
    "a sure name and no second account": lambda f, k: (
        not (f.first_name.doubtful or f.last_name.level is _DIFFERENT or k.two_lde_ids)
    ),
    "a common name": lambda _, k: k.common_name,
    "two homes": lambda _, k: k.two_homes,
    "a common name on 1 January with two homes": lambda _, k: k.on_a_default_date,
    "a spelling on a single order": lambda _, k: k.one_off,
    # What speaks for one person
    "support": lambda _, k: k.support,
    "strong support": lambda _, k: k.strong_support,
    "support or the same birth date": lambda f, k: k.support or f.birth_date.level is _SAME,
    "support that outweighs a surname": _surname_outweighed,
    "two ties to spare": lambda f, k: _spare_ties(f, k) > 1,
    "a shifted companion": lambda _, k: k.moved_companions,
    "two shifted companions": lambda _, k: k.moved_companions > 1,
    "a second companion or tie": lambda f, k: k.moved_companions + _spare_ties(f, k) > 1,
    "a suspect date": lambda _, k: k.date_suspicion,
    "a rare name and the booking's year": _rare_name_suffices,
    "a tie to spare or a rare name": lambda f, k: _spare_ties(f, k) + _rare_name_suffices(f, k) > 0,
    "a date on one order alone": _date_strays,
}
