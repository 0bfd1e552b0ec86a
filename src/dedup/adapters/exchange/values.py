"""Reads the source's values from their text. What cannot be read raises ValueError."""

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, tzinfo
from decimal import Decimal
from functools import partial
from typing import Any

from dedup.adapters.exchange.columns import Column, Kind
from dedup.adapters.sql import json_text

_DOTTED_DATE = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")
_PLAIN_AMOUNT = re.compile(r"(-?\d{1,30})(?:\.(\d{1,30}))?")
_AMOUNT = re.compile(r"[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d\d?)?")
# 1 234,50 is certain, but 1,234 could be either of two amounts.
_POLISH_AMOUNT = re.compile(r"-?\d{1,3}(\s?\d{3}){0,9}(,\d\d?)?")


def written_time(text: str) -> datetime:
    """'2026-03-01 12:00', '2026-03-01T12:00:00.5Z', '2026-03-01 12:00:00+01'; the zone if given."""
    text = text.strip()
    # Polling compares these as text, so ISO's other forms (20260301, 2026-W09-7) would be missed.
    if text[4:5] != "-" or text[7:8] != "-":
        raise ValueError
    moment = datetime.fromisoformat(text)
    # The first and last year are stand-ins for "never", and overflow when moved between zones.
    if not 1 < moment.year < 9999:
        raise ValueError
    return moment


def in_utc(moment: datetime, zone: tzinfo) -> datetime:
    """A local time in the repeated hour is taken as the earlier one, never a future one."""
    if moment.tzinfo is None:
        # Several times faster than replace().
        moment = datetime.combine(moment, moment.time(), zone)
    return moment.astimezone(UTC)


def instant(text: str | None, zone: tzinfo) -> datetime | None:
    return in_utc(written_time(text), zone) if text else None


def birth_date(text: str | None, zone: tzinfo) -> date | str | None:
    """A date, or else the text: Stage1 skips that person and says why."""
    if not text:
        return None
    try:
        if dotted := _DOTTED_DATE.fullmatch(text):
            return date(*map(int, reversed(dotted.groups())))
        moment = datetime.fromisoformat(text.strip())
        # Midnight in Warsaw, shown in UTC, falls on the day before.
        if moment.tzinfo and moment.time() != time.min:
            moment = moment.astimezone(zone)
        return moment.date()
    except (ValueError, OverflowError):
        return text


def amount(text: str | None, scale: int = 0) -> Decimal | None:
    """'1234.5' with a scale of 2 is 1234.50. Digits are added, never rounded away."""
    if not text:
        return None
    if plain := _PLAIN_AMOUNT.fullmatch(text):
        return Decimal(f"{plain[1]}.{(plain[2] or '').ljust(scale, '0')}")
    text = text.strip()
    if not _AMOUNT.fullmatch(text):
        if not _POLISH_AMOUNT.fullmatch(text):
            raise ValueError
        text = "".join(text.split()).replace(",", ".")
    whole, _, fraction = format(Decimal(text), "f").partition(".")
    return Decimal(f"{whole}.{fraction.ljust(scale, '0')}")


def detail_reader(column: Column) -> Callable[[Any], Any]:
    """What turns a further column's value, which is not NULL, into a JSON value."""
    if column.kind is Kind.AMOUNT:
        return partial(_amount_text, column.scale)
    return _DETAIL_READERS.get(column.kind, _plain)


def _amount_text(scale: int, text: str) -> str | None:
    value = amount(text, scale)
    return None if value is None else format(value, "f")


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _boolean(value: Any) -> Any:
    return bool(value) if value in (0, 1) else _plain(value)


def _time_text(text: str) -> str:
    try:
        moment = written_time(text)
    except ValueError:
        return text
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()


def _json(text: str) -> Any:
    try:
        return json_text.loads(text)
    except ValueError:
        return text


_DETAIL_READERS: dict[Kind, Callable[[Any], Any]] = {
    Kind.BOOLEAN: _boolean,
    Kind.LOCAL_TIME: _time_text,
    Kind.INSTANT: _time_text,
    Kind.JSON: _json,
}
