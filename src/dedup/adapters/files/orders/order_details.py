"""Decides which further columns are order data."""

from collections.abc import Collection, Sequence

from dedup.adapters.files import cells
from dedup.adapters.files.orders.order_rows import ORDER_COLUMNS, Run
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.tables.table import Batch
from dedup.domain.errors import BadInput
from dedup.domain.privacy.columns import Subject
from dedup.domain.privacy.order_data import ColumnFilter, ColumnSample

# Row counters: in a file of one-person orders they would pass for order data.
_COUNTERS = frozenset({"lp", "no", "nr", "row", "index", "unnamed0"})


class OrderDetails:
    def __init__(
        self, further: Collection[str], wanted: Collection[str] | None, also: Collection[str]
    ) -> None:
        """Keep the `wanted` columns whole, or else what is recognised. `also` are kept anyway."""
        self._asked_for = wanted is not None
        keys = {cells.keyword(name): name for name in (*also, *(wanted or ()))}
        # The key in `details`, by the column's name in the file.
        self.columns = {name: key for name in further if (key := keys.get(cells.keyword(name)))}
        self._samples = {
            name: ColumnSample(name)
            for name in further
            if not (self._asked_for or name in self.columns or cells.keyword(name) in _COUNTERS)
        }
        for name, sample in self._samples.items():
            if sample.subject is not Subject.PERSONAL:
                self.columns[name] = name
        self._filters: dict[str, ColumnFilter] = {}

    def learn(self, batch: Batch, header: Header) -> None:
        order_ids = batch.column(header.known["order_id"])
        for name in self._samples.keys() & self.columns:
            pairs = dict.fromkeys(zip(order_ids, batch.column(header.further[name]), strict=True))
            self._samples[name].add((order_id, cells.filled(str(cell))) for order_id, cell in pairs)

    def settle(self) -> list[str]:
        """Judge the columns once the whole file is seen. Name those that lose any value."""
        samples, self._samples = self._samples, {}
        self._filters = {name: sample.filter() for name, sample in samples.items()}
        return [name for name, sample in samples.items() if sample.loses_anything()]

    def varying_in(self, batch: Batch, header: Header) -> set[str]:
        """Name the columns that vary within an order. Like a seat number, they are about people."""
        varying, order_ids = set[str](), batch.column(header.known["order_id"])
        for name, key in self.columns.items():
            first: dict[str, tuple[int, str]] = {}
            values = map(cells.filled, map(str, batch.column(header.further[name])))
            for order_id, row, value in zip(order_ids, batch.rows, values, strict=True):
                if value and (earlier := first.setdefault(order_id, (row, value)))[1] != value:
                    if self._asked_for:
                        raise BadInput(
                            f"rows {earlier[0]} and {row} give one order a different {key}. "
                            "Make them agree, or leave it out of the order columns."
                        )
                    varying.add(name)
                    break
        return varying

    def leave_out(self, names: Collection[str]) -> None:
        self.columns = {name: key for name, key in self.columns.items() if name not in names}

    def of(self, runs: Sequence[Run]) -> dict[str, str]:
        if not self.columns:
            return {}
        return {
            key: value
            for at, (name, key) in enumerate(self.columns.items(), len(ORDER_COLUMNS))
            for run in runs
            if (value := cells.filled(str(run.cells[at])))
            and (name not in self._filters or self._filters[name](value))
        }
