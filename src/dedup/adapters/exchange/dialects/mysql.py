"""A source on MySQL, where that differs from MariaDB."""

import sqlalchemy as sa

from dedup.adapters.exchange.dialects.mariadb import MariaDb, privileges_on


class MySql(MariaDb):
    # A server may be set to answer with a tree, which has no columns to read.
    _explain = "EXPLAIN FORMAT=TRADITIONAL"

    def _privileges(self, table: sa.TableClause) -> dict[str, str]:
        """Ask on another connection.

        Reading information_schema here takes the transaction's snapshot. A table that was filled
        and swapped in after that, and before it is locked, would look empty.
        """
        with self.connection.engine.connect() as other:
            return privileges_on(other, table)
