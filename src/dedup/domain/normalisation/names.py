"""First names and surnames, without what desks and booking systems add to them."""

import re
from functools import cached_property
from string import digits
from typing import Final

from dedup.domain.normalisation.encodings import LOST, repaired
from dedup.domain.normalisation.folding import fold, squeeze, squeezed, visible, words_of
from dedup.domain.vocabulary import Vocabulary

LONGEST_NAME: Final = 200
# Less tells nothing: a name typed as '???' is no more Đỗ than it is any other.
_SHORTEST_REMAINS = 3

_IN_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
# In brackets, a template's variable, a failed formula, a type's name, or a hash.
_BY_A_PROGRAM = re.compile(
    r"\[[^\[\]]*\]|<[^<>]*>|\$?\{.*\}|%\w*%?|\$\w+|__\w+__|#(?:N/[AD]|\w+(?:/0)?[!?])|\\N|NaN"
    r"|(?:System|java)\.[\w.]+|(?=(?:\D*\d){3})[0-9a-fA-F-]{8,}"
)
_FILLER = re.compile(r"(.)\1{2,}")
_WORD_WITH_GAPS = re.compile(rf"(?:[^\W\d_]|{re.escape(LOST)})+")
_GAPS = re.compile(rf"(?:[^\x00-\x7f]|{re.escape(LOST)})+")


class Names:
    """A name comes out folded, or empty if it is a placeholder."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self.titles = squeezed(words.titles)
        notes = sorted(map(fold, words.name_notes), key=len, reverse=True)
        self._notes = re.compile(rf"\b(?:{'|'.join(notes)})\b")
        # Without its slash, N/A would be the name Na.
        self._placeholders = {
            (fold if "/" in name else squeeze)(name) for name in words.placeholder_names
        }
        self._first_placeholders = self._placeholders | squeezed(words.placeholder_first_names)
        self._beside_placeholders = squeezed(words.placeholder_qualifiers)
        self._erased = squeezed(words.placeholder_erasures)
        # Real surnames that programs also write for nothing.
        self.rare_surnames = squeezed(words.placeholder_surnames)

    def stands_in(self, text: str) -> bool:
        """Say whether a text is an eraser's or a failed formula's, as `[deleted]` or `#N/A` is."""
        return squeeze(text) in self._erased or bool(
            text[:1] == "#" and _BY_A_PROGRAM.fullmatch(text)
        )

    def first_name(self, text: str | None) -> str:
        """'Pani Anna (wege)' gives 'anna'."""
        text = self._legible(text or "")
        words = _name_words(_IN_BRACKETS.sub(" ", text)) or _name_words(text)
        words = [word for word in words if word not in self.titles]
        return self._without_notes(words, self._first_placeholders)

    def last_name(self, text: str | None) -> str:
        """'Nowak z d. Jeż' gives 'nowak jez', so that either surname finds her."""
        words = _name_words(self._legible(text or ""))
        # Pan is a surname too.
        words = [word for word in words if word not in self.titles] or words
        return self._without_notes(words, self._placeholders)

    def untangled(self, first_name: str, last_name: str) -> tuple[str, str]:
        """Drop what one field repeats of the other: 'anna nowak' and 'nowak' is Anna Nowak."""
        if first_name != last_name:
            return _without(first_name, last_name), _without(last_name, first_name)
        words = first_name.split()
        given = [word for word in words if word in self._first_names]
        family = [word for word in words if word not in self._first_names]
        return (" ".join(given), " ".join(family)) if given and family else (first_name, last_name)

    def _without_notes(self, words: list[str], placeholders: set[str]) -> str:
        name = " ".join(words)
        if self._say_nothing(words, placeholders):
            return ""
        if len(words) > 1 and name not in placeholders and "".join(words) not in placeholders:
            words = self._notes.sub("", name).split() or words
            name = " ".join(words)
        return "" if name in placeholders or "".join(words) in placeholders else name

    def _say_nothing(self, words: list[str], placeholders: set[str]) -> bool:
        """Recognise 'Bliźniak B', 'Deleted User', 'user123' and 'Baby of Anna' as no name."""
        if words[1:2] == ["of"] and words[0] in self._first_placeholders:
            return True
        bare = [word.strip(digits) for word in words]
        rest = [
            w for w in bare if not (w in placeholders or w in self._erased or _FILLER.fullmatch(w))
        ]
        fillers = self._beside_placeholders | self._first_placeholders
        return len(rest) < len(bare) and all(len(word) < 2 or word in fillers for word in rest)

    def _legible(self, text: str) -> str:
        text = "" if _BY_A_PROGRAM.fullmatch(visible(text).strip()) else repaired(text)
        if LOST not in text:
            return text
        return _WORD_WITH_GAPS.sub(lambda found: self._restored(found[0]), text)

    def _restored(self, word: str) -> str:
        """'Ma?gorzata' can only be Małgorzata."""
        return self._by_gaps.get(_with_gaps(word), word) if LOST in word else word

    @cached_property
    def _first_names(self) -> frozenset[str]:
        return squeezed((*self._words.female_names, *self._words.male_names))

    @cached_property
    def _by_gaps(self) -> dict[str, str]:
        """The listed names, by what is left of them when their accented letters are lost."""
        words = self._words
        surnames = (*words.very_common_surnames, *words.common_surnames)
        names = [*words.female_names, *words.male_names, *surnames]
        names += [surname[:-1] + "a" for surname in surnames if surname.endswith("ki")]
        for diminutives in (words.female_diminutives, words.male_diminutives):
            names += [form for forms in diminutives.values() for form in forms]
        # Reversed, so that the more common of two names wins.
        meant = {_with_gaps(name): name for name in reversed(names) if not name.isascii()}
        return {left: name for left, name in meant.items() if len(left) >= _SHORTEST_REMAINS}


def _with_gaps(word: str) -> str:
    return _GAPS.sub(LOST, word.lower())


def _name_words(text: str) -> list[str]:
    """Split a name, without bare numbers: 'Pasażer 2' is as much a placeholder as 'Pasażer'."""
    words = [word for word in words_of(text) if not word.isdigit()]
    # Transliteration can make a name many times longer, and identities are indexed.
    return " ".join(words)[:LONGEST_NAME].split()


def _without(name: str, repeated: str) -> str:
    shorter = name.removesuffix(" " + repeated)
    return shorter if shorter != name else name.removeprefix(repeated + " ")
