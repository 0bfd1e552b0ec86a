"""Turns what was written into what is compared, or says why a person cannot be identified."""

from datetime import date
from typing import Final

from dedup.domain.model.links import ADDRESS, EMAIL, PHONE, Identity
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.addresses import Addresses
from dedup.domain.normalisation.dates import birth_date_or_text
from dedup.domain.normalisation.emails import Emails
from dedup.domain.normalisation.folding import squeeze, squeezed, visible
from dedup.domain.normalisation.memo import Memo
from dedup.domain.normalisation.names import LONGEST_NAME as LONGEST_NAME
from dedup.domain.normalisation.names import Names
from dedup.domain.normalisation.phones import Phones
from dedup.domain.vocabulary import Vocabulary

_GENDERS: Final = {
    **dict.fromkeys(("m", "male", "man", "mezczyzna", "meska", "chlopiec"), "M"),
    **dict.fromkeys(("k", "f", "female", "woman", "kobieta", "zenska", "dziewczynka"), "F"),
}
EARLIEST_BIRTH: Final = "1900-01-01"
_KEY_FIELDS = ("first name", "last name", "gender", "birth date")


class Normaliser:
    """Reads a person's fields. Each distinct value is worked out once."""

    def __init__(self, words: Vocabulary, phone_region: str) -> None:
        self._names = Names(words)
        self._no_people = squeezed(words.placeholder_full_names)
        self._no_values = squeezed(words.placeholder_values)
        self._no_dates = frozenset(words.placeholder_birth_dates)
        self._emails = Emails(words)
        self._phones = Phones(phone_region, words.placeholder_phones)
        self._addresses = Addresses(words)
        self._first_names = Memo(self._names.first_name)
        self._last_names = Memo(self._names.last_name, 400_000)
        self._genders = Memo(read_gender, 100)
        self._birth_dates = Memo(self._read_birth_date)
        # Shops copy the orderer's contacts onto the passengers.
        self._contacts = Memo(self._read_contacts, 100)

    def key_fields(self, person: Person) -> tuple[str, str, str, str]:
        """Normalise the four key fields. A missing one is empty."""
        first_name, last_name = (
            self._first_names[person.first_name],
            self._last_names[person.last_name],
        )
        if last_name in self._names.rare_surnames and _is_in_another_case(person):
            last_name = ""
        if " " in first_name or " " in last_name:
            first_name, last_name = self._names.untangled(first_name, last_name)
        return (
            first_name,
            last_name,
            self._genders[person.gender],
            self._birth_dates[person.birth_date],
        )

    def identity_from(self, fields: tuple[str, str, str, str], today: str) -> Identity | str:
        """Return the identity, or the reason for skipping the person. `today` is an ISO date."""
        if fields[3] > today:
            fields = (*fields[:3], "")
        if "" in fields:
            lacking = [name for name, value in zip(_KEY_FIELDS, fields, strict=True) if not value]
            return "missing " + ", ".join(lacking)
        if (fields[0] + fields[1]).replace(" ", "") in self._no_people:
            return "missing first name, last name"
        return Identity._make(fields)

    def is_title(self, word: str) -> bool:
        """Say whether a folded word is one that names are cleaned of, such as 'pani' or 'dr'."""
        return word in self._names.titles

    def contacts(self, person: Person) -> tuple[str, ...]:
        if not (person.email or person.phone or person.street):
            return ()
        written = person.email, person.phone, person.street, person.postal_code, person.city
        return self._contacts[written]

    def account(self, text: str) -> str | None:
        """Return an account's id, such as an LDE id, or None for a placeholder."""
        plain, text = squeeze(text), visible(text).strip()
        absent = not plain.strip("0") or plain in self._no_values or text == "-1"
        return None if absent or self._names.stands_in(text) else text.upper()

    def is_placeholder(self, text: str) -> bool:
        """Say whether a text of no use was typed to get past a form, and is not just mistyped."""
        return (
            self.account(text) is None
            or self._emails.is_placeholder(text)
            or self._phones.is_placeholder(text)
        )

    def _read_birth_date(self, value: date | str | None) -> str:
        born = birth_date_or_text(value)
        text = born.isoformat() if isinstance(born, date) else ""
        return "" if text < EARLIEST_BIRTH or text in self._no_dates else text

    def _read_contacts(self, written: tuple[str | None, ...]) -> tuple[str, ...]:
        email, phone, street, postal_code, city = (text and visible(text) for text in written)
        found: dict[str, None] = {}
        for address in self._emails.read(email) if email else ():
            found[EMAIL + address] = None
        for number in self._phones.read(phone) if phone else ():
            found[PHONE + number] = None
        for home in self._addresses.read(street, postal_code, city) if street else ():
            found[ADDRESS + home] = None
        return tuple(found)


def _is_in_another_case(person: Person) -> bool:
    """Tell 'Ewa NULL' and 'Ewa null' from 'Ewa Null' and 'EWA NULL'."""
    first, last = person.first_name or "", person.last_name or ""
    return not last.istitle() and (first.isupper(), first.islower()) != (
        last.isupper(),
        last.islower(),
    )


def read_gender(text: str | None) -> str:
    """Give F or M, or nothing for a word that is neither."""
    return _GENDERS.get(squeeze(text or ""), "")
