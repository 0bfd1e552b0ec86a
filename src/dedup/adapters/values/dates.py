"""Dates and times as people type them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dedup.adapters.files.cells import Ambiguous, Unreadable
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.words import meaning
from dedup.domain.errors import BadInput

_CLOCK = r"(?: ?r\.?)?(?:[ ,T]+(?P<clock>\d\d?:\d\d.{0,25}))?"
_MONTH = r"(?P<month>[^\W\d]{1,12})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NUMERIC = re.compile(rf"(?P<a>\d\d?)(?P<mark>[-./ ]) ?(?P<b>\d\d?)(?P=mark) ?{_YEAR}{_CLOCK}")
_PLAIN_FORMS = (
    re.compile(rf"(?P<year>\d{{4}})[-./ ](?P<month>\d\d?)[-./ ](?P<day>\d\d?){_CLOCK}"),
    re.compile(rf"(?P<day>\d\d?)[-./ ]+{_MONTH}[-./ ]+{_YEAR}{_CLOCK}"),
    re.compile(rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}{_CLOCK}"),
)
_TIME = re.compile(r"(\d\d?)(:[\d:.,]+) ?([AP]M)? ?(Z|UTC|[-+][\d:]+)?")
# A spreadsheet's count of days, from 1927 on. Four digits are likelier a bare year.
_SERIAL = re.compile(r"[1-7]\d{4}([.,]\d{1,15})?")
_DAY_ZERO = date(1899, 12, 30)
_FORMAT_PARTS = {"YYYY": "%Y", "RRRR": "%Y", "YY": "%y", "RR": "%y", "MM": "%m", "DD": "%d"}


class ShortYear(Ambiguous):
    """The year has no century."""


class Dates:
    """Reads one file's dates. Whether 03/04 is in March or April, its other dates tell."""

    def __init__(self, options: FileOptions) -> None:
        self._zone = _zone(options.time_zone)
        self._format = _strptime_format(options.date_format) if options.date_format else ""
        # By separator: True once a day was seen first, False once a month was.
        self._seen: defaultdict[str, set[bool]] = defaultdict(set)

    def learn(self, texts: Iterable[str]) -> None:
        """Note the order of day and month. Give it all the file's dates before reading any."""
        for parts in filter(None, map(_NUMERIC.fullmatch, map(str.strip, texts))):
            low, high = sorted((int(parts["a"]), int(parts["b"])))
            if 1 <= low <= 12 < high <= 31:
                self._seen[parts["mark"]].add(int(parts["a"]) == high)

    def birth_date(self, text: str) -> date:
        born = self._read(text).date()
        # Python reads the year 65 as 2065.
        if "%y" in self._format and str(born.year) not in text and born > datetime.now(UTC).date():
            return born.replace(year=born.year - 100)
        return born

    def moment(self, text: str) -> datetime:
        moment = self._read(text)
        if moment.tzinfo is UTC:
            return moment
        try:
            return moment.replace(tzinfo=moment.tzinfo or self._zone).astimezone(UTC)
        except OverflowError:
            raise Unreadable("the year is out of range. Correct it, or empty the cell.") from None

    def _read(self, text: str) -> datetime:
        if self._format and len(text) < 100:
            with suppress(ValueError):
                return datetime.strptime(text, self._format)  # noqa: DTZ007
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
        try:
            return self._typed(" ".join(text[:100].split()))
        except Ambiguous:
            raise
        except ValueError:
            raise Unreadable(
                "it is not a date. Write it as 2024-03-15 14:30, or give --date-format."
            ) from None

    def _typed(self, text: str) -> datetime:
        if _SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return datetime.combine(_DAY_ZERO, time.min) + timedelta(seconds=seconds)
        if parts := _NUMERIC.fullmatch(text):
            year = self._year(parts["year"])
            a, b = int(parts["a"]), int(parts["b"])
            day, month = (a, b) if self._day_first(a, b, parts["mark"]) else (b, a)
        elif parts := next(filter(None, (form.fullmatch(text) for form in _PLAIN_FORMS)), None):
            day, month = int(parts["day"]), int(meaning("months", parts["month"]) or parts["month"])
            year = self._year(parts["year"])
        else:
            raise ValueError
        return datetime.combine(date(year, month, day), _time(parts["clock"]))

    def _year(self, digits: str) -> int:
        if len(digits) == 4:
            return int(digits)
        if "%y" not in self._format:
            raise ShortYear(
                "the year has two digits. Export all four, or give a --date-format such as "
                "DD.MM.YY."
            )
        return datetime.strptime(digits, "%y").year  # noqa: DTZ007

    def _day_first(self, a: int, b: int, mark: str) -> bool:
        # MM/DD/YYYY says nothing of a date with dots, which is Polish.
        if "%m" in self._format and (mark != "." or mark in self._format):
            return self._format.index("%d") < self._format.index("%m")
        if a == b or min(a, b) == 0 or max(a, b) > 12:
            return b <= 12
        seen = self._seen[mark]
        if mark == "/" and len(seen) == 1:
            return True in seen
        if mark != "/" and seen != {False}:
            return True
        raise Ambiguous(
            "the day or the month may come first, and the file's other dates don't settle it. "
            f"Give --date-format DD{mark}MM{mark}YYYY or --date-format MM{mark}DD{mark}YYYY."
        )


def _time(clock: str | None) -> time:
    if clock is None:
        return time.min
    parts = _TIME.fullmatch(clock.upper())
    if parts is None:
        raise ValueError
    hour, rest, half, offset = parts.groups("")
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{offset.replace('UTC', 'Z')}")


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise BadInput(f"--time-zone {name} is unknown. Try Europe/Warsaw or UTC.") from None


def _strptime_format(given: str) -> str:
    pattern = given
    if "%" not in given:
        pattern = re.sub("|".join(_FORMAT_PARTS), lambda m: _FORMAT_PARTS[m[0]], given.upper())
    sample = datetime(2001, 11, 23, tzinfo=UTC)
    with suppress(ValueError, re.error):
        again = datetime.strptime(sample.strftime(pattern), pattern)  # noqa: DTZ007
        if "%d" in pattern and again.date() == sample.date():
            return pattern
    raise BadInput(
        f"--date-format {given} needs a day, a month and a year, as in DD/MM/YYYY or %d/%m/%Y."
    )
