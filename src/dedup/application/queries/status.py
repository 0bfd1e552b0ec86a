"""What the store holds, what work is waiting, and which part is down."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import partial

import attrs

from dedup.application.ports.records import MessageState, QueueName, StoreState, Tally
from dedup.application.queries.health import Alert, Health, JobStatus, assess
from dedup.application.reader import Reader
from dedup.domain.model.decisions import CONTRADICTED, WAITING
from dedup.domain.model.links import ERASED
from dedup.domain.model.sources import UNNAMED, source_of


@attrs.frozen
class Backlog:
    """Cheap to read however large the store is."""

    inbox: int
    outbox: int
    dead_letters: int
    # How long the oldest message that is due has waited.
    lag_seconds: float
    # The newest change read from the unnamed source.
    cursor: datetime | None
    vanished_orders: int
    retrying_orders: int
    discarded_orders: int
    jobs: tuple[JobStatus, ...]
    alerts: tuple[Alert, ...]


@attrs.frozen
class Status:
    orders: int
    links: int
    # Neither the erased nor the attached, who need no attention.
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
    # Replayed from a journal, after the opposite had been decided.
    lapsed_decisions: int
    rebuild_due: bool
    # Those that have failed, and wait for another attempt.
    retrying_orders: int = 0
    discarded_orders: int = 0
    jobs: tuple[JobStatus, ...] = ()
    # Empty when every part is working and up to date.
    alerts: tuple[Alert, ...] = ()
    # Those on a person who has no record now.
    waiting_decisions: int = 0
    # The sources whose mapping has changed since their history was read. "" is the unnamed one.
    reload_due: tuple[str, ...] = ()
    # Incomplete people who have a customer.
    attached: int = 0


@attrs.frozen
class VanishedOrder:
    """A sold order that its source no longer has."""

    order_id: str
    source: str | None
    modified_at: datetime | None


@attrs.frozen
class StatusQueries:
    _reader: Reader
    # The jobs that this process has a database for.
    _configured: Collection[str] = ()
    # The mappings that it has of sources.
    _mappings: Mapping[str, str] = attrs.field(factory=dict)

    def health(self) -> Health:
        with self._reader.reading() as uow:
            state, tallies = uow.state.get(), uow.queues.tallies()
        return self._assess(state, tallies, self._reader.clock())

    def backlog(self) -> Backlog:
        with self._reader.reading() as uow:
            state, tallies = uow.state.get(), uow.queues.tallies()
            vanished = uow.orders.count_vanished()
        return self._backlog(state, tallies, vanished, self._reader.clock())

    def status(self) -> Status:
        with self._reader.reading() as uow:
            state, tallies = uow.state.get(), uow.queues.tallies()
            vanished, now = uow.orders.count_vanished(), self._reader.clock()
            reasons, attached = uow.skipped.count_by_reason(), uow.skipped.count_attached()
            with_counts = partial(
                Status,
                orders=uow.orders.count_live(),
                links=uow.links.count(),
                skipped=sum(reasons.values()) - reasons.get(ERASED, 0) - attached,
                customers=uow.customers.count(),
                needs_review=len(uow.customers.flagged_ids()),
                cleaned_orders=state.cleaned_orders,
                capped_blocks=state.capped_blocks,
                lapsed_decisions=uow.decisions.count_lapsed(CONTRADICTED),
                waiting_decisions=uow.decisions.count_lapsed(WAITING),
                reload_due=tuple(
                    name
                    for name, own in sorted(state.sources.items())
                    if own.loaded_as not in ("", self._mappings.get(name, own.read_as))
                ),
                rebuild_due=self._reader.rebuild_due(uow),
                attached=attached,
            )
        backlog = self._backlog(state, tallies, vanished, now)
        pending = backlog.inbox + backlog.outbox
        return with_counts(pending=pending, **attrs.asdict(backlog, recurse=False))

    def vanished(self, offset: int, limit: int) -> list[VanishedOrder]:
        with self._reader.reading() as uow:
            order_ids, known = uow.orders.vanished_ids()[offset:][:limit], uow.state.get().sources
            records = uow.orders.get_many(order_ids)
        return [
            VanishedOrder(key, source_of(key, known) or None, records[key].modified_at)
            for key in order_ids
        ]

    def _assess(self, state: StoreState, tallies: Sequence[Tally], now: datetime) -> Health:
        """Call it outside a transaction: it may need a connection, and a pool may have only one."""
        return assess(state, tallies, self._configured, now, self._reader.finds_store_locked)

    def _backlog(
        self, state: StoreState, tallies: Sequence[Tally], vanished: int, now: datetime
    ) -> Backlog:
        def count(wanted: MessageState, queue: QueueName | None = None) -> int:
            return sum(
                tally.messages
                for tally in tallies
                if tally.state == wanted and queue in (None, tally.queue)
            )

        waiting = [tally for tally in tallies if tally.state == "waiting"]
        oldest = min([now, *(tally.earliest_due for tally in waiting)])
        health = self._assess(state, tallies, now)
        return Backlog(
            inbox=count("waiting", "inbox"),
            outbox=count("waiting", "outbox"),
            dead_letters=count("dead"),
            lag_seconds=round((now - oldest).total_seconds(), 3),
            cursor=state.source(UNNAMED).cursor,
            vanished_orders=vanished,
            retrying_orders=sum(tally.failed for tally in waiting),
            discarded_orders=count("discarded"),
            jobs=health.jobs,
            alerts=health.alerts,
        )
