"""Turns a workbook's cells into the text that a CSV file would hold."""

import re
from collections.abc import Sequence
from datetime import datetime, time

import attrs
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape

from dedup.adapters.files.cells import Number

# Stands for a formula that has no saved value. XML cannot hold this character.
NOT_CALCULATED = "\uffff"

# Typed into a date cell, the year 1986 shows as a day in 1905.
_YEARS = frozenset(range(1900, 2100))
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_].|.')
_SHOWN_AS_IS = re.compile(r'[-0/ ]|["\[\\_].+')


@attrs.frozen
class NumberFormat:
    is_date: bool = False
    # The format "ZAM-"0000 shows 41 as ZAM-0041, and that is the id that people know.
    # Each piece is a text, or None for a digit's place.
    pieces: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, code: str) -> "NumberFormat":
        tokens = _TOKEN.findall(code.partition(";")[0])
        # An amount, such as 0 "zł", has no leading zeros to keep.
        if tokens.count("0") < 2 or not all(map(_SHOWN_AS_IS.fullmatch, tokens)):
            return cls(is_date_format(code))
        shown = (token for token in tokens if token[0] not in "[_")
        return cls(False, tuple(None if it == "0" else it.strip('"\\') for it in shown))

    def whole(self, number: int) -> str:
        if not self.pieces or number < 0:
            return Number(number)
        places = self.pieces.count(None)
        digits = str(number).zfill(places)
        first = len(digits) - places + 1
        each = iter([digits[:first], *digits[first:]])
        text = "".join(next(each) if piece is None else piece for piece in self.pieces)
        return Number(text) if text.isdigit() else text


_GENERAL = NumberFormat()


@attrs.frozen
class WorkbookCells:
    shared_texts: Sequence[str]
    # By the number of the style, as cells write it.
    formats: dict[str, NumberFormat]
    epoch: datetime
    # Some programs save 0 for every formula, and ask the spreadsheet to calculate on opening.
    awaits_calculation: bool

    def text(self, cell: dict[str, str], value: str | None, has_formula: bool) -> str:
        kind = cell.get("t", "n")
        if has_formula and not self._is_result(value, kind):
            return NOT_CALCULATED
        if not value:
            return ""
        if kind == "n":
            return self._number(value, self.formats.get(cell.get("s", "0"), _GENERAL))
        if kind == "b":
            return "false" if value in ("0", "false") else "true"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00")
        text = self.shared_texts[int(value)] if kind == "s" else value
        return unescape(text) if "_x00" in text else text

    def _is_result(self, value: str | None, kind: str) -> bool:
        if kind == "n":
            return bool(value) and not (value == "0" and self.awaits_calculation)
        return value is not None

    def _number(self, digits: str, shown_as: NumberFormat) -> str:
        if shown_as.is_date and float(digits) not in _YEARS:
            return self._date(float(digits))
        if not digits.lstrip("-").isdigit():
            # Excel's own precision: the digits past it are noise, as in 0.30000000000000004.
            digits = f"{float(digits):.15g}"
        return shown_as.whole(int(digits)) if digits.lstrip("-").isdigit() else Number(digits)

    def _date(self, days: float) -> str:
        try:
            moment = from_excel(days, self.epoch)
        except (OverflowError, ValueError):
            return "#VALUE!"
        if isinstance(moment, datetime):
            return (moment.date() if moment.time() == time.min else moment).isoformat()
        return str(moment)
