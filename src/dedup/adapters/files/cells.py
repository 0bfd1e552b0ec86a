"""Cells as text, and repairs of what a spreadsheet does to them."""

import re
import unicodedata
from decimal import Decimal

from anyascii import anyascii

from dedup.domain.normalisation.folding import visible
from dedup.domain.normalisation.misreadings import Unreadable


class Number(str):
    """A cell that its file types as a number, so a point in it is a decimal point."""

    __slots__ = ()


_NULLS = frozenset({"NULL", "\\N"})
# A failed lookup must not become a name or an LDE id that strangers share.
_FAILED_FORMULA = re.compile(r"#(N/A|N/D|[A-Z]+(/0)?[!?])")
_GROUPED = re.compile(r"[1-9]\d{0,2}([\xa0\u202f]\d{3})+")
_POINT_ZERO = re.compile(r"(\d+)[.,]0")
_EXPONENT = re.compile(r"\d[.,](\d+)[eE]\+(\d\d?)")
_INTERNATIONAL = re.compile(r"[1-9]\d{10,14}")
_SHORT_OF_ZEROS = re.compile(r"(?!0+$)[0-9]{1,3}")
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")


def keyword(cell: str) -> str:
    """`Data urodzenia:` and `DATA_URODZENIA` both give `dataurodzenia`."""
    return _NOT_ALPHANUMERIC.sub("", anyascii(cell[:200]).lower())


def written(cell: str) -> str | None:
    """Return the text without the spaces round it. `="007"`, which keeps it text, gives `007`."""
    if cell.isascii():
        value = cell.strip()
    else:
        # macOS stores an accent apart from its letter.
        value = unicodedata.normalize("NFC", cell)
        # Inside a word, such characters may be part of a name's script or of a wrong encoding.
        value = value.strip("".join(char for char in set(value) if not visible(char).strip()))
    if value and value[-1] == '"' and value.startswith('="'):
        value = value[2:-1].replace('""', '"').strip()
    return value or None


def name(cell: str) -> str | None:
    """As `written`, but a failed formula is empty. `NULL` stays, since Null is a surname."""
    value = written(cell)
    return None if value and value[0] == "#" and _FAILED_FORMULA.fullmatch(value) else value


def filled(cell: str) -> str | None:
    """As `written`, but a database's word for an empty cell is empty too."""
    value = written(cell)
    return None if value in _NULLS else value


def text(cell: str) -> str | None:
    """As `written`, but both a failed formula and a database's word for nothing are empty."""
    value = name(cell)
    return None if value in _NULLS else value


def identifier(cell: str) -> str | None:
    """`1001.0`, `1.001E+03` and `1 001` with a spreadsheet's no-break space give `1001`."""
    value = text(cell)
    if value is None or not value[0].isdigit():
        return value
    if not value.isascii():
        digits = "".join(value.split()) if _GROUPED.fullmatch(value) else value
        value = unicodedata.normalize("NFKC", digits)
    if value.isdigit():
        return value
    if whole := _POINT_ZERO.fullmatch(value):
        return whole[1]
    if short := _EXPONENT.fullmatch(value):
        if len(short[1]) < int(short[2]):
            raise Unreadable(
                "a spreadsheet has rounded it, as in 1.23E+11. Export that column as text."
            )
        return format(Decimal(value.replace(",", ".")).normalize(), "f")
    return value


def phone(cell: str) -> str | None:
    """`48500100200` gets its plus back."""
    value = _code(cell)
    return f"+{value}" if value and _INTERNATIONAL.fullmatch(value) else value


def postal_code(cell: str) -> str | None:
    """`950` gives `00-950`, whose zeros a spreadsheet dropped. A longer one may be foreign."""
    value = _code(cell)
    return f"00-{value:0>3}" if value and _SHORT_OF_ZEROS.fullmatch(value) else value


def _code(cell: str) -> str | None:
    """Drop the apostrophe that keeps digits text. A rounded number is nobody's, and is left out."""
    try:
        return identifier(cell.removeprefix("'"))
    except Unreadable:
        return None
