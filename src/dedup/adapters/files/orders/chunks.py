"""Divides a table's rows into chunks of whole orders, wherever in the file an order's rows are."""

import pickle
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import groupby

from dedup.adapters.files import cells
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.adapters.files.words import meaning
from dedup.application.ports.workspace import Spool
from dedup.domain.errors import BadInput
from dedup.domain.normalisation.misreadings import Unreadable

# A chunk takes no further order once it has this many rows, or a third as many orders.
ROWS_A_CHUNK = 10_000

_FILLER = re.compile(
    r"\W+|((grand |sub)?total|sum[ay]?|razem|[łl][ąa]cznie|og[óo][łl]em)(:.*)?"
    r"|(generated|exported|wygenerowano|wydrukowano)\W.*",
    re.IGNORECASE,
)


class Chunks:
    """Keeps the rows on a spool, with clean order ids. Orders stay as they first appear."""

    def __init__(self, header: Header, spool: Spool) -> None:
        self._known, self._spool = header.known, spool
        self._id_column = header.name_of("order_id")
        self._chunk_of: dict[str, int] = {}
        self._last = self._orders_in_last = self._rows_in_last = self._rows_held = 0
        self._held: dict[int, tuple[list[int], list[list[str]]]] = defaultdict(lambda: ([], []))

    def __len__(self) -> int:
        return self._last + 1

    def __iter__(self) -> Iterator[list[bytes]]:
        """Yield each chunk in the form that `batch_of` reads."""
        self._spill()
        self._chunk_of.clear()
        return map(self._spool.get, range(len(self)))

    def add(self, batch: Batch) -> Batch:
        """Take some rows, and return those that belong to orders."""
        kept: list[list[str]] = []
        numbers: list[int] = []
        at, stop = self._known["order_id"], 0
        for id_cell, same in groupby(batch.column(at)):
            start, stop = stop, stop + len(list(same))
            own_numbers, own = batch.rows[start:stop], batch.cells[start:stop]
            if order_id := self._order_id(id_cell, own_numbers, own):
                for row in own:
                    row[at] = order_id
                held_numbers, held = self._held[self._chunk_for(order_id, len(own))]
                held_numbers += own_numbers
                held += own
                numbers += own_numbers
                kept += own
        self._rows_held += len(kept)
        if self._rows_held >= 2 * ROWS_A_CHUNK:
            self._spill()
        return Batch(numbers, kept)

    def _chunk_for(self, order_id: str, rows: int) -> int:
        number = self._chunk_of.get(order_id)
        if number is None:
            if max(self._rows_in_last, 3 * self._orders_in_last) >= ROWS_A_CHUNK:
                self._last, self._orders_in_last, self._rows_in_last = len(self), 0, 0
            number = self._chunk_of[order_id] = self._last
            self._orders_in_last += 1
        if number == self._last:
            self._rows_in_last += rows
        return number

    def _spill(self) -> None:
        self._spool.put((number, _pickled(held)) for number, held in self._held.items())
        self._held.clear()
        self._rows_held = 0

    def _order_id(
        self, id_cell: str, numbers: Sequence[int], rows: Sequence[list[str]]
    ) -> str | None:
        """Give None for an empty row, a row of units, or the sum or a note under the table."""
        try:
            order_id = cells.identifier(str(id_cell))
        except Unreadable as error:
            raise BadInput(f"row {numbers[0]}, {self._id_column}: {error}") from None
        if order_id and not _FILLER.fullmatch(order_id):
            return order_id
        batch, known = Batch(numbers, rows), self._known
        columns = (batch.column(known.get(name)) for name in ("first_name", "last_name", "status"))
        for row, first_name, last_name, status in zip(numbers, *columns, strict=True):
            name = f"{cells.name(first_name) or ''}{cells.name(last_name) or ''}"
            if any(map(str.isalpha, name)) or meaning("statuses", status):
                if order_id is None:
                    raise BadInput(
                        f"row {row} has no {self._id_column}. Fill it in, or remove the row."
                    )
                return order_id
        return None


def _pickled(rows: object) -> bytes:
    pickler = pickle.Pickler(file := BytesIO())
    # Noting each cell, in case it comes again, would take five times as long as writing it.
    pickler.fast = True
    pickler.dump(rows)
    return file.getvalue()


def batch_of(chunk: Iterable[bytes]) -> Batch:
    """Return a chunk's rows, in the file's order."""
    numbers, rows = list[int](), list[list[str]]()
    for piece_numbers, piece in map(pickle.loads, chunk):
        numbers += piece_numbers
        rows += piece
    return Batch(numbers, rows)
