"""The search index of a store in memory, which works it out from the people at each search."""

from collections.abc import Collection, Sequence
from copy import deepcopy

import attrs

from dedup.adapters.memory.tables import Table
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.search.clues import Span
from dedup.domain.search.ranking import holders_in
from dedup.domain.search.terms import NAME_KEY, Entry, Findable, entries_with_keys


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
        return holders_in(self._entries, spans)

    def names_under(self, keys: Collection[str]) -> set[str]:
        return set[str]().union(*self.holders([Span.only(NAME_KEY + key) for key in keys]))

    def change(self, added: Collection[Entry], removed: Collection[Entry]) -> None:
        """Do nothing, since the terms are worked out at each search."""

    def is_current(self) -> bool:
        return True

    def refill(self) -> None:
        people: list[Findable] = [*self._customers.rows.values(), *self._skipped.rows.values()]
        if people != self._people:
            self._people, self._entries = people, sorted(entries_with_keys(people, set()))
