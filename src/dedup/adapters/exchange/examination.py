"""What `dedup doctor` finds out about the exchange database."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal

import sqlalchemy as sa

from dedup.adapters.exchange.mapping import Exchange, MappedTable, SourceView
from dedup.adapters.exchange.order_data import samples_of
from dedup.adapters.exchange.reader import OrderReader
from dedup.application.ports.diagnostics import Finding
from dedup.domain.codes import folded, meanings
from dedup.domain.errors import DedupError
from dedup.domain.model.orders import UnreadableOrder

# A column with more values than this holds no codes, and may hold names: they are not shown.
_MOST_CODES = 20
_SAMPLE = 1000
_CODE_COLUMNS: dict[str, tuple[str, Literal["warning", "error"], str]] = {
    "status": ("statuses", "error", "Those orders become dead letters"),
    "role": ("roles", "error", "Those orders become dead letters"),
    "gender": ("genders", "warning", "Those people may be skipped"),
}


def examine(exchange: Exchange) -> list[Finding]:
    source = exchange.setting
    try:
        has_items = exchange.at_one_instant(SourceView.has_items)
    except DedupError as error:
        return [Finding("error", source, str(error))]
    findings = [Finding("ok", source, f"Connected to the {exchange.database.name}.")]
    for section in ("orders", "persons", "items") if has_items else ("orders", "persons"):
        findings += _apart(exchange, f"{source}.{section}", partial(_examine_table, section))
    if not has_items:
        findings.append(
            Finding("ok", f"{source}.items", "No table of items; orders go without them.")
        )
    if all(finding.level != "error" for finding in findings):
        findings += _apart(exchange, source, _try_reading)
    return findings


def _apart(
    exchange: Exchange, subject: str, look: Callable[[SourceView], Iterable[Finding]]
) -> list[Finding]:
    """Look in a transaction of its own, so that one run shows what is wrong with every table."""
    findings: list[Finding] = []

    def collect(snapshot: SourceView) -> None:
        findings.clear()
        findings.extend(look(snapshot))

    try:
        exchange.at_one_instant(collect)
    except DedupError as error:
        findings.append(Finding("error", subject, str(error)))
    return findings


def _examine_table(section: str, snapshot: SourceView) -> Iterator[Finding]:
    table = snapshot.table(section)
    name = table.sql.fullname if isinstance(table.sql, sa.TableClause) else table.sql.name
    used = [column.sql for column in (*table.columns.values(), *table.copied)]
    snapshot.dialect.fetch(sa.select(*used).limit(0))
    lacking = f" It has no {', '.join(table.absent)}." if table.absent else ""
    yield Finding("ok", table.setting, f"{name} fits the settings.{lacking}")
    if read := [name for name in snapshot.exchange.identifiers.readable if name in table.columns]:
        listed = ", ".join(map(table.describe, read))
        yield Finding("ok", table.setting, f"Identifiers are read from {listed}.")
    yield from _fields_and_unread(table, name)
    yield from _order_data(snapshot.exchange, table, name)
    # Before the scans, which a missing index may make too slow to finish.
    yield from _missing_indexes(table)
    for field in _CODE_COLUMNS:
        if field in table.columns:
            yield from _unmapped_codes(snapshot.exchange, table, field)
    if isinstance(table.sql, sa.TableClause):
        if snapshot.dialect.may_write(table.sql):
            yield Finding(
                "warning",
                table.setting,
                f"The role can write to {name}. Connect with one that can only SELECT.",
            )
        if not snapshot.dialect.has_transactions(table.sql):
            yield Finding(
                "warning",
                f"{table.setting}.table",
                f"The storage engine of {name} has no transactions, so an order may be read in "
                "the middle of an edit. Convert the table to InnoDB, or write modified_at last.",
            )


def _fields_and_unread(table: MappedTable, name: str) -> Iterator[Finding]:
    read = (
        field if column.name == field else f"{column.name} as {field}"
        for field, column in table.columns.items()
    )
    yield Finding("ok", table.setting, f"Fields read from {name}: {', '.join(read)}.")
    if table.unread:
        why = "as they are no field, or the settings leave them out"
        yield Finding(
            "ok", table.setting, f"Not read from {name}, {why}: {', '.join(table.unread)}."
        )


def _order_data(exchange: Exchange, table: MappedTable, name: str) -> Iterator[Finding]:
    samples, _ = samples_of(exchange, table, table.filtered)
    left_out = [column for column, sample in samples.items() if sample.loses_anything()]
    if whole := [column.name for column in table.copied if column.name not in left_out]:
        yield Finding("ok", table.setting, f"Copied to analytics from {name}: {', '.join(whole)}.")
    if left_out:
        yield Finding(
            "ok",
            f"{table.setting}.copy",
            f"Left out of {name}, whole or in part, as no amounts, dates or catalogue data: "
            f"{', '.join(left_out)}. To keep one, list it in {table.setting}.copy.",
        )


def _unmapped_codes(exchange: Exchange, table: MappedTable, field: str) -> Iterator[Finding]:
    section, level, effect = _CODE_COLUMNS[field]
    known, setting = meanings(getattr(exchange.layout, section)), f"{exchange.setting}.{section}"
    query = sa.select(table.as_text(field)).distinct().limit(len(known) + 10 * _MOST_CODES)
    found = {(value or "").strip() for (value,) in table.dialect.fetch(query).rows}
    # An empty role is a passenger, and an empty gender is simply missing.
    unknown = sorted(v for v in found if folded(v) not in known and (v or field == "status"))
    if len(unknown) > _MOST_CODES:
        yield Finding(
            level,
            f"{table.setting}.{field}",
            f"{table.describe(field)} holds over {_MOST_CODES} values that are not mapped. "
            f"Check that {table.setting}.{field} names the right column.",
        )
    elif unknown:
        listed = ", ".join(repr(value[:40]) for value in unknown)
        yield Finding(
            level,
            setting,
            f"{table.describe(field)} holds values that are not mapped: {listed}. "
            f"{effect}; add the values to {setting}.",
        )


def _missing_indexes(table: MappedTable) -> Iterator[Finding]:
    for field, when in (("modified_at", "every poll"), ("order_id", "every look-up")):
        if (column := table.columns.get(field)) is None:
            continue
        read = [*table.columns.values(), *table.copied] if column is table.key else [table.key]
        if not table.dialect.is_indexed(column, read):
            remedy = (
                "Pass an indexed column through, and index what the joins and subqueries look up."
                if isinstance(table.sql, sa.Subquery)
                else f"Create one on ({', '.join(dict.fromkeys((column.name, table.key.name)))})."
            )
            yield Finding(
                "warning",
                f"{table.setting}.{field}",
                f"No index serves {table.describe(field)}, so {when} reads a whole table. {remedy}",
            )


def _try_reading(snapshot: SourceView) -> Iterator[Finding]:
    table, source = snapshot.tables().orders, snapshot.exchange.setting
    query = sa.select(table.as_text("order_id")).where(table.key.sql.is_not(None)).limit(_SAMPLE)
    ids = {order_id for (order_id,) in snapshot.dialect.fetch(query).rows}
    orders = OrderReader(snapshot, ids).read()
    if bad := [order for order in orders if isinstance(order, UnreadableOrder)]:
        yield Finding(
            "error" if len(bad) == len(orders) else "warning",
            source,
            f"{len(bad)} of {len(orders)} sampled orders cannot be read. "
            f"Order {bad[0].id}: {bad[0].cause}",
        )
    else:
        yield Finding("ok", source, f"Read a sample of {len(orders)} orders.")
