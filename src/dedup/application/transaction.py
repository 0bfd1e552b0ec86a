"""The one writer: every change to links and customers happens in its transaction."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import datetime
from secrets import randbits
from typing import Any

import attrs

from dedup.application.ports.store import Store, UnitOfWork
from dedup.application.reader import Reader
from dedup.application.rulebook import Rules
from dedup.application.summary import Progress, Summary, silently
from dedup.domain.lifecycle.feed import Notice
from dedup.domain.matching.matcher import Matcher

_MOST_DUE = 100_000


@attrs.define
class WriteTransaction:
    """One transaction as the only writer. Unless `commit` is called, it is rolled back."""

    uow: UnitOfWork
    rules: Rules
    now: datetime
    # The store's version, should this transaction change anything.
    version: int
    progress: Progress
    # The fingerprint of the rules to record with a change.
    fingerprint: str
    _end: Callable[[], None]
    summary: Summary = attrs.field(factory=Summary)
    # Whether orders, links or customers were written, so that the store's version must rise.
    changed: bool = False
    # The customers whose households are due, until they are written.
    _due: set[int] = attrs.field(factory=set, init=False)

    @property
    def matcher(self) -> Matcher:
        return self.rules.matcher

    def change_source(self, name: str, **fields: Any) -> None:
        """Make a source known to the store, and give some fields of its state new values."""
        state = self.uow.state.get()
        sources = {**state.sources, name: attrs.evolve(state.source(name), **fields)}
        self.uow.state.change(sources=sources)

    def enqueue_for_analytics(self, order_ids: Collection[str]) -> None:
        """Put orders into the outbox. Analytics hears of them only if this commits."""
        self.uow.queues.enqueue_for_analytics(sorted(order_ids), self.now)
        self.changed |= bool(order_ids)

    def announce(self, notices: Collection[Notice]) -> None:
        """Tell the change feed and the households. Whatever writes or removes a profile must."""
        self.uow.feed.append(notices, self.now, stamp=randbits(32))
        self.mark_households(notice.customer_id for notice in notices)

    def mark_households(self, customer_ids: Iterable[int]) -> None:
        """Have these customers placed anew. They may have changed in ways that no profile shows."""
        self._due.update(customer_ids)
        if len(self._due) > _MOST_DUE:
            self.uow.households.mark_due(self._due)
            self._due.clear()

    def commit(self) -> None:
        """Make the work permanent, and let the next writer in."""
        self.uow.households.mark_due(self._due)
        if self.changed:
            version = max(self.version, self.uow.state.get().version)
            self.uow.state.change(version=version, rules=self.fingerprint)
        self._end()


class _RollBack(Exception):
    """Ends a transaction that was not committed."""


@attrs.frozen
class Writer(Reader):
    """A reader that may also change the store."""

    # Brings the store up to today's rules, for callers that have no pipeline to do it.
    _prepare: Callable[[], None] | None = None

    @contextmanager
    def transaction(
        self,
        *,
        long_running: bool = False,
        skip_rules_check: bool = False,
        skip_key_check: bool = False,
        progress: Progress = silently,
    ) -> Iterator[WriteTransaction]:
        """Wait for the other writers, and begin.

        `skip_rules_check` is for work that groups nothing, and so may go on while a rebuild is due.
        `skip_key_check` is for the work that removes every hashed identifier.
        """
        if self._prepare and not skip_rules_check:
            self._prepare()
        with suppress(_RollBack), ExitStack() as opened:
            uow = opened.enter_context(self._store.writing(long_running=long_running))
            state, now = uow.state.get(), self.clock()
            rules = self.rulebook.under(state)
            if not skip_key_check:
                self.require_the_key(uow)
            if not skip_rules_check:
                self.require_rules(uow)
                record = self.rulebook.to_record(uow, grouping=True)
                if record != state.settings:
                    uow.state.change(settings=record)
            yield WriteTransaction(
                uow,
                rules,
                now,
                version=state.version + 1,
                progress=progress,
                fingerprint=state.rules if skip_rules_check else rules.fingerprint,
                end=opened.close,
            )
            raise _RollBack

    def bookkeeping(self) -> AbstractContextManager[UnitOfWork]:
        """Open a transaction for records that need not wait for the writer."""
        return self._store.bookkeeping()

    def noting(self) -> AbstractContextManager[UnitOfWork]:
        """Open a transaction for a reader's notes: the access log and the open cases."""
        return self._store.noting()

    def reopener(self) -> Callable[[], Store] | None:
        """Return what lets a worker read the store, if any can."""
        return self._store.reopener()

    def scrub(self) -> None:
        """Drop the copies of removed rows that the database lets us reach."""
        self._store.scrub()
