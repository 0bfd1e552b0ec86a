"""The report on returning customers. A customer returns by being on a second live order."""

from decimal import Decimal
from typing import Protocol, runtime_checkable

import attrs


@attrs.frozen
class Year:
    """Customers with an order in a year (UTC), and those for whom one was not their first."""

    year: int
    orders: int
    customers: int
    new_customers: int
    returning_customers: int


@attrs.frozen
class Cohort:
    """Customers whose first order fell in a year, and how many of them have come back since."""

    year: int
    customers: int
    returning_customers: int


@attrs.frozen
class Revenue:
    """Order totals in one currency. An order counts once, however many customers are on it."""

    currency: str | None
    total: Decimal
    # Every order of a returning customer, the first one too.
    from_returning_customers: Decimal
    # Only the orders that were not a customer's first.
    from_repeat_orders: Decimal
    # from_returning_customers / total; None where the total is zero.
    returning_share: float | None


@attrs.frozen
class TimeToSecondOrder:
    """Over the returning customers whose first two orders have dates."""

    customers: int
    median_days: float | None
    mean_days: float | None
    within_a_year: int


@attrs.frozen
class Audience:
    """The figures for one way of counting customers."""

    customers: int
    returning_customers: int
    # returning_customers / customers; None where there are no customers.
    returning_share: float | None
    by_year: tuple[Year, ...]
    by_cohort: tuple[Cohort, ...]
    revenue: tuple[Revenue, ...]
    time_to_second_order: TimeToSecondOrder


@attrs.frozen
class ReturningReport(Audience):
    """Its own figures count those who order; `travellers` counts everyone named on an order."""

    orders: int
    orders_without_customer: int
    travellers: Audience


@runtime_checkable
class Reporting(Protocol):
    """A sink that can report on what it holds. It is optional."""

    def report(self) -> ReturningReport:
        """Work out the figures as of one instant."""
