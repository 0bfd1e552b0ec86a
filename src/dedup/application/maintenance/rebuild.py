"""Identifies and regroups everything under today's rules."""

import attrs

from dedup.application.intake.intake import Rehearsed
from dedup.application.ports.store import UnitOfWork
from dedup.application.summary import Summary
from dedup.application.transaction import Writer
from dedup.domain.lifecycle.history import Event


@attrs.frozen
class Rebuild:
    """The merges, splits and deletions. A dry run's new ids are not kept."""

    events: tuple[Event, ...]
    summary: Summary


def rebuild(writer: Writer, *, dry_run: bool) -> Rebuild:
    try:
        with writer.turn(long_running=True, skip_rules_check=True) as turn:
            order_ids = [one.id for one in turn.uow.orders.all() if one.sale]
            stage1 = turn.stage1(order_ids)
            stored = stage1.stored_links()
            if strays := _strays(turn.uow, set(order_ids), len(stored)):
                stage1 = turn.stage1([*order_ids, *strays])
                stored = stage1.stored_links()
            for order_id in strays:
                stage1.take(order_id, (), {}, None)
            for order_id in order_ids:
                stage1.take_again(order_id)
            changes = stage1.finish()
            turn.mark({one.link.key.order_id for one in changes.departed})
            turn.stage2.regroup_all(changes, stored)
            turn.uow.state.save(attrs.evolve(turn.uow.state.get(), rules=turn.matcher.fingerprint))
            if dry_run:
                raise Rehearsed
    except Rehearsed:
        pass
    # Each split is recorded on both its sides.
    events = [event for event in turn.stage2.events if event.kind != "split_off"]
    return Rebuild(tuple(events), turn.summary)


def _strays(uow: UnitOfWork, live: set[str], links_on_live: int) -> set[str]:
    """Orders that are not live, on which damage has left people."""
    order_ids = {one.key.order_id for one in uow.skipped.all()}
    if uow.links.count() > links_on_live:
        order_ids.update(link.key.order_id for link in uow.links.all())
    return order_ids - live
