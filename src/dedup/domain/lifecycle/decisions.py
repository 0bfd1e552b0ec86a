"""What becomes of operators' decisions when links leave their orders."""

from collections.abc import Iterable

import attrs

from dedup.domain.model.decisions import Decision, ordered
from dedup.domain.model.links import BECAME_ANOTHER_PERSON, ERASED, Departure, OrderLink, age_of
from dedup.domain.model.orders import LinkKey


def after_departures(
    decisions: Iterable[Decision], departures: Iterable[Departure], staying: Iterable[OrderLink]
) -> list[Decision]:
    """Return the decisions as they stand once some links have left.

    A decision about a record passes to a link of the same customer with the same key fields, or
    cancelling one order would undo it. "Different" also stays, in case the order is sold again.
    """
    gone = {departure.link.key: departure for departure in departures}
    staying = sorted(staying, key=age_of)
    result: dict[tuple[int, LinkKey, LinkKey], Decision] = {}
    for decision in decisions:
        causes = {gone[key].cause for key in decision.pair if key in gone}
        if causes:
            a, b = (
                _successor(gone[key].link, staying, other) if key in gone else key
                for key, other in (decision.pair, decision.pair[::-1])
            )
            if not decision.lapsed and a and b and a != b:
                a, b = ordered(a, b)
                result.setdefault((decision.number, a, b), attrs.evolve(decision, a=a, b=b))
            final = causes & {BECAME_ANOTHER_PERSON, ERASED} or (causes if decision.same else ())
            lapsed = decision.lapsed or min(final, default=None)
            # A note may name the person.
            decision = attrs.evolve(decision, note="", lapsed=lapsed)
        result[decision.key] = decision
    return list(result.values())


def _successor(left: OrderLink, staying: Iterable[OrderLink], other: LinkKey) -> LinkKey | None:
    """Find the link that can stand in a decision for one that has left."""
    alike = [
        link
        for link in staying
        if link.customer_id == left.customer_id
        and link.snapshot.identity == left.snapshot.identity
        and link.key != other
    ]
    alike.sort(key=lambda link: link.snapshot.lde_id != left.snapshot.lde_id)
    return alike[0].key if alike else None
