"""Reads the source's values from their text. What cannot be read raises ValueError."""

import math
from collections.abc import Callable
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from functools import partial
from typing import Any

from dedup.adapters.exchange.columns import Column, Kind
from dedup.adapters.sql import json_text
from dedup.domain.normalisation.amounts import read_amount
from dedup.domain.normalisation.dates import read_birth_date
from dedup.domain.normalisation.misreadings import Ambiguous, UnknownZone, Unreadable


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


def birth_date(text: str | None, zone: tzinfo) -> date | str | UnknownZone | None:
    """Return a date, or else the text, for which Stage1 skips that person.

    `UnknownZone` is returned for the order to fail: the settings are at fault, not the person.
    """
    try:
        return read_birth_date(text, zone) if text else None
    except UnknownZone as doubt:
        return doubt.with_traceback(None)
    except (Unreadable, Ambiguous):
        return text


def money(text: str | None, currency: str | None, scale: int) -> tuple[Decimal | None, str | None]:
    """'1234.5' with a scale of 2 is 1234.50. Digits are added, never rounded away."""
    if not text:
        return None, currency
    amount, currency = read_amount(text, currency)
    whole, _, fraction = format(amount, "f").partition(".")
    return Decimal(f"{whole}.{fraction.ljust(scale, '0')}"), currency


def detail_reader(column: Column) -> Callable[[Any], Any]:
    """What turns a further column's value, which is not NULL, into a JSON value."""
    if column.kind is Kind.AMOUNT:
        return partial(_amount_text, column.scale)
    return _DETAIL_READERS.get(column.kind, _plain)


def _amount_text(scale: int, text: str) -> str | None:
    value, _ = money(text, None, scale)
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
