"""Says what became of each column, and refuses to leave one unread that changes the figures."""

from collections.abc import Callable, Collection, Iterator

from dedup.adapters.files import cells
from dedup.adapters.files.orders.codes import FileCodes, says_cancelled
from dedup.adapters.files.orders.identifier_columns import IdentifierColumns
from dedup.adapters.files.orders.order_details import OrderDetails
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.adapters.files.words import has_only, has_word
from dedup.application.summary import LEFT_OUT, ColumnUse
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import CANCELLED
from dedup.domain.normalisation.amounts import is_usual_currency

# A column with more values than this holds no codes, and may hold names: they are not shown.
_MOST_CODES = 20
_FLAG_OF = {"status": "status", "person_status": "status", "role": "role", "gender": "gender"}
_EXAMPLE = {"status": "sold", "role": "passenger", "gender": "female"}


class Columns:
    """Learns the first few values of each column that holds codes, or is no field."""

    def __init__(self, header: Header, codes: FileCodes, further: Collection[str]) -> None:
        """`further` are the columns that are no field, and of which the user has said nothing."""
        self._header, self._codes = header, codes
        self._further = {name: header.further[name] for name in further}
        coded = [header.known[field] for field in _FLAG_OF if field in header.known]
        self._values = {at: set[str]() for at in (*coded, *self._further.values())}
        # Those that say "cancelled" on a row which is not read as cancelled.
        self._cancels_more: set[str] = set()

    def learn(self, batch: Batch) -> None:
        for at, values in self._values.items():
            if len(values) <= _MOST_CODES:
                values.update(filter(None, map(cells.filled, map(str, set(batch.column(at))))))
        known = self._header.known
        for name, at in self._further.items():
            if name in self._cancels_more or not (says := self._ways_to_cancel(name, batch)):
                continue
            read = (known.get(field) for field in ("status", "person_status", "cancelled"))
            rows = set(zip(*map(batch.column, (at, *read)), strict=True))
            if any(cell in says and not self._is_cancelled(*rest) for cell, *rest in rows):
                self._cancels_more.add(name)

    def require_figures_read(self) -> None:
        """Refuse the file if a column seems to be a field that is unread and changes figures."""
        doubts = [
            f'column "{name}" looks like {what}, and is not read. Give --column "{field}={name}", '
            f'or --leave-out "{name}" if it is something else.'
            for name, at in self._further.items()
            if self._values[at]
            for field, what in list(self._suspicions(name, self._values[at]))[:1]
        ]
        if doubts:
            raise BadInput(" Also, ".join(doubts))

    def report(self, file: str, numbers: IdentifierColumns, data: OrderDetails) -> list[ColumnUse]:
        header = self._header
        uses = {at: (LEFT_OUT, why) for at, why in header.left_out.items()}
        uses |= {at: data.use_of(name) for name, at in header.further.items()}
        for field, first in header.known.items():
            note = self._unknown_words(field, first)
            uses |= dict.fromkeys((first, *header.more.get(field, ())), (field, note))
        uses |= numbers.uses()
        return [
            ColumnUse(file, name or f"column {at + 1}", *uses[at])
            for at, name in enumerate(map(cells.written, header.cells))
            # A separator after every row makes no column.
            if name or any(map(cells.written, header.cells[at:]))
        ]

    def _ways_to_cancel(self, name: str, batch: Batch) -> set[str]:
        """Return those of a column's cells that seem to cancel their order."""
        at = self._further[name]
        if _is_named_as(name, "cancellation"):
            filled = (cell for cell in set(batch.column(at)) if cell.strip(" 0.,"))
            return {cell for cell in filled if says_cancelled(cell) is not False}
        if len(self._values[at]) > _MOST_CODES or has_word(name, "elsewhere"):
            return set()
        return set(filter(self._cancels, set(batch.column(at))))

    def _cancels(self, cell: str) -> bool:
        """Recognise `refunded`, and `Anulowana przez klienta`."""
        words = cell.split()
        return 0 < len(words) <= 4 and CANCELLED in map(self._codes.status, (cell, words[0]))

    def _is_cancelled(self, status: str, person_status: str, cancelled: str) -> bool:
        statuses = map(self._codes.status, (status, person_status))
        return CANCELLED in statuses or bool(says_cancelled(cancelled))

    def _suspicions(self, name: str, values: set[str]) -> Iterator[tuple[str, str]]:
        known = self._header.known
        has_status = "status" in known or "person_status" in known
        cancels = name in self._cancels_more
        if cancels and _is_named_as(name, "cancellation"):
            if not (has_status and _is_about_money(name, values)):
                yield "cancelled", "a cancellation"
        elif cancels and has_status and _mostly(self._codes.status, values):
            yield "cancelled", "a cancellation"
        elif not has_status and (
            cancels or _is_named_as(name, "status") or _mostly(self._codes.status, values)
        ):
            yield "status", "the order's status"
        if "currency" not in known and (
            (has_word(name, "currency") and not _is_about_money(name, values))
            or _mostly(is_usual_currency, values)
        ):
            yield "currency", "the currency"
        if "ordered_at" not in known and _is_named_as_order_date(name):
            yield "ordered_at", "the order's date"

    def _unknown_words(self, field: str, at: int) -> str:
        if (flag := _FLAG_OF.get(field)) is None:
            return ""
        unknown = sorted(word for word in self._values[at] if not getattr(self._codes, flag)(word))
        if not unknown:
            return ""
        if len(self._values[at]) > _MOST_CODES:
            return f"over {_MOST_CODES} different words. Is it the right column?"
        listed = ", ".join(f'"{word[:40]}"' for word in unknown)
        return f'unknown words: {listed}. Map each, as in --{flag} "{_EXAMPLE[flag]}=WORD"'


def _is_named_as(header: str, kind: str) -> bool:
    return has_word(header, kind) and not has_word(header, "elsewhere")


def _is_named_as_order_date(header: str) -> bool:
    if _is_named_as(header, "date") and has_word(header, "ordering"):
        return not has_word(header, "cancellation")
    return (has_word(header, "date") or has_word(header, "ordered")) and has_only(
        header, "date", "ordered"
    )


def _is_about_money(header: str, values: set[str]) -> bool:
    """Tell a partial refund or an exchange rate by its figures."""
    return has_word(header, "money") and all(any(map(str.isdigit, value)) for value in values)


def _mostly(fits: Callable[[str], object], values: set[str]) -> bool:
    return 2 * sum(map(bool, map(fits, values))) >= len(values)
