"""Splits what an operator typed into words. A date or a phone is one word, spaces and all."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import phonenumbers

from dedup.domain.model.links import PHONE, contacts_of_kind
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.folding import fold, words_of
from dedup.domain.normalisation.normaliser import Normaliser
from dedup.domain.search import terms
from dedup.domain.search.clues import Clue, Span, WordFit

# How each month begins in Polish and in English, and its Roman numeral.
_MONTHS = (
    *("sty|jan|i$", "lut|feb|ii$", "mar|iii$", "kwi|apr|iv$", "maj|may|v$", "cze|jun|vi$"),
    *("lip|jul|vii$", "sie|aug|viii$", "wrz|sep|ix$", "paz|oct|x$", "lis|nov|xi$", "gru|dec|xii$"),
)
_DAY, _YEAR = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|-?go)?", r"(?P<year>(?:19|20)[0-9]{2})"
_MONTH, _GAP = r"(?P<month>[0-9]{1,2}|[^\W\d]+)", r"[-./, ]+"
_DATES = tuple(
    re.compile(rf"{_GAP.join(parts)}(?: ?r\.?| roku)?", re.IGNORECASE)
    for parts in ((_DAY, _MONTH, _YEAR), (_YEAR, _MONTH, _DAY), (_MONTH, _DAY, _YEAR))
)
_SHORT_DATE = re.compile(r"([0-9]{1,2}[-./][0-9]{1,2}[-./])([0-9]{2})(?:r\.?)?")
_YEAR_OR_MONTH = re.compile(r"(?:19|20)[0-9]{2}(?:-[0-9]{1,2}-?)?")
_PHONE_LIKE = re.compile(r"[+(]*[0-9][0-9 ().-]{5,}")
_NOT_A_NAME = re.compile(r"[0-9@]")
# What a note or an e-mail puts before a number or a date: 'tel. 601 240 118', 'ur. 15.03.1985'.
_LABELS = {"tel", "kom", "phone", "ur", "dob", "nr", "numer", "no", "pesel", "order", "booking"}
_LABELS |= {"zam", "zamowienie", "zamowienia", "rezerwacja", "rezerwacji"}
_MAIDEN = re.compile(
    r"(\S+?),? \(?(?:z domu|z ?d\.?|n[eé]e|primo voto) ([^\s)]+)\)?", re.IGNORECASE
)
# '+48 601 24 01 18' has five, and a French number six.
_MOST_PARTS = 7


class Word(NamedTuple):
    """Something typed that a person must match, in at least one of its readings."""

    text: str
    clues: Sequence[Clue]
    # Folded, if the word may be a name. Otherwise it may be the id of a customer or an order.
    name: str | None = None


def readings_of(text: str, normaliser: Normaliser) -> list[list[Word]]:
    """Return the ways to read a search: as one id, which may hold anything, and word by word."""
    whole = [_code(without_label(text))]
    words = list(dict(_words(_MAIDEN.sub(r"\1 \2", text), normaliser)).values())
    labels = [word for word, after in pairwise(words) if word.name in _LABELS and not after.name]
    words = [word for word in words if word not in labels]
    # Only before other words, since Pan is a surname too.
    while len(words) > 1 and normaliser.is_title(words[0].name or ""):
        del words[0]
    is_one_code = len(words) == 1 and words[0].name is None and words[0].text == text
    return [words] if is_one_code else [whole, words] if words else [whole]


def without_label(text: str) -> str:
    """'zamówienie nr RB 1002' gives 'RB 1002'."""
    label, _, rest = text.partition(" ")
    return (
        without_label(rest.strip()) if fold(label) in _LABELS and _NOT_A_NAME.search(rest) else text
    )


def with_either_surname(text: str) -> list[str]:
    """'Anna Lis z domu Bem' gives 'Anna Lis' and 'Anna Bem'. Her orders may have only one."""
    return [_MAIDEN.sub(kept, text) for kept in (r"\1", r"\2")] if _MAIDEN.search(text) else []


def _words(text: str, normaliser: Normaliser) -> Iterator[tuple[str, Word]]:
    """Yield each word under a key that a repetition of it shares."""
    parts = [part for part in (part.strip(',;<>"') for part in text.split()) if part]
    while parts:
        for length in range(min(len(parts), _MOST_PARTS), 0, -1):
            typed = " ".join(parts[:length])
            if clues := _date_clues(typed) + _phone_clues(typed, normaliser):
                # A date or a phone can pass for an id.
                yield typed, Word(typed, [*clues, *_code(typed).clues])
                break
        else:
            if _NOT_A_NAME.search(typed):
                yield typed, _code(typed)
            else:
                names = words_of(typed)
                yield from ((n, _name(typed if len(names) == 1 else n, n)) for n in names)
        del parts[:length]


def _name(typed: str, name: str) -> Word:
    clues = []
    for kind in (terms.NAME, terms.TOWN):
        clues += [
            Clue(Span.only(kind + name)),
            Clue(Span.beginning(kind + name), WordFit.BEGINNING),
        ]
    return Word(typed, clues, name)


def _code(typed: str) -> Word:
    """Read a word as an e-mail, an LDE id, a year, or the beginning of a number."""
    text = typed.lower()
    clues = [Clue(Span.only(kind + text)) for kind in (terms.EMAIL, terms.LDE_ID)]
    # A bare name would begin the e-mails of a whole family, and a bare number too many ids.
    mailbox = text + "@" if text.isalpha() or text.isdigit() else text
    clues.append(Clue(Span.beginning(terms.EMAIL + mailbox), WordFit.BEGINNING))
    if mailbox == text:
        clues.append(Clue(Span.beginning(terms.LDE_ID + text), WordFit.BEGINNING))
    if _YEAR_OR_MONTH.fullmatch(text):
        clues.append(Clue(Span.beginning(terms.BORN + text)))
    if _PHONE_LIKE.fullmatch(text):
        digits = terms.PHONE + terms.digits_of(text)
        clues.append(Clue(Span.only(digits)))
        if text.startswith("+"):
            clues.append(Clue(Span.beginning(digits), WordFit.BEGINNING))
    return Word(typed, clues)


def _date_clues(typed: str) -> list[Clue]:
    """Read '15 marca 1985' or '15.03.1985'. Day and month may have been swapped on either side."""
    if short := _SHORT_DATE.fullmatch(typed):
        return [
            clue for century in ("19", "20") for clue in _date_clues(century.join(short.groups()))
        ]
    for parts in filter(None, (form.fullmatch(typed) for form in _DATES)):
        day, month = int(parts["day"]), _month_number(parts["month"])
        if 1 <= day <= 31 and 1 <= month <= 12:
            born = f"{terms.BORN}{parts['year']}"
            return [
                Clue(Span.only(f"{born}-{month:02}-{day:02}")),
                Clue(Span.only(f"{born}-{day:02}-{month:02}"), WordFit.TYPO),
            ]
    return []


def _month_number(text: str) -> int:
    if text.isascii() and text.isdigit():
        return int(text)
    return next((n for n, start in enumerate(_MONTHS, 1) if re.match(start, fold(text))), 0)


def _phone_clues(typed: str, normaliser: Normaliser) -> list[Clue]:
    """Read a whole phone number. A skipped person's is indexed in the form that it was written."""
    if not _PHONE_LIKE.fullmatch(typed):
        return []
    for phone in contacts_of_kind(PHONE, normaliser.contacts(Person("", phone=typed))):
        number = phonenumbers.parse(phone)
        country, national = number.country_code, phonenumbers.national_significant_number(number)
        starts = ("", "0", f"{country}", f"00{country}", f"{country}0")
        forms = [start + national for start in starts]
        # Otherwise there is more in the text than the number, such as a year before it.
        if terms.digits_of(typed) in forms and phonenumbers.is_valid_number(number):
            return [Clue(Span.only(terms.PHONE + form)) for form in forms]
    return []
