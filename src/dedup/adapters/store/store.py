"""The store on PostgreSQL or SQLite."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from operator import attrgetter

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import indexes_built_afterwards
from dedup.adapters.sql.database import Database, Location, busy_timeout, driver_connection
from dedup.adapters.sql.failures import Locked, explaining_failures
from dedup.adapters.store import repositories, review, rows, schema, tables
from dedup.adapters.store.access_spool import AccessSpool
from dedup.adapters.store.bulk_tables import BulkTables
from dedup.adapters.store.encoding import examine_encoding
from dedup.adapters.store.feed import Feed
from dedup.adapters.store.key_index import KeyIndex
from dedup.adapters.store.keyed import KeyedTable
from dedup.adapters.store.privacy import AccessLog, Erasures
from dedup.adapters.store.queues import Queues
from dedup.adapters.store.repositories import Households, people_and_their_index
from dedup.adapters.store.state import State
from dedup.adapters.store.suggestions import Suggestions
from dedup.adapters.store.watched_keys import WatchedKeys
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.records import Message
from dedup.domain.errors import Unavailable
from dedup.domain.lifecycle.customer_ids import RetiredId

_KEY = attrgetter("key")
_BULKY = (
    tables.orders,
    tables.links,
    tables.customers,
    tables.search_terms,
    tables.history,
)


class SqlUnitOfWork:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.state = State(connection)
        self.orders = repositories.Orders(connection)
        self.links = repositories.Links(connection)
        self.customers, self.skipped, self.search_index = people_and_their_index(connection)
        self.match_keys = KeyIndex(connection)
        self.retired_ids: KeyedTable[int, RetiredId] = KeyedTable(
            connection, tables.retired_ids, attrgetter("id"), rows.retired_row, rows.retired_of
        )
        self.decisions = review.Decisions(connection)
        self.households = Households(connection)
        self.samples = review.samples(connection)
        self.open_cases = review.open_cases(connection)
        self.erasures = Erasures(connection)
        self.suggestions = Suggestions(connection)
        self.history = repositories.History(connection)
        self.watched_keys = WatchedKeys(connection)
        self.feed = Feed(connection)
        self.access_log = AccessLog(connection)
        self.queues = Queues(connection)
        self.bulk = BulkTables(connection)

    @contextmanager
    def first_load(self) -> Iterator[None]:
        with (
            indexes_built_afterwards(self._connection, _BULKY, in_order=[tables.match_keys]),
            self.search_index.filling(),
        ):
            yield


class SqlStore:
    """Connects at first use, so that a runner can start while its database is down."""

    def __init__(
        self, location: Location, *, create: bool = True, upgrade: bool = True, timeout: float = 60
    ) -> None:
        self.database = Database(location, "store", timeout=timeout)
        self._location = location
        self._create, self._upgrade, self._opened = create, upgrade, False
        self._spool = AccessSpool(self.database.file) if self.database.file else None

    @contextmanager
    def reading(self, *, long_running: bool = False) -> Iterator[SqlUnitOfWork]:
        self._take_in_spool()
        with self._open().reading(long_running=long_running) as connection:
            yield SqlUnitOfWork(connection)

    @contextmanager
    def writing(self, *, long_running: bool = False) -> Iterator[SqlUnitOfWork]:
        with self._open().writing(schema.WRITER_LOCK, long_running=long_running) as connection:
            uow = SqlUnitOfWork(connection)
            yield uow
            uow.search_index.flush()
            uow.state.flush()
        self._take_in_spool()

    def is_locked(self) -> bool:
        return self._open().is_locked(tables.state.select().where(tables.state.c.name == "jobs"))

    @contextmanager
    def bookkeeping(self) -> Iterator[SqlUnitOfWork]:
        with self._open().writing("dedup bookkeeping") as connection:
            uow = SqlUnitOfWork(connection)
            yield uow
            uow.state.flush()

    @contextmanager
    def noting(self) -> Iterator[SqlUnitOfWork]:
        self._take_in_spool()
        database = self._open()
        with ExitStack() as opened:
            try:
                transaction = database.writing("dedup notes", wait=self._spool is None)
                uow = SqlUnitOfWork(opened.enter_context(transaction))
            except Locked:
                if self._spool is None:
                    raise
                connection = opened.enter_context(database.reading())
                uow = SqlUnitOfWork(connection)
                uow.access_log = self._spool.log(connection)
                uow.open_cases = uow.open_cases.ignoring_writes()
            yield uow

    @contextmanager
    def claiming(self, now: datetime, limit: int) -> Iterator["_Claim"]:
        database = self._open()
        with ExitStack() as held:
            # SQLite has one lock, which a slow sink must not hold. Sending twice does no harm.
            connection = held.enter_context(
                database.writing() if database.is_postgresql else database.reading()
            )
            messages = Queues(connection).claim(now, limit)
            if not database.is_postgresql:
                held.close()
            yield _Claim(messages, database, held, connection)

    def reopener(self) -> Callable[[], "SqlStore"] | None:
        database, location = self.database, self._location
        # A host's engine may depend on its process, and a SQLite database may be in memory.
        if isinstance(location, sa.Engine) or (database.is_sqlite and not database.file):
            return None
        return partial(SqlStore, location, create=False, upgrade=False, timeout=database.timeout)

    def exists(self) -> bool:
        return self._opened or schema.exists(self.database)

    def migrate(self) -> tuple[str | None, str]:
        return schema.migrate(self.database)

    def scrub(self) -> None:
        """PostgreSQL's autovacuum does this by itself; SQLite's log keeps old pages."""
        if self.database.is_sqlite:
            with (
                explaining_failures(self.database.name),
                self.database.engine.connect() as connection,
                # A long export may be reading the log; then the next checkpoint does it.
                busy_timeout(connection, 2000),
            ):
                driver_connection(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def examine(self) -> list[Finding]:
        """Say whether the database is fit to hold a store."""
        if not self.database.is_postgresql:
            return []
        return examine_encoding(self.database, holds_store=self.exists())

    def close(self) -> None:
        self.database.close()
        if self._spool:
            self._spool.close()

    def _take_in_spool(self) -> None:
        if self._spool:
            self._spool.move_to(self._open())

    def _open(self) -> Database:
        if not self._opened:
            schema.open_schema(self.database, create=self._create, upgrade=self._upgrade)
            self._opened = True
        return self.database


@attrs.frozen
class _Claim:
    messages: Sequence[Message]
    _database: Database
    # The transaction that keeps other runners off these messages, while it lasts.
    _held: ExitStack
    _connection: sa.Connection

    def finish(self, delivered: Collection[int], failed: Collection[Message]) -> None:
        if not self._connection.closed:
            with suppress(Unavailable), self._held:
                _settle(self._connection, delivered, failed)
                return
        # The claim timed out behind a slow sink. Unrecorded, the batch would be sent for ever.
        with self._database.writing() as connection:
            _settle(connection, delivered, failed)


def _settle(
    connection: sa.Connection, delivered: Collection[int], failed: Collection[Message]
) -> None:
    queues = Queues(connection)
    queues.remove_many(delivered)
    for message in failed:
        queues.update(message)
