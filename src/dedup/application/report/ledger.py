"""Orders and their amounts, added up exactly and only once for all audiences."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from dedup.application.ports.reporting import AudienceName, Revenue
from dedup.application.report.order_table import Array, OrderTable
from dedup.application.report.visits import Standing

_CENT = Decimal("0.01")


class Entry(NamedTuple):
    """The orders that are alike in segment, currency and their standing with every audience."""

    segment: int
    currency: str | None
    standings: Mapping[AudienceName, int]
    orders: int
    orders_without_amount: int
    refunds: int
    # None where none of them has an amount.
    amount: Decimal | None


def ledger_of(table: OrderTable, standings: Mapping[AudienceName, Array]) -> list[Entry]:
    if not table.is_counted.any():
        return []
    shape = (len(table.segment_names), len(table.currency_names), *[len(Standing)] * len(standings))
    kinds = np.ravel_multi_index((table.segments, table.currencies, *standings.values()), shape)
    by_kind = np.argsort(kinds)
    by_kind = by_kind[table.is_counted[by_kind]]
    entries = []
    for orders in np.split(by_kind, np.flatnonzero(np.diff(kinds[by_kind])) + 1):
        first, amounts = orders[0], list(filter(None, table.amounts[orders].tolist()))
        entries.append(
            Entry(
                int(table.segments[first]),
                table.currency_names[table.currencies[first]],
                {audience: int(of_orders[first]) for audience, of_orders in standings.items()},
                len(orders) - (refunds := int(table.is_refund[orders].sum())),
                len(orders) - len(amounts),
                refunds,
                sum(map(Decimal, amounts), Decimal(0)) if amounts else None,
            )
        )
    return entries


def count_orders(entries: Iterable[Entry], audience: AudienceName, standing: Standing) -> int:
    return sum(entry.orders for entry in entries if entry.standings[audience] == standing)


def revenue_of(entries: Iterable[Entry], audience: AudienceName) -> tuple[Revenue, ...]:
    """Give the revenue in each currency, the largest total first."""
    sums: dict[str | None, list[Decimal]] = defaultdict(lambda: [Decimal(0)] * len(Standing))
    for entry in entries:
        if entry.amount is not None:
            sums[entry.currency][entry.standings[audience]] += entry.amount
    revenues = (_revenue(currency, by_standing) for currency, by_standing in sums.items())
    return tuple(sorted(revenues, key=lambda revenue: (-revenue.total, revenue.currency or "")))


def _revenue(currency: str | None, by_standing: list[Decimal]) -> Revenue:
    total, repeat = sum(by_standing, Decimal(0)), by_standing[Standing.REPEAT]
    returning = by_standing[Standing.FIRST_OF_SEVERAL] + repeat
    return Revenue(
        currency,
        _in_cents(total),
        _in_cents(returning),
        _in_cents(repeat),
        float(returning / total) if total else None,
        _in_cents(by_standing[Standing.NO_CUSTOMER]),
    )


def _in_cents(amount: Decimal) -> Decimal:
    """Give two decimal places, or more where they are not zero."""
    rounded = amount.quantize(_CENT)
    return rounded if rounded == amount else amount.normalize()
