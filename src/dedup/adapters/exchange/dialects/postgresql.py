"""A source on PostgreSQL."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from dedup.adapters.exchange.columns import TIMES, Column, Declared, Kind
from dedup.adapters.exchange.dialects.base import (
    DECIMAL,
    TEXT,
    Condition,
    Dialect,
    Expression,
    is_bigint,
)
from dedup.adapters.sql.bulk import quoted_name
from dedup.adapters.sql.statements import array_literal, untyped

# Under the server's usual deadlock_timeout of a second, so that a shop's transaction which takes
# the tables in another order is never the one to be aborted.
_BEGIN = sa.text("""
    SELECT set_config('lock_timeout', '500', true), set_config('search_path', concat_ws(', ',
        quote_ident(CAST(:schema AS text)), nullif(current_setting('search_path'), '')), true),
        set_config('timezone', coalesce(CAST(:zone AS text), current_setting('timezone')), true)
""")
# A snapshot older than a TRUNCATE or a swap of tables sees no rows in the new table: see "MVCC
# Caveats" in PostgreSQL's manual. Our locks name every table that was read, behind views and
# functions too. pg_class shows each as of the snapshot, and the functions show it as it is now.
_REPLACED_TABLES = sa.text("""
    SELECT count(*)
    FROM pg_locks held
    CROSS JOIN pg_identify_object(CAST('pg_class' AS regclass), held.relation, 0) present
    LEFT JOIN pg_class seen ON seen.oid = held.relation
    LEFT JOIN pg_namespace home ON home.oid = seen.relnamespace
    WHERE held.pid = pg_backend_pid() AND held.locktype = 'relation'
        AND present.schema <> 'pg_catalog'
        AND (coalesce(pg_relation_filenode(held.relation), 0), present.schema, present.name)
            IS DISTINCT FROM
            (seen.relfilenode, quote_ident(home.nspname), quote_ident(seen.relname))
""")
_TYPES_OF = """
    SELECT a.attname, coalesce(base.typname, t.typname), t.typcategory::text
    FROM ({attributes}) a
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_type base ON base.oid = t.typbasetype
    ORDER BY a.attnum
"""
# One light query, where reflection takes several.
_TABLE_COLUMNS = sa.text(
    _TYPES_OF.format(
        attributes="SELECT * FROM pg_attribute"
        " WHERE attrelid = to_regclass(:name) AND attnum > 0 AND NOT attisdropped"
    )
)
_QUERY_COLUMNS = sa.text(
    _TYPES_OF.format(
        attributes="SELECT * FROM unnest(CAST(:names AS text[]), CAST(:types AS oid[]))"
        " WITH ORDINALITY AS given (attname, atttypid, attnum)"
    )
)
_MAY_WRITE = sa.text(
    "SELECT has_table_privilege(:name, 'INSERT, UPDATE, DELETE, TRUNCATE')"
    " OR has_any_column_privilege(:name, 'INSERT, UPDATE')"
)
_KINDS = {
    **dict.fromkeys(("int2", "int4", "int8"), Kind.INTEGER),
    **dict.fromkeys(("float4", "float8"), Kind.FLOAT),
    **dict.fromkeys(("numeric", "money"), Kind.AMOUNT),
    **dict.fromkeys(("json", "jsonb"), Kind.JSON),
    "bool": Kind.BOOLEAN,
    "uuid": Kind.UUID,
    "date": Kind.DATE,
    "timestamp": Kind.LOCAL_TIME,
    "timestamptz": Kind.INSTANT,
}
_KINDS_OF_CATEGORIES = {"S": Kind.TEXT, "A": Kind.JSON}
_KEY_SHAPES = {
    Kind.TEXT: TEXT,
    Kind.AMOUNT: DECIMAL,
    Kind.UUID: re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
}


class PostgreSql(Dialect):
    def begin(self, schema: str | None) -> None:
        # UTC is also what an unset time_zone gives, and then the server's own zone knows better.
        zone = None if self.zone.key == "UTC" else self.zone.key
        self.connection.execute(_BEGIN, {"schema": schema, "zone": zone})

    def saw_one_instant(self) -> bool:
        return super().saw_one_instant() and not self.connection.scalar(_REPLACED_TABLES)

    def columns_of_table(self, table: sa.TableClause) -> list[Declared]:
        name = quoted_name(self.connection, table)
        columns = _declared(self.connection.execute(_TABLE_COLUMNS, {"name": name}))
        # A table that is newer than the snapshot has a name, but no columns in it.
        if not columns and self.connection.scalar(sa.select(sa.func.to_regclass(untyped(name)))):
            self._missed_a_table = True
        return columns

    def columns_of_query(self, query: sa.Subquery) -> list[Declared]:
        with self.connection.execute(sa.select(sa.text("*")).select_from(query).limit(0)) as empty:
            described = empty.cursor.description or ()
        given = {"names": [c[0] for c in described], "types": [c[1] for c in described]}
        return _declared(self.connection.execute(_QUERY_COLUMNS, given))

    def amount(self, column: Column) -> Expression:
        if column.kind is Kind.AMOUNT:
            # As text, the money type carries a currency sign.
            return sa.cast(sa.cast(column.sql, sa.Numeric), sa.Text)
        return self.text(column)

    def detail(self, column: Column) -> Expression:
        if column.kind is Kind.JSON:
            return sa.cast(sa.func.to_json(column.sql), sa.Text)
        return super().detail(column)

    def among(self, key: Column, order_ids: Collection[str]) -> Condition:
        if key.kind is Kind.INTEGER:
            numbers = array_literal(filter(is_bigint, order_ids))
            return key.sql == sa.any_(sa.cast(numbers, sa.ARRAY(sa.BigInteger)))
        possible = filter(_KEY_SHAPES.get(key.kind, TEXT).fullmatch, order_ids)
        return self.sort_key(key) == sa.any_(array_literal(possible))

    def after(self, key: Column, order_id: str) -> Condition:
        if key.kind is Kind.INTEGER:
            if is_bigint(order_id):
                return key.sql > sa.literal(int(order_id), sa.BigInteger)
        elif _KEY_SHAPES.get(key.kind, TEXT).fullmatch(order_id):
            return self.sort_key(key) > untyped(order_id)
        return key.sql.is_not(None)

    def sort_key(self, key: Column) -> Expression:
        return key.sql if key.kind in (Kind.INTEGER, *_KEY_SHAPES) else self.text(key)

    def further_on(
        self, changed: Column, key: Column, time: str | None, order_id: str
    ) -> Condition:
        # Only this form starts in the index at the row itself, where many share one time.
        row = sa.tuple_(changed.sql, self.sort_key(key))
        return row > sa.tuple_(untyped(time), untyped(order_id))

    def is_indexed(self, column: Column, read: Sequence[Column]) -> bool:
        if not isinstance(column.sql.table, sa.Subquery):
            steps = self._plan(sa.select(column.sql).order_by(column.sql), "sort")
            return bool(steps[0]["Node Type"] != "Sort")
        # An order is not always pushed down into a query, but the condition of a look-up is.
        some = "2000-01-01" if column.kind in TIMES else "0" * 32
        found = column.sql == sa.text(f"'{some}'")
        look_up = sa.select(*(wanted.sql for wanted in read)).where(found)
        steps = self._plan(look_up, "seqscan", "hashjoin", "mergejoin")
        scans = [step for step in steps if "Relation Name" in step]
        return all(scan.keys() & {"Index Cond", "Recheck Cond"} for scan in scans)

    def may_write(self, table: sa.TableClause) -> bool:
        name = quoted_name(self.connection, table)
        return bool(self.connection.scalar(_MAY_WRITE, {"name": name}))

    def _plan(self, query: sa.ClauseElement, *avoided: str) -> list[dict[str, Any]]:
        """List the steps, outermost first, of a plan that has the avoided ones only if it must."""
        for method in ("sort", "seqscan", "hashjoin", "mergejoin"):
            self.connection.exec_driver_sql(f"SET LOCAL enable_{method} = {method not in avoided}")
        explain = f"EXPLAIN (FORMAT JSON) {query.compile(self.connection)}"
        steps = [self.connection.exec_driver_sql(explain).scalar_one()[0]["Plan"]]
        for step in steps:
            steps += step.get("Plans", ())
        return [step for step in steps if not step["Node Type"].startswith("Gather")]


def _declared(rows: Iterable[Sequence[str]]) -> list[Declared]:
    return [
        Declared(name, _KINDS.get(base) or _KINDS_OF_CATEGORIES.get(category, Kind.OTHER))
        for name, base, category in rows
    ]
