"""Ranks everyone who matches. Whole sets are ranked at once, since a name may have thousands."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nsmallest
from typing import TypeAlias

# The holders who match, by their penalty. Each is under one penalty only.
Ranking: TypeAlias = dict[int, set[str]]


def best_of(groups: Iterable[tuple[int, Iterable[str]]]) -> Ranking:
    """Rank the holders in groups that each have a penalty. A holder's lowest one counts."""
    by_penalty: Ranking = defaultdict(set)
    for penalty, holders in groups:
        by_penalty[penalty].update(holders)
    best: Ranking = {}
    for penalty, holders in sorted(by_penalty.items()):
        for better in best.values():
            holders -= holders & better
        if holders:
            best[penalty] = holders
    return best


def in_both(first: Ranking, second: Ranking) -> Ranking:
    """Rank those who are in both rankings by the sum of their penalties."""
    both: Ranking = defaultdict(set)
    for penalty, holders in first.items():
        for further_penalty, others in second.items():
            both[penalty + further_penalty] |= holders & others
    return {penalty: holders for penalty, holders in both.items() if holders}


def leaders(ranking: Ranking, count: int) -> list[tuple[int, str]]:
    """Return the first holders with their penalties. Equals come in the order of their names."""
    ranked: list[tuple[int, str]] = []
    for penalty, holders in sorted(ranking.items()):
        ranked += [(penalty, holder) for holder in nsmallest(count - len(ranked), holders)]
    return ranked
