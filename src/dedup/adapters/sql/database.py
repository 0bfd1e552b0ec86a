"""Opens a PostgreSQL or SQLite database, with time-outs, and runs transactions on it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import sqlalchemy as sa
import xxhash

from dedup.adapters.sql import json_text
from dedup.adapters.sql.failures import explaining_failures
from dedup.domain.errors import BadInput, NotFound, Refused, WrongAddress

Location: TypeAlias = str | PathLike[str] | sa.Engine

# A first load holds the writer's lock for minutes, and the others must outwait it.
LOCK_WAIT_SECONDS = 1800
_LIBPQ_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SET_TIMEOUTS = sa.text(
    "SELECT set_config('statement_timeout', :ms, true),"
    " set_config('idle_in_transaction_session_timeout', :ms, true),"
    # Compiling costs more than any of these index look-ups takes.
    " set_config('jit', 'off', true),"
    # Dates that are read as text must not depend on the server's habits.
    " set_config('datestyle', 'ISO', true)"
)
# One statement, or a client that froze while it waited would keep the lock for the long time-out.
_TAKE_TURN = sa.text(
    f"{_SET_TIMEOUTS.text}, pg_advisory_xact_lock(:key),"
    # A writer looks rows up by key, but statistics from before a load make a scan look cheap.
    " set_config('enable_seqscan', :scans, true)"
)


class Database:
    """One of the three databases. `role` names it in messages: store, source or analytics.

    Nothing connects until a transaction begins. `read_only` never creates a SQLite file.
    """

    def __init__(
        self,
        location: Location,
        role: str,
        *,
        create: bool = True,
        read_only: bool = False,
        timeout: float = 60,
    ) -> None:
        self._owns_engine = not isinstance(location, sa.Engine)
        self._timeout = timeout
        if isinstance(location, sa.Engine):
            _require_supported(location.url, role)
            self.engine = location
        else:
            url = _url(fspath(location), role)
            if (path := _file(url)) and not create and not path.exists():
                raise NotFound(f"The {role} database {path} does not exist. Check the path.")
            self.engine = _engine(url, role, read_only, timeout)
        self.is_postgresql = self.engine.dialect.name == "postgresql"
        self.file = _file(self.engine.url)
        # The query string may hold a password too.
        shown = self.engine.url.set(drivername=self.engine.dialect.name, query={})
        self.name = f"{role} database {self.file or shown}"

    @contextmanager
    def reading(self, *, long_running: bool = False) -> Iterator[sa.Connection]:
        """A transaction that sees one instant and writes nothing."""
        with explaining_failures(self.name), self._connect() as connection:
            if self.is_postgresql:
                connection.execution_options(
                    isolation_level="REPEATABLE READ", postgresql_readonly=True
                )
            self._begin(connection, "DEFERRED", long_running)
            yield connection

    @contextmanager
    def writing(
        self, lock: str | None = None, *, long_running: bool = False
    ) -> Iterator[sa.Connection]:
        """A transaction that commits unless the block raises. One at a time holds a named lock.

        PostgreSQL ends a transaction whose client hangs; `long_running` allows for a first load.
        """
        with explaining_failures(self.name), self._connect() as connection:
            if self.is_postgresql:
                connection.execution_options(isolation_level="READ COMMITTED")
            self._begin(connection, "IMMEDIATE", long_running or lock is not None)
            if lock is not None and self.is_postgresql:
                key = xxhash.xxh3_64_intdigest(lock.encode()) >> 1
                patience, scans = self._patience_ms(long_running), "on" if long_running else "off"
                connection.execute(_TAKE_TURN, {"key": key, "ms": patience, "scans": scans})
            yield connection
            connection.commit()

    def close(self) -> None:
        if self._owns_engine:
            self.engine.dispose()

    def _connect(self) -> sa.Connection:
        try:
            with explaining_failures(self.name):
                return self.engine.connect()
        except Refused:
            # No rows have been sent yet, so the driver objects to the URL itself.
            raise WrongAddress(
                f"Cannot use the {self.name}: the driver refuses its URL. "
                "Check the options after the question mark."
            ) from None

    def _begin(self, connection: sa.Connection, sqlite_mode: str, long_running: bool) -> None:
        connection.begin()
        if self.is_postgresql:
            connection.execute(_SET_TIMEOUTS, {"ms": self._patience_ms(long_running)})
            return
        # sqlite3 begins only at the first write, unless a host's engine hook already has.
        driver_connection(connection).rollback()
        connection.exec_driver_sql(f"BEGIN {sqlite_mode}")

    def _patience_ms(self, long_running: bool) -> str:
        return str(round((LOCK_WAIT_SECONDS if long_running else self._timeout) * 1000))


def driver_connection(connection: sa.Connection) -> Any:
    return connection.connection.driver_connection


def _url(text: str, role: str) -> sa.URL:
    if "://" not in text:
        if not text or "password=" in text or (":" in text and "@" in text):
            raise _not_a_database(role)
        return sa.URL.create("sqlite", database=text)
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise _not_a_database(role) from None
    # An unescaped @ puts the end of the password into the host, which messages show.
    if url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}{url.query.keys()}":
        raise _not_a_database(role)
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
    _require_supported(url, role)
    if url.get_backend_name() == "sqlite" and (url.host or url.username):
        raise _not_a_database(role)
    return url


def _not_a_database(role: str) -> BadInput:
    return BadInput(
        f"The {role} database is neither a URL nor a file path. Write it as "
        "postgresql://user:password@host:5432/name (an @ in the password as %40), "
        "or give the path of a SQLite file."
    )


def _require_supported(url: sa.URL, role: str) -> None:
    if url.drivername not in ("postgresql", "postgresql+psycopg", "sqlite", "sqlite+pysqlite"):
        raise BadInput(
            f"The {role} database uses {url.drivername}, which is not supported. "
            "Use postgresql:// (psycopg 3) or a SQLite file."
        )


def _file(url: sa.URL) -> Path | None:
    on_disk = url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:")
    return Path(url.database or "") if on_disk and "uri" not in url.query else None


def _engine(url: sa.URL, role: str, read_only: bool, timeout: float) -> sa.Engine:
    options: dict[str, Any] = {
        "hide_parameters": True,
        "json_serializer": json_text.dumps,
        "json_deserializer": json_text.loads,
    }
    if url.get_backend_name() == "postgresql":
        # Unless asked for UTF-8, a SQL_ASCII database answers in bytes.
        defaults = {**_LIBPQ_TIMEOUTS, "client_encoding": "utf8"}
        arguments = {name: value for name, value in defaults.items() if name not in url.query}
        # A prepared statement keeps the plan that it got while the tables were still empty.
        arguments["prepare_threshold"] = None
        return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, **options)
    if read_only and (path := _file(url)):
        # No pool, because a kept connection would go on reading a file that has been replaced.
        return sa.create_engine(
            url,
            creator=lambda: _open_existing(path, role, timeout),
            poolclass=sa.NullPool,
            **options,
        )
    engine = sa.create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}, **options)
    if not read_only:
        sa.event.listen(engine, "connect", _configure_for_writing)
    return engine


def _open_existing(path: Path, role: str, timeout: float) -> sqlite3.Connection:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a closed folder
        raise WrongAddress(f"The {role} database {path} does not exist. Check the path.")
    # mode=ro would leave -wal and -shm files behind; mode=rw opens a write-protected file too.
    driver = sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", timeout=timeout, uri=True)
    driver.execute("PRAGMA query_only = ON")
    return driver


def _configure_for_writing(driver: sqlite3.Connection, _: object) -> None:
    # Only a new file takes it. A first load then writes in two thirds of the time.
    driver.execute("PRAGMA page_size = 16384")
    # Two processes that switch a new file to WAL at once fail without waiting for each other.
    for attempts_left in reversed(range(200)):
        try:
            driver.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.05)
    driver.execute("PRAGMA cache_size = -65536")
    # Erased people must not linger in the file's free pages.
    driver.execute("PRAGMA secure_delete = ON")
