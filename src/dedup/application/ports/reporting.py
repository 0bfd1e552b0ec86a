"""The report on returning customers. A customer returns by being on a second live order."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Final, Literal, NamedTuple, Protocol, get_args, runtime_checkable

import attrs

AudienceName = Literal["orderers", "passengers", "travellers", "households"]
AUDIENCES: Final[tuple[AudienceName, ...]] = get_args(AudienceName)


@attrs.frozen
class Year:
    """Customers with an order in a year, and those for whom one was not their first."""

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
    # The orders on which the audience has no customer. They are part of the total.
    without_customer: Decimal


@attrs.frozen
class TimeToSecondOrder:
    """Over the returning customers whose first two orders have dates."""

    customers: int
    median_days: float | None
    mean_days: float | None
    within_a_year: int


@attrs.frozen
class Segment:
    """The orders that share one value of a breakdown, such as one destination."""

    # None for the orders that have no value.
    value: str | None
    orders: int
    orders_without_customer: int
    repeat_orders: int
    customers: int
    # Those whose first order of all is among these.
    new_customers: int
    # Those for whom one of these orders was not their first of all.
    returning_customers: int
    revenue: tuple[Revenue, ...]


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
    # Every live order: those of `by_year`, and the next two.
    orders: int
    orders_without_customer: int
    # Only those that have a customer.
    orders_without_date: int
    # The orders that were not the first of some customer on them.
    repeat_orders: int
    # The segment with the most orders comes first, and the one with no value last.
    breakdown: tuple[Segment, ...]
    # They are missing from the revenue.
    orders_without_amount: int
    # Orders with a negative amount. They lower the revenue, and are in no other figure.
    refunds: int

    def undated_cohort(self) -> tuple[int, int] | None:
        """Count the customers none of whose orders has a date, and those of them who came back."""
        customers = self.customers - sum(cohort.customers for cohort in self.by_cohort)
        returning = sum(cohort.returning_customers for cohort in self.by_cohort)
        return (customers, self.returning_customers - returning) if customers else None


@attrs.frozen
class ReturningReport(Audience):
    """Its own figures count those who order.

    `passengers` counts those listed as passengers, and `travellers` everyone named on an order.
    """

    passengers: Audience
    travellers: Audience
    # An order belongs to the household of whoever ordered it.
    households: Audience
    # What the breakdown is by, and the other values of `by` that a sample of the orders suggests.
    by: str | None
    breakdowns: tuple[str, ...]
    time_zone: str
    as_of: datetime | None = attrs.field(eq=False)
    # People have expired, so earlier orders, and the cohorts that began with them, are left out.
    counted_from: date | None = None
    # What analytics lacks, and since when.
    missing: tuple[str, ...] = attrs.field(default=(), eq=False)

    def audiences(self) -> dict[AudienceName, Audience]:
        """Return the figures of each audience, by its name."""
        return {name: getattr(self, name, self) for name in AUDIENCES}


class OrderColumns(NamedTuple):
    """Some orders in the order of their ids, a column at a time, and the customers on them."""

    ids: Sequence[str]
    customer_ids: Sequence[int | None]
    # In UTC: microseconds since 1970, or ISO text with no zone.
    times: Sequence[int | str | None]
    amounts: Sequence[str | None]
    currencies: Sequence[str | None]
    # Of every order if the page was asked for `in_full`. Otherwise a sample will do, in any order.
    sources: Sequence[str | None]
    details: Sequence[Mapping[str, Any]]
    # An entry for each person who has a customer id.
    people_order_ids: Sequence[str]
    # Negated for those who are not passengers, which saves a third of the values to read.
    people_customer_ids: Sequence[int]
    people_household_ids: Sequence[int | None]


@runtime_checkable
class Tabulating(Protocol):
    """A sink that hands all its orders to the report faster than `read` does. It is optional."""

    def tabulate(self, *, in_full: bool) -> Iterator[OrderColumns]:
        """Yield every order as of one instant, in pages that follow the order of the ids."""
