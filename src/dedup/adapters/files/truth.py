"""Reads who is really who, to score the matching against."""

from pathlib import Path

from dedup.adapters.files import cells
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.tables.table import open_table
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import LinkKey

_COLUMNS = ("order_id", "order_person_id", "truth_id")
_DEFAULTS = FileOptions()


def read_truth(path: Path, options: FileOptions = _DEFAULTS) -> dict[LinkKey, str]:
    """Return each link's `truth_id`, but for rows that have none or are tagged `incomplete`."""
    truth: dict[LinkKey, str] = {}
    with open_table(path, _COLUMNS, options) as table:
        known, tags_at = table.header.known, table.header.further.get("tags")
        for batch in table.batches:
            columns = (batch.read(name, known[name], _identifier) for name in _COLUMNS)
            tags = batch.column(tags_at)
            for row, tagged, order, person, label in zip(batch.rows, tags, *columns, strict=True):
                if not label or "incomplete" in tagged.split():
                    continue
                if not order or not person:
                    raise BadInput(f"row {row} has no order_id or order_person_id. Fill it in.")
                if truth.setdefault(LinkKey(order, person), label) != label:
                    raise BadInput(f"row {row} gives a person a second truth_id. Remove one.")
    return truth


def _identifier(cell: str) -> str | None:
    return cells.identifier(str(cell))
