"""Compares surnames."""

import re

from rapidfuzz import fuzz

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.phonetics import sound_keys
from dedup.domain.comparison.typos import one_typo_apart
from dedup.domain.normalisation.folding import fold
from dedup.domain.normalisation.memo import Memo
from dedup.domain.vocabulary import Vocabulary

# Kowalska, Kovalskaya, Ivanova, Pushkina and Konieczna, and how each man's form ends.
_FEMININE = re.compile(r"(?<=[scz]k)a(?:[yij]a)?$|(?<=..[oe][vw])a$|(?<=....in)a$|(?<=..[nlthr])y$")
# Shared by people who are no relation: van Dijk and van Basten.
_PARTICLES = frozenset({"van", "von", "der", "den", "del", "dos", "das", "ben", "bin", "vel"})
_SHORTEST_PART = 3
# Czyż and Chizh, which sound the same, score 44 of 100.
_LEAST_ALIKE = 40


class Surnames:
    """Every method takes folded names."""

    def __init__(self, words: Vocabulary) -> None:
        self.parts = Memo(_parts, 300_000)
        self._sounds = Memo(sound_keys)
        self._very_common = {_parts(fold(name)) for name in words.very_common_surnames}
        self._known = self._very_common | {_parts(fold(name)) for name in words.common_surnames}

    def is_common(self, name: str) -> bool:
        return self.parts[name] in self._known

    def is_very_common(self, name: str) -> bool:
        return self.parts[name] in self._very_common

    def compare(self, a: str, b: str) -> Likeness:
        if a == b:
            return like.EQUAL
        # Most pairs are strangers born on one day.
        if not fuzz.ratio(a, b, score_cutoff=_LEAST_ALIKE) and " " not in a + b:
            return like.UNLIKE
        left, right = self.parts[a], self.parts[b]
        if left == right:
            return like.GENDER_FORM if len(left) == 1 else like.SAME_PARTS
        if left in self._known and right in self._known:
            return like.KNOWN_NAMES
        whole = self._compare_words(a.replace(" ", ""), b.replace(" ", ""))
        if whole.level is not Level.DIFFERENT or len(left) == len(right) == 1:
            return whole
        fewer, more = sorted((left, right), key=len)
        if set(fewer) <= set(more):
            return like.ONE_PART if any(map(_is_name, fewer)) else like.UNLIKE
        if all(any(self._resembles(part, other) for other in more) for part in fewer):
            return like.SIMILAR_SOUND
        return like.UNLIKE

    def _resembles(self, a: str, b: str) -> bool:
        return _is_name(a) and self._compare_words(a, b).level is not Level.DIFFERENT

    def _compare_words(self, a: str, b: str) -> Likeness:
        man_a, man_b = _masculine(a), _masculine(b)
        if man_a == man_b:
            return like.SAME_PARTS
        if one_typo_apart(a, b) or one_typo_apart(man_a, man_b):
            return like.SLIP
        return (
            like.UNLIKE if self._sounds[man_a].isdisjoint(self._sounds[man_b]) else like.SAME_SOUND
        )


def _parts(name: str) -> tuple[str, ...]:
    """'nowicka jez' gives ('jez', 'nowicki')."""
    return tuple(sorted(map(_masculine, name.split())))


def _masculine(word: str) -> str:
    found = _FEMININE.search(word)
    if found is None:
        return word
    stem = word[: found.start()]
    # Biały and Biała meet in the woman's form, since most names in -a have no other.
    return stem + ("i" if stem[-1] == "k" else "a" if found[0] == "y" else "")


def _is_name(part: str) -> bool:
    return len(part) >= _SHORTEST_PART and part not in _PARTICLES
