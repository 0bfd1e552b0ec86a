"""Creates what the analytics database lacks, and refuses one that a newer release wrote."""

from collections.abc import Mapping, Set
from typing import Any

import sqlalchemy as sa

from dedup.adapters.analytics import views
from dedup.adapters.analytics.tables import FORMAT, Tables
from dedup.adapters.sql.bulk import delete_where, fetch_rows, insert_rows, quoted_name
from dedup.application.ports.sink import Pairing
from dedup.domain.errors import WrongLayout
from dedup.domain.phrases import phrase

# Matches no store, so a sink that has orders but lost its pairing must be adopted explicitly.
UNKNOWN_STORE = "unknown"
# The columns that later releases brought.
ADDED = ("source", "age_band", "household_id")


def present(connection: sa.Connection, tables: Tables) -> set[str]:
    inspector = sa.inspect(connection)
    return {*inspector.get_table_names(tables.schema), *inspector.get_view_names(tables.schema)}


def missing(tables: Tables, existing: Set[str]) -> list[str]:
    wanted = [*(table.name for table in tables.metadata.tables.values()), *views.NAMES]
    return [name for name in wanted if name not in existing]


def lacking_columns(connection: sa.Connection, *tables: sa.Table) -> list[sa.Column[Any]]:
    """Return the columns that releases have added since these tables were made."""
    lacking = []
    for table in tables:
        with connection.execute(sa.select(sa.text("*")).select_from(table).limit(0)) as found:
            names = set(found.keys())
        lacking += [it for it in table.columns if it.name in ADDED and it.name not in names]
    return lacking


def notes_in(connection: sa.Connection, tables: Tables) -> dict[str, str]:
    return dict(fetch_rows(connection, tables.notes.select()))


def note(connection: sa.Connection, tables: Tables, **values: str) -> None:
    delete_where(connection, tables.notes.c.name, list(values))
    insert_rows(connection, tables.notes, list(values.items()))


def _views_wanted(notes: Mapping[str, str], zone: str | None) -> dict[str, str]:
    """A program that knows of no time zone leaves the views in the one that they have."""
    return {"views": str(views.REVISION), "time_zone": zone or notes.get("time_zone", "UTC")}


def _views_are_current(notes: Mapping[str, str], zone: str | None) -> bool:
    is_newer = int(notes.get("views", 0)) > views.REVISION
    return is_newer or _views_wanted(notes, zone).items() <= notes.items()


def has_state(connection: sa.Connection, tables: Tables) -> bool:
    """Whether the state row is there. Raises `WrongLayout` if its format is newer than ours."""
    # Only this column: a newer format may have changed the others.
    found = connection.scalar(sa.select(sa.func.max(tables.state.c.format)))
    if found is not None and found > FORMAT:
        raise WrongLayout(
            phrase(
                "analytics_too_new",
                "The analytics database has format {found}, written by a newer release of dedup; "
                "this one knows format {known}. Upgrade dedup.",
                found=found,
                known=FORMAT,
            )
        )
    return found is not None


def stored_pairing(connection: sa.Connection, tables: Tables) -> Pairing | None:
    row = connection.execute(sa.select(tables.state)).first()
    if row is None or row.store_id is None:
        return None
    return Pairing(row.store_id, row.sink_id, row.version, row.customer_id)


def is_complete(connection: sa.Connection, tables: Tables, zone: str | None) -> bool:
    existing = present(connection, tables)
    stated = tables.state.name in existing and has_state(connection, tables)
    if not stated or missing(tables, existing):
        return False
    lacking = lacking_columns(connection, tables.orders, tables.persons)
    return not lacking and _views_are_current(notes_in(connection, tables), zone)


def complete(connection: sa.Connection, tables: Tables, zone: str | None) -> None:
    """Call it under the sink's lock."""
    existing = present(connection, tables)
    stated = tables.state.name in existing and has_state(connection, tables)
    # IF NOT EXISTS would need the privilege to create a schema even where it exists.
    if tables.schema and not sa.inspect(connection).has_schema(tables.schema):
        connection.execute(sa.schema.CreateSchema(tables.schema))
    for table in tables.metadata.tables.values():
        if table.name not in existing:
            table.create(connection)
            if "details" in table.c and connection.dialect.name == "postgresql":
                # The planner's samples would keep a value that an erasure has withheld since.
                name = quoted_name(connection, table).replace(":", "\\:")
                connection.execute(sa.text(f"ALTER TABLE {name} ALTER details SET STATISTICS 0"))
    for column in lacking_columns(connection, tables.orders, tables.persons):
        table_name, kind = (
            quoted_name(connection, column.table),
            column.type.compile(connection.dialect),
        )
        connection.execute(
            sa.text(f"ALTER TABLE {table_name} ADD COLUMN {column.name} {kind}".replace(":", "\\:"))
        )
    notes = notes_in(connection, tables)
    wanted, current = _views_wanted(notes, zone), _views_are_current(notes, zone)
    for name in views.NAMES:
        if not (current and name in existing):
            views.create(connection, tables.schema, name, wanted["time_zone"])
    if not current:
        note(connection, tables, **wanted)
    if not stated:
        _restore_state(connection, tables)


def _restore_state(connection: sa.Connection, tables: Tables) -> None:
    def highest(*columns: sa.Column[int]) -> int:
        return max(connection.scalar(sa.select(sa.func.max(column))) or 0 for column in columns)

    version = highest(tables.versions.c.version, tables.orders.c.version)
    customer_id = highest(
        tables.orders.c.customer_id,
        tables.persons.c.customer_id,
        tables.retired.c.customer_id,
        tables.retired.c.retired_id,
    )
    owner = UNKNOWN_STORE if version or customer_id else None
    insert_rows(connection, tables.state, [(FORMAT, owner, owner, version, customer_id)])
