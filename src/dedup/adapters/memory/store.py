"""A store in memory, for other services' tests. One thread at a time reads or writes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from datetime import datetime
from threading import RLock

import attrs

from dedup.adapters.memory import repositories
from dedup.adapters.memory.bulk_tables import BulkTables
from dedup.adapters.memory.feed import Feed
from dedup.adapters.memory.privacy import AccessLog, Erasures
from dedup.adapters.memory.repositories import Households
from dedup.adapters.memory.search_index import SearchIndex
from dedup.adapters.memory.suggestions import Suggestions
from dedup.adapters.memory.tables import Table, UndoLog
from dedup.adapters.memory.watched_keys import WatchedKeys
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.records import Message
from dedup.application.ports.review import OpenCase, SampledMerge
from dedup.domain.errors import Refused
from dedup.domain.lifecycle.customer_ids import RetiredId


class MemoryUnitOfWork:
    def __init__(self, undo: UndoLog) -> None:
        self.state = repositories.State(undo)
        self.orders = repositories.Orders(undo)
        self.links = repositories.Links(undo)
        self.skipped = repositories.Skipped(undo)
        self.match_keys = repositories.KeyIndex(undo)
        self.customers = repositories.Customers(undo)
        self.search_index = SearchIndex(self.customers, self.skipped)
        self.retired_ids = Table[int, RetiredId](
            undo, lambda retired: retired.id, order=lambda retired: [retired.link.order_id]
        )
        self.decisions = repositories.Decisions(undo)
        self.households = Households(undo)
        self.samples = Table[int, SampledMerge](undo, lambda drawn: drawn.number)
        self.open_cases = Table[str, OpenCase](undo, lambda case: case.operator)
        self.erasures = Erasures(undo)
        self.suggestions = Suggestions(undo)
        self.history = repositories.History(undo)
        self.watched_keys = WatchedKeys(undo)
        self.feed = Feed(undo)
        self.access_log = AccessLog(undo)
        self.queues = repositories.Queues(undo)
        self.bulk = BulkTables(self.orders, self.links, self.customers)

    def first_load(self) -> AbstractContextManager[None]:
        return nullcontext()


class MemoryStore:
    def __init__(self) -> None:
        self._undo: UndoLog = []
        self._lock = RLock()
        self._uow = MemoryUnitOfWork(self._undo)

    @contextmanager
    def reading(self, *, long_running: bool = False) -> Iterator[MemoryUnitOfWork]:
        with self._lock:
            if not long_running:
                yield self._uow
                return
            instant = deepcopy(self._uow)
        # A caller may stop halfway through an export, or write while going through it.
        yield instant

    @contextmanager
    def writing(self, *, long_running: bool = False) -> Iterator[MemoryUnitOfWork]:
        with self._lock:
            try:
                yield self._uow
            except BaseException:
                while self._undo:
                    self._undo.pop()()
                raise
            self._undo.clear()

    def bookkeeping(self) -> AbstractContextManager[MemoryUnitOfWork]:
        return self.writing()

    def noting(self) -> AbstractContextManager[MemoryUnitOfWork]:
        return self.writing()

    @contextmanager
    def claiming(self, now: datetime, limit: int) -> Iterator["_Claim"]:
        with self._lock:
            messages = self._uow.queues.claim(now, limit)
        try:
            yield _Claim(self, messages)
        finally:
            with self._lock:
                self._uow.queues.claimed.difference_update(message.id for message in messages)

    def is_locked(self) -> bool:
        # Nobody can read while it is.
        return False

    def reopener(self) -> None:
        """No other process can see this memory."""

    def scrub(self) -> None:
        """Nothing outlives its removal here."""

    def exists(self) -> bool:
        return True

    def migrate(self) -> tuple[str | None, str]:
        raise Refused("A store in memory has no schema to migrate.")

    def examine(self) -> list[Finding]:
        return []

    def close(self) -> None:
        """There is nothing to release."""


@attrs.frozen
class _Claim:
    store: MemoryStore
    messages: Sequence[Message]

    def finish(self, delivered: Collection[int], failed: Collection[Message]) -> None:
        with self.store.writing() as uow:
            uow.queues.remove_many(delivered)
            for message in failed:
                uow.queues.update(message)
