"""A store on PostgreSQL must be in UTF8, since a name may be in any alphabet."""

import sqlalchemy as sa

from dedup.adapters.sql.database import Database
from dedup.application.ports.diagnostics import Finding
from dedup.domain.errors import WrongLayout
from dedup.domain.phrases import Phrase, phrase


def require_utf8(database: Database, connection: sa.Connection) -> None:
    """Refuse to create a store in another encoding."""
    if encoding := _other_encoding(database, connection):
        raise WrongLayout(_unfit(database, encoding))


def examine_encoding(database: Database, *, holds_store: bool) -> list[Finding]:
    with database.reading() as connection:
        encoding = _other_encoding(database, connection)
    if encoding is None:
        return []
    if not holds_store:
        return [Finding("error", "store", _unfit(database, encoding))]
    advice = (
        f"Its encoding is {encoding}, not UTF8, so a name in another alphabet may be refused or "
        "checked wrongly. To move it, stop dedup, run `createdb --encoding UTF8 --template "
        "template0 NEW` and `pg_dump --encoding UTF8 OLD | psql NEW`, and point --db at NEW."
    )
    return [Finding("warning", "store", advice)]


def _other_encoding(database: Database, connection: sa.Connection) -> str | None:
    if not database.is_postgresql:
        return None
    encoding: str = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
    return None if encoding == "UTF8" else encoding


def _unfit(database: Database, encoding: str) -> Phrase:
    return phrase(
        "store_not_utf8",
        "The {database} has the encoding {encoding}, which cannot hold every name. "
        "Create one with `createdb --encoding UTF8 --template template0`, and use that.",
        database=database.name,
        encoding=encoding,
    )
