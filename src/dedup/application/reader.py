"""Read-only access to the store, for the use cases that only answer questions."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TypeAlias

import attrs

from dedup.application.ports.store import Store, UnitOfWork
from dedup.domain.errors import OutOfDate
from dedup.domain.matching.matcher import Matcher
from dedup.domain.phrases import phrase

Clock: TypeAlias = Callable[[], datetime]


@attrs.frozen
class Reader:
    """The store as it may be read, with the rules and the clock to read it by."""

    _store: Store
    matcher: Matcher
    clock: Clock

    def reading(self, *, long_running: bool = False) -> AbstractContextManager[UnitOfWork]:
        """Open a view of one instant."""
        return self._store.reading(long_running=long_running)

    def rebuild_due(self, uow: UnitOfWork) -> bool:
        """Say whether the stored links were grouped under other rules than this program's."""
        return uow.state.get().rules != self.matcher.fingerprint and not uow.orders.is_empty()

    def require_rules(self, uow: UnitOfWork) -> None:
        """Raise `OutOfDate` if a rebuild is due."""
        if self.rebuild_due(uow):
            raise OutOfDate(
                phrase(
                    "other_rules",
                    "The store was grouped under other rules or word lists than these. "
                    "Use the same release and settings everywhere, and run `dedup rebuild`.",
                )
            )
