"""Tells from a column's name whether it may hold personal data."""

import re
from functools import lru_cache

from anyascii import anyascii

# Found anywhere in the name, so `NRPASZPORTU` and `contactemail` count.
_FRAGMENTS = re.compile(
    r"pesel|pas(sp|zp)ort|email|phone|telefon|komork|ad+res|street|postal|postcode|zipcode"
    r"|pocztow|surname|nazwisk|imie|imion|(first|last|full|middle|given|maiden|nick|user)name"
    r"|birth|urodz|gender|nationality|citizenship|obywatel|narodow|comment|komentarz|remark"
    r"|uwag|notatk|adnotac|allerg|alerg|medical|medycz|health|zdrow|disabilit|niepelnospr"
    r"|password|cardnumber|cardno|creditcard|nrkart|numerkart|accountnumber|bankaccount"
    r"|nrkonta|numerkonta|nrrachunku|numerrachunku|idcard|idnumber|dowod|nationalid|taxid"
    r"|document(no|num)|(nr|numer)dokumentu|specialrequest|fakturana|billto|invoiceto"
    r"|kart\w*(lojalno|stalegoklienta)|loyalty(card|no|num|id)|frequentflyer"
)
# Too short to look for inside other words: `hotel` holds `tel`, and `trip` holds `ip`.
_WORDS = re.compile(
    r"mails?|tel|mobile|gsm|fax|zip|dob|sex|plec|nip|ssn|iban|ip|notes?|memo|diet|dieta|dietary"
    r"|login|haslo|ulica|addr|contact|kontakt|zamieszkania"
)
_SOMEONE = re.compile(
    r"(customer|client|passenger|travell?er|guest|payer|orderer|buyer|person|participant|holder"
    r"|employee|user|child|pax)s?|children|people|(klient|pasazer|platnik|zamawiajac|uczestni"
    r"|osob|podrozn|nabywc|pracowni|opiekun|rezerwujac|kupujac)\w*"
)
# Personal alone or beside a person (`city`, `payer_name`), but not beside a thing (`hotel_name`).
_ATTRIBUTE = re.compile(r"names?|nazwa|city|town|miasto|miejscowosc|age|wiek|dane|list|lista")
_BUSINESS = re.compile(r"hotel|agen[tc]|biur|office|supplier|dostawc|kontrahent|airline|przewoznik")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def looks_personal(column_name: str) -> bool:
    """Say whether a column may be personal: `PESEL`, `Uwagi` and `city`, but not `hotel_name`."""
    words = _words_of(column_name)
    return _has_personal_words(words) or (bool(words) and all(map(_ATTRIBUTE.fullmatch, words)))


@lru_cache(2_000)
def is_about_someone(column_name: str) -> bool:
    """Say whether a column is personal beyond doubt, unlike `city` or `hotel_address`."""
    return _has_personal_words(_words_of(column_name)) and not is_about_a_business(column_name)


def is_about_a_business(column_name: str) -> bool:
    """Say whether a column describes a hotel, an agency or another supplier."""
    return any(map(_BUSINESS.match, _words_of(column_name)))


def names_someone(column_name: str) -> bool:
    """Say whether a column's name has a word for a person, as `passenger_no` has."""
    return any(map(_SOMEONE.fullmatch, _words_of(column_name)))


def _words_of(column_name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(anyascii(column_name[:200]))]


def _has_personal_words(words: list[str]) -> bool:
    if _FRAGMENTS.search("".join(words)) or any(map(_WORDS.fullmatch, words)):
        return True
    others = [word for word in words if not _ATTRIBUTE.fullmatch(word)]
    of_someone = any(map(_SOMEONE.fullmatch, others))
    return of_someone and (len(words) == 1 or len(others) < len(words))
