"""What a typed word may stand for, and how well each reading fits."""

from collections.abc import Iterable
from enum import StrEnum
from string import ascii_lowercase
from typing import Final, NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparer
from dedup.domain.comparison.feminine_forms import shared_form
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.name_lexicon import GENDERS
from dedup.domain.search import terms


class WordFit(StrEnum):
    """How a typed word fits what is stored, from the best to the worst."""

    EXACT = "exact"
    # A diminutive, another spelling, or the other gender's form of a surname.
    FORM = "form"
    BEGINNING = "beginning"
    SOUND = "sound"
    TYPO = "typo"


# Added up over the words. Two forms of a name still come before one name that only begins so.
PENALTY: Final = {
    WordFit.EXACT: 1,
    WordFit.FORM: 3,
    WordFit.BEGINNING: 6,
    WordFit.SOUND: 7,
    WordFit.TYPO: 8,
}
# No name is longer, and the number of possible typos grows with the length.
_LONGEST_MISTYPED = 30
_LAST_CHARACTER = "\U0010ffff"


class Span(NamedTuple):
    """The terms from `first` to `last`, both included."""

    first: str
    last: str

    @classmethod
    def only(cls, term: str) -> "Span":
        return cls(term[: terms.LONGEST_TERM], term[: terms.LONGEST_TERM])

    @classmethod
    def beginning(cls, text: str) -> "Span":
        return cls(text[: terms.LONGEST_TERM], text + _LAST_CHARACTER)

    def holds(self, term: str) -> bool:
        return self.first <= term <= self.last


class Clue(NamedTuple):
    """One reading of a typed word: the terms that it would be stored under."""

    span: Span
    fit: WordFit = WordFit.EXACT

    @property
    def penalty(self) -> int:
        # Someone called Radom comes before everyone who lives there.
        return PENALTY[self.fit] + self.span.first.startswith(terms.TOWN)


def is_first_name(word: str, comparer: Comparer) -> bool:
    """Say whether a folded word is a known first name, in any form and of either gender."""
    return comparer.first_names.read(word, GENDERS[0])[0].known


def keys_near(word: str, comparer: Comparer) -> set[str]:
    """Return the keys of every stored name that a folded word might be a version of."""
    keys = terms.name_keys(word)
    if len(word) <= _LONGEST_MISTYPED:
        keys |= _typos_of(word) | _typos_of(shared_form(word))
    return keys | comparer.first_names.lexicon.keys_of_versions(word)


def name_clues(word: str, stored_names: Iterable[str], comparer: Comparer) -> list[Clue]:
    """Return a clue for each of the stored names that matching would accept for this word."""
    fits = {name: _fit(word, name, comparer) for name in stored_names if name != word}
    return [Clue(Span.only(terms.NAME + name), fit) for name, fit in fits.items() if fit]


def _fit(word: str, name: str, comparer: Comparer) -> WordFit | None:
    """Compare two words, either of which may be a first name or a surname."""
    first_names = comparer.first_names
    known = [is_first_name(text, comparer) for text in (word, name)]
    likenesses = []
    if any(known):
        likenesses += [first_names.compare(word, gender, name, gender) for gender in GENDERS]
    # As surnames, Marta would be a typo of Maria.
    if not all(known):
        likenesses.append(comparer.surnames.compare(word, name))
    fits = [_fit_of(likeness) for likeness in likenesses if likeness.level is not Level.DIFFERENT]
    return min(fits, key=PENALTY.__getitem__, default=None)


def _fit_of(likeness: Likeness) -> WordFit:
    if likeness.level is Level.SAME:
        return WordFit.FORM
    return WordFit.TYPO if likeness in (like.SLIP, like.ONE_LETTER) else WordFit.SOUND


def _typos_of(word: str) -> set[str]:
    """Return the word with one letter lost, added, wrong, or swapped with the next."""
    typos = set[str]()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        typos.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        typos.update(
            head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])
        )
    return typos
