"""The Scanner: polls one exchange database, and hands what changed to the intake."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import chain, islice
from threading import Lock
from typing import NamedTuple

from more_itertools import chunked

from dedup.application.intake.arrivals import Origin
from dedup.application.intake.intake import Intake
from dedup.application.intake.journey import Outcome
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.second_copies import refuse_second_copy
from dedup.application.intake.taking import Taking, bulk_threshold
from dedup.application.job_log import JobLog
from dedup.application.policy import ScanPolicy
from dedup.application.ports.health import job_of
from dedup.application.ports.records import StoreState
from dedup.application.ports.source import Change, OrderSource
from dedup.application.ports.workspace import OpenWorkspace
from dedup.application.scanner.known_parts import keep_known_parts, require_known_parts
from dedup.application.scanner.named_source import under_name
from dedup.application.scanner.plausibility import implausibility
from dedup.application.summary import Progress, Summary, silently
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import WrongLayout
from dedup.domain.model.orders import SOLD, IncomingOrder, Order

# A second edit within one tick of the source's clock leaves its time as it was.
_NEWEST_REREAD = 100
# Up to this many orders in the overlap, looking back costs an idle poll next to nothing.
_SMALL_OVERLAP = 1_000
_FIRST_LOAD_READ = 20_000
_PEOPLE_AN_ORDER = 3
# The source also returns the hour that its clock may have repeated.
_CLOCK_CHANGE = timedelta(hours=2)


class SourceMapping(NamedTuple):
    # Of the settings by which a source's rows are read.
    digest: str
    # Otherwise a sample is judged before the mapping is first used.
    is_trusted: bool


class Scanner:
    def __init__(
        self,
        name: str,
        source: OrderSource,
        mapping: SourceMapping,
        writer: Writer,
        intake: Intake,
        job_log: JobLog,
        policy: ScanPolicy,
        open_workspace: OpenWorkspace,
    ) -> None:
        self.name, self.source, self.policy = name, under_name(name, source), policy
        self.mapping, self._trusted = mapping
        self._adapter = source
        # It remembers what it has read, so threads take turns.
        self.in_use = Lock()
        self._origin, self._job_log = Origin(from_source=True, source=name), job_log
        self._writer, self._intake, self._clock = writer, intake, writer.clock
        self._open_workspace = open_workspace
        self._overlap = timedelta(seconds=policy.overlap_seconds)
        # The times at which the overlap's orders were read. A restart reads them all again.
        self._seen: dict[str, datetime] = {}
        self._seen_after_pruning = 0
        # The store as last seen.
        self._state, self._store_is_empty = StoreState(), False
        # When the cursor last moved, and when the last poll that ran to its end began.
        self._moved_at = self._polled_at = self._clock()

    def require_readable(self) -> None:
        """Touch every table and privilege, even in an empty source."""
        next(self.source.changes_since(self._clock()), None)
        self.source.read(self.source.ids_after(None, 1))

    def register(self) -> None:
        """Make the source and its mapping known to the store, which a restore may have undone."""
        with self._writer.reading() as uow:
            known = uow.state.get().source(self.name)
        if known.cursor is None or known.read_as not in ("", self.mapping):
            self.require_plausible()
        if known.read_as != self.mapping:
            self._register_mapping()
        keep_known_parts(self._writer, self.name, self._adapter)

    def require_plausible(self) -> None:
        """Raise `WrongLayout` if the mapping is plainly wrong."""
        if self._trusted:
            return
        if complaint := implausibility(self.name, self._adapter, self._writer.matcher):
            raise WrongLayout(complaint)

    def _register_mapping(self) -> None:
        self.refuse_second_copy()
        self._intake.register(self.name)
        with self._writer.transaction(skip_rules_check=True) as tx:
            state = tx.uow.state.get()
            loaded_as = state.source(self.name).loaded_as or self.mapping
            tx.change_source(self.name, loaded_as=loaded_as, read_as=self.mapping)
            tx.commit()

    def refuse_second_copy(self) -> None:
        """Raise `Refused` for a new source whose orders the store holds under another name."""
        with self._writer.reading() as uow:
            known = uow.state.get().source(self.name)
        if not (known.loaded_as or known.cursor):
            refuse_second_copy(self._writer, self.name, self.order_ids, self.source.read)

    def order_ids(self) -> Iterator[str]:
        """Yield the id of each of the source's orders."""
        require_known_parts(self._writer, self.name, self._adapter)
        after = None
        while ids := self.source.ids_after(after, _FIRST_LOAD_READ):
            yield from ids
            after = ids[-1]

    def poll(self, progress: Progress = silently) -> Iterator[Summary]:
        """Yield after each batch. The caller may stop there, and loses nothing."""
        started = self._clock()
        self.register()
        yield from self._retry_failed()
        self._look_at_store()
        if self._cursor and self._cursor > self._clock() + self._overlap:
            self._start_over()
        reached = self._cursor
        since, again = self._window()

        def unread() -> Iterator[Change]:
            nonlocal reached
            for page in self.source.changes_since(since):
                reached = _latest([reached, *(change.modified_at for change in page)], started)
                for change in page:
                    order_id, modified_at = change
                    if self._seen.get(order_id) != modified_at or order_id in again:
                        yield change

        for summary in self._take(unread(), started, progress):
            if not self._look_at_store():
                return
            yield summary
        # Rows that were read while still in the future move the cursor once their time has come.
        if reached and not (self._cursor and reached <= self._cursor):
            self._up_to(reached, self._origin).take_orders([])
        self._polled_at = started

    def read_and_take(self, order_ids: Collection[str], origin: Origin) -> Summary:
        """Read orders and take them. Those that another runner changes meanwhile are reread."""
        summary = Summary()
        while order_ids:
            with self._writer.reading() as uow:
                origin = origin._replace(read_at_version=uow.state.get().version)
            outcome = self._intake.taking(origin).take_orders(self.source.read(order_ids))
            summary += outcome.summary
            order_ids = outcome.stale_reads
            origin = origin._replace(sample=False)
        return summary

    @property
    def _cursor(self) -> datetime | None:
        return self._state.source(self.name).cursor

    def _look_at_store(self) -> bool:
        """Read the store's state, and return False if it has gone back, as in a restore."""
        before, cursor_before = self._state, self._cursor
        with self._writer.reading() as uow:
            state, self._store_is_empty = uow.state.get(), uow.orders.is_empty()
        self._state = state
        if self._cursor != cursor_before:
            self._moved_at = self._clock()
        rewound = cursor_before and (self._cursor is None or self._cursor < cursor_before)
        if rewound or state.version < before.version or state.store_id != before.store_id:
            self._seen.clear()
            self._moved_at = self._clock()
            return False
        return True

    def _start_over(self) -> None:
        """Drop a cursor that a fast clock left in the future, and so read everything again."""
        with self._writer.transaction(skip_rules_check=True) as tx:
            tx.change_source(self.name, cursor=None)
            tx.commit()
        self._look_at_store()

    def _window(self) -> tuple[datetime | None, set[str]]:
        """Return from when to list changes, and the orders to read whatever their time."""
        cursor = self._cursor
        # A migration can give every order one time, and no transaction is that late for ever.
        settled = self._polled_at - self._moved_at > self._overlap
        if cursor and settled and len(self._seen) > _SMALL_OVERLAP:
            return cursor + timedelta.resolution, set()
        again = nlargest(_NEWEST_REREAD, self._seen, key=self._seen.__getitem__)
        return cursor - self._overlap if cursor else None, set(again)

    def _take(
        self, changes: Iterator[Change], now: datetime, progress: Progress
    ) -> Iterator[Summary]:
        """Take the changes page by page, or all at once if they are a source's whole history."""
        if self._store_is_empty or self._cursor is None:
            many = 1 if self._store_is_empty else bulk_threshold(self._writer) // _PEOPLE_AN_ORDER
            first = list(islice(changes, many))
            changes = chain(first, changes)
            if len(first) == many:
                yield self._take_history(changes, now, progress)
        for page in chunked(changes, self.policy.batch_orders):
            orders, cursor = self._read(page), _latest((at for _, at in page), now)
            origin = self._origin._replace(read_at_version=self._state.version)
            summary = self._reread_stale(self._up_to(cursor, origin).take_orders(orders), cursor)
            self._remember(page, orders, now)
            yield summary

    def _take_history(
        self, changes: Iterator[Change], now: datetime, progress: Progress
    ) -> Summary:
        """Read to the end before taking the writer's lock, which a slow source must not hold."""
        origin, cursor = self._origin._replace(read_at_version=self._state.version), None
        try:
            with self._open_workspace() as workspace:
                batches = OrderBatches(workspace.spool())
                for page in chunked(changes, _FIRST_LOAD_READ):
                    orders = self._read(page)
                    self._job_log.first_load(job_of(self.name))
                    progress("Reading", 0)
                    batches.add_orders(orders)
                    cursor = _latest([cursor, *(at for _, at in page)], now)
                    self._remember(page, orders, now)
                outcome = self._up_to(cursor, origin).take_all(workspace, batches, progress)
            return self._reread_stale(outcome, cursor)
        except BaseException:
            # They were remembered before they were stored.
            self._seen.clear()
            raise

    def _up_to(self, cursor: datetime | None, origin: Origin) -> Taking:
        """Take orders, and with the last of them record how far the source has been read."""

        def move_cursor(tx: WriteTransaction, outcome: Outcome) -> None:
            if cursor and not outcome.stale_reads:
                state = tx.uow.state.get()
                # Another runner may be further on.
                furthest = max(cursor, state.source(self.name).cursor or cursor)
                tx.change_source(self.name, cursor=furthest)

        return self._intake.taking(origin, move_cursor)

    def _read(self, changes: Iterable[Change]) -> Sequence[IncomingOrder]:
        return self.source.read({change.order_id: None for change in changes}.keys())

    def _reread_stale(self, outcome: Outcome, cursor: datetime | None) -> Summary:
        summary = outcome.summary
        if outcome.stale_reads:
            summary += self.read_and_take(outcome.stale_reads, self._origin)
            self._up_to(cursor, self._origin).take_orders([])
        return summary

    def _remember(
        self, changes: Iterable[Change], orders: Iterable[IncomingOrder], now: datetime
    ) -> None:
        # A table that is being refilled gives the others their rows later, under the same time.
        whole = {order.id for order in orders if not _lacks_people(order)}
        self._seen.update(change for change in changes if change.order_id in whole)
        # Not after every batch: with all orders at one time, that would take quadratic time.
        if len(self._seen) <= self._seen_after_pruning * 1.25:
            return
        if latest := _latest(self._seen.values(), now):
            oldest = latest - self._overlap - _CLOCK_CHANGE
            self._seen = {order_id: at for order_id, at in self._seen.items() if at >= oldest}
        self._seen_after_pruning = len(self._seen)

    def _retry_failed(self) -> Iterator[Summary]:
        with self._writer.reading() as uow:
            now, limit = self._clock(), self.policy.batch_orders
            due = uow.queues.due(now, limit, from_source=True, source=self.name)
        if due:
            summary = self.read_and_take({message.order_id for message in due}, self._origin)
            # Those that are still due were not tried: the source no longer has them.
            with self._writer.transaction(skip_rules_check=True) as tx:
                untried = {message.attempt for message in due}
                queued = tx.uow.queues.get_many([message.id for message in due])
                tx.uow.queues.remove_many([old.id for old in queued if old.attempt in untried])
                tx.commit()
            yield summary


def _lacks_people(order: IncomingOrder) -> bool:
    return isinstance(order, Order) and order.status == SOLD and not order.people


def _latest(times: Iterable[datetime | None], now: datetime) -> datetime | None:
    """Return the latest time that is not in the future, so that the cursor skips no later row."""
    return max((at for at in times if at and at <= now), default=None)
