"""Read-only access to the store, for the use cases that only answer questions."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Literal, TypeAlias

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
    incomplete: Literal["skip", "attach"] = "skip"

    @property
    def attaches_incomplete(self) -> bool:
        return self.incomplete == "attach"

    @property
    def rules(self) -> str:
        """The fingerprint of all that decides who gets which customer."""
        return self.matcher.fingerprint + ("-attach" if self.attaches_incomplete else "")

    def reading(self, *, long_running: bool = False) -> AbstractContextManager[UnitOfWork]:
        """Open a view of one instant."""
        return self._store.reading(long_running=long_running)

    def rebuild_due(self, uow: UnitOfWork) -> bool:
        """Say whether the stored links were grouped under other rules than this program's."""
        return uow.state.get().rules != self.rules and not uow.orders.is_empty()

    def has_the_key(self, uow: UnitOfWork) -> bool:
        """Say whether this program hashes identifiers as the stored ones were, if there are any."""
        return uow.state.get().key_check in (None, self.matcher.identifiers.key_check)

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
                "them. If that is lost, run `dedup rebuild --forget-identifiers`.",
                cause=cause,
            )
        )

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
