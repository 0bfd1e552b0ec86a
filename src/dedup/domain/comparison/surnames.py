"""Compares surnames."""

from rapidfuzz import fuzz

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.feminine_forms import mens_forms, shared_form
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.phonetics import sound_keys
from dedup.domain.comparison.titles import GluedTitles
from dedup.domain.comparison.typos import letters_lost, one_typo_apart
from dedup.domain.normalisation.folding import fold
from dedup.domain.normalisation.memo import Memo
from dedup.domain.vocabulary import Vocabulary

# Shared by people who are no relation: van Dijk and van Basten.
_PARTICLES = frozenset({"van", "von", "der", "den", "del", "dos", "das", "ben", "bin", "vel"})
_SHORTEST_PART = 3
# Czyż and Chizh, which sound the same, score 44 of 100.
_LEAST_ALIKE = 40
_RESEMBLING = 80
# A shorter beginning is often a surname of its own: Kowal and Kowalewicz.
_SHORTEST_CUT = 8


class Surnames:
    """Every method takes folded names."""

    def __init__(self, words: Vocabulary) -> None:
        self.parts = Memo(_parts, 300_000)
        self._sounds = Memo(sound_keys, 100_000)
        self._titles = GluedTitles(words.titles)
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
        if a[:2] == b[:2] and (b in mens_forms(a) or a in mens_forms(b)):
            return like.GENDER_FORM
        if left in self._known and right in self._known:
            return like.KNOWN_NAMES
        glued_a, glued_b = a.replace(" ", ""), b.replace(" ", "")
        found = self._compare_words(glued_a, glued_b)
        if found is like.UNLIKE and len(left) + len(right) > 2:
            found = self._compare_parts(*sorted((left, right), key=len))
        if found is like.UNLIKE:
            found = self._compare_mangled(*sorted((glued_a, glued_b), key=len))
        if found is like.UNLIKE and any(map(_is_name, set(left) & set(right))):
            return like.RESEMBLING
        return found

    def of_one_family(self, a: str, b: str) -> bool:
        """Say whether two people share a surname, in either gender's form, or a part of one."""
        found = self.compare(a, b)
        return found.level is Level.SAME or found in (like.ONE_PART, like.CUT_SHORT)

    def _compare_parts(self, fewer: tuple[str, ...], more: tuple[str, ...]) -> Likeness:
        if set(fewer) <= set(more):
            return like.ONE_PART if any(map(_is_name, fewer)) else like.UNLIKE
        if all(any(self._is_near(part, other) for other in more) for part in fewer):
            return like.SIMILAR_SOUND
        return like.UNLIKE

    def _is_near(self, a: str, b: str) -> bool:
        return _is_name(a) and self._compare_words(a, b).level is not Level.DIFFERENT

    def _compare_words(self, a: str, b: str) -> Likeness:
        man_a, man_b = shared_form(a), shared_form(b)
        if man_a == man_b:
            return like.SAME_PARTS
        if one_typo_apart(a, b) or one_typo_apart(man_a, man_b):
            return like.SLIP
        return (
            like.UNLIKE if self._sounds[man_a].isdisjoint(self._sounds[man_b]) else like.SAME_SOUND
        )

    def _compare_mangled(self, shorter: str, longer: str) -> Likeness:
        """Look for what software does: it glues words together, cuts them, and loses letters."""
        if shared_form(shorter) in map(shared_form, self._titles.readings(longer)):
            return like.GLUED
        contained = longer.startswith(shorter) or longer.endswith(shorter)
        if contained and len(shorter) >= _SHORTEST_CUT:
            return like.CUT_SHORT if longer.startswith(shorter) else like.GLUED
        alike = contained or letters_lost(shorter, longer)
        alike = alike or fuzz.ratio(shorter, longer) >= _RESEMBLING
        return like.RESEMBLING if alike else like.UNLIKE


def _parts(name: str) -> tuple[str, ...]:
    """'nowicka jez' gives ('jez', 'nowicki')."""
    return tuple(sorted(map(shared_form, name.split())))


def _is_name(part: str) -> bool:
    return len(part) >= _SHORTEST_PART and part not in _PARTICLES
