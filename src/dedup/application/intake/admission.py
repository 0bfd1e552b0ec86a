"""The journey's first step: screens a batch, and picks the versions that are to be applied."""

import logging
from collections.abc import Collection, Mapping, Sequence, Set
from datetime import datetime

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
from dedup.application.intake.losses import emptied_orders, tolerable_loss
from dedup.application.intake.screening import Screened, is_id, screen
from dedup.application.intake.source_names import in_own_name
from dedup.application.ports.health import job_of
from dedup.application.ports.records import Message, OrderRecord
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages.stage1 import OrderVersion
from dedup.application.transaction import WriteTransaction
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import SOLD, IncomingOrder, Order, UnreadableOrder
from dedup.domain.model.sources import source_of

log = logging.getLogger(__name__)


def admit(tx: WriteTransaction, arrivals: Sequence[Arrival], origin: Origin) -> "Admission":
    """Screen arrivals that name each order once. Unreadable ones become dead letters."""
    tx.summary.orders += len(arrivals)
    admission = Admission(tx, origin, FailedOrders(tx, arrivals, from_source=origin.from_source))
    admission.choose(admission.readable(arrivals))
    return admission


@attrs.define
class Admission:
    """What became of one wave's arrivals."""

    _tx: WriteTransaction
    _origin: Origin
    _failed: FailedOrders
    versions: list[OrderVersion] = attrs.field(factory=list)
    # Changed by another runner since the source was read, so to be read again.
    stale_reads: set[str] = attrs.field(factory=set)
    # The id and time of each version that the stored one outranks.
    outdated: set[tuple[str, datetime | None]] = attrs.field(factory=set)
    # Neither applied nor already the stored state.
    _ignored: set[str] = attrs.field(factory=set)
    _taken: list[Arrival] = attrs.field(factory=list)
    _cleaned: list[str] = attrs.field(factory=list)
    _outdated_messages: list[Message] = attrs.field(factory=list)

    def readable(self, arrivals: Sequence[Arrival]) -> list[OrderVersion]:
        """Return the screened versions, each with the record that the store has of its order."""
        uow = self._tx.uow
        ids = [arrival.order.id for arrival in arrivals]
        stored = uow.orders.get_many(list(filter(is_id, ids)))
        orders = [arrival.order for arrival in arrivals]
        erased = erased_on(uow, orders, self._tx.matcher, misread=self._origin.afresh)
        versions, sources = [], uow.state.get().sources
        for arrival in arrivals:
            own = in_own_name(arrival.order, arrival.source, sources)
            screened = screen_to_store(self._tx, own, erased)
            order, digest, forced_skips, cleaned, dropped = screened
            # A poll reads the same orders over and over.
            self._tx.summary.identifiers_ignored += 0 if self._origin.from_source else dropped
            if isinstance(order, UnreadableOrder):
                # What is stored under another source's id is no version of this order.
                old = stored.get(order.id) if own is arrival.order else None
                self._reject(arrival, screened, order.cause, old)
            elif self._origin.afresh or not self._failed.must_wait(screened, arrival.source):
                old = stored.get(order.id)
                versions.append(
                    OrderVersion(order, digest, forced_skips, old, self._is_afresh(old))
                )
                self._taken.append(arrival)
                if cleaned:
                    self._cleaned.append(order.id)
        return versions

    def choose(self, versions: Sequence[OrderVersion]) -> None:
        """Keep the versions that change something, and that there is no reason to distrust."""
        self._hold_back_mass_loss(versions)
        self.versions = list(filter(self._should_apply, versions))

    def settle(self, changed_orders: Set[str]) -> None:
        """Clear the inbox of the messages that were taken, and of the failures that they end."""
        unapplied = self.stale_reads | self._ignored
        finished = [message.id for _, message, _ in self._taken if message]
        for arrival in self._taken:
            order, message, _ = arrival
            if message and (order.id, order.modified_at) in self.outdated:
                self._outdated_messages.append(message)
            elif order.id in self._failed and order.id not in unapplied:
                finished += self._failed.superseded_by(arrival, order.id in changed_orders)
        self._tx.uow.queues.remove_many(finished)
        note_ignored(self._tx, self._outdated_messages)
        report_cleaned(self._tx, [order for order in self._cleaned if order in changed_orders])

    def _reject(
        self, arrival: Arrival, screened: Screened, cause: str, stored: OrderRecord | None
    ) -> None:
        if stored and self._is_stale_read(stored):
            self.stale_reads.add(stored.id)
            return
        order, from_source, now = screened.order, self._origin.from_source, self._tx.now
        if stored and self._is_outranked(order, stored):
            self._ignore_as_outdated(order)
            self._outdated_messages += filter(None, [arrival.message])
        else:
            letter = arrival.message or inbox_message(screened, from_source, arrival.source, now)
            record_failure(self._tx, letter, cause, None)

    def _ignore_as_outdated(self, order: IncomingOrder) -> None:
        self._tx.summary.orders_outdated += 1
        self._ignored.add(order.id)
        self.outdated.add((order.id, order.modified_at))

    def _hold_back_mass_loss(self, versions: Sequence[OrderVersion]) -> None:
        """Ignore emptied orders when there are many: a restore brings orders before people."""
        if not (self._origin.from_source or self._origin.afresh) or self._origin.allow_loss:
            return
        emptied = emptied_orders(versions)
        if len(emptied) > max(1, tolerable_loss(len(versions))):
            self._tx.summary.orders_held_back += len(emptied)
            self._ignored |= emptied
            if self._origin.afresh:
                return
            state, source = self._tx.uow.state.get(), self._origin.source
            since = state.source(source).emptied_since or self._tx.now
            alerted = state.with_source(source, emptied_since=since, emptied_in_round=True)
            self._tx.uow.state.save(alerted)
        elif not self._origin.sample:
            self._ignored |= emptied

    def _should_apply(self, version: OrderVersion) -> bool:
        order, old = version.order, version.stored
        origin, summary = self._origin, self._tx.summary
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
        return self._origin.afresh and old is not None and old.revision != self._tx.version

    def _is_outranked(self, order: IncomingOrder, old: OrderRecord) -> bool:
        # A polled source is the authority on its orders, whichever way its clock has gone.
        if self._origin.from_source or self._is_afresh(old):
            return False
        state = self._tx.uow.state.get()
        polled = job_of(source_of(old.id, state.sources)) in state.jobs
        if polled and old.from_source and not old.vanished:
            return True
        return old.stamp.outranks(order.modified_at, self._tx.now)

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


def screen_to_store(
    tx: WriteTransaction, order: IncomingOrder, erased: Mapping[str, ErasedOrder]
) -> Screened:
    """Screen an order that is to be kept. The first hash binds the store to its key."""
    identifiers = tx.matcher.identifiers
    screened = screen(order, identifiers, erased.get(order.id))
    if (
        identifiers.key_check
        and not (state := tx.uow.state.get()).key_check
        and isinstance(screened.order, Order)
        and holds_hashes(screened.order)
    ):
        tx.uow.state.save(attrs.evolve(state, key_check=identifiers.key_check))
    return screened


def erased_on(
    uow: UnitOfWork, orders: Collection[IncomingOrder], matcher: Matcher, *, misread: bool = False
) -> Mapping[str, ErasedOrder]:
    """Return those of these orders that have erasures."""
    return erased_orders(
        uow, [order.id for order in orders if is_id(order.id)], matcher, misread=misread
    )


def report_cleaned(tx: WriteTransaction, order_ids: Sequence[str]) -> None:
    """Log and count the orders from which characters that cannot be stored were removed."""
    if not order_ids:
        return
    for order_id in order_ids:
        log.warning("removed characters that cannot be stored", extra={"order_id": order_id})
    tx.summary.orders_cleaned += len(order_ids)
    state = tx.uow.state.get()
    tx.uow.state.save(attrs.evolve(state, cleaned_orders=state.cleaned_orders + len(order_ids)))
