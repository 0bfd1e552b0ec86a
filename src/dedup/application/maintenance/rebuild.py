"""Identifies and regroups everything under today's rules."""

import attrs

from dedup.application.intake.hashing import holds_hashes
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import regroup_all
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.identifiers import Identifiers


@attrs.frozen
class Rebuild:
    """The merges, splits and deletions. A dry run's new ids are not kept."""

    events: tuple[Event, ...]
    summary: Summary


def rebuild(writer: Writer, *, dry_run: bool, forget_identifiers: bool = False) -> Rebuild:
    """Regroup the whole store in one transaction, keeping the ids of unchanged groups."""
    with writer.transaction(
        long_running=True, skip_rules_check=True, skip_key_check=forget_identifiers
    ) as tx:
        if forget_identifiers:
            _forget_hashes(tx)
        ordered_at = {
            order.id: order.sale.ordered_at for order in tx.uow.orders.all() if order.sale
        }
        order_ids = list(ordered_at)
        stage1 = Stage1(tx, order_ids)
        stored = stage1.stored_links()
        if strays := _strays(tx.uow, set(order_ids), len(stored)):
            stage1 = Stage1(tx, [*order_ids, *strays])
            stored = stage1.stored_links()
        for order_id in strays:
            stage1.replace_people(order_id, (), {}, None)
        for order_id in order_ids:
            stage1.identify_again(order_id, ordered_at[order_id])
        changes = stage1.finish().links
        regrouped = regroup_all(tx, changes, stored)
        if not (dry_run or tx.uow.search_index.is_current()):
            tx.uow.search_index.refill()
        left = {departure.link.key.order_id for departure in changes.departed}
        tx.enqueue_for_analytics(left | regrouped.orders)
        tx.rules = writer.rules
        tx.uow.state.save(attrs.evolve(tx.uow.state.get(), rules=tx.rules))
        if not dry_run:
            tx.commit()
    # Each split is recorded on both its sides.
    events = [event for event in regrouped.events if event.kind != "split_off"]
    return Rebuild(tuple(events), tx.summary)


def _forget_hashes(tx: WriteTransaction) -> None:
    """Remove the hashed identifiers of linked, skipped and queued people, and unbind the key."""
    uow, unread = tx.uow, Identifiers(tx.matcher.identifiers.by_name)

    def without_hashes(person: Person) -> Person:
        return attrs.evolve(person, identifiers=unread.as_stored(person.identifiers or {}) or None)

    links = [link for link in uow.links.all() if link.snapshot.person.identifiers]
    uow.links.remove_many([link.key for link in links])
    uow.links.add_many(
        link._replace(snapshot=link.snapshot._replace(person=without_hashes(link.snapshot.person)))
        for link in links
    )
    skipped = [record for record in uow.skipped.all() if record.person.identifiers]
    uow.skipped.save_many(
        [attrs.evolve(record, person=without_hashes(record.person)) for record in skipped]
    )
    for message in uow.queues.with_payload():
        if message.order and holds_hashes(message.order):
            order = attrs.evolve(message.order, people=map(without_hashes, message.order.people))
            uow.queues.update(attrs.evolve(message, order=order))
    # With no digest, these orders are read in full when they next arrive.
    order_ids = {key.order_id for key in (*(link.key for link in links), *(s.key for s in skipped))}
    uow.orders.save_many(
        [old._replace(digest=0) for old in uow.orders.get_many(order_ids).values()]
    )
    uow.state.save(attrs.evolve(uow.state.get(), key_check=None))


def _strays(uow: UnitOfWork, live: set[str], links_on_live: int) -> set[str]:
    """Find the orders that are not live, on which damage has left people."""
    order_ids = {skipped.key.order_id for skipped in uow.skipped.all()}
    if uow.links.count() > links_on_live:
        order_ids.update(link.key.order_id for link in uow.links.all())
    return order_ids - live
