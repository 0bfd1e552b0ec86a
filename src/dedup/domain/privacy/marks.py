"""Tells whether a row is a certain person, by tests for equality alone, which hashes can answer.

A mark joins two or three key fields. One wrong field leaves the mark of the other two intact, and
the wrong one is then found by trying each value that is one typo away.
"""

from collections.abc import Collection, Iterator, Set
from datetime import date, timedelta
from enum import IntEnum
from itertools import product
from string import ascii_lowercase, digits
from typing import NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.birth_dates import GENERATION_YEARS, compare_birth_dates
from dedup.domain.comparison.likeness import Level
from dedup.domain.comparison.phonetics import spelling_key
from dedup.domain.matching.identifiers import OrderIdentifiers
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import Person
from dedup.domain.privacy.clues import Knows

UNDATED, _SECOND_NAME = "undated", "second name"
_LONGEST_RETYPED = 30


class Fit(IntEnum):
    """How well a row fits a person."""

    NONE = 0
    # A key field is missing on one side, and the others agree.
    PARTLY = 1
    # A typo in the first name or the birth date, or another surname.
    NEARLY = 2
    # Another form of the first name or of the surname.
    ALIKE = 3
    EXACTLY = 4


class FoldedFields(NamedTuple):
    """A row's key fields, in the forms that marks are made of."""

    exact: str
    # The first word of the first name, the names that it may stand for, and the next initial.
    word: str
    names: frozenset[str]
    known: bool
    second_initial: str
    surnames: tuple[str, ...]
    gender: str
    born: str

    def pairs(self, names: Collection[str] | None = None) -> set[str]:
        """Return the marks that it shares with anyone who could be taken for it."""
        names = self.names if names is None else names
        marks = {f"fl:{name}|{surname}" for name, surname in product(names, self.surnames)}
        if self.born:
            marks.update(f"fb:{name}|{self.born}" for name in names)
            marks.update(f"lb:{surname}|{self.born}" for surname in self.surnames)
        return marks | {self.exact} if self.exact else marks

    def with_mistyped_date(self) -> set[str]:
        """Return the marks of those who have its first name, and a birth date one typo away."""
        dates = _dates_near(self.born) if self.born else ()
        return {f"fb:{name}|{born}" for born in dates for name in self.names}

    def a_day_off(self) -> list[str]:
        """Return the marks of those with its first name, born a day before or after."""
        born = date.fromisoformat(self.born) if "1900" < self.born < "9999" else None
        days = [born + timedelta(step) for step in (-1, 1)] if born else []
        return [f"w:{self.word}|{self.gender}|{day}" for day in days]

    def likenesses(self) -> set[str]:
        """Return what it shares with anyone whom a row could fit as well, after one edit."""
        return {*self.names, *filter(None, [self.born, self.exact])}


class Marks:
    """Makes and tests marks with one matcher's knowledge of names."""

    def __init__(self, matcher: Matcher) -> None:
        self._normaliser, self._comparer = matcher.normaliser, matcher.comparer
        # A row must read the same on every day.
        self._identifiers = OrderIdentifiers(
            matcher.identifiers, matcher.normaliser, matcher.comparer, date.max.isoformat()
        )

    def read(self, person: Person, *, swapped: bool = False) -> FoldedFields:
        """Read a row. With `swapped`, take each of its names for the other."""
        first, last, gender, born = fields = self._normaliser.key_fields(person)
        if person.identifiers and (first or last):
            # A PESEL may be all that tells a father from his son.
            claims = self._identifiers.own([person]).get(person.id, ())
            _, _, gender, born = self._identifiers.completed(fields, claims)
        if swapped:
            first, last = last, first
        parsed = self._comparer.first_names.read(first, gender or "F") if first else ()
        return FoldedFields(
            # A date that only a number gives may be a fellow traveller's, copied with that number.
            f"={first}|{last}|{'' if born == fields[3] else '#'}{born}"
            if first or last or born
            else "",
            parsed[0].word if parsed else "",
            parsed[0].names | {spelling_key(parsed[0].word)} if parsed else frozenset(),
            bool(parsed) and parsed[0].known,
            parsed[1].word[0] if len(parsed) > 1 else "",
            tuple(self._comparer.surnames.parts[last]) if last else (),
            gender,
            born,
        )

    def of(self, readings: Collection[FoldedFields]) -> set[str]:
        """Return the marks of one person, from all their rows."""
        # Bartek alone may be Bartłomiej, but not if he is also written as Bartosz.
        known = [reading.names for reading in readings if reading.known]
        meant = frozenset.intersection(*known) if known else frozenset()
        marks = set() if any(reading.born for reading in readings) else {UNDATED}
        for reading in readings:
            word, born = reading.word, reading.born
            marks |= reading.pairs(meant | {spelling_key(word)} if word else ())
            if word and born:
                marks.update(f"w:{word}|{gender}|{born}" for gender in reading.gender or "FM")
            if reading.gender:
                marks.add(f"g:{reading.gender}")
            if reading.second_initial:
                marks |= {_SECOND_NAME, f"{_SECOND_NAME}:{reading.second_initial}"}
        return marks

    def fit(self, row: FoldedFields, has: Knows) -> Fit:
        """Say how well a row fits the person who has certain marks."""
        if row.exact and has(row.exact):
            return Fit.EXACTLY
        # Maria José and Maria Luisa are sisters.
        initial = row.second_initial
        if initial and has(_SECOND_NAME) and not has(f"{_SECOND_NAME}:{initial}"):
            return Fit.NONE
        agreeing = {mark[:2] for mark in row.pairs() if has(mark)}
        if "fb" in agreeing:
            return Fit.ALIKE if "lb" in agreeing else Fit.NEARLY
        if "fl" in agreeing:
            if not row.born or has(UNDATED):
                return Fit.PARTLY
            if self._has_mistyped_date(row, has):
                return Fit.NEARLY
        if "lb" in agreeing:
            if not row.word:
                return Fit.PARTLY
            if self._has_mistyped_name(row, has):
                return Fit.NEARLY
        return Fit.NONE

    def differs_in_one_field(
        self, row: FoldedFields, has: Knows, *, any_date: bool = False
    ) -> bool:
        """Say whether a row has three of a person's key fields, and is no twin, parent or child.

        With `any_date`, one of the two birth dates is known to say nothing of the generation.
        """
        agreeing = {mark[:2] for mark in row.pairs() if has(mark)}
        if "lb" in agreeing:
            return not row.known and has(f"g:{row.gender}")
        if "fl" not in agreeing or not row.born:
            return False
        if any_date:
            return has(f"g:{row.gender}")
        return any(has(f"w:{row.word}|{row.gender}|{born}") for born in _same_generation(row.born))

    def _has_mistyped_date(self, row: FoldedFields, has: Knows) -> bool:
        for born in _dates_near(row.born):
            if any(has(f"fb:{name}|{born}") for name in row.names):
                alike = compare_birth_dates(born, row.born)
                if alike.level is Level.NEAR and not alike.doubtful:
                    return True
        return False

    def _has_mistyped_name(self, row: FoldedFields, has: Knows) -> bool:
        first_names = self._comparer.first_names
        for word, gender in product(_words_near(row.word), row.gender or "FM"):
            if has(f"w:{word}|{gender}|{row.born}"):
                alike = first_names.compare(word, gender, row.word, gender)
                # Two names that no list has may well be twins', unless fingers would do this.
                listed = row.known or first_names.read(word, gender)[0].known
                if alike.level is not Level.DIFFERENT and alike is not like.KINDRED:
                    return listed or not alike.doubtful
        return False


def _words_near(word: str) -> Set[str]:
    if len(word) > _LONGEST_RETYPED:
        return set()
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    near = {head + tail[1:] for head, tail in cuts}
    near.update(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts)
    for (head, tail), letter in product(cuts, ascii_lowercase):
        near |= {head + letter + tail, head + letter + tail[1:]}
    return near - {word, ""}


def _same_generation(born: str) -> Iterator[date]:
    year = int(born[:4])
    day = date(max(year - GENERATION_YEARS + 1, date.min.year), 1, 1)
    while day.year < min(year + GENERATION_YEARS, date.max.year):
        yield day
        day += timedelta(days=1)


def _dates_near(born: str) -> Iterator[str]:
    parts = born.split("-")
    yield "-".join([parts[0], parts[2], parts[1]])
    for at, part in enumerate(parts):
        retyped = {part[:n] + digit + part[n + 1 :] for n in range(len(part)) for digit in digits}
        retyped.add(part[:-2] + part[-1] + part[-2])
        retyped.update(str(int(part) + step).zfill(len(part)) for step in (-1, 1))
        for other in retyped:
            yield "-".join([*parts[:at], other, *parts[at + 1 :]])
