"""One audience's customers with their orders in time order, and what can be counted from that."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dedup.application.ports.reporting import Cohort, TimeToSecondOrder, Year
from dedup.application.report.order_table import NO_YEAR, Array, OrderTable, Seats


class Standing(IntEnum):
    """What an order is to its customers. Where they differ, the highest counts."""

    NO_CUSTOMER = 0
    ONLY_ORDER = 1
    FIRST_OF_SEVERAL = 2
    REPEAT = 3


class Heads(NamedTuple):
    """How many customers have an order under each label: at all, as their first, and later."""

    customers: list[int]
    new: list[int]
    returning: list[int]


class Visits:
    """A visit is one customer on one order, however many seats they have on it."""

    def __init__(self, table: OrderTable, seats: Seats) -> None:
        self._table, orders = table, len(table.times)
        customers, visited = _distinct_pairs(seats.customers, seats.orders, orders)
        refunded, refunds = (it[table.is_refund[visited]] for it in (customers, visited))
        customers, visited = (it[~table.is_refund[visited]] for it in (customers, visited))
        is_first = _differs_from_previous(customers)
        self.standings = np.full(orders, Standing.NO_CUSTOMER, np.int8)
        self.standings[np.concatenate([visited, refunds])] = Standing.ONLY_ORDER
        self.standings[visited[_comebacks_among(is_first)]] = Standing.FIRST_OF_SEVERAL
        self.standings[refunds[np.isin(refunded, customers[~is_first])]] = Standing.FIRST_OF_SEVERAL
        self.standings[visited[~is_first]] = Standing.REPEAT
        # Someone whose first order is too old to count is in no cohort, but can still come back.
        counted = table.is_counted[visited]
        self._customers, self._orders = customers[counted], visited[counted]
        self._is_first = is_first[counted]
        comebacks = _comebacks_among(self._is_first)
        self._comebacks = comebacks[self._customers[comebacks] == self._customers[comebacks + 1]]
        self.customers = int(self._is_first.sum())
        self.returning_customers = len(self._comebacks)

    def heads(self, labels: Array, size: int) -> Heads:
        """Count the customers by a label that each order has, a number below `size`."""
        labels, later = labels[self._orders], ~self._is_first
        _, of_anyone = _distinct_pairs(self._customers, labels, size)
        _, of_returning = _distinct_pairs(self._customers[later], labels[later], size)
        counted = (of_anyone, labels[self._is_first], of_returning)
        return Heads(*(np.bincount(found, minlength=size).tolist() for found in counted))

    def by_year(self) -> tuple[Year, ...]:
        orders = np.bincount(self._years_of_orders()).tolist()
        heads = self.heads(self._table.years, len(orders))
        rows = enumerate(zip(orders, *heads, strict=True))
        return tuple(Year(year, *row) for year, row in rows if row[0] and year != NO_YEAR)

    def by_cohort(self) -> tuple[Cohort, ...]:
        years = self._table.years
        customers = np.bincount(years[self._orders[self._is_first]]).tolist()
        returning = np.bincount(years[self._orders[self._comebacks]], minlength=len(customers))
        rows = enumerate(zip(customers, returning.tolist(), strict=True))
        return tuple(Cohort(year, *row) for year, row in rows if row[0] and year != NO_YEAR)

    def orders_without_date(self) -> int:
        return int((self._years_of_orders() == NO_YEAR).sum())

    def time_to_second_order(self) -> TimeToSecondOrder:
        times = self._table.times
        waits = times[self._orders[self._comebacks + 1]] - times[self._orders[self._comebacks]]
        days = waits[~np.isnat(waits)] / np.timedelta64(1, "D")
        if not len(days):
            return TimeToSecondOrder(0, None, None, 0)
        median, mean = round(float(np.median(days)), 1), round(float(days.mean()), 1)
        return TimeToSecondOrder(len(days), median, mean, int((days <= 365).sum()))

    def _years_of_orders(self) -> Array:
        years: Array = self._table.years[np.unique(self._orders)]
        return years


def _comebacks_among(is_first: Array) -> Array:
    """Find the first visits of those who came back. The visit after each is their second."""
    return np.flatnonzero(is_first[:-1] & ~is_first[1:])


def _distinct_pairs(customers: Array, numbers: Array, size: int) -> tuple[Array, Array]:
    """Sort pairs of a customer and a number below `size`, and drop the repeated ones."""
    bits = size.bit_length()
    if len(customers) and int(np.abs(customers).max()).bit_length() + bits > 62:
        customers = np.unique(customers, return_inverse=True)[1]
    # Sorting one number is many times faster than sorting two columns.
    pairs = np.sort(customers << bits | numbers)
    pairs = pairs[_differs_from_previous(pairs)]
    return pairs >> bits, pairs & (1 << bits) - 1


def _differs_from_previous(numbers: Array) -> Array:
    differs = np.ones(len(numbers), bool)
    differs[1:] = numbers[1:] != numbers[:-1]
    return differs
