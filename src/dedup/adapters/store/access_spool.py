"""Holds the access log's new entries while a writer has the one lock of a SQLite store."""

from contextlib import suppress
from pathlib import Path

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.database import Database
from dedup.adapters.store.privacy import AccessLog
from dedup.adapters.store.tables import access_log
from dedup.application.ports.records import Access
from dedup.domain.errors import Unavailable


class AccessSpool:
    """A small database beside the store, created when it is first needed."""

    def __init__(self, store_file: Path) -> None:
        self._file = store_file.with_name(f"{store_file.name}-access")
        self._database = Database(self._file, "store")

    def log(self, store: sa.Connection) -> AccessLog:
        """Give the store's access log, with its new entries going here."""
        return _SpooledLog(store, self)

    def add(self, access: Access) -> None:
        with self._database.writing() as connection:
            access_log.create(connection, checkfirst=True)
            AccessLog(connection).add(access)

    def move_to(self, store: Database) -> None:
        """Move the entries into the store's own log, or leave them if the store is still busy.

        The store commits first, so a crash may repeat an entry but never loses one.
        """
        if not self._file.exists():
            return
        with suppress(Unavailable):
            with self._database.reading() as spool:
                if spool.execute(access_log.select().limit(1)).first() is None:
                    return
            with (
                self._database.writing() as spool,
                store.writing(wait=False) as connection,
            ):
                log = AccessLog(connection)
                for _, *entry in spool.execute(access_log.select().order_by("id")).all():
                    log.add(Access(*entry))
                spool.execute(access_log.delete())

    def close(self) -> None:
        self._database.close()


@attrs.frozen
class _SpooledLog(AccessLog):
    _spool: AccessSpool

    def add(self, access: Access) -> None:
        self._spool.add(access)
