"""The search index of a store in memory, which works it out from the people at each search."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from copy import deepcopy
from operator import itemgetter

import attrs

from dedup.adapters.memory.tables import Table
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.search.clues import Span
from dedup.domain.search.terms import Entry, Findable, entries_of, name_entries, names_in

_term = itemgetter(0)


@attrs.define
class SearchIndex:
    _customers: Table[int, Customer]
    _skipped: Table[LinkKey, SkippedPerson]
    # The entries in order, and the people whom they were worked out from.
    _entries: list[Entry] = attrs.field(init=False, factory=list)
    _people: list[Findable] = attrs.field(init=False, factory=list)

    def __deepcopy__(self, memo: dict[int, object]) -> "SearchIndex":
        """Leave the entries behind, which the copy works out if it is ever searched."""
        return SearchIndex(deepcopy(self._customers, memo), deepcopy(self._skipped, memo))

    def holders(self, spans: Sequence[Span]) -> list[list[str]]:
        self.refill()
        found = []
        for first, last in spans:
            start = bisect_left(self._entries, first, key=_term)
            end = bisect_right(self._entries, last, key=_term)
            found.append([holder for _, holder in self._entries[start:end]])
        return found

    def is_current(self) -> bool:
        return True

    def refill(self) -> None:
        people: list[Findable] = [*self._customers.rows.values(), *self._skipped.rows.values()]
        if people != self._people:
            entries = entries_of(people)
            self._people = people
            self._entries = sorted([*entries, *name_entries(names_in(entries))])
