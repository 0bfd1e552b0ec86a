"""Lets decisions follow their people as records are edited, cancelled, renumbered and rebooked.

A record is a person's if it fits one of their traces: loosely on that trace's own order, and
closely on any other. It then leaves a trace of its own, so a person is still known after all their
records have gone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from itertools import chain, count

import attrs

from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import (
    Record,
    TraceFit,
    Tracer,
    is_passengers,
    person_of,
    sought_by,
)
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.trust import NEW_YEARS_DAY
from dedup.domain.model.decisions import SOMEONE_ELSE, WAITING, Decision, Docket, Trace
from dedup.domain.model.links import OrderLink, SkippedPerson
from dedup.domain.model.orders import PASSENGER, LinkKey
from dedup.domain.privacy.marks import Fit


def follow_links(
    docket: Docket, changes: LinkChanges, links: Iterable[OrderLink], matcher: Matcher
) -> Docket:
    """Return the docket once some links have come and gone. `links` are those around them now."""
    if not docket.traces:
        return docket
    tracer, arrivals, left = Tracer(matcher), _Index(changes.arrived), _Index(changes.outdated())
    around, active = _Index(links), {d.number for d in docket.decisions if not d.has_ended}
    traces, joining = list[Trace](), {made.number for made in docket.decisions if made.same}
    for number, own in _by_number(docket.traces).items():
        people = _People(own, tracer, {link.key for link in left.on_orders_of(own)}, skipped=False)
        people.read_anew(link for link in arrivals.on_orders_of(own) if link.key in changes.reread)
        people.recognise_on_their_orders(arrivals.on_orders_of(own), left.on_orders_of(own))
        if number in active:
            people.recognise_elsewhere(arrivals, around, left, joins=number in joining)
        traces += people.traces()
    return with_traces(docket, traces)


def follow_skipped(
    docket: Docket, order_ids: Set[str], skipped: Collection[SkippedPerson], matcher: Matcher
) -> Docket:
    """Return the docket as it stands while some orders have these skipped people."""
    tracer, on_order, traces = Tracer(matcher), defaultdict(list), list[Trace]()
    for record in skipped:
        on_order[record.key.order_id].append(record)
    for own in _by_number(docket.traces).values():
        seats = {trace.key for trace in own if trace.key.order_id in order_ids}
        people = _People(own, tracer, seats, skipped=True)
        orders = {trace.key.order_id for trace in own if trace.skipped}
        people.recognise_on_their_orders([row for key in orders for row in on_order[key]], ())
        traces += people.traces()
    return with_traces(docket, traces)


def with_traces(docket: Docket, traces: Collection[Trace]) -> Docket:
    """Give each pair the links that now stand for its people, or let it wait for them."""
    active = {made.number for made in docket.decisions if not made.has_ended}
    # Nobody is waited for once a decision has ended.
    traces = [trace for trace in traces if trace.present or trace.number in active]
    stand_ins, traced = _StandIns(docket.decisions, traces), {t.number for t in docket.traces}
    decisions = []
    for made in docket.decisions:
        a, b = (stand_ins.of(made, end) for end in made.ends)
        if a and b and a != b:
            made = attrs.evolve(made.between(a, b), lapsed=made.lapsed if made.has_ended else None)
        elif made.number in traced:
            # A note may name the person.
            made = attrs.evolve(made, note="", lapsed=made.lapsed or WAITING)
            kept = a or made.a, b or made.b
            made = made.between(*kept) if kept[0] != kept[1] else made
        decisions.append(made)
    return Docket(decisions, traces)


def without_people(docket: Docket, seats: Set[LinkKey], cause: str) -> Docket:
    """End each pair that is about someone in these seats, and forget that person."""
    gone = {(t.number, t.person) for t in docket.traces if t.present and t.key in seats}
    ended = set(docket.about(seats))
    decisions = [
        attrs.evolve(made, note="", lapsed=made.lapsed if made.has_ended else cause)
        if made in ended
        else made
        for made in docket.decisions
    ]
    left = [trace for trace in docket.traces if (trace.number, trace.person) not in gone]
    return with_traces(Docket(decisions, docket.traces), left)


class _Index:
    """Some links, by order and by what they are sought by."""

    def __init__(self, links: Iterable[OrderLink]) -> None:
        self._on_order, self._sought = defaultdict(list), defaultdict(list)
        for link in links:
            self._on_order[link.key.order_id].append(link)
            self._sought[sought_by(link.snapshot.identity)].append(link)

    def on_orders_of(self, traces: Iterable[Trace]) -> list[OrderLink]:
        order_ids = {trace.key.order_id for trace in traces}
        return [link for order_id in order_ids for link in self._on_order.get(order_id, ())]

    def sought_like(self, traces: Iterable[Trace]) -> list[OrderLink]:
        found = (self._sought.get(sought, ()) for sought in {trace.sought for trace in traces})
        return sorted(chain.from_iterable(found), key=lambda link: link.key)


class _People:
    """The traces of one decision, while some records are being recognised."""

    def __init__(
        self, traces: Collection[Trace], tracer: Tracer, vacated: Set[LinkKey], *, skipped: bool
    ) -> None:
        self._tracer, self._skipped = tracer, skipped
        self._serials = count(max(trace.serial for trace in traces) + 1)
        self._traces = {trace.serial: trace for trace in traces}
        self._was_theirs = {trace.key for trace in traces if trace.present}
        self._learned: list[Trace] = []
        self._joins, self._twins = False, set[str]()
        self._vacated = [
            t for t in traces if t.present and t.key in vacated and t.skipped == skipped
        ]
        for trace in self._vacated:
            self._traces[trace.serial] = attrs.evolve(trace, present=False)

    def traces(self) -> Iterable[Trace]:
        return self._traces.values()

    def read_anew(self, links: Iterable[OrderLink]) -> None:
        """Replace the traces that were made from a misreading of these links."""
        misread = {trace.key: trace for trace in self._vacated}
        for link in links:
            if old := misread.get(link.key):
                self._learn(link, attrs.evolve(old, hashes=old.hashes[:1]), in_its_place=True)

    def recognise_on_their_orders(
        self, arrived: Collection[Record], outdated: Iterable[OrderLink]
    ) -> None:
        """Give each record to the trace on its order that it fits best."""
        if not arrived:
            return
        tracer, absent, seats = self._tracer, defaultdict(list), self._seats()
        for trace in self._traces.values():
            if not trace.present and (trace.skipped == self._skipped or not trace.hashes):
                absent[trace.key.order_id].append(trace)
        # Fellow travellers who could be taken for them have claims of their own.
        for link in [
            link
            for link in outdated
            if link.key not in self._was_theirs
            and any(tracer.claim(link, trace) for trace in absent[link.key.order_id])
        ]:
            absent[link.key.order_id].append(tracer.trace(link, 0, -1, SOMEONE_ELSE, link.key))
        spellings = {trace.hashes[0] for trace in self._traces.values() if trace.hashes}
        claims = [
            (claim, record, trace)
            for record in arrived
            for trace in absent[record.key.order_id]
            if record.key not in seats and (claim := tracer.claim(record, trace))
            # A spelling that is known is that person's, unless it is an edit within one seat.
            if claim.fit is Fit.EXACTLY or claim.same_seat or tracer.exact(record) not in spellings
        ]
        used, travelling = set[Trace](), self._travelling(arrived)
        claims.sort(key=lambda found: (found[1].key, found[2].serial))
        for claim, record, trace in sorted(claims, key=lambda found: found[0], reverse=True):
            place = trace.named, record.key.order_id, person_of(record).role
            # Nobody takes two seats, so a second one that fits only loosely is a twin's.
            second = claim.fit is not Fit.EXACTLY and place in travelling
            if not (record.key in seats or trace in used or second):
                seats.add(record.key)
                used.add(trace)
                travelling.add(place)
                if trace.serial >= 0:
                    self._learn(record, trace, in_its_place=claim.fit is Fit.EXACTLY)

    def recognise_elsewhere(
        self, arrivals: _Index, around: _Index, outdated: _Index, *, joins: bool
    ) -> None:
        """Take the links on other orders that have a person's key fields, in any of their forms.

        A decision that `joins` people takes a new form only for want of a record in a known one.
        """
        self._joins, self._twins = joins, self._twins_among(around.sought_like(self.traces()))
        # A link that was passed over may be all that is left of someone.
        candidates = [*arrivals.sought_like(self.traces()), *around.sought_like(self._vacated)]
        while candidates or self._learned:
            learned, self._learned = self._learned, []
            self._take([*candidates, *around.sought_like(learned)], present=True)
            # An edit may be only one step from a spelling that has just become known.
            on_orders = {trace.key.order_id for trace in self._traces.values()}
            earlier = [old for old in outdated.sought_like(learned) if old.key[0] not in on_orders]
            self._take(earlier, present=False)
            fresh = [t for t in self._traces.values() if t.key.order_id not in on_orders]
            self.recognise_on_their_orders(arrivals.on_orders_of(fresh), ())
            candidates = []

    def _twins_among(self, links: Iterable[OrderLink]) -> set[str]:
        """Return the unknown spellings that have travelled beside a known one."""
        known = {trace.hashes[0] for trace in self.traces() if trace.hashes}
        aboard = defaultdict(set)
        for link in links:
            if person_of(link).role == PASSENGER:
                aboard[link.key.order_id].add(self._tracer.exact(link))
        return set().union(*(own - known for own in aboard.values() if own & known))

    def _take(self, links: Collection[OrderLink], *, present: bool) -> None:
        seats, like = (
            self._seats() if present else set(),
            defaultdict[str, dict[object, Trace]](dict),
        )
        for trace in self._traces.values() if links else ():
            like[trace.sought].setdefault((trace.person, trace.hashes), trace)
        aboard = {(t.named, t.key.order_id) for t in self._traces.values() if t.present}
        for link in links:
            traces = like[sought_by(link.snapshot.identity)].values()
            if link.key not in seats and (best := self._whose(link, traces)):
                is_fellow = (best.named, link.key.order_id) in aboard
                if not (is_fellow and person_of(link).role == PASSENGER):
                    seats.add(link.key)
                    self._learn(link, best, present=present)

    def _whose(self, link: OrderLink, traces: Iterable[Trace]) -> Trace | None:
        """Return the best trace of the one person whom a link fits. Namesakes need support."""
        claims: dict[Trace, TraceFit] = {
            trace: claim
            for trace in traces
            if (claim := self._tracer.claim(link, trace)) and claim.fit >= Fit.ALIKE
        }
        fit = max((claim.fit for claim in claims.values()), default=None)
        best = [trace for trace, claim in claims.items() if claim.fit is fit]
        there = {trace.named for trace in self.traces() if trace.present} if best else ()
        if fit is not Fit.EXACTLY:
            if self._tracer.exact(link) in self._twins:
                return None
            best = [trace for trace in best if not (self._joins and trace.named in there)]
        on_a_default_date = link.snapshot.identity.birth_date.endswith(NEW_YEARS_DAY)
        if len({trace.person for trace in best}) > 1 or on_a_default_date:
            supported = [trace for trace in best if claims[trace].support]
            # Taken for the one who has gone, a namesake is at worst kept apart wrongly.
            gone = [t for t in best if t.named not in there and t.person != SOMEONE_ELSE]
            unsure = [] if link.snapshot.contacts else best
            best = supported or (not self._joins and gone) or unsure
        people = {trace.person for trace in best}
        if len(people) != 1 or SOMEONE_ELSE in people:
            return None
        return max(best, key=lambda trace: (claims[trace].support, trace.named))

    def _learn(
        self, record: Record, like: Trace, *, in_its_place: bool = False, present: bool = True
    ) -> None:
        serial = like.serial if in_its_place else next(self._serials)
        trace = self._tracer.trace(record, like.number, serial, like.person, like.named)
        if in_its_place and len(like.hashes) > 1:
            # A replaced phone still tells them from a namesake.
            trace = attrs.evolve(
                trace, hashes=(*like.hashes, *sorted({*trace.hashes} - {*like.hashes}))
            )
        self._traces[serial] = attrs.evolve(trace, present=present)
        if trace.hashes[:1] != like.hashes[:1]:
            self._learned.append(trace)

    def _seats(self) -> set[LinkKey]:
        return {trace.key for trace in self._traces.values() if trace.present}

    def _travelling(self, arrived: Iterable[Record]) -> set[tuple[LinkKey, str, str]]:
        order_ids = {record.key.order_id for record in arrived}
        return {
            (trace.named, trace.key.order_id, PASSENGER)
            for trace in self._traces.values()
            if trace.present and trace.key.order_id in order_ids and is_passengers(trace)
        }


class _StandIns:
    """Picks the link that stands for each link that a decision named."""

    def __init__(self, decisions: Collection[Decision], traces: Collection[Trace]) -> None:
        self._first: dict[tuple[int, LinkKey], Trace] = {}
        self._of_named, self._of_person = defaultdict(list), defaultdict(list)
        parting = {made.number for made in decisions if not (made.same or made.has_ended)}
        self._parted_as: dict[object, dict[int, int]] = defaultdict(dict)
        for trace in sorted(traces):
            if trace.person != SOMEONE_ELSE:
                self._first.setdefault((trace.number, trace.named), trace)
                if trace.present:
                    self._of_named[trace.number, trace.named].append(trace)
                    self._of_person[trace.number, trace.person].append(trace)
                if trace.number in parting:
                    self._parted_as[trace.key, trace.hashes[:1]][trace.number] = trace.person
        self._chosen: dict[tuple[int, LinkKey], LinkKey | None] = {}

    def of(self, made: Decision, named: LinkKey) -> LinkKey | None:
        """Return None if the person has no record."""
        if not (first := self._first.get((made.number, named))):
            return None
        if (made.number, named) not in self._chosen:
            own = [t for t in self._of_named[made.number, named] if not self._are_parted(first, t)]
            best = min(own, key=lambda trace: _distance(first, trace), default=None)
            self._chosen[made.number, named] = best.key if best else None
        # Any record will do to keep a person away from another.
        others = () if made.same else self._of_person[made.number, first.person]
        return self._chosen[made.number, named] or next((trace.key for trace in others), None)

    def _are_parted(self, a: Trace, b: Trace) -> bool:
        left, right = (self._parted_as.get((t.key, t.hashes[:1]), {}) for t in (a, b))
        return any(right.get(number, person) != person for number, person in left.items())


def _distance(first: Trace, other: Trace) -> tuple[object, ...]:
    elsewhere = other.key.order_id != first.key.order_id
    shared = len({*first.hashes} & {*other.hashes})
    return other.serial != first.serial, elsewhere, -shared, other.key


def _by_number(traces: Iterable[Trace]) -> Mapping[int, list[Trace]]:
    grouped = defaultdict(list)
    for trace in sorted(traces):
        grouped[trace.number].append(trace)
    return grouped
