"""Which of an order's further data is let in, when no setting names its column.

Amounts and dates are, and so is catalogue data: the names of what is sold, where and how. Whatever
is not recognised as one of these stays out.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, Final

import attrs
from stdnum import ean

from dedup.domain.privacy.clues import first_names_in, with_month_numbers
from dedup.domain.privacy.columns import Subject, subject_of

# Text that this many orders have is a catalogue's, and says nothing about anyone on them.
SEVERAL_ORDERS: Final = 3

_CURRENCY = r"(?:[A-Z]{3}|pln|eur|usd|z[łl]\.?|[€$£%])"
# A longer number is a phone, an account or a document.
_FIGURE = r"(?:\d{1,8}|\d{1,3}[ \xa0.,]\d{3}|\d\d?(?:[ \xa0.,]\d{3}){2})(?:[.,]\d{1,6})?"
_DAY = r"(?:\d{4}([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:\d\d){1,2})"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?"
_UNIT = rf"(?:{_CURRENCY}|(?:day|night|week|hour)s?|dni|dzień|noc[ey]?|kg|km)"
_AMOUNT = re.compile(rf"[-+]?(?:{_CURRENCY} ?)?[-+]?{_FIGURE}(?: ?{_UNIT})?|-?inf(?:inity)?|nan")
_MOMENT = re.compile(rf"{_DAY}(?:[T ]{_TIME})?|{_TIME}|\d{{4}}-(?:0\d|1[0-2])")
_PERIOD = re.compile(r" (?:-|\u2013|/|do|to) |\u2013")
_FLAGS = frozenset({"true", "false", "yes", "no", "tak", "nie", "prawda", "fałsz"})
_SEAT_LABEL = re.compile(r"[A-Z]{0,2}\d{1,3}[A-Z]?")
# A link, an e-mail, a computer's or a postal address, or a number of nine digits or more.
_LEADS_TO_SOMEONE = re.compile(
    r"://|www\.|@|\w\.[a-z]{2,}/|^/\w|\?\w+=|\d+\.\d+\.\d+\.\d|::|(?:[0-9a-f]+:){3}|[0-9a-f]{16}"
    r"|\d(?:[ -]?\d){8}|\b\d\d-\d{3} [^\W\d]|\b(?:ul|al|os)\. ",
    re.IGNORECASE,
)
# A text with one of these words is about a traveller, whatever its column.
_OF_SOMEONE = re.compile(
    r"\b(?:m[ąę]ż|żon|syn|c[óo]rk|mam|tat|babci|dziad?k|klientk?|wife|husband|daughter)"
    r"(?:[aąęiuy]|em|owi)?\b"
)
_CLAUSES = re.compile(r"[,;:!?] | - |\b(?:bo|jest|ma|nie|prosi|woli|po)\b")
_ANY_DAY = re.compile(rf"(?<![\d.-]){_DAY}(?![\d.-]\d|\d)")
_LONGEST_NAME, _MOST_WORDS_IN_NAME, _MOST_WORDS_IN_CATEGORY = 150, 16, 6
_MOST_SAMPLED = 10_000


def is_amount_or_date(value: object) -> bool:
    """Say whether a value is a figure, a date, a period or a flag, however it is written."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_NAME and _reads_as_amount_or_date(value.strip())
    if isinstance(value, int | float | Decimal):
        return not abs(float(value)) >= 10**8
    return value is None or isinstance(value, date)


def is_seat_label(value: object) -> bool:
    """Say whether a value is a short code or count, such as `P2`, `12A` or 3."""
    return bool(_SEAT_LABEL.fullmatch(str(value)))


def names_a_field(key: object) -> bool:
    """Tell the nested keys `room_type`, `roomType` and `P2` from `Honorata`."""
    text = str(key)
    return is_seat_label(text) or (text.isidentifier() and text.isascii() and not text.istitle())


@attrs.frozen
class ColumnFilter:
    """Lets through the values of one column that are recognised."""

    subject: Subject
    # Its texts that repeat. A column of unknown name has them only if most of its texts do.
    categories: frozenset[str] = frozenset()

    def __call__(self, value: Any) -> Any:
        """Return what may be kept of a value, or None. Nested values go by their own keys."""
        if self.subject is Subject.PERSONAL:
            return None
        if isinstance(value, Mapping):
            on_item = self.subject is Subject.CATALOGUE
            kept = (
                (key, ColumnFilter(subject_of(str(key), on_item=on_item))(inner))
                for key, inner in value.items()
                if names_a_field(key)
            )
            return {key: inner for key, inner in kept if inner is not None} or None
        if isinstance(value, list | tuple):
            return [inner for inner in map(self, value) if inner is not None] or None
        return value if self._recognises(value) else None

    def _recognises(self, value: object) -> bool:
        if self.subject is Subject.PEOPLE:
            return is_seat_label(value)
        if is_amount_or_date(value) or is_seat_label(value):
            return True
        text = str(value)
        if text in self.categories:
            return True
        if self.subject is Subject.CATALOGUE:
            return _may_be_a_name(text) and not _reads_as_a_remark(text)
        # A new destination has yet to repeat, but is written as a name is, unlike a remark.
        of_names = any(map(str.istitle, self.categories))
        return of_names and text.istitle() and _may_be_a_category(text)


class ColumnSample:
    """Some of a column's texts, with a few of the orders that have each."""

    def __init__(self, name: str, *, on_item: bool = False) -> None:
        self.subject = subject_of(name, on_item=on_item)
        self._orders_with: dict[str, set[str]] = {}
        self._has_figures = False

    def add(self, cells: Iterable[tuple[str, object]]) -> None:
        """Take pairs of an order's id and its value."""
        seen = self._orders_with
        for order_id, text in cells:
            if not isinstance(text, str):
                continue
            if (orders := seen.get(text)) is None:
                if len(seen) >= _MOST_SAMPLED:
                    continue
                if is_amount_or_date(text):
                    self._has_figures = True
                else:
                    seen[text] = {order_id}
            elif len(orders) < SEVERAL_ORDERS:
                orders.add(order_id)

    def filter(self) -> ColumnFilter:
        """Judge the column. One of unknown name holds categories if most of its texts repeat."""
        is_sold = self.subject is Subject.CATALOGUE
        common = frozenset(
            text
            for text, orders in self._orders_with.items()
            if len(orders) >= SEVERAL_ORDERS
            and (_may_be_a_name if is_sold else _may_be_a_category)(text)
        )
        repeats = is_sold or 2 * len(common) > len(self._orders_with)
        return ColumnFilter(self.subject, common if repeats else frozenset())

    def keeps_anything(self) -> bool:
        return self._has_figures or any(map(self.filter(), self._orders_with))

    def loses_anything(self) -> bool:
        """Say whether the filter keeps the column out, or any of the sampled texts."""
        return self.subject is Subject.PERSONAL or None in map(self.filter(), self._orders_with)


@lru_cache(50_000)
def _reads_as_amount_or_date(text: str) -> bool:
    if len(text) <= 1 or text.lower() in _FLAGS or _AMOUNT.fullmatch(text):
        return True
    return all(
        map(_MOMENT.fullmatch, _PERIOD.split(with_month_numbers(text).removesuffix(" r."), 1))
    )


def _may_be_a_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and _is_short_and_leads_nowhere(text)


@lru_cache(50_000)
def _is_short_and_leads_nowhere(text: str) -> bool:
    is_short = len(text.split()) <= _MOST_WORDS_IN_NAME
    is_barcode = len(text) == 13 and ean.is_valid(text)
    return is_barcode or (is_short and not _LEADS_TO_SOMEONE.search(_ANY_DAY.sub("day", text)))


def _may_be_a_category(text: str) -> bool:
    return (
        _may_be_a_name(text)
        and len(text.split()) <= _MOST_WORDS_IN_CATEGORY
        and not first_names_in(text)
    )


def _reads_as_a_remark(text: str) -> bool:
    """Tell 'parter, bo po udarze' from 'all inclusive' and 'Kos, 7 nocy'."""
    is_sentence = text[0].islower() and len(text.split()) > 2 and bool(_CLAUSES.search(text))
    return is_sentence or bool(_OF_SOMEONE.search(text[0].lower() + text[1:]))
