"""Finds people in free text.

A clue is a short text that both a person's row and a mention of them give: "Zaliczka od Elżbiety
Jastrzębskiej" and Elżbieta Jastrzębska both give `n:elzb|jastrzebsk`. Clues are only ever tested
for equality, so they work as well when all that is left of the person is their hashes.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Final, Literal, NamedTuple, TypeAlias

from dedup.domain.model.orders import Person
from dedup.domain.normalisation.emails import mailbox_of
from dedup.domain.normalisation.folding import squeeze, visible, words_of
from dedup.domain.vocabulary import ExtraWords, vocabulary_with

Mention: TypeAlias = Literal["name", "email", "phone", "birth_date", "address", "number"]
# Says whether a clue belongs to one of the people who are looked for.
Knows: TypeAlias = Callable[[str], bool]

_MENTION_OF: Final[Mapping[str, Mention]] = {
    "e": "email",
    "p": "phone",
    "b": "birth_date",
    "a": "address",
    "l": "number",
}
# Polish case endings, folded, and repeated so that Iwanow and Iwanowej end alike.
_ENDING = re.compile(r"(?:i?ego|i?emu|i?ej|[iy]mi?|[iy]ch|ami|ach|i?em|om|ow|[aeiouy])$")
# Marek and Marka; Wróbel and Wróbla.
_FLEETING_E = re.compile(r"(?<=..)i?e(?=[klcr]$)")
_EMAIL = re.compile(r"(?<![\w.+'-])([\w.+'-]{1,64})@(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}")
# Nearly every one is different, so they are not worth reading or remembering.
_AMOUNT = re.compile(r"-?\d{1,7}[.,]\d\d?")
_DIGITS = re.compile(r"\d(?:[ ().-]{0,2}\d){8,29}")
_DATE = re.compile(r"(?<!\d)(\d{4}|\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d?)(?!\d)")
_MONTHS = (
    "sty lut mar kwi maj cze lip sie wrz paź lis gru "
    "jan feb mar apr may jun jul aug sep oct nov dec"
)
_MONTH_OF = {name: at % 12 + 1 for at, name in enumerate(_MONTHS.split())} | {"paz": 10}
_NAMED_MONTH = re.compile(
    rf"(?<=\d)[ -]({'|'.join(_MONTH_OF)})\w{{0,9}}[ -](?=\d{{4}})", re.IGNORECASE
)
_BARE_DATE = re.compile(r"(?<![\d.,])(?:19|20)?(\d\d)([01]\d)([0-3]\d)(?![\d.,])")
_PESEL = re.compile(r"(?<!\d)(\d\d)([0-3]\d)(\d\d)\d{5}(?!\d)")
_CODE = re.compile(r"[a-z0-9][a-z0-9_-]{4,40}")
_LABELLED = re.compile(
    r"\b(?:(tel|telefon|phone|kom|mobile|gsm)|pesel|paszport\w?|passport)\W{0,3}(?:nr|no)?\W{0,3}"
    r"[a-z]{0,2} ?\d(?:[ -]?\d){6}"
)
_OFFICE_MAILBOX = re.compile(
    r"info|biuro|office|kontakt|contact|recep|re[sz]er[vw]|booking|sales|sprzedaz|hotel|support"
)
_TITLES = {"p", "pan", "pana", "panu", "panem", "pani", "pania", "panstwo", "mr", "mrs", "ms"}
# Forms of first names that more often begin the name of a hotel.
_OF_PLACES = {"willa", "villa", "vila", "marina", "santa", "costa", "casa", "sol", "bella", "rosa"}
_PHONE_DIGITS = 9
_LONGEST_CACHED = 200


class Text(NamedTuple):
    """What a text could give away."""

    # The clues that are enough by themselves.
    clues: tuple[str, ...]
    # Each word as a surname's clue, with the clues of the first names beside it. None there means
    # that it stands as somebody's surname: beside a known first name, or in an e-mail address.
    names: tuple[tuple[str, tuple[str, ...] | None], ...]
    # A contact or a number that is personal, whoever's it is.
    anyones: Mention | None

    def is_harmless(self, knows: Knows) -> bool:
        """Say, more quickly than `mention` could, that it holds not even one of their surnames."""
        if self.anyones:
            return False
        for surname, _ in self.names:
            if knows(surname):
                return False
        return not (self.clues and any(map(knows, self.clues)))

    def mention(self, knows: Knows) -> Mention | None:
        """Say what the text gives of the people whose clues are known."""
        for clue in self.clues:
            if knows(clue):
                return _MENTION_OF[clue[0]]
        for surname, beside in self.names:
            if knows(surname) and (beside is None or any(map(knows, beside))):
                return "name"
        return None


_NOTHING: Final = Text((), (), None)


def read_text(text: str) -> Text:
    """Find the clues in a text. Short values, such as destinations, are read only once."""
    if _AMOUNT.fullmatch(text):
        return _NOTHING
    return _read_cached(text) if len(text) <= _LONGEST_CACHED else _read(text)


def clues_of(person: Person) -> set[str]:
    """Return all the clues by which a text could mention this person."""
    return {clue for read in _READERS.values() for clue in read(person)}


def contact_clues(person: Person) -> list[str]:
    """Return the clues of a row's e-mails and phones, or else of its address."""
    return [*_READERS["e"](person), *_READERS["p"](person)] or [*_READERS["a"](person)]


def knowing(people: Iterable[Person]) -> Knows:
    """Know some people's clues. A kind is worked out only if a text has one, which few have."""
    of_kind: dict[str, set[str]] = {}

    def knows(clue: str) -> bool:
        if (known := of_kind.get(clue[0])) is None:
            known = of_kind[clue[0]] = set(chain.from_iterable(map(_READERS[clue[0]], people)))
        return clue in known

    return knows


def with_month_numbers(text: str) -> str:
    """Write '1 lipca 2026' and '1 July 2026' as '1.7.2026'."""
    return _NAMED_MONTH.sub(lambda found: f".{_MONTH_OF[found[1].lower()]}.", text)


def first_names_in(text: str) -> set[str]:
    """Return the stems of the known first names in a text: 'dla Kasi' gives that of Kasia."""
    return {stem(word) for word in words_of(text) if word in _first_names()}


def name_clue(first_name: str, surname: str) -> str:
    """Return the clue of two folded words that are read as a first name and a surname."""
    return f"n:{stem(first_name)[:4]}|{stem(surname)}"


@lru_cache(200_000)
def stem(word: str) -> str:
    """Take the case ending off a folded name: 'jastrzebskiej' gives 'jastrzebsk'."""
    # No name is longer, and this bounds the work.
    word = word[:40]
    while len(shorter := _ENDING.sub("", word)) >= 2 and shorter != word:
        word = shorter
    return _FLEETING_E.sub("", word)


def _read(text: str) -> Text:
    lowered, words = visible(text).lower(), words_of(text)
    emails = list(_EMAIL.finditer(lowered)) if "@" in text else []
    clues = _email_clues(lowered) if emails else []
    names = list(_names_among(words))
    for found in emails:
        # Also without an initial: ejastrzebska@.
        for word in re.findall("[a-z]{3,}", found[1]):
            names += [(f"s:{stem(word)}", None), (f"s:{stem(word[1:])}", None)]
    anyones: Mention | None = None
    if any(map(str.isdigit, text)):
        clues += _clues_in_digits(lowered, words)
        if labelled := _LABELLED.search(lowered):
            anyones = "phone" if labelled[1] else "number"
    if not all(_OFFICE_MAILBOX.match(found[1]) for found in emails):
        anyones = "email"
    return Text(tuple(clues), tuple(names), anyones)


_read_cached = lru_cache(50_000)(_read)


def _names_among(words: list[str]) -> Iterator[tuple[str, tuple[str, ...] | None]]:
    for at, word in enumerate(words):
        if len(word) < 2 or not word.isalpha():
            continue
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
        neighbours = before[-1:] + after[:1]
        if _introductions().isdisjoint(neighbours):
            # A second name may stand between the two, but an initial must be next to the surname.
            beside = neighbours + [other for other in before + after if len(other) > 2]
            yield f"s:{stem(word)}", tuple({name_clue(other, word) for other in beside})
        else:
            yield f"s:{stem(word)}", None


@cache
def _introductions() -> frozenset[str]:
    """Return the words that make a surname of their neighbour: first names and titles."""
    return _first_names() | _TITLES


@cache
def _first_names() -> frozenset[str]:
    words = vocabulary_with(ExtraWords())
    diminutives = (*words.female_diminutives.items(), *words.male_diminutives.items())
    names = [*words.female_names, *words.male_names]
    names += [name for formal, forms in diminutives for name in (formal, *forms)]
    inflected = {form for name in map(squeeze, names) for form in _cases_of(name)}
    # Two letters are as often a preposition or an article.
    return frozenset({form for form in inflected if len(form) > 2} - _OF_PLACES)


def _cases_of(name: str) -> list[str]:
    if name.endswith("a"):
        return [name[:-1] + ending for ending in ("a", "y", "i", "e", "ie")]
    return [name, *(_FLEETING_E.sub("", name) + ending for ending in ("a", "owi", "em", "iem"))]


def _clues_in_digits(text: str, words: list[str]) -> Iterator[str]:
    for run in _DIGITS.findall(text):
        digits = re.sub(r"\D", "", run)
        for start in range(len(digits) - _PHONE_DIGITS + 1):
            yield f"p:{digits[start : start + _PHONE_DIGITS]}"
    for first, middle, last in _DATE.findall(with_month_numbers(text)):
        if len(first) == 4:
            yield f"b:{first}-{middle:0>2}-{last:0>2}"
        else:
            for year in (f"19{last}", f"20{last}") if len(last) == 2 else (last,):
                yield f"b:{year}-{middle:0>2}-{first:0>2}"
                yield f"b:{year}-{first:0>2}-{middle:0>2}"
    for year, month, day in _BARE_DATE.findall(text):
        yield from (f"b:19{year}-{month}-{day}", f"b:20{year}-{month}-{day}")
    for year, month, day in _PESEL.findall(text):
        yield f"b:{19 + int(month) // 20}{year}-{int(month) % 20:02}-{day}"
    yield from _house_clues(words)
    for code in _CODE.findall(text):
        yield f"l:{code}"


def _house_clues(words: list[str]) -> Iterator[str]:
    for word, number in pairwise(words):
        if len(word) > 3 and word.isalpha() and number[0].isdigit():
            yield f"a:{stem(word)} {number}"


@lru_cache(200_000)
def _surname_clues(last_name: str) -> tuple[str, ...]:
    return tuple(f"s:{stem(word)}" for word in _name_words(last_name))


def _name_clues(person: Person) -> Iterator[str]:
    for first_name in _name_words(person.first_name, shortest=1):
        for surname in _name_words(person.last_name):
            yield from (name_clue(first_name, surname), name_clue(first_name[0], surname))


def _name_words(name: str | None, shortest: int = 2) -> list[str]:
    return [word for word in words_of((name or "")[:200]) if len(word) >= shortest][:6]


def _email_clues(text: str) -> list[str]:
    addresses = [found[0] for found in _EMAIL.finditer(text)]
    return [f"e:{form}" for address in addresses for form in {address, mailbox_of(address)}]


def _phone_clues(person: Person) -> Iterator[str]:
    for run in _DIGITS.findall(person.phone or ""):
        digits = re.sub(r"\D", "", run)
        yield f"p:{digits[-_PHONE_DIGITS:]}"


_READERS: Final[Mapping[str, Callable[[Person], Iterable[str]]]] = {
    "s": lambda person: _surname_clues((person.last_name or "")[:200]),
    "n": _name_clues,
    "e": lambda person: _email_clues(visible(person.email or "").lower()),
    "p": _phone_clues,
    "b": lambda person: [f"b:{str(person.birth_date)[:10]}"] if person.birth_date else (),
    "a": lambda person: _house_clues(words_of(person.street or "")),
    "l": lambda person: [f"l:{person.lde_id.strip().lower()}"] if person.lde_id else (),
}
