"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import count

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.stages import attaching
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.application.stages.suggestions import replace_suggestions, suggestions_on
from dedup.application.stages.tracing import trace_decisions
from dedup.application.summary import Summary
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import follow_links
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.kept_decisions import keep_grouping
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Before, Settlement, settle
from dedup.domain.matching.grouping import Grouping
from dedup.domain.matching.rules import RULES
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, Docket

_FLAGGING = frozenset(name for name, rule in RULES.items() if rule.doubt)


@attrs.frozen
class Regrouped:
    """What Stage2 did."""

    # The orders on which a customer id or a retired id changed.
    orders: set[str] = attrs.field(factory=set)
    events: list[Event] = attrs.field(factory=list)


def regroup(tx: WriteTransaction, changes: LinkChanges) -> Regrouped:
    """Bring the customers up to date with some changes."""
    result = Regrouped()
    last_decision = tx.uow.state.get().last_decision if changes.keep_groups else 0
    to_attach = attaching.orders_to_consider(tx, changes.skipped_on)
    if changes:
        near = Neighbourhood(tx.uow, tx.matcher, changes)
        near.load(storing=True)
        settled = _regroup_near(tx, near, changes)
        result = Regrouped(settled.orders, settled.events)
        to_attach |= attaching.orders_affected_by(tx, near.touched_links(), near.docket.decisions)
    result.orders.update(attaching.reattach(tx, to_attach, keep=changes.keep_groups))
    if changes.keep_groups and (
        kept := range(last_decision + 1, tx.uow.state.get().last_decision + 1)
    ):
        result.orders.update(regroup_decided(tx, kept).orders)
    return result


def regroup_decided(tx: WriteTransaction, numbers: Collection[int]) -> Regrouped:
    """Let some decisions hold for their people as they are grouped now, with all their records."""
    return regroup(tx, LinkChanges(revisit=trace_decisions(tx.uow, tx.matcher, numbers)))


def count_events(summary: Summary, events: Iterable[Event]) -> None:
    """Add merges, splits and deletions to a summary."""
    for event in events:
        if event.kind != "merged":
            summary.splits += event.kind == "split"
            summary.deleted_customers += event.kind == "deleted"
        elif not _FLAGGING.isdisjoint(event.rules):
            summary.probable_merges += 1
        else:
            summary.certain_merges += 1


def record_ids_given(tx: WriteTransaction, last_id: int, capped_blocks: int) -> None:
    """Remember the last customer id, and count the keys that had too many holders."""
    state = tx.uow.state.get()
    tx.summary.capped_blocks += capped_blocks
    capped = state.capped_blocks + capped_blocks
    tx.uow.state.save(attrs.evolve(state, last_customer_id=last_id, capped_blocks=capped))


def _regroup_near(tx: WriteTransaction, near: Neighbourhood, changes: LinkChanges) -> Settlement:
    uow, stored = tx.uow, near.docket
    near.docket = follow_links(
        stored, changes.arrived, changes.outdated(), near.links.values(), tx.matcher, changes.reread
    )
    uow.decisions.save(near.docket, stored)
    grouping = _as_before(tx, near.group, near.customers) if changes.keep_groups else near.group()
    left = {departure.link.key for departure in changes.departed}
    retired = uow.retired_ids.of_orders({key.order_id for key in left})
    unused_ids = count(uow.state.get().last_customer_id + 1)
    settled = settle(
        grouping,
        changes,
        Before(near.customers, near.docket, retired),
        unused_ids=unused_ids,
        policy=tx.rules.merge_ids,
        matcher=tx.matcher,
        now=tx.now,
    )
    record_ids_given(tx, next(unused_ids) - 1, grouping.capped_blocks)
    _write(uow, changes, settled)
    replace_suggestions(uow, suggestions_on(uow, near.links.keys() | left), grouping.suggestions)
    tx.announce(settled.notices)
    tx.summary.profiles_written += len(settled.profiles)
    count_events(tx.summary, settled.events)
    return settled


def _as_before(
    tx: WriteTransaction,
    group: Callable[[Collection[Decision]], Grouping],
    before: Mapping[int, Customer],
) -> Grouping:
    """Group the links as they were, and store the decisions that this takes."""
    state = tx.uow.state.get()
    grouping, kept = keep_grouping(group, before, state.last_decision + 1, tx.now)
    tx.uow.decisions.save(Docket(kept))
    tx.uow.state.save(attrs.evolve(state, last_decision=state.last_decision + len(kept)))
    return grouping


def _write(uow: UnitOfWork, changes: LinkChanges, settled: Settlement) -> None:
    uow.links.remove_many({link.key for link in changes.outdated()})
    uow.links.add_many(link.of_customer(settled.arrived[link.key]) for link in changes.arrived)
    uow.links.move(settled.moved)
    uow.customers.remove_many([customer.id for customer in settled.outdated_profiles])
    uow.customers.add_many(settled.profiles)
    uow.retired_ids.remove_many([old.id for old in settled.stranded])
    uow.retired_ids.add_many(settled.retired)
    uow.history.add_many(settled.events)
