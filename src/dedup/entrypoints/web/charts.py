"""Geometry for the report's SVG. Widths are percentages, so text keeps its size on a phone."""

from collections.abc import Sequence
from typing import NamedTuple

from dedup.application.ports.reporting import Year

_MOST_COLUMNS = 8
_BASELINE, _TALLEST = 200, 176


class StackedBar(NamedTuple):
    """New customers, with the returning ones stacked on them."""

    year: Year
    x: float
    width: float
    new_top: float
    top: float
    baseline: int = _BASELINE


def year_columns(years: Sequence[Year]) -> list[StackedBar]:
    """The latest years; the table beside the chart has them all."""
    years = years[-_MOST_COLUMNS:]
    scale = _TALLEST / max([1, *(year.customers for year in years)])
    step = 100 / max(len(years), 1)
    width = min(step * 0.64, 16)
    return [
        StackedBar(
            year,
            x=round(step * at + (step - width) / 2, 2),
            width=round(width, 2),
            # One who came twice in their first year is both, and is drawn as returning.
            new_top=round(_BASELINE - (year.customers - year.returning_customers) * scale, 1),
            top=round(_BASELINE - year.customers * scale, 1),
        )
        for at, year in enumerate(years)
    ]
