"""Keeps people out of an order's further data, which goes to analytics as it is."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from typing import Any

import attrs

from dedup.domain.model.orders import Item, Order
from dedup.domain.normalisation.folding import words_of
from dedup.domain.privacy.clues import Knows, Mention, knowing, name_clue, read_text
from dedup.domain.privacy.columns import is_about_a_business
from dedup.domain.privacy.leftovers import WITHHELD

# An order with a longer value is refused whole.
_LONGEST_READ = 1_000_000
_LONGEST_GLANCED_AT = 200
_LONGEST_LONE_NAME = 40
# Less is a count or an age, and says nothing by itself.
_SMALLEST_TELLING_NUMBER = 10_000


def without_its_people(order: Order) -> Order:
    """Withhold each value, at any depth, that mentions someone on the order or is a contact."""
    knows = knowing(order.people)
    all_details = [order.details, *[item.details for item in order.items]]
    # Nearly every order is flat and harmless, and a first load has no time for more.
    for details in all_details:
        for value in details.values():
            if type(value) is str and len(value) <= _LONGEST_GLANCED_AT:
                if not read_text(value).is_harmless(knows):
                    return Redaction(knows).of(order)
            elif value is not None and (type(value) is not int or _is_telling(value)):
                return Redaction(knows).of(order)
    return order


class Redaction:
    """Withholds whole values, since what is left of a sentence can still identify someone."""

    def __init__(self, knows: Knows) -> None:
        self._knows = knows
        # The column of each value that has been withheld, and why.
        self.withheld: list[tuple[str, Mention]] = []

    def of(self, order: Order) -> Order:
        """Return the order with its own data and its items' redacted."""
        before = len(self.withheld)
        details = self.of_details(order.details)
        of_items = [self.of_details(item.details) for item in order.items]
        if len(self.withheld) == before:
            return order
        items = [Item(item.id, own) for item, own in zip(order.items, of_items, strict=True)]
        return attrs.evolve(order, details=details, items=items)

    def of_details(self, details: Mapping[str, Any], within: str = "") -> dict[str, Any]:
        """Return some named values, redacted. `within` names the column that they are nested in."""
        split_names, redacted = self._split_names(details.values()), dict[str, Any]()
        named = 0
        for key, value in details.items():
            # Nested data may be keyed by person: {"Ewa Gajewicz": "12A"}.
            if within and (mention := read_text(str(key)).mention(self._knows)):
                named += 1
                redacted[f"{WITHHELD} {named}"] = self._withhold(within, mention)
            else:
                redacted[key] = self._of_value(value, str(key), within or str(key), split_names)
        return redacted

    def _of_value(self, value: Any, key: str, column: str, split_names: Collection[str]) -> Any:
        if isinstance(value, str):
            text = value
        elif isinstance(value, Mapping):
            return self.of_details(value, column or WITHHELD)
        elif isinstance(value, list | tuple):
            split_names = self._split_names(value)
            return [self._of_value(inner, key, column, split_names) for inner in value]
        elif isinstance(value, date) or (type(value) is int and _is_telling(value)):
            text = str(value)
        else:
            return value
        if not 0 < len(text) <= _LONGEST_READ or text == WITHHELD:
            return value
        reason = "name" if text in split_names else self._reason_against(text, key)
        return self._withhold(column, reason) if reason else value

    def _reason_against(self, text: str, key: str) -> Mention | None:
        read = read_text(text)
        return read.mention(self._knows) or (
            read.anyones if read.anyones and not is_about_a_business(key) else None
        )

    def _split_names(self, values: Collection[Any]) -> set[str]:
        """Find the values that make a name together: {"first": "Ewa", "last": "Gajewicz"}."""
        if len(values) < 2:
            return set()
        short = [text for text in values if type(text) is str and len(text) <= _LONGEST_LONE_NAME]
        names = set()
        for text in short:
            lone = read_text(text).names
            if 0 < len(lone) <= 2 and all(self._knows(surname) for surname, _ in lone):
                first_names = set(self._first_names_for(words_of(text)[-1], short)) - {text}
                names |= first_names | {text} if first_names else first_names
        return names

    def _first_names_for(self, surname: str, texts: Iterable[str]) -> Iterable[str]:
        for text in texts:
            words = words_of(text)
            is_word = 0 < len(words) <= 2 and len(words[0]) > 1
            if is_word and self._knows(name_clue(words[0], surname)):
                yield text

    def _withhold(self, column: str, reason: Mention) -> str:
        self.withheld.append((column, reason))
        return WITHHELD


def _is_telling(number: int) -> bool:
    return _SMALLEST_TELLING_NUMBER <= number < 2**63
