"""What is left of an order's further data once someone on it has been erased.

Amounts and dates stay, and so does catalogue data. No other text does, whatever it says.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Final, NamedTuple, TypeAlias

import attrs

from dedup.domain.model.orders import Item, Order
from dedup.domain.privacy.columns import names_a_seat
from dedup.domain.privacy.order_data import is_amount_or_date, is_seat_label, names_a_field

WITHHELD: Final = "[personal]"


class DataColumn(NamedTuple):
    """A column of an order, or of one of its items."""

    item_id: str | None
    column: str


# Says whether a text that stands in a place may stay.
Stays: TypeAlias = Callable[[DataColumn, str], bool]


def is_withheld(text: str) -> bool:
    """Say whether a text stands in place of a withheld value, or of a withheld key."""
    return text.rstrip("0123456789 ") == WITHHELD and len(text) < len(WITHHELD) + 6


def texts_in(
    details: Mapping[str, Any], items: Collection[Item]
) -> Iterator[tuple[DataColumn, str]]:
    """Yield each value, at any depth, that is no amount or date."""
    for item_id, own in ((None, details), *((item.id, item.details) for item in items)):
        for column, value in own.items():
            for text in texts_of(value):
                yield DataColumn(item_id, column), text


def texts_of(value: object) -> Iterator[str]:
    """Yield the texts in one value. A nested key counts as text unless it is a field's name."""
    if isinstance(value, Mapping):
        yield from (str(key) for key in value if not names_a_field(key))
        value = list(value.values())
    if isinstance(value, list | tuple):
        for inner in value:
            yield from texts_of(inner)
    elif not is_amount_or_date(value):
        yield str(value)


def seats_on(item: Item, seats: Collection[str]) -> set[str]:
    """Return those of the seats that an item is for."""
    return {
        text
        for column, value in item.details.items()
        for text in map(str, value if isinstance(value, list | tuple) else [value])
        # A bare number is more often a quantity, unless its column is about people.
        if text in seats and (not text.isdecimal() or names_a_seat(column))
    }


class Leftovers:
    """Withholds the text of one order that is not known to be harmless."""

    def __init__(self, stays: Stays) -> None:
        self._stays = stays
        self.withheld: set[DataColumn] = set()

    def of(self, order: Order, erased_seats: Collection[str]) -> Order:
        """Return the order with what is left of its own data and its items'."""
        seats = {person.id for person in order.people}

        def left_of(item: Item | None) -> dict[str, Any]:
            # A fellow traveller's item keeps its seat on the plane, such as 12A.
            labels_stay = item is not None and not seats_on(item, erased_seats)

            def stays(place: DataColumn, text: str) -> bool:
                is_label = text in seats or (labels_stay and is_seat_label(text))
                return is_withheld(text) or is_label or self._stays(place, text)

            return {
                column: self._left_of(value, DataColumn(item.id if item else None, column), stays)
                for column, value in (item or order).details.items()
            }

        items = [Item(item.id, left_of(item)) for item in order.items]
        return attrs.evolve(order, details=left_of(None), items=items)

    def _left_of(self, value: Any, place: DataColumn, stays: Stays) -> Any:
        if isinstance(value, list | tuple):
            return [self._left_of(inner, place, stays) for inner in value]
        if isinstance(value, Mapping):
            if all(names_a_field(key) or stays(place, str(key)) for key in value):
                return {key: self._left_of(inner, place, stays) for key, inner in value.items()}
        elif is_amount_or_date(value) or stays(place, str(value)):
            return value
        self.withheld.add(place)
        return WITHHELD
