"""Compares a source with the store by primary key, to find what polling cannot see."""

import logging
from collections.abc import Callable, Collection, Iterator, Set

import attrs

from dedup.application.intake.admission import tolerable_loss
from dedup.application.intake.arrivals import Origin, arrivals_of
from dedup.application.intake.journey import Outcome, take_arrivals
from dedup.application.intake.source_names import count_live
from dedup.application.ports.health import SourceState
from dedup.application.scanner.scanner import Scanner
from dedup.application.summary import Summary
from dedup.application.transaction import Writer
from dedup.domain.model.orders import CANCELLED, Order
from dedup.domain.model.sources import id_prefix, source_of

log = logging.getLogger(__name__)

_SWEEP_PAGE = 10_000


class SourceReconciliation:
    """It reads and changes only the orders of its scanner's source."""

    def __init__(self, scanner: Scanner, writer: Writer) -> None:
        self._scanner, self._source, self._name = scanner, scanner.source, scanner.name
        self._writer = writer
        self._size = scanner.policy.batch_orders
        self._cancelling = scanner.policy.vanished_orders == "cancel"
        self._sample = Origin(from_source=True, sample=True, source=scanner.name)

    def step(self) -> Summary:
        """Compare one batch each way. The place is stored, so runners share the round."""
        with self._writer.reading() as uow:
            place = uow.state.get().source(self._name)
        summary, source_to = self._changed_after(place.source_checked_to, self._sample)
        store_to = self._flag_vanished(place.store_checked_to, self._size, frozenset(), summary)
        if store_to is None:
            if self._cancelling and self._vanished_ids():
                # A source emptied just now has shown only the round's last orders as missing.
                self._sweep(summary)
            summary += self._cancel_vanished(allow_loss=False)
        elif summary.orders_vanished:
            self._judge_loss(len(self._vanished_ids()), allow_loss=False)

        def moved_on(state: SourceState) -> SourceState:
            state = attrs.evolve(state, source_checked_to=source_to, store_checked_to=store_to)
            return state if source_to else _after_round(state, met_emptied=state.emptied_in_round)

        self._update(moved_on)
        return summary

    def full_pass(self, *, allow_loss: bool = False) -> Iterator[Summary]:
        """Compare everything, yielding after each batch."""
        self._scanner.register()
        origin = self._sample._replace(thorough=True, allow_loss=allow_loss)
        after, held_back = None, 0
        while True:
            summary, after = self._changed_after(after, origin)
            held_back += summary.orders_held_back
            yield summary
            if after is None:
                break
        self._update(lambda state: _after_round(state, met_emptied=held_back > 0))
        self._sweep(Summary())
        yield Summary(orders_vanished=len(self._vanished_ids()))
        yield self._cancel_vanished(allow_loss=allow_loss)

    def _changed_after(self, after: str | None, origin: Origin) -> tuple[Summary, str | None]:
        ids = self._source.ids_after(after, 2 * self._size)
        # A short last batch joins this one, or its losses would be too few to look like a restore.
        if len(ids) < 2 * self._size:
            return self._scanner.read_and_take(ids, origin), None
        return self._scanner.read_and_take(ids[: self._size], origin), ids[self._size - 1]

    def _sweep(self, summary: Summary) -> None:
        """Flag every vanished order. Ids alone are quick to read, however many there are."""
        present, after = set(self._scanner.order_ids()), None
        while (after := self._flag_vanished(after, _SWEEP_PAGE, present, summary)) is not None:
            pass

    def _flag_vanished(
        self, after: str | None, limit: int, present: Set[str], summary: Summary
    ) -> str | None:
        """Go through the store's next orders, and return the last one's id unless they ran out."""
        prefix = id_prefix(self._name)
        with self._writer.reading() as uow:
            page, known = uow.orders.page(after or prefix, limit), uow.state.get().sources
        expected = {
            record.id: record
            for record in page
            if record.from_source and record.sale and not record.vanished
            if record.id not in present and source_of(record.id, known) == self._name
        }
        if missing := self._missing(expected):
            with self._writer.transaction() as tx:
                records = tx.uow.orders.get_many(missing).values()
                gone = [now._replace(vanished=True) for now in records if now == expected[now.id]]
                tx.uow.orders.save_many(gone)
                tx.commit()
            summary.orders_vanished += len(gone)
            facts = {"orders": len(missing), "source": self._name or None}
            log.warning("orders vanished from the source", extra=facts)
        return page[-1].id if len(page) == limit and page[-1].id.startswith(prefix) else None

    def _cancel_vanished(self, *, allow_loss: bool) -> Summary:
        """Cancel the vanished orders if the settings say so, unless they are too many."""
        with self._writer.reading() as uow:
            version = uow.state.get().version
        vanished = self._vanished_ids()
        too_many = self._judge_loss(len(vanished), allow_loss=allow_loss)
        if not self._cancelling:
            return Summary()
        if too_many:
            return Summary(orders_held_back=len(vanished))
        summary, origin = Summary(), Origin(True, version, source=self._name)
        for start in range(0, len(vanished), self._size):
            gone = sorted(self._missing(vanished[start : start + self._size]))
            cancellations = arrivals_of((Order(it, status=CANCELLED) for it in gone), origin)
            with self._writer.transaction() as tx:
                take_arrivals(tx, cancellations, origin, Outcome())
                tx.commit()
            # They were not read from the source.
            summary += attrs.evolve(tx.summary, orders=0)
        return summary

    def _judge_loss(self, vanished: int, *, allow_loss: bool) -> bool:
        """Say whether too many orders have vanished, and raise or clear the source's alert."""
        with self._writer.reading() as uow:
            before = uow.state.get().source(self._name).accepted_missing
            # Cancelled orders no longer count as vanished, so nothing need be remembered of them.
            accepted = 0 if self._cancelling else vanished if allow_loss else min(before, vanished)
            new = 0 if allow_loss else vanished - accepted
            too_many = new > 0 and new > tolerable_loss(count_live(uow, self._name))
        now = self._writer.clock()

        def judged(state: SourceState) -> SourceState:
            since = (state.missing_since or now) if too_many else None
            return attrs.evolve(state, missing_since=since, accepted_missing=accepted)

        self._update(judged)
        return too_many

    def _vanished_ids(self) -> list[str]:
        with self._writer.reading() as uow:
            vanished, known = uow.orders.vanished_ids(), uow.state.get().sources
        return [order_id for order_id in vanished if source_of(order_id, known) == self._name]

    def _missing(self, order_ids: Collection[str]) -> set[str]:
        found = self._source.read(list(order_ids)) if order_ids else ()
        return set(order_ids).difference(order.id for order in found)

    def _update(self, change: Callable[[SourceState], SourceState]) -> None:
        """Change what the store remembers of the source. No change means no wait for the writer."""
        with self._writer.reading() as uow:
            stored = uow.state.get().source(self._name)
        if change(stored) != stored:
            with self._writer.transaction(skip_rules_check=True) as tx:
                changed = change(tx.uow.state.get().source(self._name))
                tx.change_source(self._name, **attrs.asdict(changed, recurse=False))
                tx.commit()


def _after_round(state: SourceState, *, met_emptied: bool) -> SourceState:
    """End a round. One that met no emptied orders shows that the source is sound again."""
    since = state.emptied_since if met_emptied else None
    return attrs.evolve(state, emptied_since=since, emptied_in_round=False)
