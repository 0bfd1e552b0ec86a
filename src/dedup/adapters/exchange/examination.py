"""What `dedup doctor` finds out about the exchange database."""

from collections.abc import Iterator
from typing import Literal

import sqlalchemy as sa

from dedup.adapters.exchange import keys
from dedup.adapters.exchange.layout import SourceLayout, folded, meanings
from dedup.adapters.exchange.mapping import MappedTable, has_items, map_table
from dedup.adapters.exchange.reader import OrderReader
from dedup.adapters.sql.bulk import fetch_rows, quoted_name
from dedup.adapters.sql.database import Database
from dedup.adapters.values.personal_columns import looks_personal
from dedup.application.ports.diagnostics import Finding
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
_CAN_WRITE = sa.text(
    "SELECT has_table_privilege(:name, 'INSERT, UPDATE, DELETE, TRUNCATE')"
    " OR has_any_column_privilege(:name, 'INSERT, UPDATE')"
)


def examine(database: Database, layout: SourceLayout) -> list[Finding]:
    findings = []
    try:
        with database.reading() as connection:
            sections = ["orders", "persons", *(["items"] if has_items(connection, layout) else [])]
    except DedupError as error:
        return [Finding("error", "source", str(error))]
    findings.append(Finding("ok", "source", f"Connected to the {database.name}."))
    for section in sections:
        # A transaction each, so that one run shows what is wrong with every table.
        try:
            with database.reading() as connection:
                table = map_table(connection, layout, section)
                findings.extend(_examine_table(connection, layout, table))
        except DedupError as error:
            findings.append(Finding("error", f"source.{section}", str(error)))
    if "items" not in sections:
        findings.append(Finding("ok", "source.items", "No table of items; orders go without them."))
    if all(finding.level != "error" for finding in findings):
        try:
            with database.reading() as connection:
                findings.append(_try_reading(connection, layout))
        except DedupError as error:
            findings.append(Finding("error", "source", str(error)))
    return findings


def _examine_table(
    connection: sa.Connection, layout: SourceLayout, table: MappedTable
) -> Iterator[Finding]:
    name = table.sql.fullname
    used = [table.sql.c[column.name] for column in (*table.columns.values(), *table.copied)]
    connection.execute(sa.select(*used).limit(0))
    lacking = f" It has no {', '.join(table.absent)}." if table.absent else ""
    yield Finding("ok", table.setting, f"{name} fits the settings.{lacking}")
    if table.copied:
        listed = ", ".join(column.name for column in table.copied)
        yield Finding("ok", table.setting, f"Copied to analytics from {name}: {listed}.")
    for column in table.copied:
        if looks_personal(column.name):
            yield Finding(
                "warning",
                f"{table.setting}.leave_out",
                f"{name}.{column.name} looks personal, and will be copied to analytics. "
                f"Add it to {table.setting}.leave_out.",
            )
    for field in _CODE_COLUMNS:
        if field in table.columns:
            yield from _unmapped_codes(connection, layout, table, field)
    yield from _missing_indexes(connection, table)
    on_postgresql = connection.dialect.name == "postgresql"
    if on_postgresql and connection.scalar(
        _CAN_WRITE, {"name": quoted_name(connection, table.sql)}
    ):
        yield Finding(
            "warning",
            table.setting,
            f"The role can write to {name}. Connect with one that can only SELECT.",
        )


def _unmapped_codes(
    connection: sa.Connection, layout: SourceLayout, table: MappedTable, field: str
) -> Iterator[Finding]:
    section, level, effect = _CODE_COLUMNS[field]
    known = meanings(getattr(layout, section))
    query = sa.select(table.as_text(field)).distinct().limit(len(known) + 10 * _MOST_CODES)
    found = {(value or "").strip() for (value,) in fetch_rows(connection, query)}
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
            f"source.{section}",
            f"{table.describe(field)} holds values that are not mapped: {listed}. "
            f"{effect}; add the values to source.{section}.",
        )


def _missing_indexes(connection: sa.Connection, table: MappedTable) -> Iterator[Finding]:
    """Ask the planner, which also sees through a view."""
    for field, when in (("modified_at", "every poll"), ("order_id", "every look-up")):
        if field in table.columns and not _served_by_index(connection, table, field):
            wanted = dict.fromkeys((table.columns[field].name, table.columns["order_id"].name))
            yield Finding(
                "warning",
                f"{table.setting}.{field}",
                f"No index serves {table.describe(field)}, so {when} reads the whole table. "
                f"Create one on ({', '.join(wanted)}).",
            )


def _served_by_index(connection: sa.Connection, table: MappedTable, field: str) -> bool:
    query = sa.select(table[field]).order_by(table[field]).compile(connection)
    if connection.dialect.name == "sqlite":
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}")
        return not any("TEMP B-TREE FOR ORDER BY" in step[-1] for step in plan)
    # With sorting discouraged, a plan sorts only where no index gives the order.
    connection.exec_driver_sql("SET LOCAL enable_sort = off")
    top = connection.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {query}").scalar_one()[0]["Plan"]
    while top["Node Type"].startswith("Gather"):
        top = top["Plans"][0]
    return bool(top["Node Type"] != "Sort")


def _try_reading(connection: sa.Connection, layout: SourceLayout) -> Finding:
    table = map_table(connection, layout, "orders")
    query = sa.select(table.as_text("order_id")).where(keys.after(connection, table, None))
    ids = {order_id for (order_id,) in fetch_rows(connection, query.limit(_SAMPLE))}
    orders = OrderReader(connection, layout, ids).read()
    bad = [order for order in orders if isinstance(order, UnreadableOrder)]
    if not bad:
        return Finding("ok", "source", f"Read a sample of {len(orders)} orders.")
    return Finding(
        "error" if len(bad) == len(orders) else "warning",
        "source",
        f"{len(bad)} of {len(orders)} sampled orders cannot be read. "
        f"Order {bad[0].id}: {bad[0].cause}",
    )
