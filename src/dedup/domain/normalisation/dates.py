"""Reads dates and times, for files, sources, the API and the library alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dedup.domain.normalisation.folding import squeeze, visible
from dedup.domain.normalisation.misreadings import Ambiguous, ShortYear, UnknownZone, Unreadable
from dedup.domain.phrases import phrase

# In English, in Polish and in Roman numerals, without accents.
_MONTH_NAMES = (
    "january jan styczen stycznia sty i",
    "february feb luty lutego lut ii",
    "march mar marzec marca iii",
    "april apr kwiecien kwietnia kwi iv",
    "may maj maja v",
    "june jun czerwiec czerwca cze vi",
    "july jul lipiec lipca lip vii",
    "august aug sierpien sierpnia sie viii",
    "september sep sept wrzesien wrzesnia wrz ix",
    "october oct pazdziernik pazdziernika paz x",
    "november nov listopad listopada lis xi",
    "december dec grudzien grudnia gru xii",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_CLOCK = r"(?: ?r\.?)?(?:[ ,T]+(?P<clock>\d\d?:\d\d.{0,25}))?"
_MONTH = r"(?P<month>[^\W\d]{1,12})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NUMERIC = re.compile(rf"(?P<a>\d\d?)(?P<mark>[-./ ]) ?(?P<b>\d\d?)(?P=mark) ?{_YEAR}{_CLOCK}")
_PLAIN_FORMS = (
    re.compile(rf"(?P<year>\d{{4}})[-./ ](?P<month>\d\d?)[-./ ](?P<day>\d\d?){_CLOCK}"),
    re.compile(rf"(?P<day>\d\d?)[-./ ]*{_MONTH}[-./ ]*{_YEAR}{_CLOCK}"),
    re.compile(rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}{_CLOCK}"),
)
_TIME = re.compile(r"(\d\d?)(:[\d:.,]+) ?([AP]M)? ?(Z|UTC|[-+][\d:]+)?")
# A spreadsheet's count of days, from 1927 on. Four digits are likelier a bare year.
_SERIAL = re.compile(r"[1-7]\d{4}([.,]\d{1,15})?")
_FORMAT_PARTS = {
    **{"YYYY": "%Y", "RRRR": "%Y", "YY": "%y", "RR": "%y"},
    **{"MMMM": "%B", "MMM": "%b", "MM": "%m", "DD": "%d"},
}
_NOON = time(12)


def read_birth_date(value: date | str, zone: tzinfo = UTC) -> date:
    """Read one birth date with no others to compare, or raise `Unreadable` or `Ambiguous`."""
    if isinstance(value, str):
        return Dates(zone=zone).birth_date(value)
    return _day_of(value, zone) if isinstance(value, datetime) else value


def birth_date_or_text(value: date | str | None, zone: tzinfo = UTC) -> date | str | None:
    """Read one birth date. What gives none stays text, for which Stage1 skips the person."""
    try:
        return read_birth_date(value, zone) if value else value
    except (Unreadable, Ambiguous):
        return str(value)


def strptime_format(given: str) -> str | None:
    """`DD/MM/YYYY` gives `%d/%m/%Y`. None if the format lacks a day, a month or a year."""
    pattern = given
    if "%" not in given:
        pattern = re.sub("|".join(_FORMAT_PARTS), lambda m: _FORMAT_PARTS[m[0]], given.upper())
    sample = datetime(2001, 11, 23, tzinfo=UTC)
    with suppress(ValueError, re.error):
        again = datetime.strptime(sample.strftime(pattern), pattern)  # noqa: DTZ007
        if "%d" in pattern and again.date() == sample.date():
            return pattern
    return None


class Dates:
    """Reads dates as people type them. Whether 03/04 is in March or April, the others tell.

    `zone` is that of times which name none. `day_zero` is where a spreadsheet's count of days
    starts; without it, a bare number is no date.
    """

    def __init__(
        self, date_format: str | None = None, zone: tzinfo = UTC, day_zero: date | None = None
    ) -> None:
        self._format = (date_format and strptime_format(date_format)) or ""
        self._zone = zone
        self._day_zero = day_zero
        # By separator: True once a day was seen first, False once a month was.
        self._seen: defaultdict[str, set[bool]] = defaultdict(set)

    def learn(self, texts: Iterable[str]) -> None:
        """Note the order of day and month. Give it all of a file's dates before reading any."""
        for parts in filter(
            None, map(_NUMERIC.fullmatch, (visible(text).strip() for text in texts))
        ):
            low, high = sorted((int(parts["a"]), int(parts["b"])))
            if 1 <= low <= 12 < high <= 31:
                self._seen[parts["mark"]].add(int(parts["a"]) == high)

    def birth_date(self, text: str) -> date:
        born = _day_of(self._read(text), self._zone)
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
            raise Unreadable(
                phrase(
                    "year_out_of_range", "the year is out of range. Correct it, or empty the cell."
                )
            ) from None

    def _read(self, text: str) -> datetime:
        text = visible(text)
        if self._format and len(text) < 100:
            with suppress(ValueError):
                return datetime.strptime(text, self._format)  # noqa: DTZ007
        try:
            return datetime.fromisoformat(text.strip())
        except ValueError:
            pass
        try:
            return self._typed(" ".join(text[:100].split()))
        except Ambiguous:
            raise
        except ValueError:
            raise Unreadable(
                phrase(
                    "not_a_date",
                    "it is not a date. Write it as 2024-03-15 14:30, or give --date-format.",
                )
            ) from None

    def _typed(self, text: str) -> datetime:
        if self._day_zero and _SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return datetime.combine(self._day_zero, time.min) + timedelta(seconds=seconds)
        if parts := _NUMERIC.fullmatch(text):
            year = self._year(parts["year"])
            a, b = int(parts["a"]), int(parts["b"])
            day, month = (a, b) if self._day_first(a, b, parts["mark"]) else (b, a)
        elif parts := next(filter(None, (form.fullmatch(text) for form in _PLAIN_FORMS)), None):
            day, month = int(parts["day"]), _month(parts["month"])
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
                "DD.MM.YY or DDMMMYY."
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


def _day_of(birth: datetime, zone: tzinfo) -> date:
    """Return the day of a birth date with a time. Midnight in Warsaw is 22:00 UTC on its eve."""
    if birth.tzinfo is None or birth.time() == time.min:
        return birth.date()
    if zone.utcoffset(None) != timedelta(0):
        with suppress(OverflowError):
            return birth.astimezone(zone).date()
    if birth.time() > _NOON and birth.minute in (0, 30) and birth.second == 0:
        raise UnknownZone(
            "it has a late hour and an offset, so it may be midnight of the next day where it was "
            "entered. Name that place's zone, such as --time-zone Europe/Warsaw."
        )
    return birth.date()


def _month(word: str) -> int:
    return _MONTHS.get(squeeze(word)) or int(word)


def _time(clock: str | None) -> time:
    if clock is None:
        return time.min
    parts = _TIME.fullmatch(clock.upper())
    if parts is None:
        raise ValueError
    hour, rest, half, offset = parts.groups("")
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{offset.replace('UTC', 'Z')}")
