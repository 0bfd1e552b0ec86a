"""Sorts the data of a person's orders into what is theirs, and what may be about someone else."""

from collections.abc import Collection
from hashlib import sha256
from typing import Any

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.json_values import to_json
from dedup.application.privacy.dossiers import Booking
from dedup.domain.model.orders import Item, Person
from dedup.domain.normalisation.folding import words_of
from dedup.domain.privacy.clues import first_names_in, knowing, read_text, stem
from dedup.domain.privacy.columns import subject_of
from dedup.domain.privacy.leftovers import WITHHELD, seats_on, texts_of
from dedup.domain.privacy.order_data import ColumnFilter

# A shorter word is as often a preposition or a code.
_SHORTEST_STEM = 3


@attrs.frozen
class DoubtfulText:
    """Order data that may be about someone else, and is exported only if its `id` is given."""

    # Changes with the text, so that a choice never covers what the officer has not read.
    id: str
    order_id: str
    # None for the order's own data.
    item_id: str | None
    # None for a whole item.
    column: str | None
    text: str


class Others:
    """Someone's fellow travellers, as a text could mention them."""

    def __init__(self, others: Collection[Person], own: Collection[Person]) -> None:
        self.seats = {person.id for person in others}
        self._knows, self._own_words = knowing(others), _name_stems(own)
        self._words = _name_stems(others) - self._own_words

    def are_in(self, text: str) -> bool:
        """Say whether a text gives any of them away, be it by a first name alone."""
        named = not self._words.isdisjoint(map(stem, words_of(text)))
        return named or bool(read_text(text).mention(self._knows))

    def may_be_in(self, text: str) -> bool:
        """Say whether a text has a first name that is not the person's, as a nickname may be."""
        return not first_names_in(text) <= self._own_words


@attrs.define
class ExportedData:
    """Takes out of bookings what may be about someone else, unless the officer has chosen it."""

    _catalogue: Catalogue
    _chosen: Collection[str]
    doubtful: dict[str, DoubtfulText] = attrs.field(factory=dict)

    def of(self, booking: Booking, others: Others, own_seats: Collection[str]) -> Booking:
        """Return a booking with the data and the items that the person may have."""
        order_id, alone = booking.key.order_id, not others.seats

        def is_doubtful(column: str, value: Any, *, on_item: bool, theirs: bool) -> bool:
            let_in = ColumnFilter(subject_of(column, on_item=on_item))
            return others.are_in(_as_text(value)) or any(
                (others.may_be_in(text) or not (theirs or let_in(text)))
                and not self._catalogue.has(text, order_id)
                for text in texts_of(value)
                if text != WITHHELD and text not in own_seats
            )

        def sorted_out(item: Item | None, *, theirs: bool) -> dict[str, Any]:
            return {
                column: WITHHELD
                if is_doubtful(column, value, on_item=bool(item), theirs=theirs)
                and not self._is_chosen(order_id, item.id if item else None, column, value)
                else value
                for column, value in (item or booking).details.items()
            }

        items = []
        for item in booking.items:
            for_them, for_others = seats_on(item, own_seats), seats_on(item, others.seats)
            if alone or (for_them and not for_others):
                items.append(Item(item.id, sorted_out(item, theirs=True)))
            elif for_them or not for_others:
                # Whom a withheld value named is unknown.
                unsure = WITHHELD in _as_text(item.details) or any(
                    is_doubtful(*cell, on_item=True, theirs=False) for cell in item.details.items()
                )
                if not unsure or self._is_chosen(order_id, item.id, None, item.details):
                    items.append(item)
        return attrs.evolve(booking, details=sorted_out(None, theirs=alone), items=tuple(items))

    def _is_chosen(
        self, order_id: str, item_id: str | None, column: str | None, value: Any
    ) -> bool:
        found = order_id, item_id, column, _as_text(value)
        text_id = sha256(repr(found).encode()).hexdigest()[:10]
        self.doubtful[text_id] = DoubtfulText(text_id, *found)
        return text_id in self._chosen


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _name_stems(people: Collection[Person]) -> set[str]:
    names = " ".join(f"{person.first_name or ''} {person.last_name or ''}" for person in people)
    return {stem(word) for word in words_of(names) if len(word) >= _SHORTEST_STEM}
