"""Where orders come in: into the inbox, or straight into a `Taking`."""

from collections.abc import Iterator, Sequence

import attrs

from dedup.application.intake.admission import erased_on, report_cleaned, screen_to_store
from dedup.application.intake.arrivals import Arrival, Origin
from dedup.application.intake.failed_orders import inbox_message, note_ignored, record_failure
from dedup.application.intake.journey import Outcome
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.receipts import Receipt, receipts_of_taken
from dedup.application.intake.replacements import refuse_replacing
from dedup.application.intake.screening import require_types
from dedup.application.intake.second_copies import refuse_second_copy
from dedup.application.intake.source_names import in_own_name, is_known, qualified
from dedup.application.intake.taking import EarlierWorkDue, LastStep, Taking
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import Message
from dedup.application.ports.workspace import Workspace
from dedup.application.stages import stage2
from dedup.application.stages.stage1 import doubted_birth_date, identify_again
from dedup.application.summary import Summary, total_of
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.model.orders import IncomingOrder, Order, UnreadableOrder
from dedup.domain.model.sources import UNNAMED

_INBOX_BATCH = 1_000


@attrs.frozen
class Intake:
    """Checks what is sent, keeps the inbox, and gives everything its turn."""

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
                yield _identify_the_born(self._writer)
            if not due:
                return
            arrivals = [
                Arrival(it.order or UnreadableOrder(it.order_id, it.error or ""), it, it.source)
                for it in due
            ]
            summary = self.taking(Origin()).take_batch(arrivals).summary
            yield summary
            if len(due) < _INBOX_BATCH and not summary.retries:
                return

    def do_what_is_due(self, source: str) -> Summary:
        """Before a file's or a program's orders, work off the inbox and reserve their source."""
        summary = total_of(self.work_off_inbox())
        self.register(source)
        return summary

    def taking(self, origin: Origin, last_step: LastStep | None = None) -> Taking:
        """Begin to take some orders, whose ids are full."""
        return Taking(self._writer, self._retries, origin, last_step)

    def take_at_once(
        self, workspace: Workspace, orders: Sequence[Order], source: str
    ) -> list[Receipt]:
        """Process a program's orders, after those in the inbox, and say what became of each."""
        batches, receipts = OrderBatches().add_orders(qualified(orders, source)), list[Receipt]()

        def read_receipts(tx: WriteTransaction, outcome: Outcome) -> None:
            receipts[:] = receipts_of_taken(tx.uow, orders, source, outcome.outdated)

        def take(origin: Origin) -> None:
            self.taking(origin, read_receipts).take_all(workspace, batches)

        # There is seldom anything due, and asking first would take a transaction.
        try:
            take(Origin(source=source, only_if_nothing_is_due=True))
        except EarlierWorkDue:
            self.do_what_is_due(source)
            take(Origin(source=source))
        return receipts


def _identify_the_born(writer: Writer) -> Summary:
    """Identify those who were skipped for a birth date in the future, now that it has come.

    Such a date is a typo, or the host's clock was slow.
    """
    with writer.transaction(long_running=True) as tx:
        today, normaliser = tx.now.date(), tx.matcher.normaliser
        births = [
            (born, skipped.key.order_id)
            for skipped in tx.uow.skipped.all()
            if (born := doubted_birth_date(skipped, normaliser))
        ]
        changes = identify_again(tx, {order_id for born, order_id in births if born <= today})
        tx.enqueue_for_analytics(stage2.regroup(tx, changes))
        next_birth = min((born for born, _ in births if born > today), default=None)
        tx.uow.state.change(next_birth=next_birth)
        tx.commit()
    return tx.summary


def _register(tx: WriteTransaction, source: str) -> None:
    if not is_known(tx.uow, source):
        tx.change_source(source)
