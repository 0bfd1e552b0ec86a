"""Copies a whole store into an empty database of either engine."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa
from xxhash import xxh3_64_intdigest

from dedup.adapters.sql.bulk import indexes_built_afterwards, insert_rows, stream_rows
from dedup.adapters.store import schema, tables
from dedup.adapters.store.store import SqlStore
from dedup.application.summary import Progress
from dedup.domain.errors import Refused, Unavailable


def copy_store(source: SqlStore, target: SqlStore, progress: Progress) -> dict[str, int]:
    """Copy every table as of one instant, verify it, and return each one's number of rows."""
    # Opening it takes in the access log's spool, and refuses an older schema.
    with source.reading() as uow:
        uow.state.get()
    if target.exists():
        with target.reading(), target.database.reading() as connection:
            _require_empty(target, connection)
    target.migrate()
    counts, all_tables = {}, tables.metadata.sorted_tables
    with (
        source.database.reading(long_running=True) as old,
        target.database.writing(schema.WRITER_LOCK, long_running=True) as new,
    ):
        _require_empty(target, new)
        new.execute(tables.state.delete())
        with indexes_built_afterwards(new, all_tables):
            for done, table in enumerate(all_tables):
                progress("Copying", done / len(all_tables))
                read, written = _Checksum(), _Checksum()
                insert_rows(new, _with_given_ids(table), read.of(stream_rows(old, table.select())))
                counts[table.name] = sum(1 for _ in written.of(stream_rows(new, table.select())))
                if (read.rows, read.total) != (written.rows, written.total):
                    raise Unavailable(f"The copy of {table.name} differs, so nothing was kept.")
                _continue_ids(table, old, new)
    return counts


class _Checksum:
    """Counts and sums the rows that pass through it, in any order."""

    rows = total = 0

    def of(self, rows: Iterable[Sequence[object]]) -> Iterator[tuple[object, ...]]:
        for row in rows:
            values = tuple(v.astimezone(UTC) if isinstance(v, datetime) else v for v in row)
            self.rows += 1
            self.total += xxh3_64_intdigest(repr(values).encode())
            yield values


def _require_empty(target: SqlStore, connection: sa.Connection) -> None:
    for table in tables.metadata.sorted_tables:
        if table is not tables.state and connection.execute(table.select().limit(1)).first():
            raise Refused(
                f"The {target.database.name} already holds a store with data, so nothing was "
                "copied. Give an empty database."
            )


def _with_given_ids(table: sa.Table) -> sa.Table:
    columns = (sa.Column(column.name, column.type) for column in table.columns)
    return sa.Table(table.name, sa.MetaData(), *columns)


def _continue_ids(table: sa.Table, old: sa.Connection, new: sa.Connection) -> None:
    """Go on from the last id that was ever given, since a feed's cursor may name a removed row."""
    if not any(column.autoincrement is True for column in table.columns):
        return
    name = {"name": table.name}
    given = (
        "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
        if old.dialect.name == "postgresql"
        else "SELECT seq FROM sqlite_sequence WHERE name = :name"
    )
    highest = old.scalar(sa.select(sa.func.max(table.c.id)))
    if last := max(old.scalar(sa.text(given), name) or 0, highest or 0):
        values = {**name, "last": last}
        if new.dialect.name == "postgresql":
            new.execute(
                sa.text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values
            )
        elif table.kwargs.get("sqlite_autoincrement"):
            new.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), name)
            new.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
