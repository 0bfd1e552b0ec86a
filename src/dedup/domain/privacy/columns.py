"""Tells from a column's name what it may hold."""

import re
from enum import Enum, auto
from functools import lru_cache

from anyascii import anyascii


class Subject(Enum):
    """What a column's name says that it is about."""

    # What was sold, where and how: `kierunek`, `hotel_name`, `sales_channel`.
    CATALOGUE = auto()
    # People, of whom only a count or a seat's label says nothing: `passengers`.
    PEOPLE = auto()
    # A person's own data, even where it is a number, a date or a common word: `wiek`, `dieta`.
    PERSONAL = auto()
    UNKNOWN = auto()


_ENDING = "(?:e?s|i?[aeiouy]|ow[aey]?|i?em|om|ach|ej|ego|ji|name|code|type|id)?"
_CATALOGUE = re.compile(
    r"(?:destination|dest|kierun(?:ek|k)|destynacj|cel|countr(?:y|ies)|kraj|region|resort|kurort"
    r"|island|wysp|continent|kontynent|hotel|obiekt|property|accommodation|zakwaterowani|room"
    r"|pokoj|board|meal|wyzywieni|product|produkt|sku|offer|ofert|package|pakiet|trip|tour"
    r"|wyciecz(?:ek|k)|wyjazd|imprez|podroz|travel|holiday|cruise|rejs|event|wydarzeni|ticket"
    r"|bilet|service|uslug|item|lineitem|pozycj|towar|artykul|catalog|catalogue|katalog|program"
    r"|programme|categor(?:y|ies)|kategori|variant|wariant|brand|mark|season|sezon|class|klas"
    r"|segment|tariff|taryf|fare|standard|transport|transfer|flight|lot|airline|przewoznik"
    r"|carrier|airport|lotnisk|route|tras|departure|wylot|arrival|channel|kanal|source|zrodl"
    r"|medium|campaign|kampani|promotion|promocj|market|rynek|shop|store|sklep|branch|oddzial"
    r"|salon|office|biur|agenc(?:y|ies)|agencj|supplier|vendor|dostawc|organizator|touroperator"
    r"|insurance|ubezpieczeni|payment|platnosc|ean|docel|currency|walut|language|status"
    rf"|type|typ|rodzaj){_ENDING}"
)
# These say nothing alone, and leave a catalogue word as it is: `nazwa_hotelu`.
_QUALIFIER = re.compile(
    r"(?:name|nazw|title|tytul|code|kod|id|label|group|grup|line|lini|plan|method|metod|form"
    r"|sposob|sale|sprzedaz|order|zamowieni|booking|rezerwacj|main|glown|nr|no|num[b]?er|en|pl|de|city|town|miast"
    rf"|miejsc|miejscowosc|place|location|utm|of|to|from|do|z){_ENDING}"
)
# Found anywhere in the name, so `NRPASZPORTU` counts.
_PERSONAL_PART = re.compile(
    r"pesel|pas(sp|zp)ort|email|phone|telefon|komork|ad+res|street|postal|postcode|zipcode"
    r"|pocztow|surname|nazwisk|imie|imion|(first|last|full|middle|given|maiden|nick|user)name"
    r"|birth|urodz|gender|nationality|citizenship|obywatel|narodow|comment|komentarz|remark"
    r"|uwag|notatk|adnotac|allerg|alerg|medical|medycz|health|zdrow|disabilit|niepelnospr"
    r"|password|card|kart[ay]|account|kont[oa]$|rachun|dowod|nationalid|taxid|(nr|numer)dokument|document(no|num|id)"
    r"|request|zyczeni|fakturana|billto|invoiceto|loyalty|frequentflyer|chorob|disease|wyznani|religi"
)
# Too short to look for inside other words: `hotel` holds `tel`, and `trip` holds `ip`.
_PERSONAL_WORD = re.compile(
    r"mails?|tel|mobile|gsm|fax|zip|dob|ur|born|sex|plec|nip|ssn|iban|ip|pin|notes?|memo|diet"
    r"|dieta|dietary|login|haslo|ulica|addr|contact|kontakt|zamieszkania|kont[oa]|info|informacje|leki|ciaza"
)
_SOMEONE = re.compile(
    r"(customer|client|passenger|travell?er|guest|payer|orderer|buyer|person|participant|holder"
    r"|employee|user|child|pax)s?|children|people|(klient|pasazer|platnik|zamawiajac|uczestni"
    r"|osob|podrozn|nabywc|pracowni|opiekun|rezerwujac|kupujac)\w*"
)
# Personal alone or beside a person (`city`, `payer_age`), but not beside a thing (`hotel_name`).
_ATTRIBUTE = re.compile(r"names?|nazwa|city|town|miasto|miejscowosc|age|wiek|dane|list|lista")
# These make an amount of whatever else the name says: `kwota_karta`.
_AMOUNT = frozenset({"kwota", "cena", "wartosc", "suma", "amount", "price", "total"})
_COUNT = re.compile(r"\w+s|pax|people|children|osoby?|\w+cy|liczba|ilosc|count")
_NUMBER = frozenset({"id", "no", "nr", "number", "numer"})
_BUSINESS = re.compile(r"hotel|agen[tc]|biur|office|supplier|dostawc|kontrahent|airline|przewoznik")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(2_000)
def subject_of(column_name: str, *, on_item: bool = False) -> Subject:
    """Read a column's name. It is a catalogue's only if every word in it is known."""
    words = words_in_header(column_name)
    if not _AMOUNT.isdisjoint(words):
        return Subject.UNKNOWN
    if _PERSONAL_PART.search("".join(words)) or any(map(_PERSONAL_WORD.fullmatch, words)):
        return Subject.PERSONAL
    if _names_someone(column_name):
        # On an item, `passenger_no` is a seat. On an order, `customer_id` is an account.
        numbered = not _NUMBER.isdisjoint(words)
        if any(map(_ATTRIBUTE.fullmatch, words)) or (numbered and not on_item):
            return Subject.PERSONAL
        return Subject.PEOPLE if numbered or len(words) == 1 else Subject.UNKNOWN
    # An item is itself the thing that its `name` names.
    if (on_item or any(map(_CATALOGUE.fullmatch, words))) and words:
        known = all(_CATALOGUE.fullmatch(word) or _QUALIFIER.fullmatch(word) for word in words)
        return Subject.CATALOGUE if known else Subject.UNKNOWN
    return Subject.PERSONAL if words and all(map(_ATTRIBUTE.fullmatch, words)) else Subject.UNKNOWN


def is_about_a_business(column_name: str) -> bool:
    """Say whether a column describes a hotel, an agency or another supplier."""
    return any(map(_BUSINESS.match, words_in_header(column_name)))


def names_a_seat(column_name: str) -> bool:
    """Say whether a number in an item's column is a person's, unlike that in `liczba_osob`."""
    words = words_in_header(column_name)
    return _names_someone(column_name) and not any(map(_COUNT.fullmatch, words))


def _names_someone(column_name: str) -> bool:
    """Say whether a column's name has a word for a person, as `passenger_no` has."""
    return any(map(_SOMEONE.fullmatch, words_in_header(column_name)))


def words_in_header(column_name: str) -> list[str]:
    """Split a column's name into plain words: `PłećKlienta` gives `plec` and `klienta`."""
    return [word.lower() for word in _WORD.findall(anyascii(column_name[:200]))]
