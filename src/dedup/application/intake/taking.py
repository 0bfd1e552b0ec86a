"""Divides orders into transactions, live or bulk, and isolates an order that fails."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Final, TypeAlias

import attrs
from more_itertools import mark_ends

from dedup.application.collector import collector_paused
from dedup.application.intake.admission import erased_on, screen_to_store
from dedup.application.intake.arrivals import (
    Arrival,
    Origin,
    arrivals_of,
    in_batches,
    people_on,
    still_queued,
)
from dedup.application.intake.bulk_load import bulk_load
from dedup.application.intake.failed_orders import inbox_message, record_failure
from dedup.application.intake.journey import Outcome, take_arrivals
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.source_names import is_known
from dedup.application.policy import RetryPolicy
from dedup.application.ports.workspace import Workspace
from dedup.application.retries import bisect_failures, describe
from dedup.application.summary import Progress, Summary, silently
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import DedupError, Refused, TimedOut, Unavailable
from dedup.domain.model.orders import IncomingOrder, Order, Person
from dedup.domain.phrases import phrase

log = logging.getLogger(__name__)

# A caller's own work, such as moving a cursor, which is committed with the last of its orders.
LastStep: TypeAlias = Callable[[WriteTransaction, Outcome], None]

BATCH_PEOPLE: Final = 10_000
# The bulk path regroups the whole store, so it pays only for a load of this share of it.
_BULK_SHARE = 0.125
# More than this can outlast the store's time-out without hanging.
_LONG_RUNNING_PEOPLE = 20_000
# Like nobody who is stored, so that whatever made an order fail cannot touch it.
_PROBE = Arrival(Order("dedup probe", [Person("P1", "Qued", "Xeborp", "M", date(1931, 2, 3))]))
_TOO_SLOW = phrase(
    "order_too_slow",
    "It outlasted the store's time-out, while other work did not. Raise store_timeout_seconds, "
    "and retry it.",
)


class EarlierWorkDue(Unavailable):
    """Nothing was taken, since `Intake.do_what_is_due` has work that must come first.

    As in an outage, no order is to blame, so the batch is not halved.
    """


@attrs.define
class Taking:
    """One caller's orders on their way in. Call one of its methods, once."""

    _writer: Writer
    _retries: RetryPolicy
    _origin: Origin
    _last_step: LastStep | None
    # Of the transactions that have been committed.
    _outcome: Outcome = attrs.field(factory=Outcome)

    def take_orders(self, orders: Sequence[IncomingOrder]) -> Outcome:
        """Take one batch of orders."""
        return self.take_batch(arrivals_of(orders, self._origin))

    def take_batch(self, arrivals: Sequence[Arrival], *, is_last: bool = True) -> Outcome:
        """Take a batch in one transaction. If that fails, halve it, and retry a bad order later."""

        def ends(part: Sequence[Arrival]) -> bool:
            return is_last and (not part or part[-1] is arrivals[-1])

        bisect_failures(
            arrivals,
            lambda part: self._attempt(part, is_last=ends(part)),
            lambda arrival, cause: self._queue_retry(arrival, cause, is_last=ends([arrival])),
        )
        return self._outcome

    def take_all(
        self, workspace: Workspace, batches: OrderBatches, progress: Progress = silently
    ) -> Outcome:
        """Take any number of orders: in bulk if that pays, or else in batches."""
        if batches.people > BATCH_PEOPLE and batches.people > bulk_threshold(self._writer):
            try:
                with self._transaction(is_last=True, long_running=True, progress=progress) as begun:
                    self._in_bulk(*begun, workspace, batches)
                return self._outcome
            except Refused as error:
                # The database refused a row. Batches find the order to blame, and keep the rest.
                log.warning("a bulk load goes on in batches", extra={"cause": describe(error)})
        if not batches.people:
            return self.take_orders([])
        done = 0
        for _, is_last, orders in mark_ends(in_batches(batches.orders(), BATCH_PEOPLE)):
            self.take_batch(arrivals_of(orders, self._origin), is_last=is_last)
            done += sum(map(people_on, orders))
            progress("Processing", done / batches.people)
        return self._outcome

    def dry_run(self, workspace: Workspace, batches: OrderBatches, progress: Progress) -> Summary:
        """Count what the orders would change, in one transaction that is rolled back."""
        with self._writer.transaction(long_running=True, progress=progress) as tx:
            is_known(tx.uow, self._origin.source)
            if batches.people > BATCH_PEOPLE:
                self._in_bulk(tx, Outcome(), workspace, batches)
            else:
                arrivals = arrivals_of(batches.orders(), self._origin)
                take_arrivals(tx, arrivals, self._origin, Outcome())
        return tx.summary

    def _in_bulk(
        self, tx: WriteTransaction, outcome: Outcome, workspace: Workspace, batches: OrderBatches
    ) -> None:
        with bulk_load(tx, workspace, outcome) as load:
            load.add_orders(batches, self._origin)

    def _attempt(self, arrivals: Sequence[Arrival], *, is_last: bool) -> None:
        is_large = sum(people_on(arrival.order) for arrival in arrivals) > _LONG_RUNNING_PEOPLE
        try:
            with (
                self._transaction(is_last=is_last, long_running=is_large) as (tx, outcome),
                collector_paused(),
            ):
                take_arrivals(tx, still_queued(tx.uow, arrivals), self._origin, outcome)
        except TimedOut:
            self._probe()
            raise Refused(_TOO_SLOW) from None
        except (DedupError, MemoryError):
            raise
        except Exception:
            self._probe()
            raise

    def _probe(self) -> None:
        """Try a trivial order, and roll it back. If even that fails, no order is to blame."""
        try:
            with self._writer.transaction() as tx:
                take_arrivals(tx, [_PROBE], Origin(), Outcome())
        except DedupError:
            raise
        except Exception as error:
            raise Unavailable(
                phrase(
                    "every_order_fails",
                    "No order can be processed, which is a fault of this program. {cause}",
                    cause=describe(error),
                )
            ) from None  # The errors before it may quote a person.

    def _queue_retry(self, arrival: Arrival, cause: str, *, is_last: bool) -> None:
        with self._transaction(is_last=is_last) as (tx, _):
            erased = erased_on(tx.uow, [arrival.order], tx.matcher)
            screened = screen_to_store(tx, arrival.order, erased)
            message = arrival.message or inbox_message(
                screened, self._origin.from_source, arrival.source, tx.now
            )
            if still_queued(tx.uow, [arrival]):
                record_failure(tx, message, cause, self._retries)

    @contextmanager
    def _transaction(
        self, *, is_last: bool, long_running: bool = False, progress: Progress = silently
    ) -> Iterator[tuple[WriteTransaction, Outcome]]:
        """Commit a block's work, and only then count its outcome."""
        with self._writer.transaction(long_running=long_running, progress=progress) as tx:
            is_first = self._outcome == Outcome()
            if is_first and self._origin.only_if_nothing_is_due:
                _require_nothing_due(tx, self._origin.source)
            yield tx, (outcome := Outcome(tx.summary))
            if is_last and self._last_step:
                self._last_step(tx, self._outcome + outcome)
            tx.commit()
        self._outcome += outcome


def bulk_threshold(writer: Writer) -> int:
    """Say from how many people on a load is quicker in bulk."""
    with writer.reading() as uow:
        return max(BATCH_PEOPLE, round(uow.links.count() * _BULK_SHARE))


def _require_nothing_due(tx: WriteTransaction, source: str) -> None:
    state = tx.uow.state.get()
    if (
        (source and source not in state.sources)
        or (state.next_birth or date.max) <= tx.now.date()
        or tx.uow.queues.due(tx.now, 1, from_source=False)
    ):
        raise EarlierWorkDue
