"""Takes orders in from the source, from files and from the inbox, bisect_failures the bad ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Final, NamedTuple

import attrs

from dedup.application.intake.failed_orders import FailedOrders, inbox_message, record_failure
from dedup.application.intake.order_changes import OrderChanges, Origin, is_older, report_cleaned
from dedup.application.intake.screening import is_id, require_types, screen
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.ports.store import UnitOfWork
from dedup.application.retries import bisect_failures
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.application.transaction import Turn, Writer
from dedup.domain.model.orders import IncomingOrder, Order, UnreadableOrder

# An empty store takes this many people in one transaction, at about 1.4 kB of memory each.
FIRST_LOAD_PEOPLE: Final = 1_300_000
BATCH_PEOPLE: Final = 10_000
_INBOX_BATCH = 1_000
# More than this can outlast the store's time-out without hanging.
_LONG_RUNNING_PEOPLE = 2 * BATCH_PEOPLE
_NOBODY: frozenset[str] = frozenset()


class Arrival(NamedTuple):
    order: IncomingOrder
    # The inbox message that brought it.
    message: Message | None = None


class Taken(NamedTuple):
    summary: Summary
    # Orders that another runner changed meanwhile.
    stale_reads: set[str]


@attrs.frozen
class Intake:
    writer: Writer
    retries: RetryPolicy

    def submit(self, orders: Sequence[Order]) -> None:
        """Only queue them."""
        for order in orders:
            require_types(order)
        with self.writer.turn(skip_rules_check=True) as turn:
            erased = erased_on(turn.uow, orders)
            messages, cleaned = list[Message](), list[str]()
            for order in orders:
                screened = screen(order, erased.get(order.id, _NOBODY))
                message = inbox_message(screened, False, turn.now)
                cleaned += [order.id] if screened.cleaned else []
                if isinstance(screened.order, UnreadableOrder):
                    # Ids tell which of two versions came later.
                    turn.uow.queues.add_many(messages)
                    messages.clear()
                    _reject(turn, message, screened.order.cause, Origin())
                else:
                    messages.append(message)
            turn.uow.queues.add_many(messages)
            report_cleaned(turn, cleaned)

    def work_off_inbox(self) -> Iterator[Summary]:
        """Yield after each batch."""
        while True:
            with self.writer.store.reading() as uow:
                due = uow.queues.due(self.writer.clock(), _INBOX_BATCH, from_source=False)
            if not due:
                return
            arrivals = [
                Arrival(one.order or UnreadableOrder(one.order_id, one.error or ""), one)
                for one in due
            ]
            summary = self._take(arrivals, Origin(), None, silently).summary
            yield summary
            if len(due) < _INBOX_BATCH and not summary.retries:
                return

    def load(self, orders: Sequence[IncomingOrder], progress: Progress = silently) -> Summary:
        """Take any number at once, as a file brings them."""
        summary, done = total_of(self.work_off_inbox()), 0
        while done < len(orders):
            limit = self._batch_people() if len(orders) > _INBOX_BATCH else BATCH_PEOPLE
            batch = list(_up_to(limit, orders, done))
            steps = progress if limit == FIRST_LOAD_PEOPLE else silently
            summary += self.take(batch, Origin(), progress=steps).summary
            done += len(batch)
            progress("Processing", done / len(orders))
        return summary

    def rehearse(self, orders: Sequence[IncomingOrder]) -> Summary:
        """What `load` would do; it is all rolled back."""
        try:
            with self.writer.turn(long_running=True) as turn:
                self._apply(turn, [Arrival(order) for order in orders], Origin())
                raise Rehearsed
        except Rehearsed:
            return turn.summary

    def _batch_people(self) -> int:
        with self.writer.store.reading() as uow:
            return FIRST_LOAD_PEOPLE if uow.orders.is_empty() else BATCH_PEOPLE

    def take(
        self,
        orders: Sequence[IncomingOrder],
        origin: Origin,
        cursor: datetime | None = None,
        progress: Progress = silently,
    ) -> Taken:
        """The cursor is saved with the last of the work, unless some must be read again."""
        return self._take([Arrival(order) for order in orders], origin, cursor, progress)

    def _take(
        self, arrivals: list[Arrival], origin: Origin, cursor: datetime | None, progress: Progress
    ) -> Taken:
        total, stale_reads = Summary(), set[str]()

        def finish(turn: Turn, last: Arrival | None) -> None:
            if cursor and not stale_reads and (last is None or last is arrivals[-1]):
                state = turn.uow.state.get()
                turn.uow.state.save(attrs.evolve(state, cursor=max(cursor, state.cursor or cursor)))

        def attempt(batch: Sequence[Arrival]) -> None:
            nonlocal total
            so_far = accumulate(people_on(one.order) for one in batch)
            long_running = any(people > _LONG_RUNNING_PEOPLE for people in so_far)
            with self.writer.turn(long_running=long_running, progress=progress) as turn:
                stale_reads.update(self._apply(turn, batch, origin))
                finish(turn, batch[-1] if batch else None)
            total += turn.summary

        def failed(arrival: Arrival, cause: str) -> None:
            nonlocal total
            with self.writer.turn() as turn:
                erased = erased_on(turn.uow, [arrival.order])
                screened = screen(arrival.order, erased.get(arrival.order.id, _NOBODY))
                message = inbox_message(screened, origin.from_source, turn.now)
                if self._still_queued(turn.uow, [arrival]):
                    record_failure(turn, arrival.message or message, cause, self.retries)
                finish(turn, arrival)
            total += turn.summary

        bisect_failures(arrivals, attempt, failed)
        return Taken(total, stale_reads)

    def _apply(self, turn: Turn, arrivals: Sequence[Arrival], origin: Origin) -> set[str]:
        stale_reads: set[str] = set()
        for wave in _waves(self._still_queued(turn.uow, arrivals)):
            turn.summary.orders += len(wave)
            stale_reads |= self._apply_wave(turn, wave, origin)
        return stale_reads

    def _apply_wave(self, turn: Turn, wave: Sequence[Arrival], origin: Origin) -> set[str]:
        erased = erased_on(turn.uow, [arrival.order for arrival in wave])
        failed = FailedOrders(turn, (one.order.id for one in wave), from_source=origin.from_source)
        batch, finished, stale_reads, seen_failing = [], [], set[str](), []
        for arrival in wave:
            order, message = arrival
            screened = screen(order, erased.get(order.id, _NOBODY))
            if isinstance(screened.order, UnreadableOrder):
                letter = message or inbox_message(screened, origin.from_source, turn.now)
                if not _reject(turn, letter, screened.order.cause, origin):
                    stale_reads.add(order.id)
                continue
            if order.id in failed.by_order:
                if failed.must_wait(screened):
                    continue
                seen_failing.append(arrival)
            batch.append(screened)
            if message:
                finished.append(message.id)
        changes = OrderChanges(turn, origin)
        changes.apply(batch)
        for order, message in seen_failing:
            if order.id not in changes.stale_reads and order.id not in changes.ignored:
                finished += failed.superseded_by(order, message)
        turn.uow.queues.remove_many(finished)
        return stale_reads | changes.stale_reads

    def _still_queued(self, uow: UnitOfWork, arrivals: Sequence[Arrival]) -> Sequence[Arrival]:
        """Another worker may have taken a message, or a newer order superseded it."""
        ids = [arrival.message.id for arrival in arrivals if arrival.message]
        if not ids:
            return arrivals
        queued = {(one.id, one.attempts, one.state) for one in uow.queues.get_many(ids)}
        return [
            arrival
            for arrival in arrivals
            if (one := arrival.message) and (one.id, one.attempts, one.state) in queued
        ]


class Rehearsed(Exception):
    """Rolls a dry run back."""


def erased_on(uow: UnitOfWork, orders: Collection[IncomingOrder]) -> Mapping[str, set[str]]:
    erased = defaultdict(set)
    for erasure in uow.erasures.of_orders([order.id for order in orders if is_id(order.id)]):
        erased[erasure.key.order_id].add(erasure.key.order_person_id)
    return dict(erased)


def _reject(turn: Turn, letter: Message, cause: str, origin: Origin) -> bool:
    """Dead-letter an unreadable order, unless it is outdated. False if it must be read again."""
    stored = turn.uow.orders.get_many([letter.order_id]).get(letter.order_id)
    if stored and origin.read_at_version is not None and stored.revision > origin.read_at_version:
        return False
    if stored and not origin.from_source and is_older(letter.modified_at, stored.modified_at):
        turn.summary.orders_outdated += 1
        turn.uow.queues.remove_many([letter.id])
    else:
        record_failure(turn, letter, cause, None)
    return True


def _waves(arrivals: Sequence[Arrival]) -> Sequence[Sequence[Arrival]]:
    """An order's second version goes into the second wave, and so on."""
    if len({arrival.order.id for arrival in arrivals}) == len(arrivals) > 0:
        return [arrivals]
    waves: list[list[Arrival]] = []
    seen: dict[str, int] = {}
    for arrival in arrivals:
        turn = seen[arrival.order.id] = seen.get(arrival.order.id, -1) + 1
        if turn == len(waves):
            waves.append([])
        waves[turn].append(arrival)
    return waves


def people_on(order: IncomingOrder) -> int:
    """An order with nobody on it is still some work."""
    return len(order.people) or 1 if isinstance(order, Order) else 1


def _up_to(people: int, orders: Sequence[IncomingOrder], start: int) -> Iterator[IncomingOrder]:
    for at in range(start, len(orders)):
        yield orders[at]
        people -= people_on(orders[at])
        if people <= 0:
            return
