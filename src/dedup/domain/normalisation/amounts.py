"""Reads amounts of money, for files, sources, the API and the library alike."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Final, NamedTuple

from dedup.domain.normalisation.misreadings import Ambiguous, Unreadable
from dedup.domain.phrases import phrase

DECIMAL_MARKS: Final = (".", ",")

_CURRENCIES = {
    **dict.fromkeys(("ZŁ", "ZL", "ZŁOTYCH", "ZLOTYCH"), "PLN"),
    **{"€": "EUR", "EURO": "EUR", "£": "GBP", "$": "USD"},
}
_USUAL_CURRENCIES = frozenset(
    {"PLN", "EUR", "USD", "GBP", "CHF", "CZK", "HUF", "SEK", "NOK", "DKK", "RON", "BGN", "UAH"}
    | {"CAD", "AUD", "NZD", "JPY", "CNY", "AED", "EGP", "THB", "ILS", "MXN", "BRL", "INR", "ZAR"}
)
_CLEAN = re.compile(r"-?[0-9]{1,15}\.[0-9]{2}")
_UNIT = r"[A-Z]{3}|(?i:z[łl]\.?|złotych|pln|euro?|usd)|[€$£]"
_WITH_UNIT = re.compile(rf"(?:({_UNIT}) ?)?([-+.,\d].*?)(?: ?({_UNIT}))?")
_BY_MARK = {
    mark: re.compile(
        rf"[-+]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([ '{other}]\d{{3}})+)([{mark}]\d+)?([eE][-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
_TOO_LARGE = Decimal("1e15")
_GROSZ = Decimal("0.01")
# Beyond this, writing out a number such as 1e999999999 would take all the memory.
_MOST_DIGITS = 60


class Money(NamedTuple):
    amount: Decimal
    currency: str | None


def read_amount(text: str, currency: str | None = None) -> Money:
    """Read one amount that a program or a database gave, or raise `Unreadable` or `Ambiguous`.

    A plain number is taken exactly, so `1.234` is not over a thousand. Anything else, such as
    `1 234,50 zł`, is read as it would be in a file.
    """
    with suppress(InvalidOperation):
        if (plain := Decimal(text)).is_finite() and abs(plain.adjusted()) < _MOST_DIGITS:
            return Money(plain, currency)
    return Amounts().read(text, currency)


def currency_code(word: str) -> str:
    """`zł` gives `PLN`, and `chf` gives `CHF`."""
    code = word.upper().rstrip(".")
    return _CURRENCIES.get(code, code)


def is_usual_currency(word: str) -> bool:
    """Say whether a word can hardly be anything else, as `EUR` can't and `ALL` can."""
    return currency_code(word) in _USUAL_CURRENCIES


class Amounts:
    """Reads amounts as people type them. Whether 1,234 is over a thousand, the others tell."""

    def __init__(self, decimal_mark: str | None = None) -> None:
        self._given = decimal_mark
        self._seen: set[str] = set()

    def learn(self, texts: Iterable[str]) -> None:
        """Note the decimal marks in use. Give it all of a file's amounts before reading any."""
        for text in texts:
            if _CLEAN.fullmatch(text):
                self._seen.add(".")
            elif len(readings := _readings(_split(text)[0])) == 1:
                self._seen.update(readings)

    def read(self, text: str, currency: str | None = None) -> Money:
        """`1 234,50 zł` gives 1234.50 and PLN. `currency` is the one that is named apart."""
        if self._given != "," and _CLEAN.fullmatch(text):
            return Money(Decimal(text), currency)
        digits, unit = _split(text)
        readings = _readings(digits)
        amount = readings.get(self._given or self._mark_of(digits, readings))
        if amount is None or abs(amount) >= _TOO_LARGE:
            raise Unreadable(
                phrase(
                    "not_an_amount",
                    "it is not an amount. Write it as 1234{mark}50.",
                    mark=self._given or ".",
                )
            )
        if unit and currency and unit != currency_code(currency):
            raise Unreadable(
                phrase(
                    "two_currencies",
                    "it names another currency than the currency column. Correct one.",
                )
            )
        # A spreadsheet drops the last zero of 1234.50, which must not look like a change.
        to_the_grosz = amount.quantize(_GROSZ)
        return Money(to_the_grosz if to_the_grosz == amount else amount, currency or unit)

    def _mark_of(self, digits: str, readings: dict[str, Decimal]) -> str:
        if len(set(readings.values())) <= 1:
            return next(iter(readings), ".")
        if len(self._seen) == 1:
            return min(self._seen)
        raise Ambiguous(
            f"the mark in {digits} may set off decimals or thousands, and the file's other "
            "amounts don't settle it. Give --decimal-mark , or --decimal-mark . to say."
        )


def _split(text: str) -> tuple[str, str | None]:
    """Separate the digits from the currency."""
    parts = len(text) < 60 and _WITH_UNIT.fullmatch(_plain(text))
    if not parts:
        return "", None
    unit = parts[1] or parts[3]
    return parts[2], unit and currency_code(unit)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def _readings(digits: str) -> dict[str, Decimal]:
    """Return the number under each decimal mark with which it is well formed."""
    return {
        mark: Decimal(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
        for mark, form in _BY_MARK.items()
        if form.fullmatch(digits)
    }
