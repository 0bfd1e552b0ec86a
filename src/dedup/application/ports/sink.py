"""Where orders go, with their customer ids and without names or contacts."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple, Protocol, runtime_checkable

import attrs

from dedup.domain.model.orders import Item


class AnalyticsPerson(NamedTuple):
    order_person_id: str
    role: str
    customer_id: int | None


@attrs.frozen(weakref_slot=False)
class AnalyticsOrder:
    """A live order. Its people, items and retired ids are sorted by id, so equal means equal."""

    customer_id: int | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    details: Mapping[str, Any]
    people: tuple[AnalyticsPerson, ...]
    items: tuple[Item, ...]
    # (retired id, today's id) for each retired id that points at a person on this order.
    retired_ids: tuple[tuple[int, int], ...]
    # The name of the system that the order came from; None for the unnamed source.
    source: str | None = None
    # The age band and household of each seat that has a customer. A sink need not keep them.
    segments: Mapping[str, tuple[str | None, int | None]] | None = attrs.field(
        default=None, eq=False
    )


class Delivery(NamedTuple):
    """The whole current state of an order; None where it is no longer live."""

    order_id: str
    version: int
    order: AnalyticsOrder | None


@attrs.frozen
class Pairing:
    """Which store feeds a sink, and the highest version and customer id that it has sent."""

    store_id: str
    sink_id: str
    version: int = 0
    customer_id: int = 0


@runtime_checkable
class KnowsExpiry(Protocol):
    """A sink that can tell a report, even without the store, which years are incomplete."""

    def note_expiry(self, before: date) -> None: ...

    def expired_before(self) -> date | None: ...


class AnalyticsSink(Protocol):
    """The analytics database.

    A method raises `Unavailable` when no order is to blame. Any other error from `deliver` is
    put down to the orders in the call, which are then sent apart and retried.
    """

    def pairing(self) -> Pairing | None:
        """Create whatever tables are missing, and return the pairing; None in a new sink."""

    def pair(self, pairing: Pairing) -> None:
        """Store the pairing, replacing any other."""

    def deliver(self, deliveries: Sequence[Delivery]) -> None:
        """Replace each order's rows, all or nothing; a call names an order once.

        Deliveries come late and twice. Ignore one whose version is below the last one taken for
        that order, and remember the versions of deleted orders too. A retired id moves between
        orders, and belongs to the delivery with the highest version. Raise the pairing's version
        and customer id to the highest delivered, retired ids included.
        """

    def read(self, order_ids: Collection[str]) -> Mapping[str, AnalyticsOrder]:
        """Return what is held for these orders, even if damage has left only part of one.

        A sink that leaves `source` out of every order works, but has no report by source.
        """

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        """Return, in the sink's own key order, the next orders for which `read` finds anything."""
