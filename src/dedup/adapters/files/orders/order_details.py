"""Decides which further columns are order data."""

from collections import Counter
from collections.abc import Collection, Sequence

from dedup.adapters.files import cells
from dedup.adapters.files.orders.order_rows import ORDER_COLUMNS, Run
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.adapters.files.words import has_word
from dedup.application.summary import LEFT_OUT, ORDER_DATA
from dedup.domain.errors import BadInput
from dedup.domain.privacy.columns import Subject
from dedup.domain.privacy.order_data import SEVERAL_ORDERS, ColumnFilter, ColumnSample

# Row counters: in a file of one-person orders they would pass for order data.
_COUNTERS = frozenset({"lp", "no", "nr", "row", "index", "unnamed0"})
FREE_TEXT = "free text is kept only for files.order_columns"


class OrderDetails:
    def __init__(
        self, further: Collection[str], wanted: Collection[str] | None, also: Collection[str]
    ) -> None:
        """Keep the `wanted` columns whole, or else what is recognised. `also` are kept anyway."""
        self._asked_for = wanted is not None
        keys = {cells.keyword(name): name for name in (*also, *(wanted or ()))}
        # The key in `details`, by the column's name in the file.
        self.columns = {name: key for name in further if (key := keys.get(cells.keyword(name)))}
        # The columns of which the user has said nothing.
        self.unnamed = [name for name in further if name not in self.columns]
        self._samples = {
            name: ColumnSample(name)
            for name in further
            if not (self._asked_for or name in self.columns or cells.keyword(name) in _COUNTERS)
        }
        for name, sample in self._samples.items():
            if sample.subject is not Subject.PERSONAL:
                self.columns[name] = name
        self._filters: dict[str, ColumnFilter] = {}
        # Why a column is left out, and why only some of one is kept.
        self._left_out: dict[str, str] = {}
        self._notes: dict[str, str] = {}

    def learn(self, batch: Batch, header: Header) -> None:
        order_ids = batch.column(header.known["order_id"])
        for name in self._samples.keys() & self.columns:
            pairs = dict.fromkeys(zip(order_ids, batch.column(header.further[name]), strict=True))
            self._samples[name].add((order_id, cells.filled(str(cell))) for order_id, cell in pairs)

    def settle(self) -> None:
        """Judge the columns once the whole file is seen."""
        samples, self._samples = self._samples, {}
        self._filters = {name: sample.filter() for name, sample in samples.items()}
        for name, sample in samples.items():
            if sample.subject is Subject.PERSONAL:
                self._left_out[name] = f"personal; {FREE_TEXT}"
            elif sample.loses_anything():
                notes = self._notes if sample.keeps_anything() else self._left_out
                notes[name] = FREE_TEXT
            elif not sample.keeps_anything():
                self._left_out[name] = "empty"

    def count_varying(self, batch: Batch, header: Header) -> Counter[tuple[str, bool]]:
        """Count the orders that fill a column on several rows, by whether those rows differ."""
        counts, order_ids = Counter[tuple[str, bool]](), batch.column(header.known["order_id"])
        for name, key in self.columns.items():
            first: dict[str, tuple[int, str]] = {}
            differs: dict[str, bool] = {}
            values = map(cells.filled, map(str, batch.column(header.further[name])))
            for order_id, row, value in zip(order_ids, batch.rows, values, strict=True):
                if value and (earlier := first.setdefault(order_id, (row, value)))[0] != row:
                    same = earlier[1] == value or _are_alike(earlier[1], value)
                    differs[order_id] = differs.get(order_id) or not same
                    if self._asked_for and not same:
                        raise BadInput(
                            f"rows {earlier[0]} and {row} give one order a different {key}. "
                            "Make them agree, or leave it out of the order columns."
                        )
            counts.update((name, differ) for differ in differs.values())
        return counts

    def note_varying(self, counts: Counter[tuple[str, bool]]) -> None:
        """A column that varies within most orders is about people, as a seat number is."""
        for name in list(self.columns):
            if (varying := counts[name, True]) >= SEVERAL_ORDERS and varying > counts[name, False]:
                self._left_out[name] = "differs between the people of most orders"
                del self.columns[name]
            elif varying:
                note = f"not kept for orders whose rows differ in it ({varying:,})"
                self._notes[name] = "; ".join(filter(None, (note, self._notes.get(name))))

    def use_of(self, name: str) -> tuple[str, str]:
        """Say what became of a column, and why."""
        if name in self.columns and name not in self._left_out:
            return ORDER_DATA, self._notes.get(name, "")
        for field in ("phone", "email"):
            if has_word(name, field):
                return LEFT_OUT, f'if it is the person\'s own, give --column "{field}={name}"'
        automatic = "not in files.order_columns" if self._asked_for else "counts rows"
        return LEFT_OUT, self._left_out.get(name, automatic)

    def of(self, runs: Sequence[Run]) -> dict[str, str]:
        details = {}
        for at, (name, key) in enumerate(self.columns.items(), len(ORDER_COLUMNS)):
            values = [value for run in runs if (value := cells.filled(str(run.cells[at])))]
            if not values or not all(_are_alike(values[0], other) for other in values[1:]):
                continue
            # The same spelling wins whatever the rows' order: `Egipt` before `egipt`.
            value = min(values, key=lambda text: (not text.istitle(), text))
            if name not in self._filters or self._filters[name](value):
                details[key] = value
        return details


def _are_alike(a: str, b: str) -> bool:
    return a.casefold().split() == b.casefold().split()
