"""What differs between the engines that a source may run on."""

from zoneinfo import ZoneInfo

import sqlalchemy as sa

from dedup.adapters.exchange.dialects.base import Dialect
from dedup.adapters.exchange.dialects.mariadb import MariaDb
from dedup.adapters.exchange.dialects.mysql import MySql
from dedup.adapters.exchange.dialects.postgresql import PostgreSql
from dedup.adapters.exchange.dialects.sqlite import Sqlite
from dedup.adapters.sql.database import server_of

__all__ = ["Dialect", "dialect_on"]

_DIALECTS: dict[str, type[Dialect]] = {
    "postgresql": PostgreSql,
    "sqlite": Sqlite,
    "mariadb": MariaDb,
    "mysql": MySql,
}


def dialect_on(connection: sa.Connection, zone: ZoneInfo) -> Dialect:
    return _DIALECTS[server_of(connection)](connection, zone)
