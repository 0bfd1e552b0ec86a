"""What a shop copies from one person's row to the others, and how it is taken off them again.

Here a contact is anything of that sort: an e-mail, a phone, an address, an account or a number.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import attrs

from dedup.domain.matching.contact_keys import ContactKey, contact_keys
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.identifiers import HIDDEN, LDE, LDE_ID, HashedNumber, name_in
from dedup.domain.model.links import ADDRESS, EMAIL, PHONE, contacts_of_kind
from dedup.domain.model.orders import Person

ContactKind: TypeAlias = Literal["email", "phone", "address", "account", "number"]

_WELL_FORMED = re.compile(r"\S@[^\s,;.]+\.\w")


def written_contacts(person: Person, matcher: Matcher) -> list[str]:
    """Return the contacts on a row, normalised and each with its kind."""
    keys = list(matcher.normaliser.contacts(person))
    # A mistyped address is no use to matching, but may well spell out a name.
    if person.email and "@" in person.email and not _WELL_FORMED.search(person.email):
        keys.append(EMAIL + person.email.strip().lower())
    if person.lde_id or person.identifiers:
        keys += _numbers_of(person, matcher).values()
    return keys


def key_of(written: str) -> ContactKey:
    """Return what a contact is judged under. An address is written by town and by postal code."""
    return contact_keys(
        [written.partition(",")[0] if written.startswith(ADDRESS) else written]
    ).pop()


def described(contact: str) -> tuple[ContactKind, str]:
    """Return a contact's kind, and its value as an operator may see it."""
    kinds: dict[str, ContactKind] = {EMAIL: "email", PHONE: "phone", ADDRESS: "address"}
    if kind := kinds.get(contact[:2]):
        return kind, (key_of(contact) if kind == "address" else contact)[2:]
    if contact.startswith(LDE):
        return "account", contact.removeprefix(LDE)
    return "number", f"{name_in(contact)} {HIDDEN}"


def without_contacts(person: Person, goes: Callable[[str], bool], matcher: Matcher) -> Person:
    """Return a row without some contacts. Fields that hold none of them stay as written."""
    keys = written_contacts(person, matcher)
    gone = {key for key in keys if goes(key)}
    if not gone:
        return person
    left = [key for key in keys if key not in gone]
    if contacts_of_kind(EMAIL, gone):
        person = attrs.evolve(person, email=_listed(contacts_of_kind(EMAIL, left)))
    if contacts_of_kind(PHONE, gone):
        person = attrs.evolve(person, phone=_listed(contacts_of_kind(PHONE, left)))
    if contacts_of_kind(ADDRESS, gone):
        person = attrs.evolve(person, street=None, postal_code=None, city=None)
    names = {name for name, key in _numbers_of(person, matcher).items() if key in gone}
    numbers = {name: text for name, text in (person.identifiers or {}).items() if name not in names}
    return attrs.evolve(
        person, lde_id=None if LDE_ID in names else person.lde_id, identifiers=numbers or None
    )


def _numbers_of(person: Person, matcher: Matcher) -> dict[str, str]:
    keys = {}
    for name, text in (*(person.identifiers or {}).items(), (LDE_ID, person.lde_id)):
        if text and name in matcher.identifiers.by_name:
            hashed = HashedNumber.parse(text)
            if value := hashed.hash if hashed else matcher.normaliser.account(text):
                keys[name] = matcher.identifiers.key_of(name, value)
    return keys


def _listed(values: Iterable[str]) -> str | None:
    return "; ".join(values) or None
