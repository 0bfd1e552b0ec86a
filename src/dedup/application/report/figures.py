"""Works out each audience's figures from the table of orders."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Context, localcontext

from dedup.application.ports.reporting import Audience, AudienceName, Segment
from dedup.application.report.ledger import Entry, count_orders, ledger_of, revenue_of
from dedup.application.report.order_table import OrderTable
from dedup.application.report.visits import Standing, Visits

# Sums must not be rounded, whatever precision the host program has chosen.
_EXACT = Context(prec=100)


def figures_of(table: OrderTable, *, with_breakdown: bool) -> dict[AudienceName, Audience]:
    visits = {name: Visits(table, seats) for name, seats in table.seats.items()}
    with localcontext(_EXACT):
        ledger = ledger_of(table, {name: visits[name].standings for name in visits})
        return {
            name: _audience(
                name,
                visits[name],
                ledger,
                _segments(name, visits[name], ledger, table) if with_breakdown else (),
            )
            for name in visits
        }


def _audience(
    name: AudienceName, visits: Visits, ledger: Sequence[Entry], segments: tuple[Segment, ...]
) -> Audience:
    return Audience(
        visits.customers,
        visits.returning_customers,
        visits.returning_customers / visits.customers if visits.customers else None,
        visits.by_year(),
        visits.by_cohort(),
        revenue_of(ledger, name),
        visits.time_to_second_order(),
        orders=sum(entry.orders for entry in ledger),
        orders_without_customer=count_orders(ledger, name, Standing.NO_CUSTOMER),
        orders_without_date=visits.orders_without_date(),
        repeat_orders=count_orders(ledger, name, Standing.REPEAT),
        breakdown=segments,
        orders_without_amount=sum(entry.orders_without_amount for entry in ledger),
        refunds=sum(entry.refunds for entry in ledger),
    )


def _segments(
    name: AudienceName, visits: Visits, ledger: Sequence[Entry], table: OrderTable
) -> tuple[Segment, ...]:
    heads = visits.heads(table.segments, len(table.segment_names))
    by_segment = defaultdict(list)
    for entry in ledger:
        by_segment[entry.segment].append(entry)
    segments = [
        Segment(
            table.segment_names[number],
            sum(entry.orders for entry in entries),
            count_orders(entries, name, Standing.NO_CUSTOMER),
            count_orders(entries, name, Standing.REPEAT),
            heads.customers[number],
            heads.new[number],
            heads.returning[number],
            revenue_of(entries, name),
        )
        for number, entries in by_segment.items()
    ]
    segments.sort(key=lambda segment: (segment.value is None, -segment.orders, segment.value))
    return tuple(segments)
