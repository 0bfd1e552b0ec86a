"""Tells from a sample of people that their fields are plainly the wrong columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Final, NamedTuple

from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import PHONE
from dedup.domain.model.orders import IncomingOrder, Order, Person
from dedup.domain.normalisation.folding import squeeze
from dedup.domain.phrases import Phrase, phrase

SAMPLE_ORDERS: Final = 500
# It takes this many different people, and four for each who fits.
_FEWEST, _ODDS = 10, 4
_POSTAL_CODE = re.compile(r"\d\d-\d{3}")
# A sign says True of a person who shows the fault, False of one who does not, or else None.
_Sign = Callable[[Person], bool | None]


class _Names(NamedTuple):
    matcher: Matcher

    def are_exchanged(self, person: Person) -> bool | None:
        first, last, *_ = self.matcher.normaliser.key_fields(person)
        lexicon = self.matcher.comparer.first_names.lexicon
        is_first, is_last = (name.partition(" ")[0] in lexicon.listed for name in (first, last))
        return is_last if first and last and is_first != is_last else None

    def has_other_gender(self, person: Person) -> bool | None:
        first, _, gender, _ = self.matcher.normaliser.key_fields(person)
        name = self.matcher.comparer.first_names.lexicon.read(first.partition(" ")[0], gender)
        return name.odd if gender and name.formal else None

    def email_is_phone(self, person: Person) -> bool | None:
        if not person.email or "@" in person.email:
            return False if person.email else None
        contacts = self.matcher.normaliser.contacts(Person("", phone=person.email))
        return any(contact.startswith(PHONE) for contact in contacts) or None


def misfits(orders: Iterable[IncomingOrder], matcher: Matcher) -> list[Phrase]:
    """Say what is plainly wrong with the people on the first of some orders."""
    readable = (order for order in islice(orders, SAMPLE_ORDERS) if isinstance(order, Order))
    # By name, so that one regular customer counts once.
    people = {(who.first_name, who.last_name): who for order in readable for who in order.people}
    found = []
    for sign, what in _signs(_Names(matcher)):
        votes = Counter(map(sign, people.values()))
        if votes[True] >= max(_FEWEST, _ODDS * votes[False]):
            found.append(
                phrase(
                    "misfit",
                    "{what}, for {count:,} of {judged:,} sampled people.",
                    what=what,
                    count=votes[True],
                    judged=votes[True] + votes[False],
                )
            )
    return found


def _signs(names: _Names) -> Iterator[tuple[_Sign, Phrase]]:
    yield names.are_exchanged, phrase("names_exchanged", "first_name and last_name look exchanged")
    yield _has_one_name, phrase("names_alike", "first_name and last_name are the same")
    yield names.has_other_gender, phrase("genders_inverted", "gender contradicts the first name")
    yield names.email_is_phone, phrase("email_is_phone", "email holds a phone")
    yield _phone_is_email, phrase("phone_is_email", "phone holds an e-mail")
    yield _phone_is_postal_code, phrase("phone_is_postal_code", "phone holds a postal code")
    yield _lde_is_another_field, phrase("lde_is_other", "lde_id repeats the seat or the town")
    yield _lde_is_postal_code, phrase("lde_is_postal_code", "lde_id holds a postal code")


def _has_one_name(person: Person) -> bool | None:
    return person.first_name == person.last_name if person.first_name else None


def _phone_is_email(person: Person) -> bool | None:
    return "@" in person.phone if person.phone else None


def _phone_is_postal_code(person: Person) -> bool | None:
    return bool(_POSTAL_CODE.fullmatch(person.phone)) if person.phone else None


def _lde_is_another_field(person: Person) -> bool | None:
    # A long id may be the person's account and their seat at once.
    seat = person.id if len(person.id) <= 3 else None
    return person.lde_id in (seat, person.city) if person.lde_id else None


def _lde_is_postal_code(person: Person) -> bool | None:
    if not (account := squeeze(person.lde_id or "")):
        return None
    is_shaped_so = bool(_POSTAL_CODE.fullmatch((person.lde_id or "").strip()))
    return is_shaped_so or account == squeeze(person.postal_code or "")
