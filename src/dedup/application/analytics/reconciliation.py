"""Adopts an analytics database, and finds the orders in which it differs from the store."""

from collections.abc import Iterator

import attrs

from dedup.application.analytics.discarded import discarded_among
from dedup.application.analytics.pairing import (
    pair,
    pairing_conflict,
    read_pairing,
    require_pairing,
)
from dedup.application.analytics.projection import analytics_orders
from dedup.application.ports.sink import AnalyticsSink, Pairing
from dedup.application.reader import Reader
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import Refused
from dedup.domain.lifecycle.feed import Notice
from dedup.domain.lifecycle.history import Event
from dedup.domain.phrases import phrase

_PAGE = 5_000


def refuse_anothers(reader: Reader, sink: AnalyticsSink) -> None:
    """Raise `Refused` for a sink that another store has filled, and say what would go."""
    pairing, state = read_pairing(reader, sink)
    if pairing is None or pairing.store_id == state.store_id:
        return
    held, unknown, after = 0, 0, None
    while order_ids := sink.ids_after(after, _PAGE):
        with reader.reading() as uow:
            live = sum(bool(record.sale) for record in uow.orders.get_many(order_ids).values())
        held, unknown, after = held + len(order_ids), unknown + len(order_ids) - live, order_ids[-1]
    raise Refused(
        phrase(
            "analytics_needs_adopting",
            "The analytics database is fed by another store, so nothing was changed. Of its "
            "{held:,} orders, {unknown:,} are not in this store and would go, and every customer "
            "id would change. Check --db and --analytics. To take it over, give --adopt.",
            held=held,
            unknown=unknown,
        )
    )


def adopt(writer: Writer, sink: AnalyticsSink) -> int:
    """Move the store's ids and versions past the sink's, and return how many orders differed."""
    # Asked apart first: the writer's view of the store is older than a runner's next delivery.
    if pairing_conflict(*read_pairing(writer, sink)) is None:
        return 0
    stale = set(differing_orders(writer, sink))
    with writer.transaction(long_running=True, skip_rules_check=True) as tx:
        pairing, state = sink.pairing(), tx.uow.state.get()
        if pairing is None or pairing_conflict(pairing, state) is None:
            return 0
        # Runners resume once this commits, so what is stale must not depend on the caller's life.
        tx.enqueue_for_analytics(stale)
        # Only the ids that this very store sent are sure to mean the same people there.
        sure = state.offered_customer_id if pairing.store_id == state.store_id else 0
        last = _renumber(tx, range(sure + 1, pairing.customer_id + 1), pairing)
        version = max(tx.version, pairing.version + 1)
        tx.uow.state.change(
            version=version,
            last_customer_id=last,
            offered_version=version,
            offered_customer_id=max(state.offered_customer_id, pairing.customer_id),
        )
        tx.commit()
    # Apart, so that a crash cannot leave a paired sink beside ids that were never moved.
    with writer.transaction(skip_rules_check=True) as tx:
        pair(tx.uow, sink, pairing)
        tx.commit()
    return len(stale)


@attrs.define
class LossDetector:
    """Looks for the first few orders that were delivered. A truncated table has lost them all."""

    _first: list[str] = attrs.field(factory=list)

    def has_been_emptied(self, reader: Reader, sink: AnalyticsSink) -> bool:
        held = sink.read(self._first) if self._first else {}
        if any(order.people and order.customer_id for order in held.values()):
            return False
        with reader.reading() as uow:
            self._first = [record.id for record in uow.orders.page("", 20) if record.sale]
            queued = {message.order_id for message in uow.queues.of_orders("outbox", self._first)}
            sent = analytics_orders(uow, set(self._first) - queued)
        held = sink.read(sent) if sent else {}
        # Only what is gone counts. Any other difference is for `check` and `reconcile`.
        return bool(sent) and not any(
            (found := held.get(order_id))
            and (found.customer_id, found.ordered_at, len(found.people))
            == (order.customer_id, order.ordered_at, len(order.people))
            for order_id, order in sent.items()
        )


def repair(writer: Writer, sink: AnalyticsSink) -> int:
    """Queue the orders that differ, but for the discarded, and return how many there are."""
    require_pairing(writer, sink)
    wrong = set(differing_orders(writer, sink))
    with writer.transaction(long_running=True, skip_rules_check=True) as tx:
        wrong -= discarded_among(tx.uow, wrong)[0]
        tx.enqueue_for_analytics(wrong)
        tx.commit()
    return len(wrong)


def differing_orders(reader: Reader, sink: AnalyticsSink) -> Iterator[str]:
    """Yield the ids of the orders that the sink lacks, holds wrongly, or should not hold."""
    yield from _wrong_or_missing(reader, sink)
    after = None
    while held := sink.ids_after(after, _PAGE):
        with reader.reading() as uow:
            known = uow.orders.get_many(held)
        yield from (order_id for order_id in held if order_id not in known)
        after = held[-1]


def _wrong_or_missing(reader: Reader, sink: AnalyticsSink) -> Iterator[str]:
    # A sink need not keep `source`, so a missing one is a fault only if other orders have theirs.
    without_source, keeps_sources = [], False
    after = None
    while True:
        with reader.reading() as uow:
            order_ids = [record.id for record in uow.orders.page(after, _PAGE)]
            right = analytics_orders(uow, order_ids)
        if not order_ids:
            break
        held = sink.read(order_ids)
        keeps_sources = keeps_sources or any(order.source for order in held.values())
        for order_id in order_ids:
            expected, found = right.get(order_id), held.get(order_id)
            if expected == found:
                if expected and found and found.segments not in (None, expected.segments):
                    yield order_id
                continue
            if expected and attrs.evolve(expected, source=None) == found:
                without_source.append(order_id)
            else:
                yield order_id
        after = order_ids[-1]
    if keeps_sources:
        yield from without_source


def _renumber(tx: WriteTransaction, suspect: range, pairing: Pairing) -> int:
    """Give fresh ids, with no redirect, for those that the sink may know as other people."""
    uow = tx.uow
    last = max(uow.state.get().last_customer_id, pairing.customer_id)
    while customers := [c for c in uow.customers.page(suspect.start - 1, _PAGE) if c.id in suspect]:
        new_id = {customer.id: last + n for n, customer in enumerate(customers, 1)}
        last += len(customers)
        links = {key: new_id[customer.id] for customer in customers for key in customer.links}
        uow.links.move(links)
        attached = uow.skipped.attached_to(new_id)
        uow.skipped.save_many(
            [attrs.evolve(row, customer_id=new_id[row.customer_id or 0]) for row in attached]
        )
        uow.customers.remove_many(new_id)
        uow.customers.add_many(attrs.evolve(old, id=new_id[old.id]) for old in customers)
        tx.announce([Notice("created", new) for new in new_id.values()])
        tx.announce([Notice("deleted", old) for old in new_id])
        uow.history.add_many(
            Event(tx.now, "renumbered", new, (old,), (), ("analytics_adopted",))
            for old, new in new_id.items()
        )
        tx.enqueue_for_analytics({key.order_id for key in (*links, *(r.key for r in attached))})
    retired = [redirect for redirect in uow.retired_ids.all() if redirect.id in suspect]
    uow.retired_ids.remove_many([redirect.id for redirect in retired])
    tx.enqueue_for_analytics({redirect.link.order_id for redirect in retired})
    return last
