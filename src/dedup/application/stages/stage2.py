"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections import defaultdict
from collections.abc import Collection

from more_itertools import map_reduce

from dedup.application.ports.keys import key_rows
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages import attaching
from dedup.application.stages.applying import apply, count_capped_blocks, pack, term_changes
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import with_traces
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import settle
from dedup.domain.lifecycle.traces import Record, Tracer, first_traces
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.decisions import ON_SKIPPED, Docket, Trace
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey


def regroup(tx: WriteTransaction, changes: LinkChanges) -> set[str]:
    """Bring the customers up to date, and return the orders that analytics must hear of again."""
    uow, orders = tx.uow, set[str]()
    to_attach, state = attaching.orders_to_consider(tx, changes.skipped_on), uow.state.get()
    if changes:
        near = Neighbourhood(uow, tx.matcher, changes)
        part, next_id = near.part(), state.last_customer_id + 1
        delta = settle(
            part, tx.matcher, tx.rules.merge_ids, tx.now, next_id, state.last_decision + 1
        )
        decisions = delta.docket.decisions
        tx.uow.state.change(
            last_customer_id=state.last_customer_id + len(delta.founders),
            last_decision=max([state.last_decision, *(made.number for made in decisions)]),
        )
        count_capped_blocks(tx, part.overused_keys)
        uow.match_keys.remove_many(key_rows(near.lost_keys))
        uow.match_keys.add_many(key_rows(near.gained_keys))
        uow.search_index.change(*term_changes(delta))
        apply(tx, pack(delta, tx.matcher, uow.bulk.packer))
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


def trace_decisions(uow: UnitOfWork, matcher: Matcher, numbers: Collection[int]) -> set[LinkKey]:
    """Trace those of the decisions that have no traces, and return the links that they name."""
    stored = uow.decisions.numbered(numbers)
    traced = {trace.number for trace in stored.traces}
    pairs = [made for made in stored.standing() if made.number not in traced]
    named = {key for made in pairs for key in made.pair}
    links = uow.links.get_many(named)
    attached = {key for made in pairs if made.action in ON_SKIPPED for key in made.pair}
    records: dict[LinkKey, Record] = {**uow.skipped.get_many(attached), **links}
    customers = uow.customers.get_many({link.customer_id or 0 for link in links.values()}).values()
    # A link that fits two people has not been decided on.
    keys = {key for own in customers for key in own.links} - {
        t.a for c in customers for t in c.rivals
    }
    links_of = defaultdict[int | None, list[OrderLink]](list)
    for _, link in sorted(uow.links.get_many(keys).items()):
        links_of[link.customer_id].append(link)
    identities = {link.snapshot.identity for link in links.values()}
    alike = by_identity(sorted(uow.links.with_identities(identities), key=lambda link: link.key))
    tracer, traces = Tracer(matcher), list[Trace]()
    for own in map_reduce(pairs, lambda made: made.number).values():
        spelt = {links[key].snapshot.identity for made in own for key in made.pair if key in links}
        namesakes = (link for identity in sorted(spelt) for link in alike[identity])
        traces += first_traces(own, records, links_of, namesakes, tracer)
    docket = Docket(stored.decisions, [*stored.traces, *traces])
    uow.decisions.save(with_traces(docket, docket.traces), stored)
    return named
