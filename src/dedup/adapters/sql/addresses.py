"""Reads a database's address. No message here repeats it, since it may hold a password."""

import re
import sqlite3
from pathlib import Path
from typing import Literal, TypeAlias

import sqlalchemy as sa

from dedup.domain.errors import BadInput
from dedup.domain.phrases import Phrase, phrase

Role: TypeAlias = Literal["store", "source", "analytics"]

# The store uses RETURNING and DROP COLUMN, and the analytics views use FILTER.
_OLDEST_SQLITE: dict[Role, tuple[int, ...]] = {"store": (3, 35), "analytics": (3, 30)}
_USUAL_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mariadb": "mariadb+pymysql",
    "mysql": "mysql+pymysql",
    "sqlite": "sqlite+pysqlite",
}
_FOR_ANY_ROLE = ("postgresql+psycopg", "postgresql+psycopg2", "sqlite+pysqlite")
_FOR_A_SOURCE = (*_FOR_ANY_ROLE, "mysql+pymysql", "mariadb+pymysql")
_HOST = r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+))(?::([0-9]+))?"
_SEVERAL_HOSTS = re.compile(
    rf"postgres[\w+]*://(?:[^@/]*@)?(?P<hosts>{_HOST}(?:,{_HOST})+)(?:[/?][^@]*)?"
)


def url_of(address: str, role: Role) -> sa.URL:
    """Turn a URL or the path of a SQLite file into a URL that names its driver."""
    if "://" not in address:
        if not address or "password=" in address or (":" in address and "@" in address):
            raise _not_a_database(role)
        return sa.URL.create("sqlite", database=address)
    try:
        url = _parsed(address)
    except (sa.exc.ArgumentError, ValueError):
        raise _not_a_database(role) from None
    if url.get_backend_name() == "sqlite":
        if url.host or url.username:
            raise _not_a_database(role)
    # An unescaped @ puts the end of the password into the host, which messages show.
    elif "@" in f"{url.host}{url.database}{url.query.keys()}":
        raise _not_a_database(role)
    url = url.set(drivername=_USUAL_DRIVERS.get(url.drivername, url.drivername))
    require_supported(url.drivername, role)
    return url


def require_supported(driver: str, role: Role) -> None:
    """Refuse a database or a driver, such as `mssql+pyodbc`, whose errors we cannot tell apart."""
    if driver not in (_FOR_A_SOURCE if role == "source" else _FOR_ANY_ROLE):
        raise BadInput(
            phrase(
                "database_not_supported",
                "The {database} uses {driver}, which is not supported. "
                "Use postgresql:// or a SQLite file, or for a source also mariadb:// or mysql://.",
                database=role_name(role),
                driver=driver,
            )
        )
    oldest = _OLDEST_SQLITE.get(role, ())
    if driver.startswith("sqlite") and sqlite3.sqlite_version_info < oldest:
        raise BadInput(
            phrase(
                "sqlite_too_old",
                "The {database} needs SQLite {oldest} or later, and this Python has {version}. "
                "Use a newer Python, or PostgreSQL.",
                database=role_name(role),
                oldest=".".join(map(str, oldest)),
                version=".".join(map(str, sqlite3.sqlite_version_info)),
            )
        )


def file_of(url: sa.URL) -> Path | None:
    """Give the path of a SQLite file, or None for any other database."""
    on_disk = url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:")
    return Path(url.database or "") if on_disk and "uri" not in url.query else None


def name_of(url: sa.URL, role: Role) -> Phrase:
    """Name a database for messages: `store database postgresql://dedup:***@db/dedup`."""
    hosts = url.host or ",".join(url.normalized_query.get("host", ())) or None
    # The query string may hold a password too.
    address = file_of(url) or url.set(drivername=url.get_backend_name(), host=hosts, query={})
    return phrase("database_at", "{role} {address}", role=role_name(role), address=str(address))


def role_name(role: Role) -> Phrase:
    return {
        "store": phrase("store_database", "store database"),
        "source": phrase("source_database", "source database"),
        "analytics": phrase("analytics_database", "analytics database"),
    }[role]


def _parsed(address: str) -> sa.URL:
    """SQLAlchemy takes libpq's `host1:port,host2:port` only in the query string."""
    several = _SEVERAL_HOSTS.fullmatch(address)
    if several is None:
        return sa.make_url(address)
    hosts = re.findall(_HOST, several["hosts"])
    url = sa.make_url(address[: several.start("hosts")] + address[several.end("hosts") :])
    return url.update_query_dict(
        {
            "host": ",".join(ipv6 or name for ipv6, name, _ in hosts),
            "port": ",".join(port or "5432" for _, _, port in hosts),
        }
    )


def _not_a_database(role: Role) -> BadInput:
    return BadInput(
        phrase(
            "not_a_database",
            "The {database} is neither a URL nor a file path. Write it as "
            "postgresql://user:password@host:5432/name (an @ in the password as %40), "
            "or give the path of a SQLite file.",
            database=role_name(role),
        )
    )
