from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory

from dedup import Deduplicator, Unavailable
from dedup.adapters.sql.database import Database
from dedup.adapters.store import schema, tables
from tests.integration.people import JAN, book
from tests.stores import migrated


def described(url):
    """As the database itself sees the tables, so that both sides are read alike."""
    with closing(Database(url, "store")) as database, database.reading() as connection:
        seen = sa.inspect(connection)
        if not database.is_postgresql:
            # Collations, AUTOINCREMENT and WITHOUT ROWID show only in the statements.
            rows = connection.execute(sa.text("SELECT name, tbl_name, sql FROM sqlite_master"))
            return {
                name: "".join((sql or "").split())
                for name, table, sql in rows
                if table != schema.VERSION.name
            }
        return {
            name: (
                [c | {"type": c["type"].compile(seen.dialect)} for c in seen.get_columns(name)],
                seen.get_pk_constraint(name),
                seen.get_indexes(name),
            )
            for name in seen.get_table_names()
            if name != schema.VERSION.name
        }


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(new_database):
    direct = new_database()
    with closing(Database(direct, "store")) as database, database.writing() as connection:
        tables.metadata.create_all(connection)
    expected = described(direct)
    assert expected.keys() >= tables.metadata.tables.keys()
    assert described(migrated(new_database())) == expected


def test_the_listed_revisions_are_the_migration_files_in_order():
    newest_first = ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()
    assert tuple(script.revision for script in newest_first)[::-1] == schema.REVISIONS


def test_a_store_from_a_newer_release_is_refused_even_by_a_running_program(new_database):
    url = new_database()
    with Deduplicator.connect(url) as running, Deduplicator.connect(url) as starting:
        book(running, A=JAN)
        with closing(Database(url, "store")) as database, database.writing() as connection:
            connection.execute(schema.VERSION.update().values(version_num="9999"))
        for act in (starting.status, starting.migrate, lambda: book(running, B=JAN)):
            with pytest.raises(Unavailable, match="newer release"):
                act()
