"""The journey's first step: screens a batch, and picks the versions that are to be applied."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from datetime import datetime
from typing import Self

import attrs

from dedup.application.intake.arrivals import Arrival, Origin
from dedup.application.intake.erased_orders import ErasedOrder, erased_orders
from dedup.application.intake.failed_orders import (
    FailedOrders,
    inbox_message,
    note_ignored,
    record_failure,
)
from dedup.application.intake.hashing import holds_hashes
from dedup.application.intake.screening import Screened, is_id, screen
from dedup.application.intake.source_names import in_own_name
from dedup.application.ports.health import job_of
from dedup.application.ports.records import Message, OrderRecord, StoreState
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages.stage1 import OrderVersion
from dedup.application.summary import Summary
from dedup.application.transaction import WriteTransaction
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import SOLD, IncomingOrder, Order, UnreadableOrder, is_older
from dedup.domain.model.sources import source_of
from dedup.domain.normalisation.identifiers import Identifiers

log = logging.getLogger(__name__)


@attrs.frozen
class StoredFacts:
    """What the store holds about a batch's orders. For new orders, that is only its `state`."""

    state: StoreState
    now: datetime
    # The store's version, should the transaction change anything.
    version: int
    records: Mapping[str, OrderRecord] = attrs.field(factory=dict)
    erased: Mapping[str, ErasedOrder] = attrs.field(factory=dict)
    inbox: Collection[Message] = ()

    @classmethod
    def about(cls, tx: WriteTransaction, arrivals: Sequence[Arrival], origin: Origin) -> Self:
        uow, order_ids = tx.uow, [it.order.id for it in arrivals if is_id(it.order.id)]
        return cls(
            uow.state.get(),
            tx.now,
            tx.version,
            uow.orders.get_many(order_ids),
            erased_orders(uow, order_ids, tx.matcher, misread=origin.afresh),
            uow.queues.of_orders("inbox", order_ids),
        )


def admit(
    arrivals: Sequence[Arrival], origin: Origin, facts: StoredFacts, identifiers: Identifiers
) -> tuple[list[OrderVersion], "Admission"]:
    """Screen arrivals that name each order once. It reads and writes nothing.

    Return the versions that change something and are to be trusted, and what is to be recorded.
    """
    failed = FailedOrders(facts.inbox, facts.now, from_source=origin.from_source)
    admission = Admission(origin, facts, failed, Summary(orders=len(arrivals)))
    return admission.choose(arrivals, identifiers), admission


@attrs.define
class Admission:
    """What became of a batch's arrivals, apart from being applied."""

    _origin: Origin
    _facts: StoredFacts
    _failed: FailedOrders
    _summary: Summary
    # Changed by another runner since the source was read, so to be read again.
    stale_reads: set[str] = attrs.field(factory=set)
    # The id and time of each version that the stored one outranks.
    outdated: set[tuple[str, datetime | None]] = attrs.field(factory=set)
    # Neither applied nor already the stored state.
    _ignored: set[str] = attrs.field(factory=set)
    # The readable arrivals that came from the inbox, or whose orders have failed before.
    _queued: list[Arrival] = attrs.field(factory=list)
    # Each with its cause.
    _dead_letters: list[tuple[Message, str]] = attrs.field(factory=list)
    _outdated_messages: list[Message] = attrs.field(factory=list)
    _cleaned: list[str] = attrs.field(factory=list)
    _holds_hashes: bool = False

    def choose(self, arrivals: Sequence[Arrival], identifiers: Identifiers) -> list[OrderVersion]:
        versions = list(filter(None, (self._screened(it, identifiers) for it in arrivals)))
        self._hold_back_mass_loss(versions)
        return list(filter(self._should_apply, versions))

    def record(self, tx: WriteTransaction, changed_orders: Set[str]) -> None:
        """Store the dead letters, and clear the inbox of what was taken or has been overtaken."""
        tx.summary += self._summary
        if self._holds_hashes:
            _bind_the_key(tx)
        if self._summary.orders_held_back and not self._origin.afresh:
            state, source = tx.uow.state.get(), self._origin.source
            since = state.source(source).emptied_since or tx.now
            tx.change_source(source, emptied_since=since, emptied_in_round=True)
        for letter, cause in self._dead_letters:
            record_failure(tx, letter, cause, None)
        unapplied = self.stale_reads | self._ignored
        finished = [message.id for _, message, _ in self._queued if message]
        for arrival in self._queued:
            order, message, _ = arrival
            if message and (order.id, order.modified_at) in self.outdated:
                self._outdated_messages.append(message)
            elif order.id in self._failed and order.id not in unapplied:
                finished += self._failed.superseded_by(arrival, order.id in changed_orders)
        tx.uow.queues.remove_many(finished)
        note_ignored(tx, self._outdated_messages)
        report_cleaned(tx, [order for order in self._cleaned if order in changed_orders])

    def _screened(self, arrival: Arrival, identifiers: Identifiers) -> OrderVersion | None:
        """Return the version that an arrival brings, unless it is unreadable or has to wait."""
        facts = self._facts
        own = in_own_name(arrival.order, arrival.source, facts.state.sources)
        screened = screen(own, identifiers, facts.erased.get(own.id))
        order, digest, forced_skips, cleaned, dropped = screened
        # A poll reads the same orders over and over.
        self._summary.identifiers_ignored += 0 if self._origin.from_source else dropped
        # What is stored under another source's id is no version of this order.
        old = facts.records.get(order.id) if own is arrival.order else None
        if isinstance(order, UnreadableOrder):
            self._reject(arrival, screened, order.cause, old)
            return None
        if not self._origin.afresh and self._failed.must_wait(screened, arrival.source):
            return None
        if arrival.message or order.id in self._failed:
            self._queued.append(arrival)
        if cleaned:
            self._cleaned.append(order.id)
        self._holds_hashes = self._holds_hashes or (identifiers.has_key and holds_hashes(order))
        return OrderVersion(order, digest, forced_skips, old, self._is_afresh(old))

    def _reject(
        self, arrival: Arrival, screened: Screened, cause: str, stored: OrderRecord | None
    ) -> None:
        order, from_source, now = screened.order, self._origin.from_source, self._facts.now
        if stored and self._is_stale_read(stored):
            self.stale_reads.add(stored.id)
        elif stored and self._is_outranked(order, stored):
            self._ignore_as_outdated(order)
            self._outdated_messages += filter(None, [arrival.message])
        else:
            letter = arrival.message or inbox_message(screened, from_source, arrival.source, now)
            self._dead_letters.append((letter, cause))

    def _ignore_as_outdated(self, order: IncomingOrder) -> None:
        self._summary.orders_outdated += 1
        self._ignored.add(order.id)
        self.outdated.add((order.id, order.modified_at))

    def _hold_back_mass_loss(self, versions: Sequence[OrderVersion]) -> None:
        """Ignore emptied orders when there are many: a restore brings orders before people."""
        if not (self._origin.from_source or self._origin.afresh) or self._origin.allow_loss:
            return
        emptied = _emptied_orders(versions)
        if len(emptied) > max(1, tolerable_loss(len(versions))):
            self._summary.orders_held_back += len(emptied)
            self._ignored |= emptied
        elif not self._origin.sample:
            self._ignored |= emptied

    def _should_apply(self, version: OrderVersion) -> bool:
        order, old = version.order, version.stored
        origin, summary = self._origin, self._summary
        if old is None:
            return True
        if order.id in self._ignored:
            return False
        is_repeat = not (origin.thorough or version.afresh) and self._is_repeat(
            order, version.digest, old
        )
        if not is_repeat and self._is_outranked(order, old):
            self._ignore_as_outdated(order)
            return False
        if is_repeat:
            # Polls read the same orders over and over, which is not worth counting.
            if origin.from_source:
                summary.orders -= 1
            else:
                summary.orders_unchanged += 1
                summary.already_processed += len(order.people)
            return False
        if self._is_stale_read(old):
            self.stale_reads.add(order.id)
            return False
        return True

    def _is_afresh(self, old: OrderRecord | None) -> bool:
        """Of several versions in one reload, only the first replaces what was stored."""
        return self._origin.afresh and old is not None and old.revision != self._facts.version

    def _is_outranked(self, order: IncomingOrder, old: OrderRecord) -> bool:
        # A polled source is the authority on its orders, whichever way its clock has gone.
        if self._origin.from_source or self._is_afresh(old):
            return False
        state = self._facts.state
        polled = job_of(source_of(old.id, state.sources)) in state.jobs
        if polled and old.from_source and not old.vanished:
            return True
        return old.stamp.outranks(order.modified_at, self._facts.now)

    def _is_repeat(self, order: Order, digest: int, old: OrderRecord) -> bool:
        return (
            order.status == old.status
            and order.modified_at in (None, old.modified_at)
            and (order.status != SOLD or digest == old.digest)
            and not (self._origin.from_source and (old.vanished or not old.from_source))
        )

    def _is_stale_read(self, stored: OrderRecord) -> bool:
        read_at = self._origin.read_at_version
        return read_at is not None and stored.revision > read_at


def tolerable_loss(orders: int) -> int:
    """Say how many of these orders may lose everything at once before it looks like an accident."""
    return max(orders // 50, min(10, orders // 3))


def _emptied_orders(versions: Iterable[OrderVersion]) -> set[str]:
    """Find the sold orders that have lost all their people with no newer `modified_at`."""
    return {
        order.id
        for order, _, _, old, _ in versions
        if not order.people
        and order.status == SOLD
        and old
        and old.sale
        and old.sale.lead_id
        and not is_older(old.modified_at, order.modified_at)
    }


def screen_to_store(
    tx: WriteTransaction, order: IncomingOrder, erased: Mapping[str, ErasedOrder]
) -> Screened:
    """Screen an order that is to be kept in the inbox."""
    screened = screen(order, tx.matcher.identifiers, erased.get(order.id))
    if isinstance(screened.order, Order) and holds_hashes(screened.order):
        _bind_the_key(tx)
    return screened


def _bind_the_key(tx: WriteTransaction) -> None:
    """Bind the store to the key that made its first hash."""
    if not tx.uow.state.get().key_check:
        tx.uow.state.change(key_check=tx.matcher.identifiers.key_check)


def erased_on(
    uow: UnitOfWork, orders: Iterable[IncomingOrder], matcher: Matcher
) -> Mapping[str, ErasedOrder]:
    """Load the erasures of incoming orders, whose ids may be unfit for the store."""
    return erased_orders(uow, [order.id for order in orders if is_id(order.id)], matcher)


def report_cleaned(tx: WriteTransaction, order_ids: Sequence[str]) -> None:
    """Log and count the orders from which characters that cannot be stored were removed."""
    if not order_ids:
        return
    for order_id in order_ids:
        log.warning("removed characters that cannot be stored", extra={"order_id": order_id})
    tx.summary.orders_cleaned += len(order_ids)
    tx.uow.state.change(cleaned_orders=tx.uow.state.get().cleaned_orders + len(order_ids))
