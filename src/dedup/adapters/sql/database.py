"""Runs transactions on a database, with time-outs. MariaDB and MySQL are only ever read."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from os import PathLike, fspath
from threading import RLock, Timer
from typing import Any, TypeAlias

import sqlalchemy as sa
import xxhash

from dedup.adapters.sql.addresses import Role, file_of, name_of, require_supported, url_of
from dedup.adapters.sql.engines import (
    ANSWER_SECONDS,
    LOCK_WAIT_SECONDS,
    create_engine,
    no_such_file,
)
from dedup.adapters.sql.failures import Locked, explaining_failures, locked, no_answer
from dedup.adapters.sql.statements import BY_INDEX, run
from dedup.application.ports.waits import waiting
from dedup.domain.errors import NotFound, Refused, TimedOut, Unavailable, WrongAddress
from dedup.domain.phrases import phrase

log = logging.getLogger(__name__)

Location: TypeAlias = str | PathLike[str] | sa.Engine

_SET_TIMEOUTS = sa.text(
    "SELECT set_config('statement_timeout', :ms, true),"
    " set_config('idle_in_transaction_session_timeout', :ms, true),"
    # Compiling costs more than any of these index look-ups takes.
    " set_config('jit', 'off', true),"
    # Dates that are read as text must not depend on the server's habits.
    " set_config('datestyle', 'ISO', true)"
)
# One statement, or a client that froze while it waited would keep the lock for the long time-out.
_TRY_TURN, _AWAIT_TURN = (
    sa.text(
        f"{_SET_TIMEOUTS.text},"
        # A writer looks rows up by key, but statistics from before a load make a scan look cheap.
        f" set_config('enable_seqscan', :scans, true), {function}(:key) AS taken,"
        # Sooner than the time-out, so that a locked table is not taken for a slow order.
        " set_config('lock_timeout', :lock_ms, true)"
    )
    for function in ("pg_try_advisory_xact_lock", "pg_advisory_xact_lock")
)
_AWAIT_LONG = sa.text(f"{_SET_TIMEOUTS.text}, set_config('lock_timeout', :ms, true)")
_LIMIT_LOCK_WAIT = sa.text("SELECT set_config('lock_timeout', :ms, true)")
_STEP_MS, _SILENT_SECONDS = 250, 2
_WAITING = "waiting for another command that is writing to the database"
# An ordinary batch holds its locks for less.
_BRIEF_SECONDS = 1
_ALLOW_LONGER = sa.text(
    "SELECT set_config('lock_timeout', :usual, true),"
    " set_config('statement_timeout', :longer, true)"
)
_LIMIT_STATEMENTS = {
    "mariadb": "SET max_statement_time = {ms:d} / 1000",
    "mysql": "SET max_execution_time = {ms:d}",
}


class Database:
    """One of the three databases. `role` names it in messages: store, source or analytics.

    Nothing connects until a transaction begins. `read_only` never creates a SQLite file.
    """

    def __init__(
        self,
        location: Location,
        role: Role,
        *,
        create: bool = True,
        read_only: bool = False,
        timeout: float = 60,
    ) -> None:
        self._owns_engine = not isinstance(location, sa.Engine)
        self.timeout = timeout
        if isinstance(location, sa.Engine):
            require_supported(f"{location.dialect.name}+{location.dialect.driver}", role)
            self.engine, url = location, location.url
        else:
            url = url_of(fspath(location), role)
            if (path := file_of(url)) and not create and not path.exists():
                raise NotFound(no_such_file(name_of(url, role)))
            self.engine = create_engine(url, role, read_only=read_only, timeout=timeout)
        self.is_postgresql = self.engine.dialect.name == "postgresql"
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self.file = file_of(self.engine.url)
        self.name = name_of(url, role)
        self._queues: dict[str, RLock] = {}
        self._locked = locked(self.name).message
        # The store's transactions hold the program's own work, and the others only statements.
        self._silent = None if role == "store" else no_answer(self.name)

    @contextmanager
    def reading(self, *, long_running: bool = False) -> Iterator[sa.Connection]:
        """Open a transaction that sees one instant and writes nothing."""
        with waiting(self._silent), explaining_failures(self.name), self._connect() as connection:
            if self.is_postgresql:
                connection.execution_options(
                    isolation_level="REPEATABLE READ", postgresql_readonly=True
                )
            if self.is_postgresql or self.is_sqlite:
                self._begin(connection, long_running)
            else:
                self._begin_on_mysql(connection)
            yield connection
            if self.is_postgresql:
                # After a rollback, psycopg would prepare the writer's statements anew.
                connection.commit()

    @contextmanager
    def writing(
        self, lock: str | None = None, *, long_running: bool = False, wait: bool = True
    ) -> Iterator[sa.Connection]:
        """Open a transaction that commits unless the block raises, holding the named lock.

        PostgreSQL ends a transaction whose client hangs; `long_running` allows for a first load.
        Without `wait`, SQLite raises `Locked` at once if another transaction is writing.
        """
        with (
            waiting(self._silent),
            self._first_in_queue(lock) if lock else nullcontext(),
            ExitStack() as timed,
            explaining_failures(self.name),
            self._connect() as connection,
        ):
            if self.is_postgresql:
                by_index = lock is not None and not long_running
                options: dict[str, Any] = {"isolation_level": "READ COMMITTED", BY_INDEX: by_index}
                connection.execution_options(**options)
                if lock is None:
                    self._begin(connection, long_running)
                else:
                    self._take_turn(connection, lock, long_running)
                    timed.enter_context(_timing_out_after(self._patience_ms(long_running)))
            else:
                self._begin_writing_to_sqlite(connection, LOCK_WAIT_SECONDS if wait else 0)
            yield connection
            connection.commit()

    def is_locked(self, rows: sa.Select[Any]) -> bool:
        """Say whether another transaction keeps these rows from being written, and not briefly."""
        try:
            with explaining_failures(self.name), self._connect() as connection:
                if self.is_postgresql:
                    connection.execution_options(isolation_level="READ COMMITTED")
                    run(connection, _LIMIT_LOCK_WAIT, ms=str(_BRIEF_SECONDS * 1000))
                    connection.execute(rows.with_for_update())
                else:
                    self._begin_writing_to_sqlite(connection, _BRIEF_SECONDS)
        except Unavailable as error:
            # Someone who may only read cannot tell.
            return isinstance(error, Locked)
        return False

    def allow_longer(self, connection: sa.Connection, seconds: float) -> None:
        """Let each statement of this transaction work longer, but not wait longer for a lock."""
        if self.is_postgresql:
            usual = self._patience_ms(long_running=False)
            longer = str(round((self.timeout + seconds) * 1000))
            connection.execute(_ALLOW_LONGER, {"usual": usual, "longer": longer})
            _expect_answers(connection, longer)

    def close(self) -> None:
        if self._owns_engine:
            self.engine.dispose()

    @contextmanager
    def _first_in_queue(self, lock: str) -> Iterator[None]:
        """Wait behind this process's other writers with no connection, so that readers get one."""
        queue = self._queues.setdefault(lock, RLock())
        with waiting(self._locked):
            if not queue.acquire(timeout=LOCK_WAIT_SECONDS):
                raise locked(self.name)
        try:
            yield
        finally:
            queue.release()

    def _connect(self) -> sa.Connection:
        try:
            with explaining_failures(self.name):
                return self.engine.connect()
        except (Refused, TypeError):
            # No rows have been sent yet, so the driver objects to the URL itself.
            raise WrongAddress(
                phrase(
                    "database_url_refused",
                    "Cannot use the {database}: the driver refuses its URL. "
                    "Check the options after the question mark.",
                    database=self.name,
                )
            ) from None

    def _begin(self, connection: sa.Connection, long_running: bool) -> None:
        connection.begin()
        if self.is_postgresql:
            run(connection, _SET_TIMEOUTS, ms=(patience := self._patience_ms(long_running)))
            _expect_answers(connection, patience)
            return
        # sqlite3 begins only at the first write, unless a host's engine hook already has.
        driver_connection(connection).rollback()
        connection.exec_driver_sql("BEGIN")

    def _begin_writing_to_sqlite(self, connection: sa.Connection, seconds: float) -> None:
        """Wait in short steps, since SQLite's own waiting is deaf to Ctrl-C."""
        connection.begin()
        driver_connection(connection).rollback()
        with waiting(self._locked), busy_timeout(connection, _STEP_MS if seconds else 0):
            for step in range(int(seconds * 1000 / _STEP_MS)):
                with suppress(Locked), explaining_failures(self.name):
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    return
                if step * _STEP_MS == _SILENT_SECONDS * 1000:
                    log.warning(_WAITING)
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _take_turn(self, connection: sa.Connection, lock: str, long_running: bool) -> None:
        """Begin on PostgreSQL, as the only transaction that holds the named lock."""
        patience, outwait = self._patience_ms(long_running), self._patience_ms(long_running=True)
        turn = {"key": _key_of(lock), "ms": patience, "lock_ms": str(int(patience) // 2)}
        turn["scans"] = "on" if long_running else "off"
        connection.begin()
        if not run(connection, _TRY_TURN, **turn).one().taken:
            run(connection, _AWAIT_LONG, ms=outwait)
            _expect_answers(connection, outwait)
            (warning := Timer(_SILENT_SECONDS, log.warning, [_WAITING])).start()
            try:
                with waiting(self._locked):
                    run(connection, _AWAIT_TURN, **turn)
            finally:
                warning.cancel()
        _expect_answers(connection, patience)

    def _begin_on_mysql(self, connection: sa.Connection) -> None:
        # Settings outlive a transaction here, so the host must not get this connection back.
        if not self._owns_engine:
            connection.detach()
        limit = _LIMIT_STATEMENTS[server_of(connection)]
        connection.exec_driver_sql(limit.format(ms=round(self.timeout * 1000)))
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def _patience_ms(self, long_running: bool) -> str:
        return str(round((LOCK_WAIT_SECONDS if long_running else self.timeout) * 1000))


def _expect_answers(connection: sa.Connection, timeout_ms: str) -> None:
    """Wait for the server a little longer than its own time-out. A host's engine has no limit."""
    if hasattr(driver := driver_connection(connection), "patience"):
        driver.patience = int(timeout_ms) / 1000 + ANSWER_SECONDS


def _key_of(lock: str) -> int:
    return xxhash.xxh3_64_intdigest(lock.encode()) >> 1


@contextmanager
def _timing_out_after(timeout_ms: str) -> Iterator[None]:
    """Tell a time-out by the clock, since the server may just close the connection."""
    started = time.monotonic()
    try:
        yield
    except Unavailable as error:
        if isinstance(error, Locked) or time.monotonic() - started < int(timeout_ms) / 1000:
            raise
        raise TimedOut(error.message) from None


def server_of(connection: sa.Connection) -> str:
    """Name the engine that answered. MariaDB and MySQL are each reached by either's address."""
    dialect = connection.dialect
    return "mariadb" if getattr(dialect, "is_mariadb", False) else dialect.name


def driver_connection(connection: sa.Connection) -> Any:
    return connection.connection.driver_connection


@contextmanager
def busy_timeout(connection: sa.Connection, milliseconds: int) -> Iterator[None]:
    """Change, for a block, how long a SQLite connection waits for the lock."""
    driver = driver_connection(connection)
    (usual,) = driver.execute("PRAGMA busy_timeout").fetchone()
    driver.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA busy_timeout = {usual:d}")
