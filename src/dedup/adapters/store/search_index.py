"""The search index in SQL, and the repositories that keep it up to date."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import TypeVar

import sqlalchemy as sa
from more_itertools import chunked
from xxhash import xxh3_64_intdigest

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import fetch_rows, insert_rows, stream_rows
from dedup.adapters.sql.statements import run
from dedup.adapters.store.keyed import KeyedTable
from dedup.adapters.store.rows import Row
from dedup.adapters.store.tables import search_terms
from dedup.domain.search.clues import Span
from dedup.domain.search.terms import (
    NAME,
    NAME_KEY,
    Entry,
    Findable,
    entries_of,
    entries_with_keys,
    name_entries,
    names_in,
)

K = TypeVar("K")
P = TypeVar("P", bound=Findable)

# A first load indexes this many people at a time, which bounds its memory.
_PEOPLE_AT_ONCE = 50_000

# Each statement looks its rows up one by one, in a subquery that no statistics can make a scan.
_HOLDERS = {
    "postgresql": (
        "SELECT (SELECT CAST(array_to_json(array_agg(holder)) AS text) FROM dedup_search_terms"
        " WHERE term BETWEEN span.value ->> 0 AND span.value ->> 1)"
        " FROM jsonb_array_elements(CAST(:json AS jsonb)) WITH ORDINALITY AS span"
        " ORDER BY span.ordinality"
    ),
    "sqlite": (
        "SELECT (SELECT json_group_array(holder) FROM dedup_search_terms"
        " WHERE term BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]'))"
        " FROM json_each(:json) AS span ORDER BY span.key"
    ),
}
_NAMES = {
    "postgresql": (
        "SELECT held.holder FROM json_array_elements_text(CAST(:json AS json)) AS keys,"
        " LATERAL (SELECT holder FROM dedup_search_terms WHERE term = keys.value OFFSET 0) AS held"
    ),
    "sqlite": (
        "SELECT holder FROM json_each(:json) AS keys CROSS JOIN dedup_search_terms"
        " WHERE term = keys.value"
    ),
}
# Entries are sent as one JSON object, which lists the holders of each term.
_ENTRIES = {
    "postgresql": (
        "json_each(CAST(:json AS json)) AS terms, json_array_elements_text(terms.value) AS holders"
    ),
    "sqlite": "json_each(:json) AS terms, json_each(terms.value) AS holders",
}
_INSERT = (
    "INSERT INTO dedup_search_terms SELECT terms.key, holders.value FROM {entries} WHERE true"
    " ON CONFLICT DO NOTHING"
)
_DELETE = {
    "postgresql": (
        "DELETE FROM dedup_search_terms WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid"
        " FROM dedup_search_terms WHERE term = terms.key AND holder = holders.value)"
        " FROM {entries} WHERE {condition}))"
    ),
    "sqlite": (
        "DELETE FROM dedup_search_terms WHERE (term, holder) IN"
        " (SELECT terms.key, holders.value FROM {entries} WHERE {condition})"
    ),
}
_NOBODY_HAS_THE_NAME = (
    f"(SELECT 1 FROM dedup_search_terms WHERE term = '{NAME}' || holders.value LIMIT 1) IS NULL"
)


class SearchIndex:
    """Gathers a transaction's changes, and writes those that do not cancel out.

    So a repeat order, which replaces its customers with much the same ones, writes little.
    """

    def __init__(
        self, connection: sa.Connection, everyone: Callable[[], Iterable[Findable]]
    ) -> None:
        self._connection, self._everyone = connection, everyone
        self._dialect = connection.dialect.name
        self._added, self._removed = set[Entry](), set[Entry]()
        # While it is being filled, the names whose keys have been written.
        self._filled_names: set[str] | None = None

    def holders(self, spans: Sequence[Span]) -> list[list[str]]:
        if not spans:
            return []
        self.flush()
        query = sa.text(_HOLDERS[self._dialect]).bindparams(json=json_text.dumps(spans))
        return [json_text.loads(text or "[]") for (text,) in fetch_rows(self._connection, query)]

    def names_under(self, keys: Collection[str]) -> set[str]:
        self.flush()
        wanted = json_text.dumps([NAME_KEY + key for key in keys])
        return set(self._connection.scalars(sa.text(_NAMES[self._dialect]), {"json": wanted}))

    def is_current(self) -> bool:
        self.flush()
        stored = stream_rows(self._connection, search_terms.select())
        return _checksum(stored) == _checksum(entries_with_keys(self._everyone(), set()))

    def refill(self) -> None:
        with self.filling():
            pass

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Index everyone anew, and then those whom the block adds. It must remove nobody.

        No entry can be there already, so they are written in bulk.
        """
        self._added, self._removed, self._filled_names = set(), set(), set()
        self._connection.execute(search_terms.delete())
        for people in chunked(self._everyone(), _PEOPLE_AT_ONCE):
            self.add(people)
        yield
        self._filled_names = None

    def add(self, people: Iterable[Findable]) -> None:
        self._add(list(entries_of(people)))

    def remove(self, people: Iterable[Findable]) -> None:
        _note(set(entries_of(people)), self._removed, self._added)

    def change(self, added: Collection[Entry], removed: Collection[Entry]) -> None:
        """Write at once what has been worked out elsewhere."""
        _note(set(removed), self._removed, self._added)
        self._add(added)
        self.flush()

    def flush(self) -> None:
        """Write the gathered changes, in three statements at most."""
        added, removed = self._added, self._removed
        self._added, self._removed = set(), set()
        arrived = names_in(added)
        self._write(_INSERT, chain(added, name_entries(arrived)))
        self._write(_DELETE[self._dialect], removed)
        # A name's keys go with its last bearer, or they would outlive an erasure.
        left = names_in(removed) - arrived
        self._write(_DELETE[self._dialect], name_entries(left), _NOBODY_HAS_THE_NAME)

    def _add(self, entries: Collection[Entry]) -> None:
        if self._filled_names is None:
            _note(set(entries), self._added, self._removed)
        else:
            names = names_in(entries) - self._filled_names
            self._filled_names |= names
            insert_rows(self._connection, search_terms, chain(entries, name_entries(names)))

    def _write(self, statement: str, entries: Iterable[Entry], condition: str = "true") -> None:
        holders = defaultdict(list)
        for term, holder in entries:
            holders[term].append(holder)
        if holders:
            change = _change(statement, self._dialect, condition)
            # Sorted, so that each page of the index is visited once.
            run(self._connection, change, json=json_text.dumps(dict(sorted(holders.items()))))


class FindableTable(KeyedTable[K, P]):
    """A table of people, which tells the search index of every change."""

    def __init__(
        self,
        connection: sa.Connection,
        table: sa.Table,
        key: Callable[[P], K],
        row_of: Callable[[P], Row],
        value_of: Callable[[Row], P],
        index: SearchIndex,
    ) -> None:
        super().__init__(connection, table, key, row_of, value_of)
        self._index = index

    def add_many(self, values: Iterable[P]) -> None:
        for people in chunked(values, _PEOPLE_AT_ONCE):
            super().add_many(people)
            self._index.add(people)

    def remove_many(self, keys: Collection[K]) -> None:
        if keys:
            self._index.remove(self._select(self._by_key.delete_returning, **self._listed(keys)))


@cache
def _change(statement: str, dialect: str, condition: str) -> sa.TextClause:
    return sa.text(statement.format(entries=_ENTRIES[dialect], condition=condition))


def _note(entries: set[Entry], changes: set[Entry], opposite_changes: set[Entry]) -> None:
    cancelled = entries & opposite_changes
    opposite_changes -= cancelled
    entries -= cancelled
    changes |= entries


def _checksum(entries: Iterable[Sequence[str]]) -> int:
    """Sum the entries' hashes, which gives the same in any order."""
    return sum(xxh3_64_intdigest(f"{term}\0{holder}".encode()) for term, holder in entries)
