"""AnalyticsSync: sends the current state of each order that the outbox marks."""

from collections.abc import Iterator, Sequence
from uuid import uuid4

import attrs

from dedup.application.analytics.projection import analytics_orders
from dedup.application.policy import RetryPolicy
from dedup.application.ports.records import StoreState
from dedup.application.ports.sink import AnalyticsSink, Delivery, Pairing
from dedup.application.ports.store import Claim, UnitOfWork
from dedup.application.retries import after_failure, bisect_failures
from dedup.application.summary import Summary
from dedup.application.transaction import Writer
from dedup.domain.errors import Refused

_BATCH = 5_000


@attrs.frozen
class AnalyticsSync:
    sink: AnalyticsSink
    writer: Writer
    retries: RetryPolicy

    def deliver_due(self) -> Iterator[Summary]:
        """Yield after each batch."""
        self.require_pairing()
        while True:
            with self.writer.store.claiming(self.writer.clock(), _BATCH) as claim:
                if not claim.messages:
                    return
                self._deliver(claim, summary := Summary())
            yield summary

    def require_pairing(self) -> None:
        """Adopt a new or emptied sink, and refuse one that holds what this store never sent."""
        while True:
            pairing, state = self.read_pairing()
            if fault := pairing_conflict(pairing, state):
                raise Refused(f"{fault} If this is the right database, run `dedup reconcile`.")
            if pairing and pairing.sink_id == state.sink_id:
                return
            with self.writer.turn(long_running=True, skip_rules_check=True) as turn:
                # Otherwise another runner has paired them meanwhile.
                if (self.sink.pairing(), turn.uow.state.get().sink_id) == (pairing, state.sink_id):
                    if state.sink_id is not None:
                        turn.mark([one.id for one in turn.uow.orders.all() if one.sale])
                    self.pair(turn.uow, Pairing("", ""))
                    return

    def read_pairing(self) -> tuple[Pairing | None, StoreState]:
        """The sink is read first, or another runner's delivery would make it look ahead."""
        pairing = self.sink.pairing()
        with self.writer.store.reading() as uow:
            return pairing, uow.state.get()

    def pair(self, uow: UnitOfWork, past: Pairing) -> None:
        """The sink is written first: a crash then leaves one that nothing has been sent to."""
        state = uow.state.get()
        pairing = attrs.evolve(past, store_id=state.store_id, sink_id=uuid4().hex)
        self.sink.pair(pairing)
        uow.state.save(attrs.evolve(state, sink_id=pairing.sink_id))

    def _deliver(self, claim: Claim, summary: Summary) -> None:
        order_ids = list(dict.fromkeys(message.order_id for message in claim.messages))
        with self.writer.store.reading() as uow:
            state = uow.state.get()
            orders = analytics_orders(uow, order_ids)
        self._offer(state)
        causes: dict[str, str] = {}

        def attempt(deliveries: Sequence[Delivery]) -> None:
            self.sink.deliver(deliveries)
            summary.delivered += len(deliveries)

        deliveries = [Delivery(one, state.version, orders.get(one)) for one in order_ids]
        bisect_failures(
            deliveries, attempt, lambda one, cause: causes.update({one.order_id: cause})
        )
        now = self.writer.clock()
        failed = {one.order_id: one for one in claim.messages if one.order_id in causes}
        claim.finish(
            [one.id for one in claim.messages if one is not failed.get(one.order_id)],
            [
                after_failure(one, causes[one.order_id], self.retries, now, summary)
                for one in failed.values()
            ],
        )

    def _offer(self, sent: StoreState) -> None:
        if sent.version <= sent.offered_version and (
            sent.last_customer_id <= sent.offered_customer_id
        ):
            return
        with self.writer.store.bookkeeping() as uow:
            state = uow.state.get()
            uow.state.save(
                attrs.evolve(
                    state,
                    offered_version=max(state.offered_version, sent.version),
                    offered_customer_id=max(state.offered_customer_id, sent.last_customer_id),
                )
            )


def pairing_conflict(pairing: Pairing | None, state: StoreState) -> str | None:
    """Why this store must not simply feed this sink."""
    if pairing is None:
        return None
    if pairing.store_id != state.store_id:
        return "The analytics database is fed by another store."
    if pairing.version > state.offered_version or pairing.customer_id > state.offered_customer_id:
        return "The analytics database is ahead of the store, as after restoring a backup."
    if pairing.sink_id != state.sink_id and pairing.version:
        return "The store has since fed another analytics database."
    return None
