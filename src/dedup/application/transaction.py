"""The one writer: every change to links and customers happens in its transaction."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TypeAlias

import attrs

from dedup.application.ports.store import Store, UnitOfWork
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import Stage2
from dedup.application.summary import Progress, Summary, silently
from dedup.domain.errors import OutOfDate
from dedup.domain.lifecycle.customer_ids import MergeIds
from dedup.domain.matching.matcher import Matcher

Clock: TypeAlias = Callable[[], datetime]


@attrs.define
class Turn:
    """One transaction as the only writer."""

    uow: UnitOfWork
    matcher: Matcher
    now: datetime
    # The store's version, should this turn change anything.
    version: int
    stage2: Stage2
    summary: Summary
    changed: bool = False

    def stage1(self, stored_order_ids: Collection[str]) -> Stage1:
        return Stage1(self.uow, self.matcher, self.now, self.summary, stored_order_ids)

    def mark(self, order_ids: Collection[str]) -> None:
        """Analytics hears of these orders if, and only if, the turn commits."""
        self.stage2.dirty.update(order_ids)


@attrs.frozen
class Writer:
    store: Store
    matcher: Matcher
    clock: Clock
    merge_ids: MergeIds = "new"

    @contextmanager
    def turn(
        self,
        *,
        long_running: bool = False,
        skip_rules_check: bool = False,
        progress: Progress = silently,
    ) -> Iterator[Turn]:
        with self.store.writing(long_running=long_running) as uow:
            state, now, summary = uow.state.get(), self.clock(), Summary()
            if not skip_rules_check:
                self.require_rules(uow)
            stage2 = Stage2(uow, self.matcher, self.merge_ids, now, summary, progress)
            turn = Turn(uow, self.matcher, now, state.version + 1, stage2, summary)
            yield turn
            if turn.changed or stage2.dirty:
                uow.queues.enqueue_for_analytics(sorted(stage2.dirty), now)
                state = uow.state.get()
                rules = state.rules if skip_rules_check else self.matcher.fingerprint
                version = max(turn.version, state.version)
                uow.state.save(attrs.evolve(state, version=version, rules=rules))

    def rebuild_due(self, uow: UnitOfWork) -> bool:
        return uow.state.get().rules != self.matcher.fingerprint and not uow.orders.is_empty()

    def require_rules(self, uow: UnitOfWork) -> None:
        if self.rebuild_due(uow):
            raise OutOfDate(
                "The store was grouped under other rules or word lists than these. "
                "Use the same release and settings everywhere, and run `dedup rebuild`."
            )
