"""Keeps the people on an order out of its further data, which goes to analytics as it is."""

from collections.abc import Mapping
from typing import Any, Final

import attrs

from dedup.domain.model.orders import Item, Order
from dedup.domain.normalisation.folding import fold

WITHHELD: Final = "[personal]"
_LONGEST_READ = 10_000


def without_its_people(order: Order) -> Order:
    """Withhold each value that gives someone's full name or e-mail, in any column."""
    all_details = [order.details, *(item.details for item in order.items)]
    if not any(_could_name(value) for details in all_details for value in details.values()):
        return order
    marks = set()
    for person in order.people:
        first, last, email = (
            fold((text or "")[:_LONGEST_READ])
            for text in (person.first_name, person.last_name, person.email)
        )
        if first and last:
            given = first.split()[0]
            marks |= {f" {first} {last} ", f" {given} {last} ", f" {last} {given} "}
        if "@" in (person.email or ""):
            marks.add(f" {email} ")

    def screened(details: Mapping[str, Any]) -> dict[str, Any]:
        return {key: WITHHELD if _names(value, marks) else value for key, value in details.items()}

    items = [Item(item.id, screened(item.details)) for item in order.items]
    return attrs.evolve(order, details=screened(order.details), items=items)


def _could_name(value: object) -> bool:
    return isinstance(value, str) and (" " in value or "@" in value)


def _names(value: Any, marks: set[str]) -> bool:
    text = f" {fold(value[:_LONGEST_READ])} " if _could_name(value) else ""
    return any(mark in text for mark in marks)
