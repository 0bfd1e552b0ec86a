"""What is known about single first names: which formal names a written word may stand for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from nicknames import NickNamer

from dedup.domain.comparison.phonetics import spelling_key
from dedup.domain.normalisation.folding import squeeze, squeezed
from dedup.domain.normalisation.memo import Memo
from dedup.domain.vocabulary import Vocabulary

GENDERS = ("F", "M")


class ParsedName(NamedTuple):
    """A written word and the formal `names` it may stand for: Bartek is Bartosz or Bartłomiej."""

    word: str
    names: frozenset[str]
    known: bool
    formal: bool
    # Known only as a name of the other gender: Marat, written for a woman.
    odd: bool = False


class NameLexicon:
    def __init__(self, words: Vocabulary) -> None:
        self._group = {
            spelling_key(squeeze(spelling)): spelling_key(squeeze(group[0]))
            for group in words.name_spellings
            for spelling in group
        }
        self._key_of = Memo(self.key)
        self._formal = {"F": self._keys(words.female_names), "M": self._keys(words.male_names)}
        self._short: dict[str, dict[str, set[str]]] = {}
        # The diminutives as they are listed, in no other spelling.
        self.listed_forms: set[str] = set()
        self._forms: dict[str, set[str]] = defaultdict(set)
        for gender, listed in zip(
            GENDERS, (words.female_diminutives, words.male_diminutives), strict=True
        ):
            self._formal[gender] |= self._keys(listed)
            self._short[gender] = self._by_form(listed)
        self._add_english_nicknames()
        for group in words.name_spellings:
            self._forms[self.key(squeeze(group[0]))] |= squeezed(group)
        self._kindred = {
            pair for group in words.kindred_names for pair in permutations(self._keys(group), 2)
        }
        # Every name that stands in a list, letter for letter.
        self.listed = squeezed((*words.female_names, *words.male_names)).union(
            *self._forms.values()
        )
        self.common = self._keys(words.common_first_names)

    def key(self, word: str) -> str:
        key = spelling_key(word)
        return self._group.get(key, key)

    def read(self, word: str, gender: str) -> ParsedName:
        key = self._key_of[word]
        # The wrong gender may have been ticked.
        for tried in GENDERS if gender == GENDERS[0] else reversed(GENDERS):
            formal = key in self._formal[tried]
            if formal or key in self._short[tried]:
                names = frozenset({key, *self._short[tried].get(key, ())})
                return ParsedName(word, names, known=True, formal=formal, odd=tried != gender)
        return ParsedName(word, frozenset({key}), known=False, formal=False)

    def is_formal(self, key: str) -> bool:
        return key in self._formal["F"] or key in self._formal["M"]

    def are_kindred(self, a: ParsedName, b: ParsedName) -> bool:
        return not self._kindred.isdisjoint(product(a.names, b.names))

    def forms_of(self, reading: ParsedName) -> set[str]:
        """Return every listed way to write the names that this word stands for."""
        return {reading.word}.union(*(self._forms.get(name, ()) for name in reading.names))

    def keys_of_versions(self, word: str) -> set[str]:
        """Return the spelling keys of all that shares a name with a word: Kasia gives Kaśka's."""
        names = self.read(word, "F").names | self.read(word, "M").names
        keys = set(names)
        for names_of in self._short.values():
            keys.update(form for form, formal in names_of.items() if not names.isdisjoint(formal))
        return keys | {spelling for spelling, key in self._group.items() if key in keys}

    def _keys(self, names: Iterable[str]) -> set[str]:
        return {self.key(squeeze(name)) for name in names}

    def _by_form(self, listed: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
        names_of = defaultdict(set)
        for name, forms in listed.items():
            key = self.key(squeeze(name))
            self._forms[key] |= squeezed([name, *forms])
            self.listed_forms |= squeezed(forms)
            for form in self._keys(forms):
                names_of[form].add(key)
        return dict(names_of)

    def _add_english_nicknames(self) -> None:
        """Add the nicknames that no Polish list claims: the library takes Ola for Viola."""
        polish = {key for gender in GENDERS for key in self._short[gender]}
        for name, nicknames in english_nicknames().items():
            key = self.key(name)
            for gender in GENDERS:
                if key in self._formal[gender]:
                    for form in self._keys(nicknames) - polish - self._formal[gender]:
                        self._short[gender].setdefault(form, set()).add(key)


@cache
def english_nicknames() -> Mapping[str, Iterable[str]]:
    return NickNamer().nickname_lookup
