"""The journey of very many orders in one transaction, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import NamedTuple

import attrs

from dedup.application.bulk.link_batches import LinkBatch, Packing
from dedup.application.bulk.parts import Parts
from dedup.application.bulk.regrouping import reattach_everyone, regroup_everything
from dedup.application.intake.admission import Admission, StoredFacts, admit
from dedup.application.intake.arrivals import Origin, arrivals_of
from dedup.application.intake.erased_orders import erasures_by_order
from dedup.application.intake.journey import Outcome, take_arrivals
from dedup.application.intake.order_batches import OrderBatch, OrderBatches
from dedup.application.intake.screening import is_id
from dedup.application.ports.bulk import Row
from dedup.application.ports.workspace import Workspace
from dedup.application.stages.applying import count_capped_blocks
from dedup.application.stages.stage1 import Identified, Stage1
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges


@contextmanager
def bulk_load(tx: WriteTransaction, workspace: Workspace, outcome: Outcome) -> Iterator["BulkLoad"]:
    """Give a load that is handed any number of orders, and regroups once, as the block ends."""
    load = BulkLoad(tx, workspace, outcome)
    with tx.uow.first_load() if tx.uow.orders.is_empty() else nullcontext():
        yield load
        if load.parts.link_count:
            load.parts.add_stored()
            regroup_everything(tx, workspace, load.parts)
            count_capped_blocks(tx, load.parts.overused_keys)
    if tx.changed:
        reattach_everyone(tx)
    for batches, origin in load.later_versions:
        for batch in batches:
            take_arrivals(tx, arrivals_of(batch.unpack(), origin), origin, outcome)


class _NewOrders(NamedTuple):
    """What a worker made of some orders of which the store knows nothing."""

    ids: list[str]
    admission: Admission
    order_rows: list[Row]
    links: LinkBatch
    # Without the links, which are packed apart.
    identified: Identified


class BulkLoad:
    """Takes orders through screening and Stage1, and collects their links for one regrouping.

    Workers take the new orders. The writer takes those that are already stored, erased or queued,
    since only it can read the store.
    """

    def __init__(self, tx: WriteTransaction, workspace: Workspace, outcome: Outcome) -> None:
        self._tx, self._workspace, self._outcome = tx, workspace, outcome
        self.parts = Parts(tx.uow, tx.matcher, workspace)
        # Further versions of orders that this load has changed. They wait for the regrouping.
        self.later_versions: list[tuple[OrderBatches, Origin]] = []
        self._ids_in_flight, self._deferred = set[str](), set[str]()

    def add_orders(self, batches: OrderBatches, origin: Origin) -> None:
        """Screen, identify and store some orders, and keep their links for the regrouping."""
        tx = self._tx
        for new in self._workspace.run(self._tasks(batches, origin)):
            tx.uow.bulk.add_orders(new.order_rows)
            tx.changed |= bool(new.order_rows)
            new.identified.store(tx)
            tx.enqueue_for_analytics(new.identified.orders)
            new.admission.record(tx, new.identified.orders)
            self.parts.add(new.links)
            self._ids_in_flight.difference_update(new.ids)

    def regroup_later(self, tx: WriteTransaction, changes: LinkChanges) -> set[str]:
        """Stand in for Stage2: keep the changes for the regrouping at the end."""
        # Now, so that `add_stored` reads only the links that stay.
        tx.uow.links.remove_many([link.key for link in changes.outdated()])
        if changes:
            self.parts.add(self.parts.packing.pack(changes))
        return set()

    def _tasks(self, batches: OrderBatches, origin: Origin) -> Iterator[Callable[[], _NewOrders]]:
        """Yield a task for each batch's new orders, having taken its other orders here."""
        tx, later_versions = self._tx, OrderBatches(self._workspace.spool())
        self.later_versions.append((later_versions, origin))
        no_history = StoredFacts(tx.uow.state.get(), tx.now, tx.version)
        for done, batch in enumerate(batches):
            tx.progress("Identifying", done / len(batches))
            new, known, later = self._classify(batch.ids)
            if known or later:
                orders = batch.unpack()
                arrivals = arrivals_of([orders[at] for at in known], origin)
                take_arrivals(tx, arrivals, origin, self._outcome, self.regroup_later)
                later_versions.add_orders(orders[at] for at in later)
            if new:
                yield partial(_take_new, batch, new, origin, no_history, self.parts.packing)

    def _classify(self, ids: Sequence[str]) -> tuple[list[int], list[int], list[int]]:
        """Give the positions of the new orders, of the known ones, and of those that must wait."""
        uow, usable = self._tx.uow, set(filter(is_id, ids))
        records = uow.orders.get_many(usable)
        in_this_load = {
            record.id for record in records.values() if record.revision == self._tx.version
        }
        in_this_load |= usable & self._ids_in_flight | usable & self._deferred
        unseen = usable - records.keys()
        unseen -= erasures_by_order(uow, unseen).keys()
        unseen -= {message.order_id for message in uow.queues.of_orders("inbox", unseen)}
        new, known, later = list[int](), list[int](), list[int]()
        for at, order_id in enumerate(ids):
            (later if order_id in in_this_load else new if order_id in unseen else known).append(at)
            in_this_load.add(order_id)
        self._ids_in_flight.update(ids[at] for at in new)
        self._deferred.update(ids[at] for at in later)
        return new, known, later


def _take_new(
    batch: OrderBatch, positions: list[int], origin: Origin, facts: StoredFacts, packing: Packing
) -> _NewOrders:
    """Admit and identify some of a batch's orders. This is a worker's task."""
    orders = batch.unpack()
    arrivals = arrivals_of([orders[at] for at in positions], origin)
    versions, admission = admit(arrivals, origin, facts, packing.matcher.identifiers)
    stage1 = Stage1(packing.matcher, facts.now)
    records = [stage1.apply_order(it, facts.version, origin.from_source) for it in versions]
    return _NewOrders(
        [batch.ids[at] for at in positions],
        admission,
        list(map(packing.packer.order_row, records)),
        packing.pack(stage1.found.links),
        attrs.evolve(stage1.found, links=LinkChanges()),
    )
