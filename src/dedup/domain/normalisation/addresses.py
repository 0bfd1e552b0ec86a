"""Postal addresses, reduced to what stays the same however they are typed."""

import re

from dedup.domain.normalisation.folding import fold, squeeze, squeezed
from dedup.domain.normalisation.memo import Memo
from dedup.domain.vocabulary import Vocabulary

_WORD_OR_NUMBER = re.compile(r"[a-z]+|[0-9]+")


class Addresses:
    def __init__(self, words: Vocabulary) -> None:
        self._prefixes = squeezed((*words.street_prefixes, *words.street_honorifics))
        self._flat_words = squeezed(words.flat_words)
        self._placeholders = squeezed(words.placeholder_values)
        # As a patron's name stands in a street's: Adama Mickiewicza, Emilii Plater.
        self._patrons = {name + "a" for name in squeezed(words.male_names)} | {
            name[:-1] + ending for name in squeezed(words.female_names) for ending in "iy"
        }
        self._street = Memo(self._read_street)
        self._place = Memo(self._read_place)

    def read(self, street: str, postal_code: str | None, city: str | None) -> list[str]:
        """Return the address by its postal code and by its town, since either may be left out."""
        line = self._street[street]
        places = (self._place[postal_code or ""], self._place[city or ""])
        return [f"{line}, {place}" for place in places if place] if line else []

    def _read_street(self, street: str) -> str:
        """'ul. Adama Mickiewicza 15 m. 4' gives 'mickiewicza 15 4'; nothing without a number."""
        kept: list[str] = []
        dropped = self._prefixes
        for word in _WORD_OR_NUMBER.findall(fold(street)):
            if word.isdigit():
                dropped = self._flat_words
                kept.append(word.lstrip("0") or "0")
            elif word not in dropped:
                kept.append(word)
        two_words = len(kept) > 2 and kept[0].isalpha() and kept[1].isalpha()
        if two_words and (len(kept[0]) == 1 or kept[0] in self._patrons):
            del kept[0]
        real = dropped is self._flat_words and kept[0] not in self._placeholders
        return " ".join(kept) if real else ""

    def _read_place(self, text: str) -> str:
        place = squeeze(text)
        if place in self._placeholders:
            return ""
        # A spreadsheet keeps 01-234 as 1234.
        return place.zfill(5) if place.isdigit() else place
