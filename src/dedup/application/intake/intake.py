"""Takes orders in from the source, from files and from the inbox, isolating the bad ones."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Final

import attrs

from dedup.application.intake.admission import erased_on, report_cleaned, screen_to_store
from dedup.application.intake.arrivals import Arrival, Origin, next_batch, still_queued
from dedup.application.intake.failed_orders import inbox_message, record_failure, reject
from dedup.application.intake.journey import Outcome, move_cursor, process_batch
from dedup.application.intake.screening import require_types
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.retries import bisect_failures
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.application.transaction import Writer
from dedup.domain.model.orders import IncomingOrder, Order, UnreadableOrder

# An empty store takes this many people in one transaction, at about 1.4 kB of memory each.
FIRST_LOAD_PEOPLE: Final = 1_300_000
BATCH_PEOPLE: Final = 10_000
_INBOX_BATCH = 1_000


@attrs.frozen
class Intake:
    """Feeds `process_batch`, and retries what fails in it."""

    _writer: Writer
    _retries: RetryPolicy

    def require_types(self, orders: Sequence[Order]) -> None:
        """Refuse orders that a program has made wrongly."""
        for order in orders:
            require_types(order, self._writer.matcher.identifiers)

    def submit(self, orders: Sequence[Order]) -> None:
        """Put orders into the inbox, to be processed later."""
        self.require_types(orders)
        with self._writer.transaction(skip_rules_check=True) as tx:
            erased = erased_on(tx.uow, orders, tx.matcher)
            messages, cleaned = list[Message](), list[str]()
            for order in orders:
                screened = screen_to_store(tx, order, erased)
                message = inbox_message(screened, False, tx.now)
                cleaned += [order.id] if screened.cleaned else []
                if isinstance(screened.order, UnreadableOrder):
                    # Ids tell which of two versions came later.
                    tx.uow.queues.add_many(messages)
                    messages.clear()
                    stored = tx.uow.orders.get_many([message.order_id]).get(message.order_id)
                    reject(tx, message, screened.order.cause, stored)
                else:
                    messages.append(message)
            tx.uow.queues.add_many(messages)
            report_cleaned(tx, cleaned)
            tx.commit()

    def work_off_inbox(self) -> Iterator[Summary]:
        """Process the submitted orders that are due, yielding after each batch."""
        while True:
            with self._writer.reading() as uow:
                due = uow.queues.due(self._writer.clock(), _INBOX_BATCH, from_source=False)
            if not due:
                return
            arrivals = [
                Arrival(sent.order or UnreadableOrder(sent.order_id, sent.error or ""), sent)
                for sent in due
            ]
            summary = self._isolating_failures(arrivals, Origin(), None, silently).summary
            yield summary
            if len(due) < _INBOX_BATCH and not summary.retries:
                return

    def load(self, orders: Sequence[IncomingOrder], progress: Progress = silently) -> Summary:
        """Process any number of orders, as a file brings them, after those in the inbox."""
        summary, done = total_of(self.work_off_inbox()), 0
        while done < len(orders):
            limit = self._batch_people() if len(orders) > _INBOX_BATCH else BATCH_PEOPLE
            batch = list(next_batch(orders, done, limit))
            steps = progress if limit == FIRST_LOAD_PEOPLE else silently
            summary += self.take(batch, Origin(), progress=steps).summary
            done += len(batch)
            progress("Processing", done / len(orders))
        return summary

    def dry_run(self, orders: Sequence[IncomingOrder]) -> Summary:
        """Count what `load` would do, and roll it all back."""
        arrivals = [Arrival(order) for order in orders]
        return process_batch(self._writer, arrivals, Origin(), dry_run=True).summary

    def take(
        self,
        orders: Sequence[IncomingOrder],
        origin: Origin,
        cursor: datetime | None = None,
        progress: Progress = silently,
    ) -> Outcome:
        """Process one batch. The cursor is saved with the last of the work."""
        arrivals = [Arrival(order) for order in orders]
        return self._isolating_failures(arrivals, origin, cursor, progress)

    def _batch_people(self) -> int:
        with self._writer.reading() as uow:
            return FIRST_LOAD_PEOPLE if uow.orders.is_empty() else BATCH_PEOPLE

    def _isolating_failures(
        self, arrivals: list[Arrival], origin: Origin, cursor: datetime | None, progress: Progress
    ) -> Outcome:
        """Process a batch. If that fails, process its halves, and queue a retry of a bad order."""
        summaries, stale_reads = list[Summary](), set[str]()

        def cursor_after(part: Sequence[Arrival]) -> datetime | None:
            is_last = not part or part[-1] is arrivals[-1]
            return cursor if is_last and not stale_reads else None

        def attempt(part: Sequence[Arrival]) -> None:
            outcome = process_batch(
                self._writer, part, origin, cursor=cursor_after(part), progress=progress
            )
            summaries.append(outcome.summary)
            stale_reads.update(outcome.stale_reads)

        def failed(arrival: Arrival, cause: str) -> None:
            summaries.append(self._queue_retry(arrival, origin, cause, cursor_after([arrival])))

        bisect_failures(arrivals, attempt, failed)
        return Outcome(total_of(summaries), stale_reads)

    def _queue_retry(
        self, arrival: Arrival, origin: Origin, cause: str, cursor: datetime | None
    ) -> Summary:
        with self._writer.transaction() as tx:
            erased = erased_on(tx.uow, [arrival.order], tx.matcher)
            screened = screen_to_store(tx, arrival.order, erased)
            message = arrival.message or inbox_message(screened, origin.from_source, tx.now)
            if still_queued(tx.uow, [arrival]):
                record_failure(tx, message, cause, self._retries)
            if cursor:
                move_cursor(tx.uow, cursor)
            tx.commit()
        return tx.summary
