"""Makes the SQLAlchemy engine for an address, with time-outs on its connections."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.pool import ConnectionPoolEntry

from dedup.adapters.sql import json_text
from dedup.adapters.sql.addresses import Role, file_of, name_of, role_name
from dedup.adapters.sql.statements import OWN_SESSION
from dedup.domain.errors import BadInput, WrongAddress
from dedup.domain.phrases import Phrase, phrase

# A first load holds the writer's lock for minutes, and the others must outwait it.
LOCK_WAIT_SECONDS = 1800
_CONNECT_SECONDS = 10
# How long a server may be silent beyond the time-out that it should enforce itself.
ANSWER_SECONDS = 10
_LIBPQ_DEFAULTS = {
    "connect_timeout": _CONNECT_SECONDS,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    # Unless asked for UTF-8, a SQL_ASCII database answers in bytes.
    "client_encoding": "utf8",
}
_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    "json_serializer": json_text.dumps,
    "json_deserializer": json_text.loads,
}


def create_engine(url: sa.URL, role: Role, *, read_only: bool, timeout: float) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        return _sqlite_engine(url, role, read_only, timeout)
    if url.get_backend_name() == "postgresql":
        defaults, package = dict(_LIBPQ_DEFAULTS), url.get_driver_name()
        if package == "psycopg":
            # A prepared statement keeps the plan that it got while the tables were still empty.
            # So only `statements.run` prepares, where that does no harm.
            defaults["prepare_threshold"] = None
    else:
        # Under this name SQLAlchemy accepts either server.
        url = url.set(drivername="mysql+pymysql")
        # The server ends a slow statement itself. These are for a server that has gone silent.
        silence = round(timeout) + ANSWER_SECONDS
        defaults = {
            "connect_timeout": _CONNECT_SECONDS,
            "read_timeout": silence,
            "write_timeout": silence,
        }
        package = "dedup[mariadb]"
    arguments = {name: value for name, value in defaults.items() if name not in url.query}
    try:
        engine = sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, **_OPTIONS)
    except ImportError:
        raise BadInput(
            phrase(
                "driver_missing",
                "The {database} needs a driver that is not installed. Install {package}.",
                database=role_name(role),
                package=package,
            )
        ) from None
    if package == "psycopg":
        from dedup.adapters.sql.deadlines import give_up_on_silence

        give_up_on_silence(engine, ANSWER_SECONDS)
    if "prepare_threshold" in arguments:
        sa.event.listen(engine, "connect", _note_own_session)
    return engine


def no_such_file(database: Phrase) -> Phrase:
    return phrase(
        "no_database_file", "The {database} does not exist. Check the path.", database=database
    )


def _note_own_session(driver: Any, record: ConnectionPoolEntry) -> None:
    """Tell the server from a pooler such as PgBouncer, which greets with an invented process id."""
    (process_id,) = driver.execute("SELECT pg_backend_pid()").fetchone()
    driver.rollback()
    record.info[OWN_SESSION] = process_id == driver.info.backend_pid


def _sqlite_engine(url: sa.URL, role: Role, read_only: bool, timeout: float) -> sa.Engine:
    if read_only and (path := file_of(url)):
        # No pool, because a kept connection would go on reading a file that has been replaced.
        return sa.create_engine(
            url,
            creator=lambda: _open_existing(path, name_of(url, role), timeout),
            poolclass=sa.NullPool,
            **_OPTIONS,
        )
    engine = sa.create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}, **_OPTIONS)
    if not read_only:
        sa.event.listen(engine, "connect", _configure_for_writing)
    return engine


def _open_existing(path: Path, name: Phrase, timeout: float) -> sqlite3.Connection:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a closed folder
        raise WrongAddress(no_such_file(name))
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
