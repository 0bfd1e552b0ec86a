"""Finds the orders that changed, oldest first, through the index on the change column."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from dedup.adapters.exchange import values
from dedup.adapters.exchange.columns import Kind
from dedup.adapters.exchange.mapping import Exchange, MappedTable, SourceView
from dedup.application.ports.source import Change

# An order's id and its time of change, as text.
_Row: TypeAlias = tuple[Any, ...]

# Stand-ins for missing and unreadable times. Neither moves a cursor, which stays in the past.
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_FAR_AHEAD = datetime(9000, 1, 1, tzinfo=UTC)
_CLOCK_CHANGE = timedelta(hours=2)
_WESTERNMOST_OFFSET = timedelta(hours=12)


def changes_since(
    exchange: Exchange, moment: datetime | None, page_size: int
) -> Iterator[Sequence[Change]]:
    zone = ZoneInfo(exchange.layout.time_zone)
    if moment is not None:
        moment = moment.astimezone(UTC) if moment > _LONG_AGO else None
    last: _Row | None = None
    while True:
        unpaged, rows = exchange.at_one_instant(partial(_next, zone, moment, last, page_size))
        for start in range(0, len(unpaged), page_size):
            yield unpaged[start : start + page_size]
        if rows:
            page = [Change(order_id, _time(text, zone)) for order_id, text in rows]
            yield sorted(page, key=itemgetter(1))
        if len(rows) < page_size:
            return
        last = rows[-1]


def _next(
    zone: tzinfo, moment: datetime | None, last: _Row | None, page_size: int, snapshot: SourceView
) -> tuple[list[Change], list[_Row]]:
    """Read the changes that the database cannot page by time, and its next page of the others."""
    dialect, orders = snapshot.dialect, snapshot.table("orders")
    changed, undated = orders.columns["modified_at"], []
    if not dialect.sorts_by_time(changed):
        return _sorted_here(orders, zone, moment), []
    if last is not None:
        onward = dialect.further_on(changed, orders.key, last[1], last[0])
    elif moment is not None:
        since = moment if changed.kind is Kind.INSTANT else _earliest_local(moment, zone)
        onward = changed.sql >= dialect.time_value(str(since))
    else:
        onward, undated = changed.sql.is_not(None), _undated(orders)
    query = _ids_and_times(orders).where(onward).order_by(changed.sql, dialect.sort_key(orders.key))
    return undated, dialect.fetch(query.limit(page_size)).rows


def _undated(orders: MappedTable) -> list[Change]:
    is_null = orders.columns["modified_at"].sql.is_(None)
    rows = orders.dialect.fetch(_ids_and_times(orders).where(is_null)).rows
    return [Change(order_id, _LONG_AGO) for order_id, _ in rows]


def _sorted_here(orders: MappedTable, zone: tzinfo, moment: datetime | None) -> list[Change]:
    """List the changes whose times are kept as text, and sort them in memory.

    Such times sort by their spelling (' ' before 'T', offsets ignored). Paging in that order would
    let a saved cursor pass older rows, so the index only narrows them to a day.
    """
    dialect, query = orders.dialect, _ids_and_times(orders)
    earliest = _LONG_AGO
    if moment is not None:
        local = _earliest_local(moment, zone)
        earliest = min(moment, values.in_utc(local, zone))
        day = str((moment - _WESTERNMOST_OFFSET).date())
        written = min(local, moment.replace(tzinfo=None))
        query = query.where(dialect.text_time_from(orders.columns["modified_at"], day, written))
    changes = [Change(key, _time(text, zone)) for key, text in dialect.fetch(query).rows]
    if moment is not None:
        changes = [change for change in changes if change.modified_at >= earliest]
    return sorted(changes, key=itemgetter(1, 0))


def _ids_and_times(orders: MappedTable) -> "sa.Select[Any, Any]":
    columns = orders.as_text("order_id"), orders.as_text("modified_at")
    return sa.select(*columns).where(orders.key.sql.is_not(None))


def _earliest_local(moment: datetime, zone: tzinfo) -> datetime:
    """Give the lowest reading of the source's clock from now on. In October it goes back."""
    around = (moment - _CLOCK_CHANGE, moment, moment + _CLOCK_CHANGE)
    offset = min(near.astimezone(zone).utcoffset() or timedelta() for near in around)
    return moment.replace(tzinfo=None) + offset


def _time(text: str | None, zone: tzinfo) -> datetime:
    try:
        return values.instant(text, zone) or _LONG_AGO
    except ValueError:
        ancient = text and (text.startswith(("-", "000")) or text.endswith("BC"))
        return _LONG_AGO if ancient else _FAR_AHEAD
