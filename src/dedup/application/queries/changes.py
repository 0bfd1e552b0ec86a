"""Reads the change feed, and refuses a cursor after which entries could be missed."""

import re
from datetime import datetime
from typing import Final
from zlib import crc32

import attrs

from dedup.application.ports.feed import FeedEntry
from dedup.application.ports.records import StoreState
from dedup.application.reader import Reader
from dedup.domain.errors import BadInput, Refused
from dedup.domain.lifecycle.feed import ChangeKind
from dedup.domain.phrases import phrase

MOST_CHANGES: Final = 1_000_000
_CURSOR = re.compile(r"([0-9]{1,18})-[0-9a-f]{8}")


@attrs.frozen
class CustomerChange:
    """One entry of the feed: an id to read again. It holds no personal data."""

    # Pass it as `after` to go on from here.
    cursor: str
    at: datetime
    kind: ChangeKind
    customer_id: int
    # For `merged`, the id that it became; for `split`, the ids that were split off.
    other_ids: tuple[int, ...] = ()


def changes_after(reader: Reader, after: str | None, limit: int) -> list[CustomerChange]:
    """Return the next entries, oldest first. None starts at the store's first."""
    if not (isinstance(limit, int) and 1 <= limit <= MOST_CHANGES):
        raise BadInput(
            phrase("changes_limit", "Ask for 1 to {most} changes at a time.", most=MOST_CHANGES)
        )
    position = 0 if after is None else _position_of(after)
    with reader.reading() as uow:
        state, entries = uow.state.get(), uow.feed.starting_at(position, limit + 1)
    cursor = _first_cursor(state) if after is None else after
    if entries and cursor_of(entries[0]) == cursor:
        del entries[0]
    elif cursor != _start_of_feed(state):
        raise Refused(
            phrase(
                "cursor_overtaken",
                "The feed no longer holds all that came after this point: it has been pruned, or "
                "the store was restored or replaced. Start again from an export, with the cursor "
                "that `dedup changes --latest` gives just before it.",
            )
        )
    return [CustomerChange(cursor_of(entry), entry.at, *entry.notice) for entry in entries[:limit]]


def latest_cursor(reader: Reader) -> str:
    """Return the cursor after which only the changes still to come follow."""
    with reader.reading() as uow:
        newest = uow.feed.newest()
        return cursor_of(newest) if newest else _start_of_feed(uow.state.get())


def cursor_of(entry: FeedEntry) -> str:
    """Write an entry's cursor. As text, cursors sort in the feed's order."""
    return _cursor(entry.position, entry.stamp)


def _cursor(position: int, stamp: int) -> str:
    return f"{position:012}-{stamp:08x}"


def _first_cursor(state: StoreState) -> str:
    return _cursor(0, crc32(state.store_id.encode()))


def _start_of_feed(state: StoreState) -> str:
    return state.feed_pruned_to or _first_cursor(state)


def _position_of(cursor: object) -> int:
    if not (isinstance(cursor, str) and (found := _CURSOR.fullmatch(cursor))):
        raise BadInput(
            phrase("not_a_cursor", "This is not a cursor. Give one exactly as the feed gave it.")
        )
    return int(found[1])
