"""The analytics database as a sink of orders."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from pathlib import Path

import attrs
import sqlalchemy as sa

from dedup.adapters.analytics import examination, reader, setup, tabulation, writer
from dedup.adapters.analytics.tables import Tables
from dedup.adapters.sql.database import Database, Location
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.reporting import OrderColumns
from dedup.application.ports.sink import AnalyticsOrder, Delivery, Pairing
from dedup.domain.errors import WrongLayout
from dedup.domain.phrases import phrase

# A batch that a slow database cannot finish in time would be sent again for ever.
_SECONDS_PER_ORDER = 0.5


class SqlSink:
    """Safe across threads and processes. SQLite has no schemas, so there `schema` is ignored."""

    def __init__(
        self, location: Location, schema: str | None = None, zone: str | None = None
    ) -> None:
        """The views count years in `zone`. Without one, they stay in the zone that they have."""
        self._zone = zone
        self.database = Database(location, "analytics")
        # For looking without creating a SQLite file.
        self._viewer = (
            Database(location, "analytics", read_only=True) if self.database.file else self.database
        )
        self._tables = Tables((schema or None) if self.database.is_postgresql else None)
        self._prepared = False
        # The SQLite file that the pool's connections have open.
        self._opened: os.stat_result | None = None

    def pairing(self) -> Pairing | None:
        if self.database.file:
            self._follow_file(self.database.file)
        self._prepare()
        with self.database.reading() as connection:
            return setup.stored_pairing(connection, self._tables)

    def pair(self, pairing: Pairing) -> None:
        with self._writing() as connection:
            connection.execute(self._tables.state.update().values(attrs.asdict(pairing)))

    def deliver(self, deliveries: Sequence[Delivery]) -> None:
        if deliveries:
            with self._writing() as connection:
                self.database.allow_longer(connection, _SECONDS_PER_ORDER * len(deliveries))
                writer.apply(connection, self._tables, deliveries)

    def read(self, order_ids: Collection[str]) -> Mapping[str, AnalyticsOrder]:
        with self._with_tables(), self.database.reading() as connection:
            return reader.read(connection, self._tables, order_ids)

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        with self._with_tables(), self.database.reading() as connection:
            return reader.ids_after(connection, self._tables, order_id, limit)

    def tabulate(self, *, in_full: bool) -> Iterator[OrderColumns]:
        """Yield every order as of one instant. It needs only SELECT, and creates nothing."""
        tables = self._tables
        with self._viewer.reading(long_running=True) as connection:
            existing = setup.present(connection, tables)
            if tables.state.name in existing:
                setup.has_state(connection, tables)
            if not {tables.orders.name, tables.persons.name} <= existing:
                raise WrongLayout(
                    phrase(
                        "no_analytics_tables",
                        "The {database} has no analytics tables. Check the address and "
                        "analytics_schema, or fill it with `dedup run` or "
                        "`dedup import --analytics`.",
                        database=self.database.name,
                    )
                )
            yield from tabulation.pages(connection, tables, in_full=in_full)

    def note_expiry(self, before: date) -> None:
        if self.expired_before() != before:
            with self._writing() as connection:
                setup.note(connection, self._tables, expired_before=before.isoformat())

    def expired_before(self) -> date | None:
        day = self._notes().get("expired_before")
        return date.fromisoformat(day) if day else None

    def _notes(self) -> dict[str, str]:
        with self._viewer.reading() as connection:
            there = self._tables.notes.name in setup.present(connection, self._tables)
            return setup.notes_in(connection, self._tables) if there else {}

    def examine(self) -> list[Finding]:
        """Test the connection, the tables and the privileges. Problems are returned, not raised."""
        return examination.examine(self._viewer, self._tables)

    def close(self) -> None:
        self.database.close()
        self._viewer.close()

    def _follow_file(self, path: Path) -> None:
        """Close the kept connections if the file has been moved or replaced, or written to.

        Closing empties the write-ahead log, which would damage a file put in this one's place.
        """
        found, log = _stat(path), _stat(path.with_name(f"{path.name}-wal"))
        same = found and self._opened and os.path.samestat(found, self._opened)
        if not same or (log and log.st_size):
            self.database.close()
        self._opened = found

    def _prepare(self) -> None:
        with self.database.reading() as connection:
            complete = setup.is_complete(connection, self._tables, self._zone)
        if not complete:
            with self._locked() as connection:
                setup.complete(connection, self._tables, self._zone)
        self._prepared = True

    @contextmanager
    def _with_tables(self) -> Iterator[None]:
        """A table dropped under a running process fails one call; the next creates it again."""
        if not self._prepared:
            self._prepare()
        try:
            yield
        except WrongLayout:
            self._prepared = False
            raise

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._with_tables(), self._locked() as connection:
            if not setup.has_state(connection, self._tables):
                setup.complete(connection, self._tables, self._zone)
            yield connection

    def _locked(self) -> AbstractContextManager[sa.Connection]:
        # One writer at a time cannot deadlock, and all of them would queue on the state row anyway.
        return self.database.writing(lock=f"dedup analytics {self._tables.schema or 'public'}")


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
