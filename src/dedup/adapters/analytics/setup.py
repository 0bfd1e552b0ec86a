"""Creates what the analytics database lacks, and refuses one that a newer release wrote."""

from collections.abc import Set

import sqlalchemy as sa

from dedup.adapters.analytics import views
from dedup.adapters.analytics.tables import FORMAT, Tables
from dedup.adapters.sql.bulk import insert_rows, quoted_name
from dedup.application.ports.sink import Pairing
from dedup.domain.errors import WrongLayout
from dedup.domain.phrases import phrase

# Matches no store, so a sink that has orders but lost its pairing must be adopted explicitly.
UNKNOWN_STORE = "unknown"


def present(connection: sa.Connection, tables: Tables) -> set[str]:
    inspector = sa.inspect(connection)
    return {*inspector.get_table_names(tables.schema), *inspector.get_view_names(tables.schema)}


def missing(tables: Tables, existing: Set[str]) -> list[str]:
    wanted = [*(table.name for table in tables.metadata.tables.values()), *views.NAMES]
    return [name for name in wanted if name not in existing]


def lacks_source(connection: sa.Connection, tables: Tables) -> bool:
    """Say whether the orders' table was made by a release that had no named sources."""
    columns = sa.select(sa.text("*")).select_from(tables.orders).limit(0)
    with connection.execute(columns) as found:
        return "source" not in found.keys()  # noqa: SIM118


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


def is_complete(connection: sa.Connection, tables: Tables) -> bool:
    existing = present(connection, tables)
    stated = tables.state.name in existing and has_state(connection, tables)
    return stated and not missing(tables, existing) and not lacks_source(connection, tables)


def complete(connection: sa.Connection, tables: Tables) -> None:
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
    if lacks_source(connection, tables):
        orders = quoted_name(connection, tables.orders).replace(":", "\\:")
        connection.execute(sa.text(f"ALTER TABLE {orders} ADD COLUMN source TEXT"))
    for name in views.NAMES:
        if name not in existing:
            views.create(connection, tables.schema, name)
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
