"""Takes whoever some erasures recognise out of the store."""

from collections.abc import Collection, Iterable, Mapping, Set

import attrs

from dedup.application.intake.admission import screen_to_store
from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.erased_orders import ErasedOrder, erased_orders
from dedup.application.intake.forgetting import read_in_full_next_time
from dedup.application.intake.redaction import without_its_people
from dedup.application.queries.records import stored_orders
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import regroup
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import without_people
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.decisions import Docket
from dedup.domain.model.links import ERASED, TOO_LONG, Departure, OrderLink
from dedup.domain.model.orders import LinkKey, Order
from dedup.domain.privacy.clues import read_text
from dedup.domain.privacy.erasures import Erasure


def apply_erasures(
    tx: WriteTransaction, erasures: Collection[Erasure], changes: LinkChanges, catalogue: Catalogue
) -> None:
    """Store erasures, and take whoever they recognise out of the store and the queues.

    `changes` says how Stage2 is to regroup, and is given what the erasures do to the links.
    """
    uow, order_ids = tx.uow, {erasure.key.order_id for erasure in erasures if not erasure.lifted}
    uow.erasures.add_many(erasures)
    erased = erased_orders(uow, order_ids, tx.matcher, catalogue)
    changed, seats = _take_off_stored_orders(tx, erased, changes)
    gone = {erasure.key for erasure in erasures if erasure.blocks_seat}
    _end_decisions(tx, gone | seats, erased)
    tx.enqueue_for_analytics(changed | regroup(tx, changes))
    for message in uow.queues.of_orders("inbox", order_ids):
        if message.order is not None:
            order, digest, *_ = screen_to_store(tx, message.order, erased)
            if isinstance(order, Order):
                uow.queues.update(attrs.evolve(message, order=order, digest=digest))


def lift(tx: WriteTransaction, blocks: Collection[Erasure]) -> None:
    """Let people into seats that were blocked. They come when their order is next read."""
    tx.uow.erasures.save_many([attrs.evolve(block, lifted=True) for block in blocks])
    read_in_full_next_time(tx.uow, {block.key.order_id for block in blocks})


def _take_off_stored_orders(
    tx: WriteTransaction, erased: Mapping[str, ErasedOrder], changes: LinkChanges
) -> tuple[set[str], set[LinkKey]]:
    """Do to the stored orders what screening does to arriving ones. Return them and the seats."""
    stored = stored_orders(tx.uow, erased)
    stage1, records = Stage1.on_stored(tx, stored), tx.uow.orders.get_many(stored)
    for order_id, before in sorted(stored.items()):
        order = without_its_people(before.as_order(order_id))
        order, seats = erased[order_id].cleaned(order)
        forced_skips = {
            row.person.id: row.skip_reason
            for row in before.records
            if row.skip_reason and row.skip_reason.startswith((ERASED, TOO_LONG))
        }
        forced_skips |= dict.fromkeys(seats, ERASED)
        stage1.replace_people(order_id, order.people, forced_skips, None, before.sale.ordered_at)
        sale = before.sale._replace(details=order.details, items=order.items)
        # The digest was taken over their data too.
        records[order_id] = records[order_id]._replace(sale=sale, digest=0)
    tx.uow.orders.save_many(records.values())
    links = [row.link for order in stored.values() for row in order.records if row.link]
    stage1.found.store(tx)
    _as_erasure(stage1.found.links, links, erased, changes)
    return set(stored), {row.key for row in stage1.found.newly_skipped if row.reason == ERASED}


def _as_erasure(
    found: LinkChanges,
    links: Iterable[OrderLink],
    erased: Mapping[str, ErasedOrder],
    changes: LinkChanges,
) -> None:
    """Pass on what Stage1 found. Losing a contact is no edit, so it leaves no past one."""
    changes.skipped_on |= found.skipped_on
    changes.departed += [Departure(departure.link, ERASED) for departure in found.departed]
    gone = {departure.link.key for departure in found.departed}
    snapshots = {link.key: link.snapshot for link in found.arrived}
    for old in links:
        if old.key not in gone:
            goes = erased[old.key.order_id].people.take_along
            past = tuple(contact for contact in old.past_contacts if not goes(contact))
            new = old._replace(snapshot=snapshots.pop(old.key, old.snapshot), past_contacts=past)
            if new != old:
                changes.replaced.append(old)
                changes.arrived.append(new)
    changes.arrived += [link for link in found.arrived if link.key in snapshots]


def _end_decisions(
    tx: WriteTransaction, gone: Set[LinkKey], erased: Mapping[str, ErasedOrder]
) -> None:
    """End their decisions, and clear those notes and any others that mention them."""
    stored = tx.uow.decisions.concerning(erased)
    numbers = {made.number for made in stored.about(gone)}
    for made in stored.decisions:
        people = [erased[key.order_id].people for key in made.pair if key.order_id in erased]
        if made.note and any(read_text(made.note).mention(some.knows) for some in people):
            numbers.add(made.number)
    cleared = [attrs.evolve(d, note="") if d.number in numbers else d for d in stored.decisions]
    tx.uow.decisions.save(without_people(Docket(cleared, stored.traces), gone, ERASED), stored)
