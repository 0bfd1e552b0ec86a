"""Amounts of money as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from dedup.adapters.files.cells import Ambiguous, Number, Unreadable
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.words import meaning
from dedup.domain.errors import BadInput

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


class Amounts:
    """Reads one file's amounts. Whether 1,234 is over a thousand, its other amounts tell."""

    def __init__(self, options: FileOptions) -> None:
        if options.decimal_mark not in (None, *_BY_MARK):
            raise BadInput(
                f"--decimal-mark {options.decimal_mark} is unknown. Give , or . instead."
            )
        self._given = options.decimal_mark
        self._seen: set[str] = set()

    def learn(self, texts: Iterable[str]) -> None:
        """Note the decimal marks in use. Give it all the file's amounts before reading any."""
        for text in texts:
            if isinstance(text, Number):
                continue
            if _CLEAN.fullmatch(text):
                self._seen.add(".")
            elif len(readings := _readings(_split(text)[0])) == 1:
                self._seen.update(readings)

    def read(self, text: str) -> tuple[Decimal, str | None]:
        """`1 234,50 zł` gives 1234.50 and PLN."""
        if self._given != "," and _CLEAN.fullmatch(text):
            return Decimal(text), None
        digits, currency = _split(text)
        readings = _readings(digits)
        mark = "." if isinstance(text, Number) else self._given
        if mark is None and len(set(readings.values())) > 1:
            if len(self._seen) != 1:
                raise Ambiguous(
                    f"the mark in {digits} may set off decimals or thousands, and the file's other "
                    "amounts don't settle it. Give --decimal-mark , or --decimal-mark . to say."
                )
            (mark,) = self._seen
        amount = readings.get(mark or next(iter(readings), "."))
        if amount is None or abs(amount) >= _TOO_LARGE:
            raise Unreadable(f"it is not an amount. Write it as 1234{self._given or '.'}50.")
        # A spreadsheet drops the last zero of 1234.50, which must not look like a change.
        to_the_grosz = amount.quantize(_GROSZ)
        return (to_the_grosz if to_the_grosz == amount else amount), currency


def _split(text: str) -> tuple[str, str | None]:
    parts = len(text) < 60 and _WITH_UNIT.fullmatch(_plain(text))
    if not parts:
        return "", None
    unit = parts[1] or parts[3]
    return parts[2], unit and (meaning("currencies", unit) or unit)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def _readings(digits: str) -> dict[str, Decimal]:
    """The number under each decimal mark with which it is well formed."""
    return {
        mark: Decimal(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
        for mark, form in _BY_MARK.items()
        if form.fullmatch(digits)
    }
