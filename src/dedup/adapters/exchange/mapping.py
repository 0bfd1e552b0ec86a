"""Fits the layout from the settings to the tables that the exchange database really has."""

from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from time import monotonic
from typing import NoReturn, TypeAlias, TypeVar
from zoneinfo import ZoneInfo

import attrs
import sqlalchemy as sa

from dedup.adapters.exchange.columns import Column, Declared, quoted_column
from dedup.adapters.exchange.dialects import Dialect, dialect_on
from dedup.adapters.exchange.dialects.base import Condition, Expression
from dedup.adapters.exchange.layout import ItemsTable, OrdersTable, PersonsTable, SourceLayout
from dedup.adapters.sql.database import Database
from dedup.adapters.sql.failures import Locked, explaining_failures, locked
from dedup.domain.errors import Unavailable, WrongLayout
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.phrases import phrase
from dedup.domain.privacy.columns import Subject, subject_of
from dedup.domain.privacy.order_data import ColumnFilter

_Settings: TypeAlias = OrdersTable | PersonsTable | ItemsTable
_Relation: TypeAlias = sa.TableClause | sa.Subquery
_Result = TypeVar("_Result")

_NOT_COLUMNS = ("table", "query", "copy", "leave_out")
_OPTIONAL = {
    *("ordered_at", "total_amount", "currency"),
    *("role", "email", "phone", "street", "postal_code", "city", "lde_id"),
}


@attrs.frozen
class MappedTable:
    """A table, a view or a query, with its columns under our names for them."""

    dialect: Dialect
    # Its name in the settings: source.orders.
    setting: str
    sql: _Relation
    # An optional column that the source lacks is left out.
    columns: Mapping[str, Column]
    absent: Sequence[str]
    copied: Sequence[Column]
    # The further columns that no setting names, of which only what is recognised is kept.
    filtered: Sequence[Column]
    # The names of the columns that are none of these.
    unread: Sequence[str]

    @property
    def key(self) -> Column:
        return self.columns["order_id"]

    def as_text(self, field: str) -> Expression:
        column = self.columns.get(field)
        select = self.dialect.amount if field == "total_amount" else self.dialect.text
        return (sa.null() if column is None else select(column)).label(None)

    def among(self, order_ids: Collection[str]) -> Condition:
        return self.dialect.among(self.key, order_ids)

    def describe(self, field: str) -> str:
        return f"{self.sql.name}.{self.columns[field].name}"


@attrs.frozen
class MappedSource:
    orders: MappedTable
    persons: MappedTable
    items: MappedTable | None


@attrs.frozen
class Exchange:
    """An exchange database and its layout. `setting` is their section in the settings."""

    database: Database
    layout: SourceLayout
    setting: str
    # They are the store's, so they are asked for at each reading.
    _identifiers: Callable[[], Identifiers]
    # Further columns that are kept whole in any table that has them.
    also_copied: Collection[str] = ()
    # The filters that a full sample has settled, by the table's setting and the column's name.
    filters: dict[tuple[str, str], ColumnFilter] = attrs.field(factory=dict)
    # The optional tables and columns that it is known to have had, such as `persons.email`.
    known_parts: set[str] = attrs.field(factory=set)

    @property
    def identifiers(self) -> Identifiers:
        return self._identifiers()

    def at_one_instant(self, read: Callable[["SourceView"], _Result]) -> _Result:
        """Read in one transaction, and again if a table was locked or replaced meanwhile."""
        layout, deadline = self.layout, monotonic() + self.database.timeout
        has_queries = layout.orders.query or layout.persons.query or layout.items.query
        while True:
            try:
                with self.database.reading() as connection:
                    snapshot = SourceView(self, dialect_on(connection, ZoneInfo(layout.time_zone)))
                    snapshot.dialect.begin((layout.schema or None) if has_queries else None)
                    result = read(snapshot)
                    snapshot.require_one_instant()
                    return result
            except Locked:
                if monotonic() > deadline:
                    raise


@attrs.frozen
class SourceView:
    """The exchange database within one transaction."""

    exchange: Exchange
    dialect: Dialect

    def require_one_instant(self) -> None:
        """Raise `Locked` if a table was replaced after the snapshot, which then cannot see it."""
        if not self.dialect.saw_one_instant():
            raise locked(self.exchange.database.name)

    def tables(self) -> MappedSource:
        return MappedSource(
            self.table("orders"),
            self.table("persons"),
            self.table("items") if self.has_items() else None,
        )

    def has_items(self) -> bool:
        items = self.exchange.layout.items
        if not (items.table or items.query):
            return False
        may_lack = items == ItemsTable()
        is_there = not may_lack or bool(self.dialect.columns_of_table(self._named(items.table)))
        self._note_part("items.table", items.table, is_there=is_there)
        return is_there

    def table(self, section: str) -> MappedTable:
        """Map a table, or raise `WrongLayout` with the setting to change."""
        settings: _Settings = getattr(self.exchange.layout, section)
        setting = f"{self.exchange.setting}.{section}"
        if settings.query:
            relation, declared = self._query(settings.query, section)
        else:
            relation, declared = self._table(settings.table, section)
        present = [Column(*column, relation.c[column.name]) for column in declared]

        def require(name: str, key: str) -> Column:
            return _find(name, present) or _missing(
                relation.name, name, f"{setting}.{key}", present
            )

        columns, absent, identifiers = {}, [], self.exchange.identifiers
        for field in attrs.fields(type(settings)):
            name = getattr(settings, field.name)
            if field.name in _NOT_COLUMNS or field.name in identifiers.further:
                continue
            if field.name in _OPTIONAL and name in ("", field.default) and not _find(name, present):
                absent.append(field.name)
            else:
                columns[field.name] = require(name, field.name)
        copied, filtered = list[Column](), list[Column]()
        if isinstance(settings, PersonsTable):
            for name in identifiers.readable:
                # Unless a setting names its column, it is found as in a file.
                if (given := attrs.asdict(settings).get(name, name)) not in ("", name):
                    columns[name] = require(given, name)
                elif given and (found := _holding(name, present, identifiers)):
                    columns[name] = found
        else:
            further = [column for column in present if column not in columns.values()]
            named = [require(name, "copy") for name in settings.copy or ()]
            named += filter(None, (_find(name, further) for name in self.exchange.also_copied))
            wanted = further if settings.copy is None else list(dict.fromkeys(named))
            # A misspelt name here would send the very column that was meant to stay behind.
            unwanted = [require(name, "leave_out") for name in settings.leave_out]
            copied = [
                column
                for column in wanted
                if column not in unwanted and not identifiers.is_secret(column.name)
            ]
            filtered = [column for column in copied if column not in named]
            # A personal column is not even read, so nothing in it can hold an order up.
            on_item = isinstance(settings, ItemsTable)
            for column in filtered:
                if subject_of(column.name, on_item=on_item) is Subject.PERSONAL:
                    copied.remove(column)
        for key in (*_OPTIONAL, *identifiers.readable):
            if name := getattr(settings, key, ""):
                shown = f"{relation.name}.{name}"
                self._note_part(f"{section}.{key}", shown, is_there=key in columns)
        read = {column.name for column in (*columns.values(), *copied, *filtered)}
        unread = [column.name for column in present if column.name not in read]
        return MappedTable(
            self.dialect, setting, relation, columns, absent, copied, filtered, unread
        )

    def _note_part(self, part: str, name: str, *, is_there: bool) -> None:
        """Remember an optional table or column, or raise `Unavailable` if it has gone."""
        if is_there:
            self.exchange.known_parts.add(part)
        elif part in self.exchange.known_parts:
            self.require_one_instant()
            raise Unavailable(
                phrase(
                    "source_lost_part",
                    "The source had {name}, and now it is missing or this user may not read it. "
                    'Orders wait until it is back. If it is gone for good, set {setting} = "".',
                    name=name,
                    setting=f"{self.exchange.setting}.{part}",
                )
            )

    def _named(self, name: str) -> sa.TableClause:
        return self.dialect.table(name, self.exchange.layout.schema or None)

    def _table(self, name: str, section: str) -> tuple[_Relation, list[Declared]]:
        table = self._named(name)
        if not (declared := self.dialect.columns_of_table(table) if name else []):
            self.require_one_instant()
            raise WrongLayout(
                phrase(
                    "source_lacks_table",
                    "The source database has no table or view {table}. "
                    "Check its address, or set {source}.{section}.table and {source}.schema.",
                    table=table.fullname,
                    source=self.exchange.setting,
                    section=section,
                )
            )
        for column in declared:
            table.append_column(quoted_column(column.name))
        return table, declared

    def _query(self, text: str, section: str) -> tuple[_Relation, list[Declared]]:
        # A colon would start a parameter, and a last comment would swallow the closing bracket.
        query = sa.text(text.strip().removesuffix(";").replace(":", r"\:") + "\n")
        name = sa.quoted_name(section, quote=True)
        try:
            with explaining_failures(self.exchange.database.name):
                declared = self.dialect.columns_of_query(query.columns().subquery(name))
        except WrongLayout as error:
            raise WrongLayout(
                phrase(
                    "source_query_fails",
                    "The query in {setting} cannot be run: {reason}. "
                    "Write one SELECT that this user may run.",
                    setting=f"{self.exchange.setting}.{section}.query",
                    reason=error.arguments["reason"],
                )
            ) from None
        columns = [quoted_column(column.name) for column in declared]
        return query.columns(*columns).subquery(name), declared


def _find(name: str, columns: Sequence[Column]) -> Column | None:
    exact = [column for column in columns if column.name == name]
    loose = [column for column in columns if column.name.casefold() == name.casefold()]
    return next(iter(exact or loose), None)


def _holding(name: str, columns: Sequence[Column], identifiers: Identifiers) -> Column | None:
    """Find an identifier's column, such as `nr_paszportu` for the passport."""
    alike = (column for column in columns if identifiers.in_column[column.name] == name)
    return _find(name, columns) or next(alike, None)


def _missing(table: str, name: str, setting: str, present: Sequence[Column]) -> NoReturn:
    facts = {"table": table, "column": name or setting.rpartition(".")[2], "setting": setting}
    for nearest in get_close_matches(name, [column.name for column in present], 1):
        raise WrongLayout(
            phrase(
                "source_lacks_column_like",
                "The source table {table} has no column {column}. "
                "Set {setting} to the right name (perhaps {nearest}).",
                nearest=nearest,
                **facts,
            )
        )
    raise WrongLayout(
        phrase(
            "source_lacks_column",
            "The source table {table} has no column {column}. Set {setting} to the right name.",
            **facts,
        )
    )
