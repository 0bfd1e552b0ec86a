"""Compares the four key fields of two people."""

from typing import NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.birth_dates import compare_birth_dates
from dedup.domain.comparison.first_names import FirstNames
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.surnames import Surnames
from dedup.domain.model.links import Identity
from dedup.domain.vocabulary import Vocabulary

_NEAR, _DIFFERENT = Level.NEAR, Level.DIFFERENT
_MANGLED = (like.CUT_SHORT, like.GLUED)


class Comparison(NamedTuple):
    first_name: Likeness
    last_name: Likeness
    gender: Likeness
    birth_date: Likeness
    # One of the two has first name and surname in each other's fields.
    swapped: bool = False

    @property
    def other_person(self) -> bool:
        return self.first_name.level is _DIFFERENT or self.birth_date.level is _DIFFERENT

    @property
    def maybe_other_person(self) -> bool:
        """Say whether these could be two people, for guards that must not join two."""
        return self.other_person or self.birth_date.doubtful or self.first_name is like.KINDRED

    @property
    def only_another_surname(self) -> bool:
        """Say whether they differ as one person does before and after a wedding."""
        return self.last_name.level is _DIFFERENT and not (self.other_person or self.discrepancies)

    @property
    def discrepancies(self) -> int:
        near = [self.first_name.level, self.last_name.level, self.birth_date.level]
        # A system that cuts or glues one name does the same to the other.
        one_cause = self.first_name in _MANGLED and self.last_name in _MANGLED
        return near.count(_NEAR) - one_cause + (self.gender is not like.EQUAL) + self.swapped


class Comparer:
    def __init__(self, words: Vocabulary) -> None:
        self.first_names = FirstNames(words)
        self.surnames = Surnames(words)

    def compare(self, a: Identity, b: Identity) -> Comparison:
        """Compare field by field. The result is the same in either order."""
        if b < a:
            a, b = b, a
        gender = like.EQUAL if a.gender == b.gender else like.UNLIKE
        born = compare_birth_dates(a.birth_date, b.birth_date)
        first = self.first_names.compare(a.first_name, a.gender, b.first_name, b.gender)
        last = self.surnames.compare(a.last_name, b.last_name)
        if last.level is _DIFFERENT and first.level is not Level.SAME:
            for names in sorted((self._crosswise(a, b), self._crosswise(b, a)), key=_near_count):
                if _DIFFERENT not in (names[0].level, names[1].level):
                    return Comparison(*names, gender, born, swapped=True)
            # Swapped on one order, and under another surname on the other.
            for plain, swapped in ((a, b), (b, a)):
                if plain.first_name == swapped.last_name and self.looks_swapped(swapped):
                    return Comparison(like.EQUAL, like.UNLIKE, gender, born, swapped=True)
        return Comparison(first, last, gender, born)

    def is_common(self, identity: Identity) -> bool:
        first_name, last_name, gender, _ = identity
        return self.surnames.is_very_common(last_name) or (
            self.surnames.is_common(last_name) and self.first_names.is_common(first_name, gender)
        )

    def looks_swapped(self, identity: Identity) -> bool:
        """Say whether only the surname's field holds a first name."""
        first_name, last_name, gender, _ = identity
        read = self.first_names.read
        return not read(first_name, gender)[0].known and read(last_name, gender)[0].formal

    def _crosswise(self, a: Identity, swapped: Identity) -> tuple[Likeness, Likeness]:
        last = self.surnames.compare(a.last_name, swapped.first_name)
        if last.level is _DIFFERENT:
            return last, last
        first = self.first_names.compare(a.first_name, a.gender, swapped.last_name, swapped.gender)
        return first, last


def _near_count(names: tuple[Likeness, Likeness]) -> int:
    return sum(name.level is Level.NEAR for name in names)
