"""Judges a source's further columns by their names, and by the first orders' values."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from dedup.adapters.exchange.columns import Column, Kind
from dedup.adapters.exchange.mapping import Exchange, MappedTable
from dedup.adapters.sql.failures import explaining_failures
from dedup.domain.errors import Refused
from dedup.domain.privacy.columns import Subject
from dedup.domain.privacy.order_data import ColumnFilter, ColumnSample

# Always the first rows, so that every runner comes to the same answer, and goes on doing so.
SAMPLE_ROWS = 2_000


def filters_of(exchange: Exchange, table: MappedTable) -> dict[str, ColumnFilter]:
    """Return the filter of each column that no setting names."""
    filters, unsettled = {}, []
    for column in table.filtered:
        sample = _empty_sample(table, column)
        if settled := exchange.filters.get((table.setting, column.name)):
            filters[column.name] = settled
        elif sample.subject in (Subject.UNKNOWN, Subject.CATALOGUE) and column.kind in (
            Kind.TEXT,
            Kind.OTHER,
        ):
            unsettled.append(column)
        else:
            filters[column.name] = sample.filter()
    samples, is_full = samples_of(exchange, table, unsettled)
    for name, sample in samples.items():
        filters[name] = sample.filter()
        if is_full:
            exchange.filters[table.setting, name] = filters[name]
    return filters


def samples_of(
    exchange: Exchange, table: MappedTable, columns: Sequence[Column]
) -> tuple[dict[str, ColumnSample], bool]:
    """Sample some columns, and say whether the table had enough rows for a full sample."""
    if not columns:
        return {}, False
    dialect = table.dialect
    texts = (dialect.text(column).label(None) for column in columns)
    query = sa.select(table.as_text("order_id"), *texts).order_by(dialect.sort_key(table.key))
    rows: Sequence[Sequence[Any]] = ()
    # A row on which a view fails must spoil only its own order.
    with (
        suppress(Refused),
        explaining_failures(exchange.database.name),
        dialect.connection.begin_nested(),
    ):
        rows = dialect.fetch(query.limit(SAMPLE_ROWS)).rows
    samples = {column.name: _empty_sample(table, column) for column in columns}
    for at, sample in enumerate(samples.values(), 1):
        sample.add((row[0], row[at]) for row in rows)
    return samples, len(rows) == SAMPLE_ROWS


def _empty_sample(table: MappedTable, column: Column) -> ColumnSample:
    return ColumnSample(column.name, on_item="item_id" in table.columns)
