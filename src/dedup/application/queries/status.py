"""What the store holds, and what work is waiting."""

from datetime import datetime

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.domain.model.links import BECAME_ANOTHER_PERSON


@attrs.frozen
class Backlog:
    """Cheap to read however large the store is."""

    inbox: int
    outbox: int
    dead_letters: int
    # How long the oldest message that is due has waited.
    lag_seconds: float
    # The newest change read from the source.
    cursor: datetime | None


@attrs.frozen
class Status:
    orders: int
    links: int
    skipped: int
    customers: int
    needs_review: int
    pending: int
    dead_letters: int
    inbox: int
    outbox: int
    lag_seconds: float
    cursor: datetime | None
    vanished_orders: int
    cleaned_orders: int
    capped_blocks: int
    # Those whose link turned into another person.
    lapsed_decisions: int
    rebuild_due: bool


@attrs.frozen
class StatusQueries:
    _reader: Reader

    def backlog(self) -> Backlog:
        with self._reader.reading() as uow:
            return self._backlog(uow)

    def status(self) -> Status:
        with self._reader.reading() as uow:
            backlog, state = self._backlog(uow), uow.state.get()
            return Status(
                orders=uow.orders.count_live(),
                links=uow.links.count(),
                skipped=uow.skipped.count(),
                customers=uow.customers.count(),
                needs_review=len(uow.customers.flagged_ids()),
                pending=backlog.inbox + backlog.outbox,
                **attrs.asdict(backlog),
                vanished_orders=len(uow.orders.vanished_ids()),
                cleaned_orders=state.cleaned_orders,
                capped_blocks=state.capped_blocks,
                lapsed_decisions=uow.decisions.count_lapsed(BECAME_ANOTHER_PERSON),
                rebuild_due=self._reader.rebuild_due(uow),
            )

    def _backlog(self, uow: UnitOfWork) -> Backlog:
        counts, now = uow.queues.counts(), self._reader.clock()
        times = (uow.queues.next_due("inbox"), uow.queues.next_due("outbox"), now)
        return Backlog(
            inbox=counts.get(("inbox", "waiting"), 0),
            outbox=counts.get(("outbox", "waiting"), 0),
            dead_letters=sum(count for (_, state), count in counts.items() if state == "dead"),
            lag_seconds=round((now - min(filter(None, times))).total_seconds(), 3),
            cursor=uow.state.get().cursor,
        )
