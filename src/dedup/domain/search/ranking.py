"""Ranks everyone who matches. Whole sets are ranked at once, since a name may have thousands."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from operator import itemgetter
from typing import TypeAlias

from dedup.domain.search.clues import Span
from dedup.domain.search.terms import Entry

_term = itemgetter(0)

# The holders who match, by their penalty. Each is under one penalty only.
Ranking: TypeAlias = dict[int, set[str]]


def holders_in(entries: Sequence[Entry], spans: Iterable[Span]) -> list[list[str]]:
    """Return the holders of each span's terms, among some sorted entries."""
    found = []
    for first, last in spans:
        start, end = bisect_left(entries, first, key=_term), bisect_right(entries, last, key=_term)
        found.append([holder for _, holder in entries[start:end]])
    return found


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
