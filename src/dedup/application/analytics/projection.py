"""An order's current state as analytics receives it: ids and amounts, no names or contacts."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from zoneinfo import ZoneInfo

from dedup.application.ports.sink import AnalyticsOrder, AnalyticsPerson
from dedup.application.ports.store import UnitOfWork
from dedup.domain.households import age_band
from dedup.domain.model.sources import source_of


def analytics_orders(uow: UnitOfWork, order_ids: Collection[str]) -> dict[str, AnalyticsOrder]:
    """Return what analytics should hold for those of the orders that are live."""
    people: dict[str, dict[str, AnalyticsPerson]] = defaultdict(dict)
    for order_id, person_id, role, customer_id in uow.links.placements(order_ids):
        people[order_id][person_id] = AnalyticsPerson(person_id, role, customer_id)
    for skipped in uow.skipped.of_orders(order_ids):
        people[skipped.key.order_id][skipped.person.id] = AnalyticsPerson(
            skipped.person.id, skipped.person.role, skipped.customer_id
        )
    retired = defaultdict(list)
    for retired_id, link in uow.retired_ids.of_orders(order_ids):
        person = people[link.order_id].get(link.order_person_id)
        if person and person.customer_id:
            retired[link.order_id].append((retired_id, person.customer_id))
    customer_ids = {it.customer_id or 0 for own in people.values() for it in own.values()}
    born = {it.id: it.birth_date for it in uow.customers.get_many(customer_ids).values()}
    homes, zone = uow.households.get_many(customer_ids), ZoneInfo(uow.state.get().time_zone)

    def segments(number: int, at: datetime | None) -> tuple[str | None, int | None]:
        band = age_band(born[number], at.astimezone(zone).date()) if at and number in born else None
        return band, homes[number].household_id if number in homes else None

    orders, sources = {}, uow.state.get().sources
    for order_id, record in uow.orders.get_many(order_ids).items():
        if sale := record.sale:
            lead = people[order_id].get(sale.lead_id or "")
            orders[order_id] = AnalyticsOrder(
                lead.customer_id if lead else None,
                sale.ordered_at,
                sale.total_amount,
                sale.currency,
                sale.details,
                tuple(sorted(people[order_id].values())),
                sale.items,
                tuple(sorted(retired.get(order_id, ()))),
                source_of(order_id, sources) or None,
                {
                    seat: segments(person.customer_id, sale.ordered_at)
                    for seat, person in people[order_id].items()
                    if person.customer_id
                },
            )
    return orders
