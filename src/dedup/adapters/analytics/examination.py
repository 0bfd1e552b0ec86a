"""What `dedup doctor` finds out about the analytics database. It creates nothing."""

import os
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from dedup.adapters.analytics import setup
from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql.bulk import quoted_name
from dedup.adapters.sql.database import Database
from dedup.application.ports.diagnostics import Finding
from dedup.domain.errors import DedupError

_SUBJECT = "analytics"
_CAN_WRITE = sa.text(
    "SELECT bool_and(has_table_privilege(:name, privilege))"
    " FROM unnest(CAST(:privileges AS text[])) AS privilege"
)
_CAN_CREATE = sa.text("""
    SELECT coalesce(
        (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace
         WHERE nspname = coalesce(CAST(:schema AS text), current_schema())),
        has_database_privilege(current_database(), 'CREATE'))
""")


def examine(database: Database, tables: Tables) -> list[Finding]:
    if database.file and not os.path.exists(database.file):  # noqa: PTH110 - Path's may raise
        return [_new_file(database.file)]
    findings = []
    try:
        with database.reading() as connection:
            existing = setup.present(connection, tables)
            findings.append(Finding("ok", _SUBJECT, f"Connected to the {database.name}."))
            findings.extend(_examine_tables(connection, tables, existing))
    except DedupError as error:
        findings.append(Finding("error", _SUBJECT, str(error)))
    return findings


def _new_file(file: Path) -> Finding:
    if os.access(file.parent, os.W_OK):
        return Finding("ok", _SUBJECT, f"{file} will be created by the first delivery.")
    return Finding(
        "error",
        _SUBJECT,
        f"{file} cannot be created. Check that its folder exists and is writable.",
    )


def _examine_tables(
    connection: sa.Connection, tables: Tables, existing: set[str]
) -> Iterator[Finding]:
    on_postgresql = connection.dialect.name == "postgresql"
    if tables.state.name in existing and setup.has_state(connection, tables):
        pairing = setup.stored_pairing(connection, tables)
        fed = f"Fed by the store {pairing.store_id}." if pairing else "No store feeds it yet."
        yield Finding("ok", _SUBJECT, fed)
    there = [table for table in tables.metadata.tables.values() if table.name in existing]
    for table in there:
        connection.execute(sa.select(*(c for c in table.c if c.name not in setup.ADDED)).limit(0))
        needed = ["INSERT", "UPDATE"] if table is tables.state else ["INSERT", "DELETE"]
        asked = {"name": quoted_name(connection, table), "privileges": needed}
        if on_postgresql and not connection.scalar(_CAN_WRITE, asked):
            yield Finding(
                "error",
                _SUBJECT,
                f"The role cannot write to {table.fullname}. Grant it {' and '.join(needed)}.",
            )
    for column in setup.lacking_columns(
        connection, *(it for it in tables.order_parts if it in there)
    ):
        yield Finding(
            "warning",
            _SUBJECT,
            f"The next run adds the column {column.name} to {column.table.fullname}. Unless the "
            "role owns that table, let its owner run one command with --analytics.",
        )
    if not (missing := setup.missing(tables, existing)):
        yield Finding("ok", _SUBJECT, "All tables and views are in place.")
    elif on_postgresql and not connection.scalar(_CAN_CREATE, {"schema": tables.schema}):
        yield Finding(
            "error",
            _SUBJECT,
            "Tables or views are missing, and the role cannot create them. "
            "Grant it CREATE on the schema, or set analytics_schema to one that it owns.",
        )
    elif there:
        yield Finding(
            "warning",
            _SUBJECT,
            f"Missing: {', '.join(missing)}. `dedup reconcile` creates and fills them.",
        )
    else:
        yield Finding("ok", _SUBJECT, "The tables will be created by the first delivery.")
