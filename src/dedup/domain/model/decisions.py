"""What operators decided about pairs of links."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Final, Literal, TypeAlias

import attrs

from dedup.domain.model.links import BECAME_ANOTHER_PERSON, ERASED, Departure, OrderLink, age_of
from dedup.domain.model.orders import LinkKey

Action: TypeAlias = Literal["same", "different", "confirm", "detach"]
UNDONE: Final = "undone"
# Replayed from a journal, but the opposite has been decided since the restore.
CONTRADICTED: Final = "contradicted"


@attrs.frozen
class Decision:
    """One pair, the lesser link first. The pairs of one action share its `number`."""

    number: int
    action: Action
    a: LinkKey
    b: LinkKey
    operator: str
    decided_at: datetime
    note: str = ""
    # Why it no longer counts; None while it does.
    lapsed: str | None = None

    @property
    def same(self) -> bool:
        return self.action in ("same", "confirm")

    @property
    def pair(self) -> tuple[LinkKey, LinkKey]:
        return self.a, self.b

    @property
    def key(self) -> tuple[int, LinkKey, LinkKey]:
        return self.number, self.a, self.b


def ordered(a: LinkKey, b: LinkKey) -> tuple[LinkKey, LinkKey]:
    return (a, b) if a <= b else (b, a)


def contradiction(wanted: Collection[Decision], standing: Collection[Decision]) -> Decision | None:
    """A standing decision that the wanted ones go against, directly or through a chain."""
    one_person: dict[LinkKey, set[LinkKey]] = {}
    for decision in (*standing, *wanted):
        if decision.same:
            joined = one_person.get(decision.a, {decision.a}) | one_person.get(
                decision.b, {decision.b}
            )
            one_person.update(dict.fromkeys(joined, joined))
    for decision in (*standing, *wanted):
        if not decision.same and decision.b in one_person.get(decision.a, ()):
            if decision in standing:
                return decision
            return next(one for one in standing if one.same and decision.a in one.pair)
    return None


def after_departures(
    decisions: Iterable[Decision], departures: Iterable[Departure], staying: Iterable[OrderLink]
) -> list[Decision]:
    """The decisions as they stand once some links have left.

    A judgement about a record passes to a link of the same customer with the same key fields, or
    cancelling one order would undo it. "Different" also sleeps on, in case the order is sold again.
    """
    gone = {departure.link.key: departure for departure in departures}
    staying = sorted(staying, key=age_of)
    result: dict[tuple[int, LinkKey, LinkKey], Decision] = {}
    for decision in decisions:
        causes = {gone[key].cause for key in decision.pair if key in gone}
        if causes:
            surviving_links = [
                _heir(gone[key].link, staying, other) if key in gone else key
                for key, other in (decision.pair, decision.pair[::-1])
            ]
            if (
                not decision.lapsed
                and surviving_links[0]
                and surviving_links[1]
                and surviving_links[0] != surviving_links[1]
            ):
                a, b = ordered(surviving_links[0], surviving_links[1])
                result.setdefault((decision.number, a, b), attrs.evolve(decision, a=a, b=b))
            final = causes & {BECAME_ANOTHER_PERSON, ERASED} or (causes if decision.same else ())
            # A note may name the person.
            lapsed = decision.lapsed or min(final, default=None)
            decision = attrs.evolve(decision, note="", lapsed=lapsed)
        result[decision.key] = decision
    return list(result.values())


def _heir(left: OrderLink, staying: Iterable[OrderLink], other: LinkKey) -> LinkKey | None:
    alike = [
        link
        for link in staying
        if link.customer_id == left.customer_id
        and link.snapshot.identity == left.snapshot.identity
        and link.key != other
    ]
    alike.sort(key=lambda link: link.snapshot.lde_id != left.snapshot.lde_id)
    return alike[0].key if alike else None
