"""What the store keeps for operators: their decisions, and the case that each has open."""

from collections.abc import Collection
from datetime import datetime
from typing import Protocol

import attrs

from dedup.domain.model.decisions import Decision, DecisionState
from dedup.domain.model.orders import LinkKey


@attrs.frozen
class DecisionFilter:
    """Which decisions to list. None lets all through; one pair in the `state` is enough."""

    operator: str | None = None
    state: DecisionState | None = None
    numbers: Collection[int] | None = None


class Decisions(Protocol):
    def of_orders(self, order_ids: Collection[str]) -> list[Decision]:
        """Return those with either link on one of the orders, lapsed ones too."""

    def numbered(self, number: int) -> list[Decision]: ...

    def save_many(self, decisions: Collection[Decision]) -> None: ...

    def newest(self, offset: int, limit: int) -> list[Decision]: ...

    def newest_whole(self, wanted: DecisionFilter, offset: int, limit: int) -> list[Decision]:
        """Return the newest decisions with all their pairs. `offset` and `limit` count numbers."""

    def operators(self) -> list[str]:
        """Everyone who has decided, sorted."""

    def count_lapsed(self, cause: str) -> int: ...


@attrs.frozen
class OpenCase:
    """The case that an operator looks at, named by a link. Colleagues are given others."""

    operator: str
    link: LinkKey
    until: datetime
