"""Brings a journal's decisions into a store, where their people may have other seats or none."""

from collections.abc import Iterator, Mapping
from itertools import count

import attrs
from more_itertools import map_reduce

from dedup.application.ports.store import UnitOfWork
from dedup.application.review.decisions import standing_around
from dedup.application.stages.stage2 import trace_decisions
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import follow_links, follow_skipped, with_traces
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import sought_by
from dedup.domain.model.decisions import (
    CONTRADICTED,
    UNDONE,
    Decision,
    Docket,
    Trace,
    contradiction,
)
from dedup.domain.model.orders import LinkKey


def replay_decisions(tx: WriteTransaction, journal: Docket) -> tuple[int, set[LinkKey]]:
    """Store the news. Return how many pairs were news, and the links to regroup."""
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
    uow.state.save(attrs.evolve(state, last_decision=next(unused) - 1))
    unknown = list(_unknown_traces(journal, stored, number_of))
    docket = _with_people_found(tx, Docket((known | news).values(), stored.traces), unknown)
    added = {made.number for mark, made in news.items() if mark not in known}
    fresh = Docket(
        (made for made in docket.decisions if made.number in added),
        (trace for trace in docket.traces if trace.number in added),
    )
    uow.decisions.save(Docket(docket.decisions - fresh.decisions, docket.traces), stored)
    for _, pairs in sorted(map_reduce(fresh.decisions, lambda made: made.number).items()):
        uow.decisions.save(Docket(_unless_contradicted(uow, pairs)))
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
            own = attrs.evolve(trace, number=number, serial=serial, present=False)
            if mark(own) not in known:
                yield own


def _with_people_found(tx: WriteTransaction, docket: Docket, unknown: list[Trace]) -> Docket:
    """Add some traces, and take the stored records that they fit as if those had just arrived."""
    docket = Docket(docket.decisions, [*docket.traces, *unknown])
    if not unknown:
        return with_traces(docket, docket.traces)
    orders, sought = {t.key.order_id for t in unknown}, {trace.sought for trace in unknown}
    links = [
        link
        for link in tx.uow.links.all()
        if link.key.order_id in orders or sought_by(link.snapshot.identity) in sought
    ]
    skipped = [row for row in tx.uow.skipped.of_orders(orders) if row.lacks_a_key_field]
    docket = follow_links(docket, LinkChanges(arrived=links), links, tx.matcher, replaying=True)
    return follow_skipped(docket, orders, skipped, tx.matcher)


def _unless_contradicted(uow: UnitOfWork, pairs: list[Decision]) -> list[Decision]:
    """Let a replayed decision lapse if the opposite was decided after the restore."""
    standing = [made for made in pairs if not made.lapsed]
    around = standing_around(uow, standing)
    if contradiction(standing, around.standing(), around.members()):
        return [
            made if made.has_ended else attrs.evolve(made, lapsed=CONTRADICTED) for made in pairs
        ]
    return pairs


def _mark(decision: Decision) -> tuple[object, ...]:
    return decision.decided_at, decision.action, decision.operator, decision.key[1:]
