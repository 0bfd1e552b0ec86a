"""What becomes of operators' decisions when links leave their orders."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import attrs

from dedup.domain.model.decisions import ON_SKIPPED, RESEATED, Decision
from dedup.domain.model.links import (
    BECAME_ANOTHER_PERSON,
    ERASED,
    LEFT_ORDER,
    Departure,
    OrderLink,
    age_of,
)
from dedup.domain.model.orders import LinkKey


def after_departures(
    decisions: Iterable[Decision], departures: Collection[Departure], staying: Collection[OrderLink]
) -> list[Decision]:
    """Return the decisions as they stand once some links have left.

    A decision about a record passes to a link of the same customer with the same key fields, or
    cancelling one order would undo it. "Different" also stays, in case the order is sold again.
    Someone who has only changed seats takes their decisions along.
    """
    moves = _changes_of_seat(departures, staying)
    gone = {left.link.key: left for left in departures if left.link.key not in moves}
    heirs = _heirs(gone.values(), staying)
    result: dict[tuple[int, LinkKey, LinkKey], Decision] = {}
    for decision in decisions:
        causes = {gone[key].cause for key in decision.pair if key in gone}
        if causes:
            a, b = (
                next((heir for heir in heirs[key] if heir != other), None) if key in gone else key
                for key, other in (decision.pair, decision.pair[::-1])
            )
            if not decision.lapsed and a and b and a != b:
                inherited = decision.passed_to(a, b)
                result.setdefault(inherited.key, inherited)
            final = causes & {BECAME_ANOTHER_PERSON, ERASED} or (causes if decision.same else ())
            lapsed = decision.lapsed or min(final, default=None)
            # A note may name the person.
            decision = attrs.evolve(decision, note="", lapsed=lapsed)
        result[decision.key] = decision
    return _renumbered(result.values(), moves)


def without_stale_attachments(
    decisions: Collection[Decision], links: Iterable[OrderLink]
) -> list[Decision]:
    """Let an attachment lapse if neither of its seats is skipped, as a journal's may be by now."""
    on_skipped = {made for made in decisions if made.action in ON_SKIPPED and not made.lapsed}
    linked = {link.key for link in links} if on_skipped else set()
    stale = {made for made in on_skipped if linked.issuperset(made.pair)}
    return [attrs.evolve(made, lapsed=LEFT_ORDER) if made in stale else made for made in decisions]


def _changes_of_seat(
    departures: Iterable[Departure], staying: Iterable[OrderLink]
) -> dict[LinkKey, LinkKey]:
    """Map the old seat to the new, for each link that came back on its order as it left."""
    left = _by_person(departure.link for departure in departures)
    come = _by_person(link for link in staying if link.customer_id is None)
    return {
        old[0]: come[person][0]
        for person, old in left.items()
        if len(old) == len(come.get(person, ())) == 1
    }


def _by_person(links: Iterable[OrderLink]) -> Mapping[tuple[object, ...], list[LinkKey]]:
    seats: dict[tuple[object, ...], list[LinkKey]] = defaultdict(list)
    for key, snapshot, *_ in links:
        seats[key.order_id, snapshot.identity, snapshot.person.role].append(key)
    return seats


def _renumbered(
    decisions: Collection[Decision], moves: Mapping[LinkKey, LinkKey]
) -> list[Decision]:
    """Move the standing pairs. Where two people swap seats, one pair takes another's place."""
    moving = [made for made in decisions if not made.lapsed and moves.keys() & made.pair]
    result = {made.key: made for made in decisions}
    result |= {made.key: attrs.evolve(made, note="", lapsed=RESEATED) for made in moving}
    for made in moving:
        moved = made.passed_to(*(moves.get(key, key) for key in made.pair))
        if moved.a != moved.b:
            result[moved.key] = moved
    return list(result.values())


def _heirs(
    departures: Iterable[Departure], staying: Iterable[OrderLink]
) -> dict[LinkKey, list[LinkKey]]:
    """List, for each link that has left, those that can stand in for it, the best first.

    Two of each sort are enough, since a decision rules out only its own other link.
    """
    oldest: dict[tuple[object, ...], list[LinkKey]] = defaultdict(list)
    for link in sorted(staying, key=age_of):
        alike = link.customer_id, link.snapshot.identity
        for sort in (alike, (*alike, link.snapshot.lde_id)):
            if len(oldest[sort]) < 2:
                oldest[sort].append(link.key)
    return {
        left.key: oldest[left.customer_id, left.snapshot.identity, left.snapshot.lde_id]
        + oldest[left.customer_id, left.snapshot.identity]
        for left, _ in departures
    }
