"""Any accepted file as a header and numbered rows of text."""

import gzip
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import attrs
from more_itertools import chunked

from dedup.adapters.files import limits
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.tables.csv_rows import csv_rows
from dedup.adapters.files.tables.header import SEARCHED_ROWS, Excused, Header, Naming
from dedup.adapters.files.tables.jsonl_rows import jsonl_keys, jsonl_rows
from dedup.adapters.files.tables.lines import read_lines
from dedup.domain.errors import BadInput
from dedup.domain.normalisation.misreadings import Unreadable

_T = TypeVar("_T")

# Small enough to stay in the processor's cache while each column is worked through.
_BATCH = 200
_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_USUAL_DAY_ZERO = date(1899, 12, 30)


@attrs.frozen
class Batch:
    """Some rows of cells. `rows` has their numbers as a spreadsheet shows them."""

    rows: Sequence[int]
    cells: Sequence[list[str]]

    def column(self, position: int | None) -> list[str]:
        """Return a column's cells. One that the file lacks is empty."""
        if position is None:
            return [""] * len(self.rows)
        return list(map(itemgetter(position), self.cells))

    def read(self, name: str, position: int | None, parse: Callable[[str], _T]) -> list[_T]:
        """Parse a column in which one unreadable cell refuses the file."""
        values: list[_T] = []
        try:
            values.extend(map(parse, self.column(position)))
        except Unreadable as error:
            raise BadInput(f"row {self.rows[len(values)]}, {name}: {error}") from None
        return values


@attrs.frozen
class Table:
    header: Header
    batches: Iterator[Batch]
    fraction_read: Callable[[], float]
    # The day from which its day numbers count.
    day_zero: date


@contextmanager
def open_table(
    path: Path, required: Collection[str], options: FileOptions, excused: Excused = lambda _: ()
) -> Iterator[Table]:
    """Open a file of any format. A `BadInput` raised inside the block gains the file's name."""
    naming = Naming(required, options.columns, options.leave_out, excused)
    try:
        if path.exists() and not path.is_file():
            raise BadInput("it is a folder or a pipe. Name a file.")
        size = path.stat().st_size
        limits.check_size(size, size)
        with path.open("rb") as file:
            stream = _unpacked(file, size)
            if _starts_with(stream, _ZIP):
                header, batches, day_zero = _read_workbook(stream, size, naming, options)
            else:
                header, batches = _read_text(stream, naming, options)
                day_zero = _USUAL_DAY_ZERO
            yield Table(header, batches, lambda: file.tell() / size, day_zero)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error.__cause__
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput(f"{path}: the gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path and its permissions.") from None


def _starts_with(stream: BinaryIO, signature: bytes) -> bool:
    stream.seek(0)
    start = stream.read(len(signature))
    stream.seek(0)
    return start == signature


def _unpacked(file: BinaryIO, size: int) -> BinaryIO:
    if not _starts_with(file, _GZIP):
        return file
    stream = gzip.GzipFile(fileobj=file)
    # Gzip's own record of the size wraps at 4 GB, so count before anything is kept in memory.
    while stream.read(1 << 20):
        limits.check_size(size, stream.tell())
    return cast(BinaryIO, stream)


def _read_workbook(
    stream: BinaryIO, size: int, naming: Naming, options: FileOptions
) -> tuple[Header, Iterator[Batch], date]:
    # openpyxl is slow to import.
    from dedup.adapters.files.tables.xlsx_rows import Workbook, under_header

    book = Workbook(stream, size)
    header, rows = _below_header(book.rows(options.sheet, naming), naming)
    batches = _batches(under_header(rows, header), header.row + 1, header, fewest_cells=0)
    return header, batches, book.day_zero


def _read_text(
    stream: BinaryIO, naming: Naming, options: FileOptions
) -> tuple[Header, Iterator[Batch]]:
    if _starts_with(stream, _OLD_OFFICE):
        raise BadInput("it is an old XLS workbook, or has a password. Save it as XLSX or CSV.")
    if _is_json(read_lines(stream, options.encoding)):
        keys = jsonl_keys(read_lines(stream, options.encoding))
        header = naming.find_header([keys])
        rows = jsonl_rows(read_lines(stream, options.encoding), keys)
        return header, _batches(rows, 1, header, fewest_cells=0)
    rows = csv_rows(read_lines(stream, options.encoding), naming)
    header, rows = _below_header(rows, naming)
    # Text may leave out empty cells at a row's end, but a row without required ones was cut off.
    fewest = max(header.known.get(name, 0) for name in naming.required) + 1
    return header, _batches(rows, header.row + 1, header, fewest)


def _below_header(rows: Iterator[list[str]], naming: Naming) -> tuple[Header, Iterator[list[str]]]:
    top = list(islice(rows, SEARCHED_ROWS))
    header = naming.find_header(top)
    return header, chain(top[header.row :], rows)


def _is_json(lines: Iterator[str]) -> bool:
    return any(line.lstrip("[ \t").startswith(('{"', '{ "', "{\n")) for line in islice(lines, 5))


def _batches(
    rows: Iterator[list[str]], first: int, header: Header, fewest_cells: int
) -> Iterator[Batch]:
    width = len(header.cells)
    for batch in chunked(rows, _BATCH):
        numbers: Sequence[int] = range(first, first + len(batch))
        first += len(batch)
        if first > limits.MAX_ROWS:
            raise BadInput(f"it has over {limits.MAX_ROWS:,} rows. Split it between orders.")
        # Joining files repeats the header.
        if set(map(len, batch)) != {width} or header.cells in batch:
            kept = {
                number: row
                for number, row in zip(numbers, batch, strict=True)
                if row != header.cells and any(map(str.strip, row))
            }
            _check_lengths(kept, width, fewest_cells)
            numbers, batch = list(kept), [(row + [""] * width)[:width] for row in kept.values()]
        if batch:
            yield Batch(numbers, batch)


def _check_lengths(rows: dict[int, list[str]], width: int, fewest_cells: int) -> None:
    # A separator after every row is harmless. In some rows only, it has shifted their cells.
    all_alike = len(set(map(len, rows.values()))) == 1
    for number, row in rows.items():
        if len(row) < fewest_cells:
            raise BadInput(
                f"row {number} has only {len(row)} of the header's {width} cells. "
                "Complete or remove it; if it is the last, the file may be cut short."
            )
        if len(row) > width and (not all_alike or any(map(str.strip, row[width:]))):
            raise BadInput(
                f"row {number} has {len(row)} cells, but the header has {width}. "
                "Put quotes round a value that holds the separator, or name the column."
            )
