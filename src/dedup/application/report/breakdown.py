"""What a report is broken down by: the source, or a column of the orders' data."""

import json
from collections.abc import Iterable
from typing import Final

from dedup.application.ports.reporting import OrderColumns
from dedup.domain.errors import BadInput
from dedup.domain.phrases import phrase

SOURCE: Final = "source"
MOST_VALUES: Final = 10_000
# Tells a column of the orders' data that is itself called "source" from the system of origin.
_COLUMN = "details."
_MOST_NAMED = 30


def values_of(page: OrderColumns, by: str) -> Iterable[str | None]:
    """Give each order's value as text with no spaces around it, or None if it has none."""
    if by == SOURCE:
        return page.sources
    column = by.removeprefix(_COLUMN)
    return (_as_text(details.get(column)) for details in page.details)


def choices(columns: Iterable[str]) -> tuple[str, ...]:
    """Return what to pass as `by` for the source, and for each of these columns."""
    names = (
        _COLUMN + column if column == SOURCE or column.startswith(_COLUMN) else column
        for column in sorted(columns)
    )
    return (SOURCE, *names)


def require_known(by: str, columns: set[str]) -> None:
    if by != SOURCE and by.removeprefix(_COLUMN) not in columns:
        raise BadInput(
            phrase(
                "report_unknown_column",
                "No order's data has the column {by}. The report can be broken down by: {choices}.",
                by=by[:100],
                choices=", ".join(choices(columns)[:_MOST_NAMED]),
            )
        )


def require_few(by: str, values: int) -> None:
    if values > MOST_VALUES:
        raise BadInput(
            phrase(
                "report_too_many_values",
                "The column {by} has over {most} different values. Choose one that groups orders.",
                by=by[:100],
                most=MOST_VALUES,
            )
        )


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return None
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
