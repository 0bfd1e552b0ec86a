"""The journey of very many orders at once, in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import partial
from typing import NamedTuple

import attrs

from dedup.application.bulk.link_batches import LinkBatch, Packing
from dedup.application.bulk.regrouping import Regrouping, reattach_everyone
from dedup.application.intake.arrivals import Arrival, Origin
from dedup.application.intake.erased_orders import erasures_on
from dedup.application.intake.hashing import holds_hashes
from dedup.application.intake.journey import Outcome, move_cursor, take_arrivals
from dedup.application.intake.order_batches import OrderBatch, OrderBatches
from dedup.application.intake.screening import is_id, screen
from dedup.application.intake.source_names import in_own_name
from dedup.application.ports.bulk import Row
from dedup.application.ports.workspace import Workspace
from dedup.application.stages.stage1 import Identified, OrderVersion, Stage1
from dedup.application.stages.stage2 import Regrouped
from dedup.application.summary import Progress, Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.orders import IncomingOrder, Order


def process_in_bulk(
    writer: Writer,
    workspace: Workspace,
    batches: OrderBatches,
    origin: Origin,
    *,
    cursor: datetime | None = None,
    dry_run: bool = False,
    progress: Progress,
) -> Outcome:
    """Do what `process_batch` does, but in bounded memory, and by regrouping the whole store."""
    with writer.transaction(long_running=True, progress=progress) as tx:
        with bulk_load(tx, workspace) as load:
            load.identify(batches, origin)
        if cursor and not load.outcome.stale_reads:
            move_cursor(tx.uow, origin.source, cursor)
        if not dry_run:
            tx.commit()
    return load.outcome


@contextmanager
def bulk_load(tx: WriteTransaction, workspace: Workspace) -> Iterator["BulkLoad"]:
    """Give a load that is handed any number of orders, and regroups once, as the block ends."""
    load = BulkLoad(tx, workspace)
    with tx.uow.first_load() if tx.uow.orders.is_empty() else nullcontext():
        yield load
        if load.regrouping.parts.size:
            load.regrouping.parts.add_stored()
            load.regrouping.finish()
        # Building the indexes takes memory of its own.
        workspace.dismiss_workers()
    if tx.changed:
        reattach_everyone(tx)
    for batches, origin in load.later_versions:
        for batch in batches:
            take_arrivals(tx, _arrivals(batch.unpack(), origin), origin, load.outcome)


class _NewOrders(NamedTuple):
    """What a worker made of some orders of which the store knows nothing."""

    ids: list[str]
    rows: list[Row]
    links: LinkBatch
    # Without the links, which are packed apart.
    identified: Identified
    summary: Summary
    holds_hashes: bool
    # Those that call for a dead letter or a warning, and so are left to the writer.
    left_over: list[IncomingOrder]


class BulkLoad:
    """Gives new orders to the workers, and takes those with a past through the usual steps."""

    def __init__(self, tx: WriteTransaction, workspace: Workspace) -> None:
        self._tx, self._workspace, self._origin = tx, workspace, Origin()
        self.outcome, self.regrouping = Outcome(tx.summary), Regrouping(tx, workspace)
        # Further versions of orders that this load has changed. They wait for the regrouping.
        self.later_versions: list[tuple[OrderBatches, Origin]] = []
        self._with_workers, self._put_off = set[str](), set[str]()

    def identify(self, batches: OrderBatches, origin: Origin) -> None:
        """Screen every order, and take it through Stage1."""
        self._origin = origin
        self.later_versions.append((OrderBatches(self._workspace.spool()), origin))
        for new in self._workspace.run(self._tasks(batches)):
            tx, state = self._tx, self._tx.uow.state.get()
            if new.holds_hashes and not state.key_check:
                tx.uow.state.save(attrs.evolve(state, key_check=tx.matcher.identifiers.key_check))
            tx.uow.bulk.add_orders(new.rows)
            tx.changed |= bool(new.rows)
            tx.summary += new.summary
            new.identified.store_skipped(tx)
            tx.enqueue_for_analytics(new.identified.orders)
            self.regrouping.parts.add(new.links)
            self._take_here(new.left_over)
            self._with_workers.difference_update(new.ids)

    def _tasks(self, batches: OrderBatches) -> Iterator[Callable[[], _NewOrders]]:
        tx = self._tx
        screening = _Screening(
            self.regrouping.parts.packing,
            self._origin,
            frozenset(tx.uow.state.get().sources),
            tx.now,
            tx.version,
        )
        for done, batch in enumerate(batches):
            tx.progress("Identifying", done / len(batches))
            new, known, later = self._sorted_out(batch.ids)
            if known or later:
                orders = batch.unpack()
                self._take_here([orders[at] for at in known])
                self.later_versions[-1][0].add_orders(orders[at] for at in later)
            if new:
                yield partial(screening.take, batch, new)

    def _sorted_out(self, ids: Sequence[str]) -> tuple[list[int], list[int], list[int]]:
        """Give the positions of the new orders, of the known ones, and of those that must wait."""
        uow, usable = self._tx.uow, set(filter(is_id, ids))
        records = uow.orders.get_many(usable)
        busy = {record.id for record in records.values() if record.revision == self._tx.version}
        busy |= usable & self._with_workers | usable & self._put_off
        usable -= records.keys()
        usable -= erasures_on(uow, usable).keys()
        usable -= {message.order_id for message in uow.queues.of_orders("inbox", usable)}
        new, known, later = list[int](), list[int](), list[int]()
        for at, order_id in enumerate(ids):
            (later if order_id in busy else new if order_id in usable else known).append(at)
            busy.add(order_id)
        self._with_workers.update(ids[at] for at in new)
        self._put_off.update(ids[at] for at in later)
        return new, known, later

    def _take_here(self, orders: Sequence[IncomingOrder]) -> None:
        arrivals = _arrivals(orders, self._origin)
        take_arrivals(self._tx, arrivals, self._origin, self.outcome, self.regroup_later)

    def regroup_later(self, tx: WriteTransaction, changes: LinkChanges) -> Regrouped:
        parts = self.regrouping.parts
        tx.uow.links.remove_many([link.key for link in changes.outdated()])
        if changes:
            parts.add(parts.packing.pack(changes))
        return Regrouped()


@attrs.frozen
class _Screening:
    """Screening and Stage1 for new orders, which need no store. It can be sent to a worker."""

    packing: Packing
    origin: Origin
    sources: frozenset[str]
    now: datetime
    revision: int

    def take(self, batch: OrderBatch, positions: list[int]) -> _NewOrders:
        matcher, origin, summary = self.packing.matcher, self.origin, Summary()
        stage1, orders = Stage1(matcher, self.now, summary), batch.unpack()
        rows, left_over, hashed = [], [], False
        for incoming in map(orders.__getitem__, positions):
            own = in_own_name(incoming, origin.source, self.sources)
            order, digest, forced_skips, cleaned, dropped = screen(own, matcher.identifiers)
            if cleaned or not isinstance(order, Order):
                left_over.append(incoming)
                continue
            summary.orders += 1
            summary.identifiers_ignored += 0 if origin.from_source else dropped
            hashed = hashed or (matcher.identifiers.has_key and holds_hashes(order))
            version = OrderVersion(order, digest, forced_skips, None)
            record = stage1.apply_order(version, self.revision, origin.from_source)
            rows.append(self.packing.packer.order_row(record))
        return _NewOrders(
            [batch.ids[at] for at in positions],
            rows,
            self.packing.pack(stage1.found.links),
            attrs.evolve(stage1.found, links=LinkChanges()),
            summary,
            hashed,
            left_over,
        )


def _arrivals(orders: Sequence[IncomingOrder], origin: Origin) -> list[Arrival]:
    return [Arrival(order, None, origin.source) for order in orders]
