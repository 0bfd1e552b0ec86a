"""Finds every match among some links, strongest first, and the pairs that just fall short."""

import sys
from collections.abc import Collection, Iterator, Set
from itertools import product
from typing import Final, NamedTuple

from dedup.domain.comparison.comparer import Comparison
from dedup.domain.matching import rules
from dedup.domain.matching.blocking import (
    Blocks,
    finds_candidates,
    overuse_of,
    pairs_in,
)
from dedup.domain.matching.evidence import are_connected, less_trusted
from dedup.domain.matching.identifiers import Misplaced, misplaced_among
from dedup.domain.matching.judging import judge
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.namesakes import MOST_NAMESAKES, Namesakes
from dedup.domain.matching.near_misses import Prospect, near_miss, prospect_of
from dedup.domain.matching.rules import RANK, Rule, Verdict
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.decisions import Decision, Members
from dedup.domain.model.identifiers import EXCLUSIVE, NAMING
from dedup.domain.model.links import Identity

# A decision holds its people's other records together last, so that a rule's flag on them stays.
HELD_TOGETHER: Final = (sys.maxsize,)


class Match(NamedTuple):
    # Lower is stronger.
    strength: tuple[int, ...]
    a: Spelling
    b: Spelling
    rule: Rule
    # The one of the two whose birth date the rule takes for a mistake.
    misdated: Spelling | None = None


class Matches:
    """`overused_keys` names the overused keys; None means that these links are all there are."""

    def __init__(
        self,
        candidates: Blocks,
        decisions: Collection[Decision],
        members: Members,
        matcher: Matcher,
        overused_keys: Set[str] | None,
    ) -> None:
        self._matcher, self._links_of = matcher, candidates.links_of
        blocks = candidates.shared
        if overused_keys is None:
            overused_keys = {mark for key in blocks for mark in overuse_of(key, blocks[key])}
        self.overused_keys = overused_keys
        misplaced = misplaced_in(candidates, matcher, overused_keys)
        # Whether they hold the same identifier, for each pair of identities to compare.
        self._pairs: dict[tuple[Identity, Identity], bool] = {}
        # The pairs that met under an overused key.
        self._by_chance: set[tuple[Identity, Identity]] = set()
        for key, holders in blocks.items():
            self._add_pairs(key, holders)
        self.namesakes = Namesakes(
            self._links_of, decisions, members, matcher, overused_keys, misplaced
        )
        # The pairs that are not to be merged, but may be one person.
        self.near_misses: list[tuple[Spelling, Spelling, Rule]] = []
        self.strongest_first = sorted(
            (*self._decided(), *self._judged()),
            key=lambda match: (match.strength, match.a.identity, match.b.identity, *_keys(match)),
        )

    def _add_pairs(self, key: str, holders: list[Identity]) -> None:
        if not finds_candidates(key, self.overused_keys):
            return
        pairs, naming = self._pairs, key.startswith(NAMING)
        found = pairs_in(key, holders, self.overused_keys)
        for pair in found:
            if naming or pair not in pairs:
                pairs[pair] = naming
        if key in self.overused_keys:
            self._by_chance.update(found)

    def _decided(self) -> Iterator[Match]:
        spelling_of = self.namesakes.spelling_of
        for decision in self.namesakes.decisions:
            if decision.same:
                a, b = spelling_of[decision.a], spelling_of[decision.b]
                yield Match((0, decision.kept_in_doubt), a, b, rules.rule_of(decision))
        for decision, (first, *others) in self.namesakes.held_together:
            for other in others:
                yield Match(HELD_TOGETHER, first, other, rules.rule_of(decision))

    def _judged(self) -> Iterator[Match]:
        compare, context_of = self._matcher.comparer.compare, self._matcher.context_of
        for x, y, same_identifier in self._identity_pairs():
            fields = compare(x, y)
            prospect = Prospect.ANYWAY if same_identifier else prospect_of(fields)
            if prospect is Prospect.NONE or (
                prospect is Prospect.IF_CONNECTED and not self._are_connected(x, y, fields)
            ):
                continue
            for a, b in self._spelling_pairs(x, y):
                known = context_of(a, b, fields, self.overused_keys)
                rule = judge(fields, known)
                if rule.verdict is Verdict.DIFFERENT:
                    if hint := near_miss(fields, known, rule):
                        self.near_misses.append((a, b, hint))
                elif self._matcher.only_suggests(rule):
                    self.near_misses.append((a, b, rule))
                elif x != y:
                    strength = (RANK[rule.name], not known.support, fields.first_name.doubtful)
                    misdated = less_trusted(a, b) if rule in rules.CORRECTING_A_DATE else None
                    yield Match(strength, a, b, rule, misdated)

    def _are_connected(self, x: Identity, y: Identity, fields: Comparison) -> bool:
        a, b, by_chance = self._whole(x), self._whole(y), (x, y) in self._by_chance
        return are_connected(a, b, fields, self.overused_keys, by_chance=by_chance)

    def _identity_pairs(self) -> Iterator[tuple[Identity, Identity, bool]]:
        yield from ((x, y, same_identifier) for (x, y), same_identifier in self._pairs.items())
        yield from ((x, x, False) for x, own in self.namesakes.spellings.items() if len(own) > 1)

    def _spelling_pairs(self, x: Identity, y: Identity) -> Iterator[tuple[Spelling, Spelling]]:
        left, right = self.namesakes.spellings[x], self.namesakes.spellings[y]
        if x == y:
            return product(left[:1], left[1:])
        if min(len(left), len(right)) <= MOST_NAMESAKES:
            return product(left, right)
        return self._sharing_something(left, right)

    def _sharing_something(
        self, left: tuple[Spelling, ...], right: tuple[Spelling, ...]
    ) -> Iterator[tuple[Spelling, Spelling]]:
        """Pair two crowds of namesakes, such as test customers, by contacts and identifiers."""

        def held(spelling: Spelling) -> Set[str]:
            keys = spelling.contacts | spelling.identifiers(self.overused_keys)
            return {key for key in keys if key not in self.overused_keys}

        holder_of = {key: spelling for spelling in reversed(left) for key in held(spelling)}
        for b in right:
            yield from ((a, b) for a in {holder_of[key] for key in held(b) if key in holder_of})

    def _whole(self, identity: Identity) -> Spelling:
        own = self.namesakes.spellings[identity]
        return own[0] if len(own) == 1 else Spelling(identity, self._links_of[identity])


def misplaced_in(blocks: Blocks, matcher: Matcher, overused_keys: Set[str]) -> Misplaced:
    """Find the exclusive identifiers that their other holders show to be on the wrong person."""
    holders_of = {
        key: holders
        for key, holders in blocks.shared.items()
        if key.startswith(EXCLUSIVE) and key not in overused_keys
    }
    return misplaced_among(blocks.links_of, holders_of, matcher.normaliser, matcher.comparer)


def _keys(match: Match) -> tuple[object, object]:
    return match.a.key, match.b.key
