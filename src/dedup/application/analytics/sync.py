"""AnalyticsSync: sends the current state of each order that the outbox marks."""

import logging
from collections.abc import Iterator, Sequence

import attrs

from dedup.application.analytics.discarded import discarded_among
from dedup.application.analytics.pairing import require_pairing
from dedup.application.analytics.projection import analytics_orders
from dedup.application.analytics.reconciliation import LossDetector, repair
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import StoreState
from dedup.application.ports.sink import AnalyticsSink, Delivery, KnowsExpiry
from dedup.application.ports.store import Claim, Store
from dedup.application.retries import after_failure, bisect_failures
from dedup.application.summary import Summary
from dedup.application.transaction import Writer

log = logging.getLogger(__name__)

_BATCH = 5_000


@attrs.frozen
class AnalyticsSync:
    _sink: AnalyticsSink
    _writer: Writer
    _outbox: Store
    _retries: RetryPolicy
    # None leaves it as it is.
    _time_zone: str | None
    _losses: LossDetector = attrs.field(factory=LossDetector, init=False)

    def deliver_due(self) -> Iterator[Summary]:
        """Send the orders that are due, yielding after each batch."""
        self._adopt_time_zone(require_pairing(self._writer, self._sink))
        yield from self._batches()
        if self._losses.has_been_emptied(self._writer, self._sink):
            log.warning("analytics has lost rows, which are being sent again")
            repair(self._writer, self._sink)
            yield from self._batches()

    def _adopt_time_zone(self, before: StoreState) -> None:
        """Record the zone, and send again the orders whose age bands it changes."""
        if self._time_zone and self._time_zone != before.time_zone:
            with self._writer.bookkeeping() as uow:
                uow.state.change(time_zone=self._time_zone)
            if before.offered_version:
                repair(self._writer, self._sink)

    def _batches(self) -> Iterator[Summary]:
        while True:
            with self._outbox.claiming(self._writer.clock(), _BATCH) as claim:
                if not claim.messages:
                    return
                self._deliver(claim, summary := Summary())
            yield summary

    def _deliver(self, claim: Claim, summary: Summary) -> None:
        order_ids = list(dict.fromkeys(message.order_id for message in claim.messages))
        with self._writer.reading() as uow:
            state = uow.state.get()
            orders = analytics_orders(uow, order_ids)
            discarded, obsolete = discarded_among(uow, order_ids)
        self._offer(state)
        if state.expired_before and isinstance(self._sink, KnowsExpiry):
            self._sink.note_expiry(state.expired_before)
        causes: dict[str, str] = {}

        def attempt(deliveries: Sequence[Delivery]) -> None:
            self._sink.deliver(deliveries)
            summary.delivered += len(deliveries)

        deliveries = [
            Delivery(key, state.version, orders.get(key))
            for key in order_ids
            if key not in discarded
        ]
        bisect_failures(
            deliveries, attempt, lambda delivery, cause: causes.update({delivery.order_id: cause})
        )
        now = self._writer.clock()
        failed = {
            message.order_id: message for message in claim.messages if message.order_id in causes
        }
        claim.finish(
            [
                message.id
                for message in (*claim.messages, *obsolete)
                if message is not failed.get(message.order_id)
            ],
            [
                after_failure(message, causes[message.order_id], self._retries, now, summary)
                for message in failed.values()
            ],
        )

    def _offer(self, sent: StoreState) -> None:
        """Record how far analytics may now be, so that a restored store can be told by it."""
        if sent.version <= sent.offered_version and (
            sent.last_customer_id <= sent.offered_customer_id
        ):
            return
        with self._writer.bookkeeping() as uow:
            state = uow.state.get()
            uow.state.change(
                offered_version=max(state.offered_version, sent.version),
                offered_customer_id=max(state.offered_customer_id, sent.last_customer_id),
            )
