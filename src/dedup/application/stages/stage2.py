"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections.abc import Collection, Set
from itertools import count

import attrs

from dedup.application.stages import attaching
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.application.stages.suggestions import replace_suggestions, suggestions_on
from dedup.application.stages.tracing import trace_decisions
from dedup.application.summary import Summary
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Delta, Part, settle
from dedup.domain.matching.blocking import count_crowded
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import RULES


@attrs.frozen
class Regrouped:
    """What Stage2 did."""

    # The orders on which a customer id or a retired id changed.
    orders: set[str] = attrs.field(factory=set)
    events: list[Event] = attrs.field(factory=list)


def regroup(tx: WriteTransaction, changes: LinkChanges) -> Regrouped:
    """Bring the customers up to date with some changes."""
    result = Regrouped()
    to_attach, kept = attaching.orders_to_consider(tx, changes.skipped_on), set[int]()
    if changes:
        near = Neighbourhood(tx.uow, tx.matcher, changes)
        near.load(storing=True)
        part, state = near.part(), tx.uow.state.get()
        ids, policy = count(state.last_customer_id + 1), tx.rules.merge_ids
        delta = settle(part, tx.matcher, policy, tx.now, ids, state.last_decision + 1)
        if kept := {d.number for d in delta.docket.decisions if d.number > state.last_decision}:
            tx.uow.state.save(attrs.evolve(state, last_decision=max(kept)))
        record_ids_given(tx, next(ids) - 1, part.overused_keys)
        _apply(tx, part, delta)
        result = Regrouped(delta.orders, delta.events)
        to_attach |= attaching.orders_affected_by(tx, near.touched_links(), delta.docket.decisions)
    before_attaching = tx.uow.state.get().last_decision
    result.orders.update(attaching.reattach(tx, to_attach, keep=changes.keep_groups))
    kept.update(range(before_attaching + 1, tx.uow.state.get().last_decision + 1))
    if changes.keep_groups and kept:
        result.orders.update(regroup_decided(tx, kept).orders)
    return result


def regroup_decided(tx: WriteTransaction, numbers: Collection[int]) -> Regrouped:
    """Let some decisions hold for their people as they are grouped now, with all their records."""
    return regroup(tx, LinkChanges(revisit=trace_decisions(tx.uow, tx.matcher, numbers)))


def summary_of(delta: Delta, matcher: Matcher) -> Summary:
    """Count a delta's profiles, merges, splits and deletions."""
    summary = Summary(profiles_written=len(delta.profiles))
    for event in delta.events:
        if event.kind != "merged":
            summary.splits += event.kind == "split"
            summary.deleted_customers += event.kind == "deleted"
        elif any(name in RULES and matcher.flags(RULES[name]) for name in event.rules):
            summary.probable_merges += 1
        else:
            summary.certain_merges += 1
    return summary


def record_ids_given(tx: WriteTransaction, last_id: int, overused_keys: Set[str]) -> None:
    """Remember the last customer id, and count the keys that had too many holders."""
    state, capped_blocks = tx.uow.state.get(), count_crowded(overused_keys)
    tx.summary.capped_blocks += capped_blocks
    capped = state.capped_blocks + capped_blocks
    tx.uow.state.save(attrs.evolve(state, last_customer_id=last_id, capped_blocks=capped))


def _apply(tx: WriteTransaction, part: Part, delta: Delta) -> None:
    """Write a delta whose ids are final. A large job, whose are not, writes in `bulk/`."""
    uow, changes = tx.uow, part.changes
    uow.decisions.save(delta.docket, part.docket)
    uow.links.remove_many({link.key for link in changes.outdated()})
    uow.links.add_many(link.of_customer(delta.arrived[link.key]) for link in changes.arrived)
    uow.links.move(delta.moved)
    uow.customers.remove_many([customer.id for customer in delta.outdated_profiles])
    uow.customers.add_many(delta.profiles)
    uow.retired_ids.remove_many([old.id for old in delta.stranded])
    uow.retired_ids.add_many(delta.retired)
    uow.history.add_many(delta.events)
    seats = {link.key for link in (*part.blocks.links, *changes.outdated())}
    replace_suggestions(uow, suggestions_on(uow, seats), delta.suggestions)
    tx.announce(delta.notices)
    tx.summary += summary_of(delta, tx.matcher)
