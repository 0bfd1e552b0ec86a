"""Brings a journal's decisions into a store, where their people may have other seats or none."""

from collections.abc import Collection, Iterator, Mapping, Set
from itertools import count
from typing import TypeAlias

import attrs
from more_itertools import map_reduce

from dedup.application.ports.store import UnitOfWork
from dedup.application.review.decisions import standing_around
from dedup.application.stages.stage2 import trace_decisions
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import follow_links, follow_skipped
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import sought_by, tag_of
from dedup.domain.model.decisions import (
    CONTRADICTED,
    UNDONE,
    Decision,
    Docket,
    Trace,
    contradiction,
)
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey

# A link's key, and the tag of its key fields.
Sighting: TypeAlias = tuple[LinkKey, str]


def links_around(uow: UnitOfWork, traces: Collection[Trace]) -> dict[Sighting, OrderLink]:
    """Return the links that could be taken for some traces' people."""
    sought = {trace.sought for trace in traces}
    alike = [it for it in uow.links.identities() if sought_by(it) in sought] if sought else []
    on_orders = uow.links.of_orders({trace.key.order_id for trace in traces})
    return {(it.key, tag_of(it)): it for it in (*on_orders, *uow.links.with_identities(alike))}


def replay_decisions(
    tx: WriteTransaction, journal: Docket, seen: Set[Sighting]
) -> tuple[int, set[LinkKey]]:
    """Store the news. Return how many pairs were news, and the links to regroup.

    `seen` names the links that the journal's own store had around its decisions.
    """
    uow, state = tx.uow, tx.uow.state.get()
    stored = uow.decisions.numbered(range(1, state.last_decision + 1))
    known = {_mark(made): made for made in stored.decisions}
    # The store may have given their numbers to others since.
    number_of = {d.number: known[_mark(d)].number for d in journal.decisions if _mark(d) in known}
    unused, news = count(state.last_decision + 1), {}
    for made in sorted(journal.decisions, key=lambda made: made.key):
        if (old := known.get(_mark(made))) is None:
            if made.number not in number_of:
                number_of[made.number] = next(unused)
            news[_mark(made)] = attrs.evolve(made, number=number_of[made.number])
        elif made.has_ended and not old.has_ended:
            # Unless it was only undone, the person whom the note may name has gone.
            note = old.note if made.lapsed == UNDONE else ""
            news[_mark(made)] = attrs.evolve(made, number=old.number, note=note)
    uow.state.change(last_decision=next(unused) - 1)
    unknown = list(_unknown_traces(journal, stored, number_of))
    docket = _with_people_found(tx, Docket((known | news).values(), stored.traces), unknown, seen)
    added = {made.number for mark, made in news.items() if mark not in known}
    fresh = Docket(
        (made for made in docket.decisions if made.number in added),
        (trace for trace in docket.traces if trace.number in added),
    )
    uow.decisions.save(Docket(docket.decisions - fresh.decisions, docket.traces), stored)
    for _, pairs in sorted(map_reduce(fresh.decisions, lambda made: made.number).items()):
        uow.decisions.save(Docket(_unless_contradicted(uow, pairs, set(number_of.values()))))
    changed = {made.number for made in news.values()} | {trace.number for trace in unknown}
    # A journal in format 2 knows only seats.
    revisit = trace_decisions(uow, tx.matcher, added)
    revisit.update(t.key for t in (*stored.traces, *docket.traces) if t.number in changed)
    return len(news), revisit


def _unknown_traces(
    journal: Docket, stored: Docket, number_of: Mapping[int, int]
) -> Iterator[Trace]:
    def mark(trace: Trace) -> object:
        return trace.number, trace.named, trace.key.order_id, trace.hashes[:1]

    known = set(map(mark, stored.traces))
    last = {trace.number: trace.serial for trace in sorted(stored.traces)}
    for trace in journal.traces:
        if number := number_of.get(trace.number):
            serial = trace.serial + last.get(number, -1) + 1
            own = attrs.evolve(trace, number=number, serial=serial)
            if mark(own) not in known:
                yield own


def _with_people_found(
    tx: WriteTransaction, docket: Docket, unknown: list[Trace], seen: Set[Sighting]
) -> Docket:
    """Add some traces, and find their people among the stored records.

    A link that the journal's store had is theirs if it was there. Any other counts as an arrival.
    """
    around, orders = links_around(tx.uow, unknown), {trace.key.order_id for trace in unknown}
    unchanged = {key for key, _ in around.keys() & seen}
    taken = {(trace.number, trace.key) for trace in docket.traces if trace.present}
    restored = (
        attrs.evolve(t, present=t.present and t.key in unchanged and (t.number, t.key) not in taken)
        for t in unknown
    )
    docket = Docket(docket.decisions, [*docket.traces, *restored])
    changes = LinkChanges(arrived=[link for link in around.values() if link.key not in unchanged])
    docket = follow_links(docket, changes, around.values(), tx.matcher)
    skipped = [row for row in tx.uow.skipped.of_orders(orders) if row.lacks_a_key_field]
    return follow_skipped(docket, orders, skipped, tx.matcher)


def _unless_contradicted(
    uow: UnitOfWork, pairs: list[Decision], in_journal: Set[int]
) -> list[Decision]:
    """Let a replayed decision lapse if the opposite was decided after the restore."""
    wanted = [made for made in pairs if not made.lapsed]
    around = standing_around(uow, wanted)
    standing, members = around.standing(), around.members()
    # Two decisions can come to disagree as they follow their people, and then both stand.
    earlier = [made for made in standing if made.number in in_journal]
    if contradiction(wanted, standing, members) and not contradiction(wanted, earlier, members):
        return [
            made if made.has_ended else attrs.evolve(made, lapsed=CONTRADICTED) for made in pairs
        ]
    return pairs


def _mark(decision: Decision) -> tuple[object, ...]:
    return decision.decided_at, decision.action, decision.operator, decision.key[1:]
