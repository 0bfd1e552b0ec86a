"""Compares first names."""

from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.diminutives import could_be_form_of, is_diminutive_of
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.comparison.name_lexicon import NameLexicon, ParsedName
from dedup.domain.comparison.phonetics import sound_keys
from dedup.domain.comparison.titles import GluedTitles
from dedup.domain.comparison.typos import letters_lost, looks_mechanical, one_typo_apart
from dedup.domain.vocabulary import Vocabulary

_SHORTEST_NAME = 3
_STEM = 4
# Below this, two slips make another name.
_LONG_NAME = 7
_SHORTEST_CUT = 6


class FirstNames:
    """Every method takes folded names."""

    def __init__(self, words: Vocabulary) -> None:
        self.lexicon = NameLexicon(words)
        self._titles = GluedTitles(words.titles)
        self.read = lru_cache(100_000)(self._read)
        self.compare = lru_cache(100_000)(self._compare)

    def is_common(self, name: str, gender: str) -> bool:
        return not self.lexicon.common.isdisjoint(self.read(name, gender)[0].names)

    def _read(self, name: str, gender: str) -> tuple[ParsedName, ...]:
        """Parse each of the names in the field."""
        read = self.lexicon.read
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
        """Put back the spaces that airline systems drop: ANNAMARIA, ANNAMRS, MRJANPAWEL."""
        read = self.lexicon.read
        untitled = self._titles.readings(word)
        for name in untitled:
            if read(name, gender).known:
                return [name]
        for names in (*untitled, word):
            for at in range(len(names) - _SHORTEST_NAME, _SHORTEST_NAME - 1, -1):
                if read(names[:at], gender).formal and read(names[at:], gender).formal:
                    return [names[:at], names[at:]]
        return [word]

    def _compare(self, a: str, gender_a: str, b: str, gender_b: str) -> Likeness:
        if a == b:
            return like.EQUAL
        glued_a, glued_b = a.replace(" ", ""), b.replace(" ", "")
        if glued_a == glued_b:
            return like.RESPELT
        left, right = self.read(a, gender_a), self.read(b, gender_b)
        found = self._compare_names(left, right)
        if found is like.KNOWN_NAMES and gender_a == gender_b and _is_cut(left[0], right[0]):
            return like.SHORTENED
        # A name that had to be unglued is a guess: Mrian is a slip for Marian, not Mr Ian.
        reread = left[0].word not in a.split() or right[0].word not in b.split()
        if reread and found is like.KNOWN_NAMES:
            found = like.UNLIKE
        # A space typed for a letter can leave a known name in front of it: Ann tte.
        broken = len(left) != len(right) or found is like.UNLIKE
        if found.level is Level.DIFFERENT and broken and one_typo_apart(glued_a, glued_b):
            return like.ONE_LETTER
        if found.level is Level.DIFFERENT and any(
            self._has_extra_words(*pair) for pair in ((left, right), (right, left))
        ):
            return like.EXTRA_WORD
        return found

    def _has_extra_words(
        self, annotated: tuple[ParsedName, ...], plain: tuple[ParsedName, ...]
    ) -> bool:
        """Say whether only a note or an unlisted title parts them: 'Anna wege' and 'Anna Maria'."""
        written = {name.word for name in plain}
        names = tuple(name for name in annotated if name.known or name.word in written)
        return (
            0 < len(names) < len(annotated)
            and all(name.known or name in names for name in plain)
            and self._compare_names(names, plain).level is Level.SAME
        )

    def _compare_names(
        self, left: tuple[ParsedName, ...], right: tuple[ParsedName, ...]
    ) -> Likeness:
        first = self._compare_words(left[0], right[0])
        if first.level is Level.DIFFERENT:
            reordered = sorted(name.word for name in left) == sorted(name.word for name in right)
            if reordered:
                return like.NAMES_REORDERED
            return like.SECOND_NAME_FIRST if self._stands_second(left, right) else first
        for a, b in zip(left[1:], right[1:], strict=False):
            # Maria José and Maria Luisa are sisters, but Anna M. is Anna Maria.
            cut_short = a.word.startswith(b.word) or b.word.startswith(a.word)
            further = like.SHORTENED if cut_short else self._compare_words(a, b)
            if further.level is Level.DIFFERENT:
                return further
            if further.level is Level.NEAR and further is not like.SHORTENED:
                return further if first.level is Level.SAME else like.UNLIKE
        return like.SECOND_NAME if first is like.EQUAL else first

    def _stands_second(self, left: tuple[ParsedName, ...], right: tuple[ParsedName, ...]) -> bool:
        """Say whether one's only name is the other's second: Witek and Marian Witold."""
        (only, *more), (first, *later) = sorted((left, right), key=len)
        return (
            not more
            and first.known
            and any(self._compare_words(only, name).level is Level.SAME for name in later)
        )

    def _compare_words(self, a: ParsedName, b: ParsedName) -> Likeness:
        if a.word == b.word:
            return like.EQUAL
        if a.names == b.names:
            return like.RESPELT
        if not a.names.isdisjoint(b.names):
            # Marika is a name of its own, though it is spelt much as Maria's Marijka.
            if a.formal and b.formal and self.lexicon.listed_forms.isdisjoint((a.word, b.word)):
                return like.KINDRED
            formal = sum(map(self.lexicon.is_formal, a.names | b.names))
            return like.DIMINUTIVE if formal == 1 else like.AMBIGUOUS_DIMINUTIVE
        if self.lexicon.are_kindred(a, b):
            return like.KINDRED
        if a.known and b.known:
            return self._compare_known(a, b)
        if one_typo_apart(a.word, b.word):
            return like.SLIP if looks_mechanical(a.word, b.word) else like.ONE_LETTER
        guesses = [
            self._guess(word, other)
            for name, other in ((a, b), (b, a))
            if not name.known
            for word in (name.word, *self._titles.readings(name.word))
        ]
        return min(
            guesses, key=lambda guess: (list(Level).index(guess.level), guess.doubtful, guess.how)
        )

    def _compare_known(self, a: ParsedName, b: ParsedName) -> Likeness:
        # Mja is known only because it reads like Mia, and Marat only as a man's name.
        unsure = a.odd != b.odd or not self.lexicon.listed.issuperset((a.word, b.word))
        if unsure and one_typo_apart(a.word, b.word) and looks_mechanical(a.word, b.word):
            return like.ONE_LETTER
        # A list gives a form under some of its names only: Marysia is not listed for Maryla.
        for form, name in ((a, b), (b, a)):
            if not form.formal and name.formal and is_diminutive_of(form.word, name.word):
                return like.SHORTENED
        return like.KNOWN_NAMES

    def _guess(self, word: str, other: ParsedName) -> Likeness:
        """Say how a word that no list holds could have been made from the other name."""
        forms = self.lexicon.forms_of(other)
        if word == other.word:
            return like.GLUED
        if other.formal and len(word) >= _SHORTEST_CUT and other.word.startswith(word):
            return like.CUT_SHORT
        if is_diminutive_of(word, other.word):
            return like.AMBIGUOUS_DIMINUTIVE
        if other.formal and word.startswith(other.word):
            # A short remainder may be an ending, which makes a sibling's name.
            return like.GLUED if len(word) - len(other.word) > _SHORTEST_NAME else like.SHORTENED
        if not sound_keys(word).isdisjoint(sound_keys(other.word)):
            return like.SAME_SOUND
        if other.word.startswith(word) or could_be_form_of(word, other.word):
            return like.SHORTENED
        if any(_resembles(word, form) for form in forms if other.known):
            return like.SHORTENED
        if other.known and len(word) >= _SHORTEST_NAME and letters_lost(word, other.word):
            return like.GARBLED
        if min(len(word), len(other.word)) >= _LONG_NAME and other.known:
            return like.SIMILAR_SOUND if OSA.distance(word, other.word) <= 2 else like.UNLIKE
        return like.UNLIKE


def _is_cut(a: ParsedName, b: ParsedName) -> bool:
    """Say whether cutting one name leaves the other: Antonina gives Antoni."""
    cut, name = sorted((a, b), key=lambda parsed: len(parsed.word))
    return (
        _SHORTEST_CUT <= len(cut.word) < len(name.word)
        and name.word.startswith(cut.word)
        and not name.odd
    )


def _resembles(unknown: str, form: str) -> bool:
    """Say whether a word that is no name could have been made from a listed form."""
    if Prefix.similarity(unknown, form) >= _STEM or one_typo_apart(unknown, form):
        return True
    return unknown[:2] == form[:2] and (
        is_diminutive_of(unknown, form) or could_be_form_of(unknown, form)
    )
