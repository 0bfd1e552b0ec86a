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


@attrs.frozen
class NumberFormat:
    is_date: bool = False
    # The format 000000 shows 42 as 000042, and that is the id that people know.
    least_digits: int = 0
    # Where a postal code's format, 00-000, puts its dash.
    dash_at: int = 0

    @classmethod
    def of(cls, code: str) -> "NumberFormat":
        shown = re.sub(r'[\\"]', "", code)
        if not re.fullmatch(r"0+(-0+)?", shown):
            return cls(is_date_format(code))
        return cls(False, shown.count("0"), max(shown.find("-"), 0))

    def whole(self, number: int) -> str:
        digits, at = str(number).zfill(self.least_digits), self.dash_at
        return f"{digits[:at]}-{digits[at:]}" if at else Number(digits)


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
