"""A person's bookings as their page shows them: one trip for each order, the newest first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Final

import attrs

from dedup.application.privacy.dossiers import Booking
from dedup.application.queries.orders import PersonOnOrder, StoredOrder
from dedup.domain.model.links import ERASED

# A coach party's other names are on the order's page.
_MOST_COMPANIONS: Final = 8
_UNDATED = datetime.min.replace(tzinfo=UTC)


@attrs.frozen
class Trip:
    # One person can be on an order twice, as its orderer and as a passenger.
    bookings: Sequence[Booking]
    companions: Sequence[PersonOnOrder]
    further_companions: int

    @classmethod
    def of(cls, bookings: Sequence[Booking], order: StoredOrder | None) -> "Trip":
        """Name each of the others on the order once. It may have gone since it was listed."""
        own = {booking.key for booking in bookings}
        # A later role replaces an earlier one, so an orderer who travels is a passenger here.
        others = {
            someone.customer_id or someone.key: someone
            for someone in (order.people if order else ())
            if someone.key not in own and someone.skip_reason != ERASED
        }
        companions = list(others.values())[:_MOST_COMPANIONS]
        return cls(bookings, companions, len(others) - len(companions))


def by_order(bookings: Iterable[Booking]) -> list[list[Booking]]:
    """Group bookings by their order: the newest first, and those without a date last."""
    groups = defaultdict(list)
    for booking in bookings:
        groups[booking.key.order_id].append(booking)
    return sorted(groups.values(), key=lambda group: group[0].ordered_at or _UNDATED, reverse=True)
