"""Decides which further columns are order data."""

from collections.abc import Collection, Iterable, Sequence

from dedup.adapters.files import cells
from dedup.adapters.files.orders.order_rows import ORDER_COLUMNS, OrderRows, Run
from dedup.domain.errors import BadInput
from dedup.domain.privacy.columns import looks_personal

# Row counters: in a file of one-person orders they would pass for order data.
_COUNTERS = frozenset({"lp", "no", "nr", "row", "index", "unnamed0"})


class OrderDetails:
    def __init__(self, further: Collection[str], wanted: Collection[str] | None) -> None:
        self._asked_for = wanted is not None
        # The key in `details`, by the column's name in the file.
        if wanted is None:
            self.columns = {
                name: name
                for name in further
                if not looks_personal(name) and cells.keyword(name) not in _COUNTERS
            }
        else:
            keys = {cells.keyword(name): name for name in wanted}
            self.columns = {name: key for name in further if (key := keys.get(cells.keyword(name)))}
        self._keys = dict(enumerate(self.columns.values(), len(ORDER_COLUMNS)))

    def drop_varying(self, collected: OrderRows) -> None:
        """A column that varies within any order, such as a seat number, is about people."""
        for position, key in list(self._keys.items()):
            for runs in collected.runs.values():
                if len(runs) > 1 and len(values := _values(runs, position)) > 1:
                    if self._asked_for:
                        first, second, *_ = (collected.rows[run.start] for run in values.values())
                        raise BadInput(
                            f"rows {first} and {second} give one order a different {key}. "
                            "Make them agree, or leave it out of the order columns."
                        )
                    del self._keys[position]
                    break

    def of(self, runs: Sequence[Run]) -> dict[str, str]:
        if not self._keys:
            return {}
        return {key: value for at, key in self._keys.items() for value in _values(runs, at)}


def _values(runs: Iterable[Run], position: int) -> dict[str, Run]:
    """Each distinct value in the column, with the first run that has it."""
    values: dict[str, Run] = {}
    for run in runs:
        if value := cells.filled(str(run.cells[position])):
            values.setdefault(value, run)
    return values
