"""What the store keeps for operators: their decisions, and the case that each has open."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple, Protocol

import attrs

from dedup.domain.model.decisions import Decision, DecisionState, Docket
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


@attrs.frozen
class DecisionFilter:
    """Which decisions to list. None lets all through; one pair in the `state` is enough."""

    operator: str | None = None
    state: DecisionState | None = None
    numbers: Collection[int] | None = None


class Decisions(Protocol):
    def concerning(self, order_ids: Collection[str], sought: Collection[str] = ()) -> Docket:
        """Return the decisions that name one of the orders, or have a trace on one or so sought."""

    def numbered(self, numbers: Collection[int]) -> Docket: ...

    def save(self, docket: Docket, instead_of: Docket | None = None) -> None:
        """Store what is new or has changed, and remove the traces that have gone."""

    def watched(self) -> Iterator[tuple[int, str, str]]:
        """Yield the number, the order and the `sought` of every trace."""

    def newest(self, offset: int, limit: int) -> list[Decision]: ...

    def newest_whole(self, wanted: DecisionFilter, offset: int, limit: int) -> list[Decision]:
        """Return the newest decisions with all their pairs. `offset` and `limit` count numbers."""

    def operators(self) -> list[str]:
        """Everyone who has decided, sorted."""

    def count_lapsed(self, cause: str) -> int:
        """Count the decisions that have a pair with this cause, and none that stands."""


@attrs.frozen
class OpenCase:
    """The case that an operator looks at, named by a link. Colleagues are given others."""

    operator: str
    link: LinkKey
    until: datetime


class SampledMerge(NamedTuple):
    """A merge that was drawn at random, for an operator to check."""

    number: int
    merge: Join
    # The last decision at the time. Only later ones check it.
    after_decision: int
