"""Makes the orders of one chunk, given what the whole file has settled."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

import attrs

from dedup.adapters.files.orders.chunks import batch_of
from dedup.adapters.files.orders.faults import fault_in
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.orders.order_cells import Facts, OrderCells, agreed
from dedup.adapters.files.orders.order_details import OrderDetails
from dedup.adapters.files.orders.order_people import OrderPeople, ShortYears
from dedup.adapters.files.orders.order_rows import OrderRows, Run
from dedup.adapters.files.tables.header import Header
from dedup.domain.model.orders import SOLD, IncomingOrder, Order, UnreadableOrder
from dedup.domain.normalisation.amounts import Amounts
from dedup.domain.normalisation.dates import Dates

T = TypeVar("T")


@attrs.frozen
class ChunkReader:
    """It can be sent to a worker."""

    file_name: str
    header: Header
    numbers: IdentifierColumns
    details: OrderDetails
    dates: Dates
    amounts: Amounts

    def varying_columns(self, chunk: list[bytes]) -> set[str]:
        return self.details.varying_in(batch_of(chunk), self.header)

    def read(
        self, chunk: list[bytes], pack: Callable[[list[IncomingOrder]], T]
    ) -> tuple[T, ShortYears, Counter[bool]]:
        """Return the packed orders, and the counts that only the whole file can judge."""
        collected = OrderRows(batch_of(chunk), self.header, self.details.columns, self.numbers)
        people, order_cells = OrderPeople(collected), OrderCells(self.dates, self.amounts)
        short_years = people.settle_birth_dates(self.dates)
        orders: list[IncomingOrder] = []
        for order_id, runs in collected.runs.items():
            facts = _facts(order_id, runs, collected.rows, order_cells)
            status, modified_at, ordered_at, amount, currency, fault = facts
            on_it, person_fault = people.of(runs)
            if cause := fault or person_fault:
                cause = fault_in(self.file_name, cause)
                orders.append(UnreadableOrder(order_id, cause, modified_at))
            else:
                sale = ordered_at, amount, currency, self.details.of(runs)
                orders.append(Order(order_id, on_it, status or SOLD, modified_at, *sale))
        return pack(orders), short_years, self.numbers.count_replaced(collected.people)


def _facts(order_id: str, runs: list[Run], rows: Sequence[int], reader: OrderCells) -> Facts:
    first = runs[0]
    facts = reader.read(first.cells, rows[first.start])
    others = [
        (rows[run.start], reader.read(run.cells, rows[run.start]))
        for run in runs[1:]
        if run.cells != first.cells
    ]
    return agreed(order_id, [(rows[first.start], facts), *others]) if others else facts
