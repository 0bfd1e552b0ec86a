"""Makes the orders of one chunk, given what the whole file has settled."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

import attrs

from dedup.adapters.files.orders.chunks import batch_of
from dedup.adapters.files.orders.codes import FileCodes
from dedup.adapters.files.orders.faults import fault_in
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.orders.order_cells import Facts, OrderCells, Share, agreed
from dedup.adapters.files.orders.order_details import OrderDetails
from dedup.adapters.files.orders.order_people import OrderPeople, ShortYears
from dedup.adapters.files.orders.order_rows import OrderRows, Run
from dedup.adapters.files.tables.header import Header
from dedup.domain.model.orders import (
    CANCELLED,
    IN_PROGRESS,
    SOLD,
    IncomingOrder,
    Order,
    UnreadableOrder,
)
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
    codes: FileCodes

    def count_varying(self, chunk: list[bytes]) -> Counter[tuple[str, bool]]:
        return self.details.count_varying(batch_of(chunk), self.header)

    def read(
        self, chunk: list[bytes], pack: Callable[[list[IncomingOrder]], T]
    ) -> tuple[T, ShortYears, Counter[bool]]:
        """Return the packed orders, and the counts that only the whole file can judge."""
        header, codes = self.header, self.codes
        collected = OrderRows(batch_of(chunk), header, self.details.columns, self.numbers, codes)
        people = OrderPeople(collected, header)
        order_cells = OrderCells(header, codes, self.dates, self.amounts)
        short_years = people.settle_birth_dates(self.dates)
        has_shares = "person_status" in header.known or "person_amount" in header.known
        orders: list[IncomingOrder] = []
        for order_id, runs in collected.runs.items():
            facts, shares = _facts(order_id, runs, collected.rows, order_cells)
            if has_shares:
                facts, runs = _with_shares(facts, runs, shares, collected)
            status, modified_at, ordered_at, amount, currency, fault = facts
            on_it, person_fault = people.of(runs)
            if cause := fault or person_fault:
                cause = fault_in(self.file_name, cause)
                orders.append(UnreadableOrder(order_id, cause, modified_at))
            else:
                sale = ordered_at, amount, currency, self.details.of(runs)
                orders.append(Order(order_id, on_it, status or SOLD, modified_at, *sale))
        return pack(orders), short_years, self.numbers.count_replaced(collected.people)


def _facts(
    order_id: str, runs: list[Run], rows: Sequence[int], reader: OrderCells
) -> tuple[Facts, list[Share]]:
    """Return what the rows say of the order, and what each run says of its own people."""
    first = reader.read(runs[0].cells, rows[runs[0].start])
    if len(runs) == 1:
        return first[0], [first[1]]
    read = [
        first if run.cells == runs[0].cells else reader.read(run.cells, rows[run.start])
        for run in runs
    ]
    said = [(rows[run.start], facts) for run, (facts, _) in zip(runs, read, strict=True)]
    return agreed(order_id, said), [share for _, share in read]


def _with_shares(
    facts: Facts, runs: list[Run], shares: list[Share], collected: OrderRows
) -> tuple[Facts, list[Run]]:
    """Keep the people who are furthest on, and add up their amounts unless there is a total."""
    statuses = [share.status or SOLD for share in shares]
    status = min(statuses, key=(SOLD, IN_PROGRESS, CANCELLED).index)
    kept = [(run, it) for run, it, own in zip(runs, shares, statuses, strict=True) if own == status]
    # By person, so that a repeated row counts once.
    amounts = {
        collected.people[row].id: share.amount
        for run, share in kept
        for row in range(run.start, run.stop)
        if share.amount is not None
    }
    if facts.total_amount is None and amounts:
        facts = facts._replace(total_amount=sum(amounts.values(), Decimal()))
    if facts.status in (None, SOLD):
        facts = facts._replace(status=status)
    return facts, [run for run, _ in kept]
