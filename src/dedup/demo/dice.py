"""Seeded chance. It draws only on `random()`, the one method that Python keeps across versions."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")


class Odds(Generic[T]):
    """Outcomes with weights."""

    def __init__(self, weighted: Iterable[tuple[T, float]]) -> None:
        pairs = list(weighted)
        self._outcomes = [outcome for outcome, _ in pairs]
        self._bounds = list(accumulate(weight for _, weight in pairs))

    def at(self, fraction: float) -> T:
        return self._outcomes[bisect(self._bounds, fraction * self._bounds[-1])]


def by_rank(outcomes: Iterable[T], half_at: int) -> Odds[T]:
    """Zipf's law: the outcome at index `half_at` is half as likely as the first."""
    return Odds((outcome, 1 / (half_at + rank)) for rank, outcome in enumerate(outcomes))


class Dice:
    def __init__(self, seed: int) -> None:
        self._fraction = Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._fraction() < probability

    def between(self, lowest: int, highest: int) -> int:
        return lowest + int(self._fraction() * (highest - lowest + 1))

    def pick(self, outcomes: Sequence[T]) -> T:
        return outcomes[int(self._fraction() * len(outcomes))]

    def roll(self, odds: Odds[T]) -> T:
        return odds.at(self._fraction())
