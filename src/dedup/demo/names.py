"""Names to give to invented people: a few very common, and a long tail of rare ones."""

import re
from collections.abc import Sequence

from dedup.demo.catalogue import Nation, catalogue
from dedup.demo.dice import Dice, Odds, by_rank
from dedup.domain.vocabulary import ExtraWords, vocabulary_with

_POLISH_SURNAME = re.compile(r"(?!.*(?:v|sh|kh))\w+(?:ki|[aeiy]k|wicz|a)", re.IGNORECASE)
_STEM = re.compile(r"(\w{3,}[^aeiouy])(?:owski|ewski|iński|owicz)")


def in_gender(surname: str, female: bool) -> str:
    """Kowalski, Kowalska; Nowak, Nowak."""
    return f"{surname[:-1]}a" if female and surname.endswith(("ski", "cki", "dzki")) else surname


class Names:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        words, material = vocabulary_with(ExtraWords()), catalogue()
        self._generations = [
            (
                each.until,
                {True: by_rank(each.female.split(), 6), False: by_rank(each.male.split(), 6)},
            )
            for each in material.generations
        ]
        self._common = {
            True: [name for name in words.common_first_names if name.endswith("a")],
            False: [name for name in words.common_first_names if not name.endswith("a")],
        }
        self._rare = {True: words.female_names, False: words.male_names}
        self._diminutives = {True: words.female_diminutives, False: words.male_diminutives}
        self._spellings = {name: group for group in words.name_spellings for name in group}
        for nation in material.nations:
            for ways in f"{nation.female} {nation.male} {nation.surnames}".split():
                first, *others = ways.split("/")
                if others:
                    self._spellings[first] = (first, *others)

        common = [name for name in words.common_surnames if _POLISH_SURNAME.fullmatch(name)]
        cut = [found[1] for name in common if (found := _STEM.fullmatch(name))]
        self._stems = by_rank(dict.fromkeys(material.surname_stems.split() + cut), 300)
        self._endings = by_rank(material.surname_endings.split(), 12)
        # As in Poland: a hundred surnames cover an eighth of people, and a thousand a third.
        self._listed: Odds[Odds[str] | None] = Odds(
            [
                (by_rank(words.very_common_surnames, 12), 12),
                (Odds((name, 1) for name in common), 20),
                (None, 68),
            ]
        )

    def first_name(self, female: bool, birth_year: int, nation: Nation | None = None) -> str:
        if nation:
            return self._as_in_passport(nation.female if female else nation.male)
        if self._dice.chance(0.04):
            return self._dice.pick(self._rare[female])
        if self._dice.chance(0.15):
            return self._dice.pick(self._common[female])
        fashion = next(names for until, names in self._generations if birth_year <= until)
        return self._dice.roll(fashion[female])

    def surname(self, nation: Nation | None = None) -> str:
        """In the masculine form."""
        if nation:
            return self._as_in_passport(nation.surnames)
        if listed := self._dice.roll(self._listed):
            return self._dice.roll(listed)
        return self._dice.roll(self._stems) + self._dice.roll(self._endings)

    def diminutives(self, name: str, female: bool) -> Sequence[str]:
        return self._diminutives[female].get(name, ())

    def other_spellings(self, name: str) -> Sequence[str]:
        return [other for other in self._spellings.get(name, ()) if other != name]

    def _as_in_passport(self, names: str) -> str:
        return self._dice.pick(names.split()).partition("/")[0]
