"""Creates and migrates the store's tables, and refuses a schema that this release cannot use."""

from pathlib import Path
from threading import Lock
from typing import Final

import sqlalchemy as sa

from dedup.adapters.sql.database import Database
from dedup.adapters.store.encoding import require_utf8
from dedup.adapters.store.repositories import people_and_their_index
from dedup.domain.errors import NotFound, OutOfDate
from dedup.domain.phrases import phrase

# Every file in migrations/versions, oldest first. Listed here, opening a store needs no Alembic.
REVISIONS: Final = ("0001", "0002", "0003")
_ADDED = {
    "0002": ("feed", "watched_keys", "search_terms", "open_cases", "suggestions"),
    "0003": ("traces", "samples", "households", "households_due"),
}
WRITER_LOCK: Final = "dedup store"
# Apart from the migration history of a host that shares the database.
VERSION: Final = sa.table("dedup_schema_version", sa.column("version_num", sa.Text))
MIGRATIONS: Final = Path(__file__).with_name("migrations")
# Alembic keeps the running migration in module globals.
_ALEMBIC = Lock()


def open_schema(database: Database, *, create: bool, upgrade: bool) -> None:
    revision = None
    # Connecting would create the file.
    if create or database.file is None or database.file.exists():
        with database.reading() as connection:
            revision = _revision(connection)
    if revision is None and not create:
        raise NotFound(
            phrase(
                "no_store_there",
                "The {database} holds no store. Check --db, or create one with `dedup import`, "
                "`dedup run` or `dedup migrate`.",
                database=database.name,
            )
        )
    if revision is None or (upgrade and revision in REVISIONS[:-1]):
        migrate(database)
    else:
        require_current(revision)


def exists(database: Database) -> bool:
    # Connecting would create the file.
    if database.file and not database.file.exists():
        return False
    with database.reading() as connection:
        return _revision(connection) is not None


def migrate(database: Database) -> tuple[str | None, str]:
    """Upgrade the schema, all or nothing, and return the revisions before and after."""
    from alembic import command
    from alembic.config import Config

    with _ALEMBIC, database.writing(WRITER_LOCK, long_running=True) as connection:
        before = _revision(connection)
        if before is None:
            require_utf8(database, connection)
        elif before not in REVISIONS:
            require_current(before)
        # Restoring an older backup over this schema leaves its tables, with outdated rows.
        for revision in REVISIONS[REVISIONS.index(before) + 1 :] if before else ():
            for table in _ADDED[revision]:
                connection.exec_driver_sql(f"DROP TABLE IF EXISTS dedup_{table}")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        if before in REVISIONS[:-1]:
            *_, search_index = people_and_their_index(connection)
            search_index.refill()
    return before, REVISIONS[-1]


def require_current(revision: str | None) -> None:
    if revision in REVISIONS[:-1]:
        raise OutOfDate(
            phrase(
                "older_store", "The store has an older schema. Back it up, and run `dedup migrate`."
            )
        )
    if revision != REVISIONS[-1]:
        raise OutOfDate(
            phrase(
                "newer_store",
                "The store was written by a newer release of dedup (schema {revision}). "
                "Upgrade this one.",
                revision=revision,
            )
        )


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION.name):
        return None
    revision: str | None = connection.scalar(sa.select(VERSION.c.version_num))
    return revision
