"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections.abc import Collection

import attrs

from dedup.application.stages import attaching
from dedup.application.stages.applying import apply, pack, record_ids_given, update_indexes
from dedup.application.stages.neighbourhood import neighbourhood
from dedup.application.stages.tracing import trace_decisions
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import settle


def regroup(tx: WriteTransaction, changes: LinkChanges) -> set[str]:
    """Bring the customers up to date, and return the orders that analytics must hear of again."""
    uow, orders = tx.uow, set[str]()
    to_attach, state = attaching.orders_to_consider(tx, changes.skipped_on), uow.state.get()
    if changes:
        part, next_id = neighbourhood(uow, tx.matcher, changes), state.last_customer_id + 1
        delta = settle(
            part, tx.matcher, tx.rules.merge_ids, tx.now, next_id, state.last_decision + 1
        )
        decisions = delta.docket.decisions
        last_decision = max([state.last_decision, *(made.number for made in decisions)])
        uow.state.save(attrs.evolve(state, last_decision=last_decision))
        record_ids_given(tx, state.last_customer_id + len(delta.founders), part.overused_keys)
        index, packed = pack(delta, tx.matcher, uow.bulk.packer)
        update_indexes(uow, index)
        apply(tx, packed)
        orders = delta.orders_to_resend
        to_attach |= attaching.orders_affected_by(tx, [*part.links, *changes.outdated()], decisions)
    orders |= attaching.reattach(tx, to_attach, keep=changes.keep_groups)
    # With `keep_groups`, both steps may have recorded decisions, which have no traces yet.
    if kept := range(state.last_decision + 1, uow.state.get().last_decision + 1):
        orders |= regroup_decided(tx, kept)
    return orders


def regroup_decided(tx: WriteTransaction, numbers: Collection[int]) -> set[str]:
    """Let some decisions hold for their people as they are grouped now, with all their records."""
    return regroup(tx, LinkChanges(revisit=trace_decisions(tx.uow, tx.matcher, numbers)))
