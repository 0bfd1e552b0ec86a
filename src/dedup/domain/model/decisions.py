"""What operators decided about pairs of links."""

from collections.abc import Collection
from datetime import datetime
from typing import Final, Literal, TypeAlias

import attrs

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
    """Put the lesser link first, as a decision does."""
    return (a, b) if a <= b else (b, a)


def contradiction(wanted: Collection[Decision], standing: Collection[Decision]) -> Decision | None:
    """Find a standing decision that the wanted ones go against, directly or through a chain."""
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
            return next(made for made in standing if made.same and decision.a in made.pair)
    return None
