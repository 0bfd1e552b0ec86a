"""Compares the source with the store by primary key, to find what polling cannot see."""

import logging
from collections.abc import Collection, Set

import attrs

from dedup.application.intake.arrivals import Arrival, Origin
from dedup.application.intake.journey import process_batch
from dedup.application.intake.losses import tolerable_loss
from dedup.application.scanner.scanner import Scanner
from dedup.application.summary import Summary
from dedup.application.transaction import Writer
from dedup.domain.model.orders import CANCELLED, Order

log = logging.getLogger(__name__)

_SWEEP_PAGE = 10_000
_SAMPLE = Origin(from_source=True, sample=True)


class SourceReconciliation:
    def __init__(self, scanner: Scanner, writer: Writer) -> None:
        self._scanner, self._source = scanner, scanner.source
        self._writer = writer
        self._size = scanner.policy.batch_orders
        self._cancelling = scanner.policy.vanished_orders == "cancel"

    def step(self) -> Summary:
        """One batch each way. The place is stored, so restarts and runners share the round."""
        with self._writer.reading() as uow:
            state = uow.state.get()
        summary, source_to = self._changed_after(state.source_checked_to, _SAMPLE)
        store_to = self._flag_vanished(state.store_checked_to, self._size, frozenset(), summary)
        if store_to is None and self._cancelling and self._vanished_ids():
            # A source emptied just now has shown only the round's last orders as missing.
            self._sweep(summary)
            summary += self._cancel_vanished(allow_loss=False)
        if (source_to, store_to) != (state.source_checked_to, state.store_checked_to):
            with self._writer.transaction(skip_rules_check=True) as tx:
                state = tx.uow.state.get()
                tx.uow.state.save(
                    attrs.evolve(state, source_checked_to=source_to, store_checked_to=store_to)
                )
                tx.commit()
        return summary

    def full_pass(self, *, allow_loss: bool = False) -> Summary:
        summary, after = Summary(), None
        origin = _SAMPLE._replace(thorough=True, allow_loss=allow_loss)
        while True:
            done, after = self._changed_after(after, origin)
            summary += done
            if after is None:
                break
        self._sweep(summary)
        summary.orders_vanished = len(self._vanished_ids())
        if self._cancelling:
            summary += self._cancel_vanished(allow_loss=allow_loss)
        return summary

    def _changed_after(self, after: str | None, origin: Origin) -> tuple[Summary, str | None]:
        ids = self._source.ids_after(after, 2 * self._size)
        # A short last batch joins this one, or its losses would be too few to look like a restore.
        if len(ids) < 2 * self._size:
            return self._scanner.read_and_take(ids, origin), None
        return self._scanner.read_and_take(ids[: self._size], origin), ids[self._size - 1]

    def _sweep(self, summary: Summary) -> None:
        """Flag every vanished order. Ids alone are quick to read, however many there are."""
        present: set[str] = set()
        after = None
        while ids := self._source.ids_after(after, _SWEEP_PAGE):
            present.update(ids)
            after = ids[-1]
        after = None
        while (after := self._flag_vanished(after, _SWEEP_PAGE, present, summary)) is not None:
            pass

    def _flag_vanished(
        self, after: str | None, limit: int, present: Set[str], summary: Summary
    ) -> str | None:
        """Go through the store's next orders, and return the last one's id unless they ran out."""
        with self._writer.reading() as uow:
            page = uow.orders.page(after, limit)
        expected = {
            one.id: one
            for one in page
            if one.from_source and one.sale and not one.vanished and one.id not in present
        }
        if missing := self._missing(expected):
            with self._writer.transaction() as tx:
                records = tx.uow.orders.get_many(missing).values()
                gone = [one._replace(vanished=True) for one in records if one == expected[one.id]]
                tx.uow.orders.save_many(gone)
                tx.commit()
            summary.orders_vanished += len(gone)
            log.warning("orders vanished from the source", extra={"orders": len(missing)})
        return page[-1].id if len(page) == limit else None

    def _cancel_vanished(self, *, allow_loss: bool) -> Summary:
        with self._writer.reading() as uow:
            vanished, version = uow.orders.vanished_ids(), uow.state.get().version
            live = uow.orders.count_live()
        if len(vanished) > tolerable_loss(live) and not allow_loss:
            return Summary(orders_held_back=len(vanished))
        summary = Summary()
        for start in range(0, len(vanished), self._size):
            gone = sorted(self._missing(vanished[start : start + self._size]))
            cancellations = [Arrival(Order(order_id, status=CANCELLED)) for order_id in gone]
            done = process_batch(self._writer, cancellations, Origin(True, version)).summary
            # They were not read from the source.
            summary += attrs.evolve(done, orders=0)
        return summary

    def _vanished_ids(self) -> list[str]:
        with self._writer.reading() as uow:
            return uow.orders.vanished_ids()

    def _missing(self, order_ids: Collection[str]) -> set[str]:
        found = self._source.read(list(order_ids)) if order_ids else ()
        return set(order_ids).difference(order.id for order in found)
