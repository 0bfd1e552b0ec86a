"""Compares first names."""

from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.diminutives import could_be_form_of, is_diminutive_of
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.name_lexicon import NameLexicon, ParsedName
from dedup.domain.comparison.phonetics import sound_keys
from dedup.domain.comparison.typos import looks_mechanical, one_typo_apart
from dedup.domain.normalisation.folding import squeezed
from dedup.domain.vocabulary import Vocabulary

_SHORTEST_NAME = 3
_STEM = 4
# Below this, two slips make another name.
_LONG_NAME = 7


class FirstNames:
    """Every method takes folded names."""

    def __init__(self, words: Vocabulary) -> None:
        self._lexicon = NameLexicon(words)
        self._titles = squeezed(words.titles)
        self.read = lru_cache(100_000)(self._read)
        self.compare = lru_cache(200_000)(self._compare)

    def is_common(self, name: str, gender: str) -> bool:
        return not self._lexicon.common.isdisjoint(self.read(name, gender)[0].names)

    def _read(self, name: str, gender: str) -> tuple[ParsedName, ...]:
        """A reading for each of the names in the field."""
        read = self._lexicon.read
        words = name.split()
        # A leading initial is a title as often as a name: P. Marcin.
        if len(words) > 1 and len(words[0]) == 1 and read(words[1], gender).formal:
            del words[0]
        glued = "".join(words)
        if len(words) > 1 and not read(words[0], gender).formal and read(glued, gender).known:
            words = [glued]
        if not read(words[0], gender).known:
            words[:1] = self._unglue(words[0], gender)
        return tuple(read(word, gender) for word in words)

    def _unglue(self, word: str, gender: str) -> list[str]:
        """Airline systems drop spaces: ANNAMARIA, ANNAMRS."""
        read = self._lexicon.read
        for at in range(len(word) - 2, 1, -1):
            head, tail = read(word[:at], gender), read(word[at:], gender)
            if head.formal and tail.word in self._titles:
                return [head.word]
            if tail.formal and head.word in self._titles and at >= _SHORTEST_NAME:
                return [tail.word]
            if head.formal and tail.formal and min(at, len(word) - at) >= _SHORTEST_NAME:
                return [head.word, tail.word]
        return [word]

    def _compare(self, a: str, gender_a: str, b: str, gender_b: str) -> Likeness:
        if a == b:
            return like.EQUAL
        glued_a, glued_b = a.replace(" ", ""), b.replace(" ", "")
        if glued_a == glued_b:
            return like.RESPELT
        left, right = self.read(a, gender_a), self.read(b, gender_b)
        found = self._compare_names(left, right)
        # A space typed for a letter can leave a known name in front of it: Ann tte.
        broken = len(left) != len(right) or found is like.UNLIKE
        if found.level is Level.DIFFERENT and broken and one_typo_apart(glued_a, glued_b):
            return like.ONE_LETTER
        return found

    def _compare_names(
        self, left: tuple[ParsedName, ...], right: tuple[ParsedName, ...]
    ) -> Likeness:
        first = self._compare_words(left[0], right[0])
        if first.level is Level.DIFFERENT:
            reordered = sorted(one.word for one in left) == sorted(one.word for one in right)
            return like.NAMES_REORDERED if reordered else first
        for a, b in zip(left[1:], right[1:], strict=False):
            # Maria José and Maria Luisa are sisters, but Anna M. is Anna Maria.
            further = self._compare_words(a, b)
            if further.level is Level.DIFFERENT:
                return further
            if further.level is Level.NEAR and further is not like.SHORTENED:
                return further if first.level is Level.SAME else like.UNLIKE
        return like.SECOND_NAME if first is like.EQUAL else first

    def _compare_words(self, a: ParsedName, b: ParsedName) -> Likeness:
        if a.word == b.word:
            return like.EQUAL
        if a.names == b.names:
            return like.RESPELT
        if not a.names.isdisjoint(b.names):
            # Marika is a name of its own, though it is spelt much as Maria's Marijka.
            if a.formal and b.formal and self._lexicon.listed_forms.isdisjoint((a.word, b.word)):
                return like.KINDRED
            formal = sum(map(self._lexicon.is_formal, a.names | b.names))
            return like.DIMINUTIVE if formal == 1 else like.AMBIGUOUS_DIMINUTIVE
        if self._lexicon.are_kindred(a, b):
            return like.KINDRED
        if a.known and b.known:
            return self._compare_known(a, b)
        if one_typo_apart(a.word, b.word):
            return like.SLIP if looks_mechanical(a.word, b.word) else like.ONE_LETTER
        guesses = [self._guess(one, other) for one, other in ((a, b), (b, a)) if not one.known]
        return min(guesses, key=lambda guess: (list(Level).index(guess.level), guess.how))

    def _compare_known(self, a: ParsedName, b: ParsedName) -> Likeness:
        if a.odd != b.odd and one_typo_apart(a.word, b.word) and looks_mechanical(a.word, b.word):
            return like.ONE_LETTER
        # A list gives a form under some of its names only: Marysia is not listed for Maryla.
        for form, name in ((a, b), (b, a)):
            if not form.formal and name.formal and is_diminutive_of(form.word, name.word):
                return like.SHORTENED
        return like.KNOWN_NAMES

    def _guess(self, unknown: ParsedName, other: ParsedName) -> Likeness:
        word, forms = unknown.word, self._lexicon.forms_of(other)
        if is_diminutive_of(word, other.word):
            return like.AMBIGUOUS_DIMINUTIVE
        if not sound_keys(word).isdisjoint(sound_keys(other.word)):
            return like.SAME_SOUND
        if other.word.startswith(word) or could_be_form_of(word, other.word):
            return like.SHORTENED
        if any(_resembles(word, form) for form in forms if other.known):
            return like.SHORTENED
        if min(len(word), len(other.word)) >= _LONG_NAME and other.known:
            return like.SIMILAR_SOUND if OSA.distance(word, other.word) <= 2 else like.UNLIKE
        return like.UNLIKE


def _resembles(unknown: str, form: str) -> bool:
    """Whether a word that is no name could have been made from a listed form."""
    if Prefix.similarity(unknown, form) >= _STEM or one_typo_apart(unknown, form):
        return True
    return unknown[:2] == form[:2] and (
        is_diminutive_of(unknown, form) or could_be_form_of(unknown, form)
    )
