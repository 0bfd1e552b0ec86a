"""Gives new decisions the traces of their people."""

from collections import defaultdict
from collections.abc import Collection

from more_itertools import map_reduce

from dedup.application.ports.store import UnitOfWork
from dedup.domain.lifecycle.following import with_traces
from dedup.domain.lifecycle.traces import Record, Tracer, first_traces
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.decisions import ON_SKIPPED, Docket, Trace
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey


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
