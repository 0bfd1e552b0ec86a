"""What differs between the engines that a source may run on."""

import sqlalchemy as sa

from dedup.adapters.exchange.dialects.base import Dialect
from dedup.adapters.exchange.dialects.mariadb import MariaDb
from dedup.adapters.exchange.dialects.postgresql import PostgreSql
from dedup.adapters.exchange.dialects.sqlite import Sqlite

__all__ = ["Dialect", "dialect_on"]

_DIALECTS: dict[str, type[Dialect]] = {
    "postgresql": PostgreSql,
    "sqlite": Sqlite,
    "mariadb": MariaDb,
    "mysql": MariaDb,
}


def dialect_on(connection: sa.Connection) -> Dialect:
    return _DIALECTS[connection.dialect.name](connection)
