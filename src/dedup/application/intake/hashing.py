"""Screening's first step: takes every clear PESEL, passport and card number out of an order."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import attrs

from dedup.domain.errors import BadInput
from dedup.domain.model.identifiers import HashedNumber
from dedup.domain.model.orders import SOLD, Item, Order, Person
from dedup.domain.normalisation.folding import squeeze
from dedup.domain.normalisation.identifiers import Identifiers, plain_number
from dedup.domain.phrases import phrase
from dedup.domain.privacy.leftovers import WITHHELD

# A shorter number turns up in prices and codes by chance.
_SHORTEST_SOUGHT = 6
# Screening goes on to refuse an order with longer data.
_LONGEST_READ = 1_000_000
_DIGIT = re.compile(r"\d")


def with_hashes(order: Order, identifiers: Identifiers) -> tuple[Order, int]:
    """Return the order as it may be stored, and how many of its identifiers were dropped."""
    if order.status != SOLD:
        # Screening keeps nothing of it but its status.
        return order, 0
    holders = [person for person in order.people if person.identifiers is not None]
    if order.details or order.items:
        order = _without_numbers(order, identifiers, holders)
    if not holders:
        return order, 0
    people, dropped = list[Person](), 0
    for person in order.people:
        if person.identifiers is not None:
            kept = identifiers.as_stored(person.identifiers)
            dropped += sum(1 for text in person.identifiers.values() if text) - len(kept)
            person = attrs.evolve(person, identifiers=kept or None)
        people.append(person)
    return attrs.evolve(order, people=people), dropped


def holds_hashes(order: Order) -> bool:
    return any(
        HashedNumber.parse(text)
        for person in order.people
        if person.identifiers
        for text in person.identifiers.values()
    )


def without_hashes(person: Person) -> Person:
    """Return a row with only the numbers that are stored in clear."""
    clear = {
        name: text
        for name, text in (person.identifiers or {}).items()
        if not HashedNumber.parse(text)
    }
    return attrs.evolve(person, identifiers=clear or None)


def require_known(person: Person, identifiers: Identifiers) -> None:
    """Refuse a program's misspelt name, or a number that isn't text. Neither is repeated."""
    given: object = {} if person.identifiers is None else person.identifiers
    if not isinstance(given, Mapping) or not all(
        name in identifiers.further and isinstance(text, str | None) for name, text in given.items()
    ):
        raise BadInput(
            phrase(
                "unknown_identifier",
                "A person's identifiers must give text under the names {names}. "
                "Correct them, or add a name in the settings. Nothing was submitted.",
                names=", ".join(identifiers.further),
            )
        )


def _without_numbers(order: Order, identifiers: Identifiers, holders: Collection[Person]) -> Order:
    """Withhold the further data that is named as an identifier, or repeats a person's number."""
    numbers = {
        number.lower()
        for person in holders
        for name, text in (person.identifiers or {}).items()
        if identifiers.is_secret(name)
        and len(number := (plain_number(str(text)) or "").lstrip("0")) >= _SHORTEST_SOUGHT
    }

    lengths = set(map(len, numbers))

    def holds_one(written: str, named: bool) -> bool:
        # Every identifier has a digit, and most further data has none.
        if not _DIGIT.search(written):
            return False
        text = squeeze(written[:_LONGEST_READ])
        pieces = (text[at : at + length] for length in lengths for at in range(len(text)))
        return named or not numbers.isdisjoint(pieces)

    def screened(value: Any, named: bool) -> Any:
        if isinstance(value, str | int | float):
            return WITHHELD if (named or numbers) and holds_one(str(value), named) else value
        if isinstance(value, Mapping):
            return {
                key: screened(inner, named or identifiers.is_secret(str(key)))
                for key, inner in value.items()
            }
        return [screened(inner, named) for inner in value] if isinstance(value, list) else value

    details = screened(order.details, False)
    items = tuple(Item(item.id, screened(item.details, False)) for item in order.items)
    unchanged = details == order.details and items == order.items
    return order if unchanged else attrs.evolve(order, details=details, items=items)
