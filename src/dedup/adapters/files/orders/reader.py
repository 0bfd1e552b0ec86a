"""Reads an order file of any size in little memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from dedup.adapters.files import cells
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.chunk_orders import ChunkReader
from dedup.adapters.files.orders.chunks import Chunks
from dedup.adapters.files.orders.codes import FileCodes
from dedup.adapters.files.orders.columns import Columns
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.orders.order_details import OrderDetails
from dedup.adapters.files.orders.order_people import ShortYears
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch, open_table
from dedup.adapters.workspace.local import LocalWorkspace
from dedup.application.ports.workspace import Workspace
from dedup.application.summary import ColumnUse
from dedup.domain.model.orders import IncomingOrder
from dedup.domain.normalisation.amounts import Amounts
from dedup.domain.normalisation.dates import Dates
from dedup.domain.normalisation.identifiers import Identifiers

T = TypeVar("T")

REQUIRED = ("order_id", "order_person_id", "first_name", "last_name", "gender", "birth_date")

_DEFAULTS = FileOptions()
_BUILT_IN = Identifiers()
# Of a file's time, the part spent on its rows; the rest goes into making orders.
_ROWS_SHARE = 0.4


def read_file(
    path: Path,
    options: FileOptions,
    identifiers: Identifiers,
    workspace: Workspace,
    pack: Callable[[list[IncomingOrder]], T],
    advance: Callable[[float], None],
    *,
    also: Collection[str] = (),
    report: Callable[[list[ColumnUse]], None] = lambda columns: None,
) -> Iterator[T]:
    """Yield the orders as they first appear, some thousands at a time, as `pack` returns them.

    `BadInput` can come after the last of them. `advance` hears what fraction is done, and
    `report` what became of each column. Those in `also` are kept in any case.
    """

    def excused(header: Header) -> Sequence[str]:
        return IdentifierColumns(header, identifiers).may_replace()

    with open_table(path, REQUIRED, options, excused) as table:
        header, spool = table.header, workspace.spool()
        numbers, chunks = IdentifierColumns(header, identifiers), Chunks(header, spool)
        further = [name for name in header.further if name not in numbers.names]
        details = OrderDetails(further, options.order_columns, also)
        dates = Dates(options.date_format, options.zone, table.day_zero)
        codes, amounts = FileCodes(options), Amounts(options.decimal_mark)
        reader = ChunkReader(path.name, header, numbers, details, dates, amounts, codes)
        columns = Columns(header, codes, details.unnamed)
        for count, batch in enumerate(table.batches, 1):
            _learn(reader, kept := chunks.add(batch))
            columns.learn(kept)
            if count % 50 == 0:
                advance(_ROWS_SHARE * table.fraction_read())
        columns.require_figures_read()
        details.settle()
        if details.columns:
            varying = workspace.run(partial(reader.count_varying, chunk) for chunk in chunks)
            details.note_varying(sum(varying, Counter()))
        report(columns.report(str(path), numbers, details))
        short_years, replaced = ShortYears(), Counter[bool]()
        tasks = (partial(reader.read, chunk, pack) for chunk in chunks)
        for done, (packed, its_short_years, its_replaced) in enumerate(workspace.run(tasks), 1):
            short_years.add(its_short_years)
            replaced += its_replaced
            yield packed
            advance(_ROWS_SHARE + (1 - _ROWS_SHARE) * done / len(chunks))
        spool.close()
        numbers.require_replaced(replaced)
        short_years.require_few()


def read_orders(
    paths: Sequence[Path],
    options: FileOptions = _DEFAULTS,
    advance: Callable[[float], None] = lambda fraction: None,
) -> list[IncomingOrder]:
    """Return all the orders of files that fit in memory."""
    with LocalWorkspace() as workspace:
        files = (read_file(path, options, _BUILT_IN, workspace, list, advance) for path in paths)
        return [order for chunk in chain.from_iterable(files) for order in chunk]


def _learn(reader: ChunkReader, batch: Batch) -> None:
    """Only the whole file can settle 03/04/1985, 1,234, or what a further column holds."""
    known = reader.header.known
    reader.details.learn(batch, reader.header)
    dates = (batch.column(known.get(name)) for name in ("birth_date", "modified_at", "ordered_at"))
    reader.dates.learn(filter(None, map(cells.written, set(chain.from_iterable(dates)))))
    amounts = batch.column(known.get("total_amount")) + batch.column(known.get("person_amount"))
    reader.amounts.learn({cell for cell in amounts if not isinstance(cell, cells.Number)})
