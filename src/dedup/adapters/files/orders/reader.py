"""Reads order files."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from dedup.adapters.files.cells import Number
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.faults import fault_in
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.orders.order_cells import Facts, OrderCells, agreed
from dedup.adapters.files.orders.order_details import OrderDetails
from dedup.adapters.files.orders.order_people import OrderPeople
from dedup.adapters.files.orders.order_rows import ORDER_COLUMNS, OrderRows, Run
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import open_table
from dedup.domain.model.orders import SOLD, IncomingOrder, Order, UnreadableOrder
from dedup.domain.normalisation.amounts import Amounts
from dedup.domain.normalisation.dates import Dates
from dedup.domain.normalisation.identifiers import Identifiers

REQUIRED = ("order_id", "order_person_id", "first_name", "last_name", "gender", "birth_date")

_DEFAULTS = FileOptions()
_BUILT_IN = Identifiers()
# Of a file's time, the part spent on its rows; the rest goes into building orders.
_ROWS_SHARE = 0.7


def read_orders(
    paths: Sequence[Path],
    options: FileOptions = _DEFAULTS,
    advance: Callable[[float], None] = lambda fraction: None,
    identifiers: Identifiers = _BUILT_IN,
) -> list[IncomingOrder]:
    """Return each file's orders as they first appear in it, or raise `BadInput`.

    `advance` is told now and then what fraction of the work is done.
    """
    orders: list[IncomingOrder] = []
    for done, path in enumerate(paths):
        for fraction in _read_file(path, options, identifiers, orders):
            advance((done + fraction) / len(paths))
    advance(1.0)
    return orders


def _read_file(
    path: Path, options: FileOptions, identifiers: Identifiers, orders: list[IncomingOrder]
) -> Iterator[float]:
    """Append the file's orders, yielding the fraction done."""

    def excused(header: Header) -> Sequence[str]:
        return IdentifierColumns(header, identifiers).may_replace()

    with open_table(path, REQUIRED, options, excused) as table:
        numbers = IdentifierColumns(table.header, identifiers)
        further = [name for name in table.header.further if name not in numbers.names]
        details = OrderDetails(further, options.order_columns)
        collected = OrderRows(table.header, details.columns, numbers)
        for count, batch in enumerate(table.batches, 1):
            collected.add(batch)
            if count % 50 == 0:
                yield _ROWS_SHARE * table.fraction_read()

        numbers.require_replaced(collected.people)
        birth_dates = collected.finish()
        dates = Dates(options.date_format, options.zone, table.day_zero)
        amounts = Amounts(options.decimal_mark)
        _learn(collected, birth_dates, dates, amounts)
        details.drop_varying(collected)
        people = OrderPeople(collected)
        people.settle_birth_dates(birth_dates, dates)

        order_cells, total = OrderCells(dates, amounts), len(collected.runs)
        for count, order_id in enumerate(list(collected.runs), 1):
            # Popped, so that the orders reuse the memory of their cells.
            runs = collected.runs.pop(order_id)
            facts = _facts(order_id, runs, collected.rows, order_cells)
            status, modified_at, ordered_at, amount, currency, fault = facts
            on_it, person_fault = people.of(runs)
            if cause := fault or person_fault:
                orders.append(UnreadableOrder(order_id, fault_in(path.name, cause), modified_at))
            else:
                orders.append(
                    Order(
                        order_id,
                        on_it,
                        status or SOLD,
                        modified_at,
                        ordered_at,
                        amount,
                        currency,
                        details.of(runs),
                    )
                )
            if count % 10_000 == 0:
                yield _ROWS_SHARE + (1 - _ROWS_SHARE) * count / total


def _typed(typed: list[tuple[str, ...]], column: str) -> Iterator[str]:
    return map(itemgetter(ORDER_COLUMNS.index(column)), typed)


def _learn(collected: OrderRows, birth_dates: set[str], dates: Dates, amounts: Amounts) -> None:
    """Only the whole file can settle 03/04/1985 or 1,234."""
    typed = [run.cells for runs in collected.runs.values() for run in runs]
    dates.learn(chain(birth_dates, _typed(typed, "modified_at"), _typed(typed, "ordered_at")))
    amounts.learn(cell for cell in _typed(typed, "total_amount") if not isinstance(cell, Number))


def _facts(order_id: str, runs: list[Run], rows: Sequence[int], reader: OrderCells) -> Facts:
    first = runs[0]
    facts = reader.read(first.cells, rows[first.start])
    if len(runs) == 1:
        return facts
    others = [
        (rows[run.start], reader.read(run.cells, rows[run.start]))
        for run in runs
        if run.cells is not first.cells
    ]
    return agreed(order_id, [(rows[first.start], facts), *others]) if others else facts
