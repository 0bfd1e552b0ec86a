"""Which of two versions of an order is the newer, when their clocks may be wrong."""

from datetime import datetime, timedelta
from typing import Final, NamedTuple

from dedup.domain.model.orders import Order, is_older

# Clocks that are kept in time agree far better than this.
CLOCK_TOLERANCE: Final = timedelta(minutes=1)
# A wrong time zone, or an export that is made once a day, explains less than this.
_MARGIN = timedelta(days=1)


def is_ahead(moment: datetime | None, now: datetime) -> bool:
    """Say whether a time lies in the future, so that one of two clocks must be wrong."""
    return moment is not None and moment - now > CLOCK_TOLERANCE


def believed(moment: datetime | None, now: datetime) -> datetime | None:
    """Return a time, unless it lies in the future."""
    return None if is_ahead(moment, now) else moment


def written_at(order: Order, now: datetime, *, first_seen: bool) -> datetime | None:
    """Say when an order's people were written down. None means just now, as for any edit."""
    return believed(order.modified_at, now) or (
        believed(order.ordered_at, now) if first_seen else None
    )


class Stamp(NamedTuple):
    """The time of an order's stored version.

    A time in the future ranks only against other such times. Otherwise one mistyped year would
    block every later change.
    """

    modified_at: datetime | None = None
    # Where `modified_at` lay in the future, the last time before it that did not; for an
    # order that had none, a day before that version arrived.
    last_believed: datetime | None = None
    # A time in the future whose version has been replaced, and must not come back.
    overruled: datetime | None = None

    def outranks(self, incoming: datetime | None, now: datetime) -> bool:
        """Say whether a version with this time is out of date."""
        if incoming is None:
            return False
        if incoming == self.overruled:
            return True
        if is_ahead(self.modified_at, now) and not is_ahead(incoming, now):
            return self.last_believed is not None and incoming <= self.last_believed
        return is_older(incoming, self.modified_at)

    def followed_by(self, incoming: datetime | None, now: datetime) -> "Stamp":
        """Return the stamp to store once a version with this time has been taken."""
        if incoming is None or incoming == self.modified_at:
            return self
        was_ahead = is_ahead(self.modified_at, now)
        if not is_ahead(incoming, now):
            return Stamp(incoming, None, self.modified_at if was_ahead else self.overruled)
        last_believed = self.last_believed if was_ahead else self.modified_at
        return Stamp(incoming, last_believed or now - _MARGIN, self.overruled)
