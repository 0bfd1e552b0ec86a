"""Lists everyone in the store."""

from collections.abc import Iterator
from typing import NamedTuple

import attrs

from dedup.application.reader import Reader
from dedup.domain.model.customers import Customer

_ORDERS_A_PAGE = 2_000


class ExportRow(NamedTuple):
    order_id: str
    order_person_id: str
    customer_id: int | None
    needs_review: bool
    skip_reason: str | None
    household_id: int | None = None


@attrs.frozen
class Listing:
    _reader: Reader

    def export(self) -> Iterator[ExportRow]:
        """Yield a row for each person on a sold order, in key order and as of one instant."""
        with self._reader.reading(long_running=True) as uow:
            flagged, after = uow.customers.flagged_ids(), None
            while order_ids := [record.id for record in uow.orders.page(after, _ORDERS_A_PAGE)]:
                rows = [
                    ExportRow(order_id, person_id, customer_id, customer_id in flagged, None)
                    for order_id, person_id, _, customer_id in uow.links.placements(order_ids)
                ]
                for skipped in uow.skipped.of_orders(order_ids):
                    rows.append(ExportRow(*skipped.key, skipped.customer_id, False, skipped.reason))
                homes = uow.households.get_many({row.customer_id or 0 for row in rows})
                for row in sorted(rows):
                    home = homes.get(row.customer_id or 0)
                    yield row._replace(household_id=home.household_id) if home else row
                after = order_ids[-1]

    def customers(self) -> Iterator[Customer]:
        with self._reader.reading(long_running=True) as uow:
            yield from uow.customers.all()
