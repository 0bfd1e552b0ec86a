"""Applies a batch of orders: what each status does, then Stage1 and Stage2."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

import attrs

from dedup.application.intake.screening import Screened, as_json_values
from dedup.application.ports.records import OrderRecord, Sale
from dedup.application.stages.stage1 import Stage1
from dedup.application.transaction import Turn
from dedup.domain.model.orders import CANCELLED, ORDERER, PAYER, SOLD, Item, Order

log = logging.getLogger(__name__)

_PROGRESS_EVERY = 5_000
# A first load saves these less than it costs to ask whether the store is empty.
_SMALL_BATCH = 5
_LARGE_LOAD = 2_000
_STANDING = {ORDERER: 0, PAYER: 1}
_ID = attrgetter("id")


class Origin(NamedTuple):
    from_source: bool = False
    # The store's version just before the source was read.
    read_at_version: int | None = None
    # Compare in full, trusting no digest.
    thorough: bool = False
    # Take even what looks like a half-restored source.
    allow_loss: bool = False
    # The batch is a fair sample of the source, so a few losses in it are no accident.
    sample: bool = False


class OrderChanges:
    """Lives for one batch, in which an order appears once."""

    def __init__(self, turn: Turn, origin: Origin) -> None:
        self._turn, self._origin, self._summary = turn, origin, turn.summary
        self._records: list[OrderRecord] = []
        # Changed by another runner since the source was read, so to be read again.
        self.stale_reads: set[str] = set()
        # Neither applied nor already the stored state.
        self.ignored: set[str] = set()

    def apply(self, batch: Sequence[Screened]) -> None:
        uow = self._turn.uow
        empty = len(batch) > _SMALL_BATCH and uow.orders.is_empty()
        stored = {} if empty else uow.orders.get_many([one.order.id for one in batch])
        batch = self._without_mass_loss(batch, stored)
        todo = [one for one in batch if self._is_news(one, stored.get(one.order.id))]
        if not todo:
            return
        stage1 = self._turn.stage1([one.order.id for one in todo if one.order.id in stored])
        for done, screened in enumerate(todo):
            if done % _PROGRESS_EVERY == 0:
                self._turn.stage2.progress("Identifying", done / len(todo))
            self._take(screened, stored.get(screened.order.id), stage1)
        changes = stage1.finish()
        self._turn.changed |= bool(self._records or changes)
        if empty:
            decisions = uow.decisions.of_orders([record.id for record in self._records])
            # Dropping the indexes locks readers out, which only a large load is worth.
            with uow.first_load() if len(todo) > _LARGE_LOAD else nullcontext():
                uow.orders.add_many(self._records)
                self._turn.stage2.load_first(changes.arrived, decisions)
        else:
            uow.orders.remove_many([one.id for one in self._records if one.id in stored])
            uow.orders.add_many(self._records)
            self._turn.stage2.regroup_around(changes)
        cleaned = [one.order.id for one in todo if one.cleaned]
        report_cleaned(self._turn, [one for one in cleaned if one in self._turn.stage2.dirty])

    def _without_mass_loss(
        self, batch: Sequence[Screened], stored: dict[str, OrderRecord]
    ) -> Sequence[Screened]:
        """While a source is being restored, its orders can be back before their people are."""
        if not self._origin.from_source or self._origin.allow_loss:
            return batch
        emptied = {one.order.id for one in batch if _silently_emptied(one, stored)}
        if len(emptied) > max(1, tolerable_loss(len(batch))):
            self._summary.orders_held_back += len(emptied)
        elif self._origin.sample or not emptied:
            return batch
        self.ignored |= emptied
        return [one for one in batch if one.order.id not in emptied]

    def _is_news(self, screened: Screened, old: OrderRecord | None) -> bool:
        order, origin = _order(screened), self._origin
        if old is None:
            return True
        # The source's own times can run backwards, as when its clock is put back.
        trusted = origin.from_source and old.from_source
        if not trusted and is_older(order.modified_at, old.modified_at):
            self._summary.orders_outdated += 1
            self.ignored.add(order.id)
            return False
        same = (
            order.status == old.status
            and order.modified_at in (None, old.modified_at)
            and (order.status != SOLD or screened.digest == old.digest)
            and not (origin.from_source and (old.vanished or not old.from_source))
        )
        if same and not origin.thorough:
            # Polls read the same orders over and over, which is not worth counting.
            if origin.from_source:
                self._summary.orders -= 1
            else:
                self._summary.orders_unchanged += 1
                self._summary.already_processed += len(order.people)
            return False
        if origin.read_at_version is not None and old.revision > origin.read_at_version:
            self.stale_reads.add(order.id)
            return False
        return True

    def _take(self, screened: Screened, old: OrderRecord | None, stage1: Stage1) -> None:
        order, summary = _order(screened), self._summary
        was, digest = (old.sale, old.digest) if old else (None, 0)
        sale, people_changed = was, False
        if order.status == SOLD:
            sale, digest = sale_of(order), screened.digest
            people_changed = stage1.take(
                order.id, order.people, screened.forced_skips, order.modified_at
            )
        elif order.status == CANCELLED:
            sale, digest = None, 0
            people_changed = stage1.take(order.id, (), {}, None)
        if people_changed or sale != was:
            self._turn.stage2.dirty.add(order.id)
            summary.orders_added += was is None
            summary.orders_cancelled += sale is None
            summary.orders_changed += was is not None and sale is not None
        elif order.status == SOLD:
            summary.orders_unchanged += 1
        else:
            summary.orders_not_sold += 1
        modified_at = order.modified_at or (old.modified_at if old else None)
        from_source, version = self._origin.from_source, self._turn.version
        new = OrderRecord(
            order.id, order.status, modified_at, digest, version, from_source, False, sale
        )
        if old is None or new != old._replace(revision=version):
            self._records.append(new)


def report_cleaned(turn: Turn, order_ids: Sequence[str]) -> None:
    if not order_ids:
        return
    for order_id in order_ids:
        log.warning("removed characters that cannot be stored", extra={"order_id": order_id})
    turn.summary.orders_cleaned += len(order_ids)
    state = turn.uow.state.get()
    turn.uow.state.save(attrs.evolve(state, cleaned_orders=state.cleaned_orders + len(order_ids)))


def sale_of(order: Order) -> Sale:
    lead = min(order.people, key=lambda one: _STANDING.get(one.role, 2), default=None)
    items = order.items and [Item(one.id, as_json_values(one.details)) for one in order.items]
    return Sale(
        lead.id if lead else None,
        order.ordered_at,
        order.total_amount,
        order.currency,
        as_json_values(order.details),
        tuple(sorted(items, key=_ID)),
    )


def is_older(moment: datetime | None, other: datetime | None) -> bool:
    return moment is not None and other is not None and moment < other


def tolerable_loss(orders: int) -> int:
    """How many of these may lose everything at once before it looks like an accident."""
    return max(orders // 50, min(10, orders // 3))


def _silently_emptied(screened: Screened, stored: dict[str, OrderRecord]) -> bool:
    order = _order(screened)
    old = stored.get(order.id)
    if order.people or order.status != SOLD or not (old and old.sale and old.sale.lead_id):
        return False
    return not is_older(old.modified_at, order.modified_at)


def _order(screened: Screened) -> Order:
    assert isinstance(screened.order, Order)
    return screened.order
