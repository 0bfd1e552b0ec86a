"""Takes orders in from the source, from files and from the inbox, isolating the bad ones."""

import logging
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Final

import attrs

from dedup.application.intake.admission import erased_on, report_cleaned, screen_to_store
from dedup.application.intake.arrivals import Arrival, Origin, in_batches, people_on, still_queued
from dedup.application.intake.bulk_load import process_in_bulk
from dedup.application.intake.failed_orders import inbox_message, note_ignored, record_failure
from dedup.application.intake.journey import Outcome, move_cursor, process_batch, take_arrivals
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.receipts import Receipt, receipts_of_taken
from dedup.application.intake.replacements import refuse_replacing
from dedup.application.intake.screening import require_types
from dedup.application.intake.second_copies import refuse_second_copy
from dedup.application.intake.source_names import in_own_name, is_known, qualified
from dedup.application.intake.unborn import identify_the_born
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.ports.workspace import OpenWorkspace, Workspace
from dedup.application.retries import bisect_failures, describe
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import Refused, TimedOut, Unavailable
from dedup.domain.model.orders import IncomingOrder, Order, Person, UnreadableOrder
from dedup.domain.model.sources import UNNAMED
from dedup.domain.phrases import phrase

log = logging.getLogger(__name__)

BATCH_PEOPLE: Final = 10_000
# The bulk path regroups the whole store, so it pays only for a load of this share of it.
_BULK_SHARE = 0.125
_INBOX_BATCH = 1_000
_PROBE = Arrival(
    Order("dedup probe", [Person("P1", "Jan", "Kowalski", "M", date(1901, 2, 3))]), None, UNNAMED
)
_TOO_SLOW = phrase(
    "order_too_slow",
    "It outlasted the store's time-out, while other work did not. Raise store_timeout_seconds, "
    "and retry it.",
)


@attrs.frozen
class Intake:
    """Feeds `process_batch`, and retries what fails in it."""

    _writer: Writer
    _retries: RetryPolicy

    def require_types(self, orders: Sequence[Order]) -> None:
        """Refuse orders that a program has made wrongly."""
        for order in orders:
            require_types(order, self._writer.matcher.identifiers)

    def register(self, source: str) -> None:
        """Reserve a source's name, so that no bare id may begin with it from now on."""
        if not source:
            return
        with self._writer.reading() as uow:
            if is_known(uow, source):
                return
        with self._writer.transaction(skip_rules_check=True) as tx:
            _register(tx, source)
            tx.commit()

    def refuse_replacing(self, batches: OrderBatches, source: str) -> None:
        """Raise `BadInput` if these orders look like another system's under the same numbers."""
        with self._writer.reading(long_running=True) as uow:
            if is_known(uow, source) and not uow.orders.is_empty():
                refuse_replacing(uow, batches, source, self._writer.matcher, self._writer.clock())

    def refuse_second_copy(self, batches: OrderBatches, source: str) -> None:
        """Raise `Refused` if the store holds these orders under another source's name."""

        def read(order_ids: Sequence[str]) -> Iterator[IncomingOrder]:
            wanted = set(order_ids)
            return (order for order in batches.orders() if order.id in wanted)

        refuse_second_copy(self._writer, source, lambda: (i for b in batches for i in b.ids), read)

    def submit(self, submitted: Sequence[Order], source: str = UNNAMED) -> None:
        """Put orders into the inbox, to be processed later."""
        self.require_types(submitted)
        orders = qualified(submitted, source)
        with self._writer.transaction(skip_rules_check=True) as tx:
            _register(tx, source)
            erased, sources = erased_on(tx.uow, orders, tx.matcher), tx.uow.state.get().sources
            messages, cleaned = list[Message](), list[str]()
            for order in orders:
                own = in_own_name(order, source, sources)
                screened = screen_to_store(tx, own, erased)
                message = inbox_message(screened, False, source, tx.now)
                cleaned += [order.id] if screened.cleaned else []
                if isinstance(screened.order, UnreadableOrder):
                    # Ids tell which of two versions came later.
                    tx.uow.queues.add_many(messages)
                    messages.clear()
                    stored = tx.uow.orders.get_many([message.order_id]).get(message.order_id)
                    if own is order and stored and stored.stamp.outranks(order.modified_at, tx.now):
                        note_ignored(tx, [message])
                    else:
                        record_failure(tx, message, screened.order.cause, None)
                else:
                    messages.append(message)
            tx.uow.queues.add_many(messages)
            report_cleaned(tx, cleaned)
            tx.commit()

    def work_off_inbox(self) -> Iterator[Summary]:
        """Process the submitted orders that are due, yielding after each batch."""
        while True:
            with self._writer.reading() as uow:
                now, next_birth = self._writer.clock(), uow.state.get().next_birth
                due = uow.queues.due(now, _INBOX_BATCH, from_source=False)
            if next_birth and next_birth <= now.date():
                yield identify_the_born(self._writer)
            if not due:
                return
            arrivals = [
                Arrival(
                    sent.order or UnreadableOrder(sent.order_id, sent.error or ""),
                    sent,
                    sent.source,
                )
                for sent in due
            ]
            summary = self._isolating_failures(arrivals, Origin(), None).summary
            yield summary
            if len(due) < _INBOX_BATCH and not summary.retries:
                return

    def load(
        self,
        workspace: Workspace,
        batches: OrderBatches,
        source: str,
        progress: Progress = silently,
    ) -> Outcome:
        """Process any number of orders, as a file brings them, after those in the inbox."""
        outcome = Outcome(total_of(self.work_off_inbox()))
        self.register(source)
        outcome.add(self.take_all(workspace, batches, Origin(source=source), None, progress))
        return outcome

    def take_at_once(
        self, open_workspace: OpenWorkspace, orders: Sequence[Order], source: str
    ) -> list[Receipt]:
        """Process a program's orders, after those in the inbox, and say what became of each."""
        full = qualified(orders, source)
        if receipts := self._in_one_transaction(orders, full, source):
            return receipts
        with open_workspace() as workspace:
            outcome = self.load(workspace, OrderBatches().add_orders(full), source)
        with self._writer.reading() as uow:
            return receipts_of_taken(uow, orders, source, outcome.outdated)

    def dry_run(
        self, workspace: Workspace, batches: OrderBatches, source: str, progress: Progress
    ) -> Summary:
        """Count what `load` would do, and roll it all back."""
        with self._writer.reading() as uow:
            is_known(uow, source)
        writer, origin = self._writer, Origin(source=source)
        if batches.people > BATCH_PEOPLE:
            tried = process_in_bulk(
                writer, workspace, batches, origin, dry_run=True, progress=progress
            )
        else:
            arrivals = [Arrival(order, None, source) for order in batches.orders()]
            tried = process_batch(writer, arrivals, origin, dry_run=True)
        return tried.summary

    def take(
        self, orders: Sequence[IncomingOrder], origin: Origin, cursor: datetime | None = None
    ) -> Outcome:
        """Process one batch, whose ids are full. The cursor is saved with the last work."""
        arrivals = [Arrival(order, None, origin.source) for order in orders]
        return self._isolating_failures(arrivals, origin, cursor)

    def take_all(
        self,
        workspace: Workspace,
        batches: OrderBatches,
        origin: Origin,
        cursor: datetime | None,
        progress: Progress,
    ) -> Outcome:
        """Do as `take` does for any number of orders: in bulk if that pays, or else in batches."""
        if batches.people > BATCH_PEOPLE and batches.people > self.worth_bulk():
            try:
                return process_in_bulk(
                    self._writer, workspace, batches, origin, cursor=cursor, progress=progress
                )
            except Refused as error:
                # Batches find the order that is to blame, and keep the rest.
                log.warning("a bulk load goes on in batches", extra={"cause": describe(error)})
        outcome, done = Outcome(), 0
        for batch in in_batches(batches.orders(), BATCH_PEOPLE):
            done += sum(map(people_on, batch))
            reached = cursor if done == batches.people and not outcome.stale_reads else None
            outcome.add(self.take(batch, origin, reached))
            progress("Processing", done / batches.people)
        return outcome

    def worth_bulk(self) -> int:
        """Say from how many people on a load is quicker in bulk."""
        with self._writer.reading() as uow:
            return max(BATCH_PEOPLE, round(uow.links.count() * _BULK_SHARE))

    def _in_one_transaction(
        self, orders: Sequence[Order], full: Sequence[IncomingOrder], source: str
    ) -> list[Receipt] | None:
        """Give None, having changed nothing, unless they are few, first in turn and succeed."""
        if not 0 < sum(map(people_on, full)) <= BATCH_PEOPLE:
            return None
        try:
            with self._writer.transaction() as tx:
                next_birth = tx.uow.state.get().next_birth or date.max
                if next_birth <= tx.now.date() or tx.uow.queues.due(tx.now, 1, from_source=False):
                    return None
                _register(tx, source)
                outcome, arrivals = Outcome(tx.summary), [Arrival(o, None, source) for o in full]
                take_arrivals(tx, arrivals, Origin(source=source), outcome)
                receipts = receipts_of_taken(tx.uow, orders, source, outcome.outdated)
                tx.commit()
        except (Unavailable, MemoryError):
            raise
        except Exception as error:
            # The longer way finds the order that is to blame, and records why.
            log.error("orders failed together", extra={"cause": describe(error)})
            return None
        return receipts

    def _isolating_failures(
        self, arrivals: list[Arrival], origin: Origin, cursor: datetime | None
    ) -> Outcome:
        """Process a batch. If that fails, process its halves, and queue a retry of a bad order."""
        outcome = Outcome()

        def cursor_after(part: Sequence[Arrival]) -> datetime | None:
            is_last = not part or part[-1] is arrivals[-1]
            return cursor if is_last and not outcome.stale_reads else None

        def attempt(part: Sequence[Arrival]) -> None:
            try:
                outcome.add(process_batch(self._writer, part, origin, cursor=cursor_after(part)))
            except TimedOut:
                # If the store cannot take a trivial order either, this raises, as an outage.
                process_batch(self._writer, [_PROBE], Origin(), dry_run=True)
                raise Refused(_TOO_SLOW) from None

        def failed(arrival: Arrival, cause: str) -> None:
            outcome.summary += self._queue_retry(arrival, origin, cause, cursor_after([arrival]))

        bisect_failures(arrivals, attempt, failed)
        return outcome

    def _queue_retry(
        self, arrival: Arrival, origin: Origin, cause: str, cursor: datetime | None
    ) -> Summary:
        with self._writer.transaction() as tx:
            erased = erased_on(tx.uow, [arrival.order], tx.matcher)
            screened = screen_to_store(tx, arrival.order, erased)
            message = arrival.message or inbox_message(
                screened, origin.from_source, arrival.source, tx.now
            )
            if still_queued(tx.uow, [arrival]):
                record_failure(tx, message, cause, self._retries)
            if cursor:
                move_cursor(tx.uow, origin.source, cursor)
            tx.commit()
        return tx.summary


def _register(tx: WriteTransaction, source: str) -> None:
    if not is_known(tx.uow, source):
        tx.uow.state.save(tx.uow.state.get().with_source(source))
