"""All orders as arrays, oldest first, so that the report counts without a loop over people."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, tzinfo
from itertools import count, repeat
from typing import Any, Final, NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from dedup.application.ports.reporting import AudienceName, OrderColumns
from dedup.application.report import breakdown
from dedup.application.report.pages import columns_of

Array: TypeAlias = NDArray[Any]
# The number of an order's year where it has no date.
NO_YEAR: Final = 0
_NOBODY = -1


class Seats(NamedTuple):
    """Who is on which order: customer ids, and beside each the position of an order."""

    customers: Array
    orders: Array


@attrs.frozen(eq=False)
class OrderTable:
    """Each array has an entry for every order. Orders with no date come last; ids break ties."""

    times: Array
    years: Array
    # Text, so that it stays exact; empty where there is none.
    amounts: Array
    # Positions in `currency_names` and `segment_names`.
    currencies: Array
    segments: Array
    currency_names: Sequence[str | None]
    segment_names: Sequence[str | None]
    seats: dict[AudienceName, Seats]
    data_columns: set[str]
    is_refund: Array
    # False for the orders from before the day from which the report counts.
    is_counted: Array


def order_table(
    pages: Iterable[OrderColumns], zone: tzinfo, by: str | None, since: date | None
) -> OrderTable:
    """Gather the pages. Only numbers outlive a page, so memory stays small."""
    gathered = _Gathered(by)
    for page in pages:
        gathered.add(page)
    return gathered.table(zone, since)


class _Gathered:
    def __init__(self, by: str | None) -> None:
        self._by, self._orders = by, 0
        self._currencies: dict[str | None, int] = defaultdict(count().__next__)
        self._segments: dict[str | None, int] = defaultdict(count().__next__)
        self._data_columns: set[str] = set()
        self._parts: dict[str, list[Array]] = defaultdict(list)
        self.add(columns_of({}))

    def add(self, page: OrderColumns) -> None:
        positions = dict(zip(page.ids, count(self._orders)))
        values = breakdown.values_of(page, self._by) if self._by else repeat(None, len(page.ids))
        arrays = {
            "orderers": _numbers(_NOBODY if id_ is None else id_ for id_ in page.customer_ids),
            "times": np.array(page.times, "datetime64[us]"),
            "amounts": np.array([amount or "" for amount in page.amounts], np.dtypes.StringDType()),
            "currencies": _numbers(map(self._currencies.__getitem__, page.currencies)),
            "segments": _numbers(map(self._segments.__getitem__, values)),
            # Damage can leave a person whose order is gone.
            "people_orders": _numbers(map(positions.get, page.people_order_ids, repeat(_NOBODY))),
            "people": _numbers(page.people_customer_ids),
            "households": _numbers(number or 0 for number in page.people_household_ids),
            "id_lengths": _numbers(map(len, page.ids)),
        }
        for name, array in arrays.items():
            self._parts[name].append(array)
        self._orders += len(page.ids)
        self._data_columns.update(*page.details)
        breakdown.require_few(self._by or "", len(self._segments))

    def table(self, zone: tzinfo, since: date | None) -> OrderTable:
        times = self._whole("times")
        # At one time, order 9 comes before order 10.
        oldest_first = np.lexsort((self._whole("id_lengths"), times))
        positions = np.empty_like(oldest_first)
        positions[oldest_first] = np.arange(self._orders)
        orderers, people, orders = map(self._whole, ("orderers", "people", "people_orders"))
        identified, placed = orderers != _NOBODY, orders != _NOBODY
        passengers = placed & (people > 0)
        codes = [(written or "").strip().upper() or None for written in self._currencies]
        currency_names = list(dict.fromkeys(codes))
        numbers = dict(zip(currency_names, count()))
        amounts, leads = self._whole("amounts")[oldest_first], orderers[identified]
        households = _households_of(leads, np.abs(people), self._whole("households"))
        return OrderTable(
            times := times[oldest_first],
            _years(times, zone),
            amounts,
            _numbers(numbers[code] for code in codes)[self._whole("currencies")[oldest_first]],
            self._whole("segments")[oldest_first],
            currency_names,
            list(self._segments),
            {
                "orderers": Seats(leads, positions[identified]),
                "households": Seats(households, positions[identified]),
                "passengers": Seats(people[passengers], positions[orders[passengers]]),
                "travellers": Seats(np.abs(people[placed]), positions[orders[placed]]),
            },
            self._data_columns,
            np.strings.startswith(amounts, "-"),
            ~(times < np.datetime64(since or date.min)),
        )

    def _whole(self, name: str) -> Array:
        return np.concatenate(self._parts.pop(name))


def _households_of(customers: Array, people: Array, households: Array) -> Array:
    """Number the customers' households from 0. One who has none yet is alone."""
    if not len(people):
        return customers
    by_id = np.argsort(people)
    at = by_id[np.searchsorted(people, customers, sorter=by_id).clip(max=len(people) - 1)]
    found = np.where((people[at] == customers) & (households[at] != 0), households[at], -customers)
    return np.unique(found, return_inverse=True)[1]


def _numbers(numbers: Iterable[int]) -> Array:
    return np.fromiter(numbers, np.int64)


def _years(times: Array, zone: tzinfo) -> Array:
    """Give each of the sorted times its year in the zone, by where it falls among New Years."""
    dated = times[~np.isnat(times)]
    years = np.full(len(times), NO_YEAR)
    if len(dated):
        # In the zone, the first and last times may fall in a neighbouring year.
        first, last = (dated[[0, -1]].astype("datetime64[Y]").astype(int) + 1970).tolist()
        begun = range(max(first, MINYEAR + 1), min(last + 1, MAXYEAR) + 1)
        new_years = [datetime(year, 1, 1, tzinfo=zone).astimezone(UTC) for year in begun]
        instants = np.array([moment.replace(tzinfo=None) for moment in new_years], times.dtype)
        years[: len(dated)] = begun.start - 1 + np.searchsorted(instants, dated, side="right")
    return years
