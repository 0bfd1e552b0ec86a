"""Read-only access to the store, for the use cases that only answer questions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TypeAlias

import attrs

from dedup.application.ports.store import Store, UnitOfWork
from dedup.application.rulebook import Rulebook
from dedup.domain.errors import OutOfDate
from dedup.domain.matching.matcher import Matcher
from dedup.domain.phrases import phrase

Clock: TypeAlias = Callable[[], datetime]


@attrs.frozen
class Reader:
    """The store as it may be read, with the rules and the clock to read it by."""

    _store: Store
    rulebook: Rulebook
    clock: Clock

    @property
    def matcher(self) -> Matcher:
        return self.rulebook.current.matcher

    @property
    def attaches_incomplete(self) -> bool:
        return self.rulebook.current.attaches_incomplete

    @contextmanager
    def reading(self, *, long_running: bool = False) -> Iterator[UnitOfWork]:
        """Open a view of one instant, and take up the rules that the store has then."""
        with self._store.reading(long_running=long_running) as uow:
            self.rulebook.under(uow.state.get())
            yield uow

    def finds_store_locked(self) -> bool:
        return self._store.is_locked()

    def rebuild_due(self, uow: UnitOfWork) -> bool:
        """Say whether the stored links were grouped under other rules than this program's."""
        state = uow.state.get()
        outdated = state.rules != self.rulebook.under(state).fingerprint
        return (outdated and not uow.orders.is_empty()) or bool(self.rulebook.objection(uow))

    def has_the_key(self, uow: UnitOfWork) -> bool:
        """Say whether this program hashes identifiers as the stored ones were, if there are any."""
        return uow.state.get().key_check in (None, self.rulebook.current.identifiers.key_check)

    def require_the_key(self, uow: UnitOfWork) -> None:
        """Raise `OutOfDate` if the store holds hashes that this program's key did not make."""
        if self.has_the_key(uow):
            return
        if self.matcher.identifiers.has_key:
            cause = phrase("other_key", "DEDUP_IDENTIFIER_KEY is another key")
        else:
            cause = phrase("no_key", "DEDUP_IDENTIFIER_KEY is not set")
        raise OutOfDate(
            phrase(
                "identifier_key_needed",
                "The store holds hashed identifiers, and {cause}. Set it to the key that hashed "
                "them. If that is lost, run `dedup reload --new-key`.",
                cause=cause,
            )
        )

    def require_rules(self, uow: UnitOfWork) -> None:
        """Raise `OutOfDate` if a rebuild is due."""
        if objection := self.rulebook.objection(uow):
            raise objection
        if self.rebuild_due(uow):
            raise OutOfDate(
                phrase(
                    "other_rules",
                    "The store was grouped under other rules than this release's. "
                    "Use the same release everywhere, and run `dedup rebuild`.",
                )
            )
