"""What operators decided about pairs of links."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Final, Literal, TypeAlias

import attrs

from dedup.domain.model.orders import LinkKey

Action: TypeAlias = Literal["same", "different", "confirm", "detach", "attach", "unattach"]
# The actions whose pair is a link and a skipped person.
ON_SKIPPED: Final = ("attach", "unattach")
DecisionState: TypeAlias = Literal["stands", "undone", "lapsed"]
UNDONE: Final = "undone"
# Replayed from a journal, but the opposite has been decided since the restore.
CONTRADICTED: Final = "contradicted"
# Why a pair has lapsed when its decision goes on under other seats.
RESEATED: Final = "reseated"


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
    # Unknown for what the first release undid; the access log has that.
    undone_by: str | None = None
    undone_at: datetime | None = None
    # Set on a decision that an erasure made: a short tag for each of its two people, and
    # then "?" if their join was flagged for review.
    kept_for: str = ""

    @property
    def kept_in_doubt(self) -> bool:
        """Whether an erasure made it for a join that still waits for an operator."""
        return self.kept_for.endswith("?")

    @property
    def state(self) -> DecisionState:
        return "stands" if not self.lapsed else "undone" if self.lapsed == UNDONE else "lapsed"

    @property
    def same(self) -> bool:
        return self.action in ("same", "confirm", "attach")

    @property
    def pair(self) -> tuple[LinkKey, LinkKey]:
        return self.a, self.b

    @property
    def key(self) -> tuple[int, LinkKey, LinkKey]:
        return self.number, self.a, self.b

    def passed_to(self, a: LinkKey, b: LinkKey) -> "Decision":
        """Return the decision with other links standing for its two people."""
        if a <= b:
            return attrs.evolve(self, a=a, b=b)
        tags = self.kept_for.split()
        return attrs.evolve(self, a=b, b=a, kept_for=" ".join([*reversed(tags[:2]), *tags[2:]]))


def ordered(a: LinkKey, b: LinkKey) -> tuple[LinkKey, LinkKey]:
    """Put the lesser link first, as a decision does."""
    return (a, b) if a <= b else (b, a)


def people_in(decisions: Iterable[Decision]) -> dict[LinkKey, set[LinkKey]]:
    """Map each link that the decisions name to the links that they make one person with it."""
    people: dict[LinkKey, set[LinkKey]] = {}
    for decision in decisions:
        left, right = (people.setdefault(key, {key}) for key in decision.pair)
        if decision.same and left is not right:
            smaller, larger = sorted((left, right), key=len)
            larger |= smaller
            people.update(dict.fromkeys(smaller, larger))
    return people


def contradiction(wanted: Collection[Decision], standing: Collection[Decision]) -> Decision | None:
    """Find a standing decision that the wanted ones go against, directly or through a chain."""
    people = people_in((*standing, *wanted))
    for decision in standing:
        if not decision.same and decision.b in people[decision.a]:
            return decision
    for decision in wanted:
        if not decision.same and decision.b in people[decision.a]:
            # The chain leaves the person that is wanted here by a standing decision.
            person = people_in(wanted)[decision.a]
            return next(made for made in standing if made.same and len(person & {*made.pair}) == 1)
    return None
