"""The one function that decides which links share a customer.

Its result depends only on the links' snapshots, the decisions and the rules.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from dedup.domain.matching import rules
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.clusters import Clusters
from dedup.domain.matching.households import may_have_two_homes, second_accounts, second_households
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.namesakes import Tie
from dedup.domain.matching.pair_search import Match, Matches
from dedup.domain.matching.rules import likelihood_rank
from dedup.domain.matching.spellings import Spelling, by_identity
from dedup.domain.model.decisions import ON_SKIPPED, Decision, Members, ordered
from dedup.domain.model.links import Identity, Join, OrderLink
from dedup.domain.model.orders import LinkKey


class Group(NamedTuple):
    links: list[OrderLink]
    # What holds its spellings together. Links of one spelling need no join.
    joins: tuple[Join, ...] = ()
    # What an operator should look at.
    doubts: tuple[Join, ...] = ()
    # For each link that fits two people: that link, and one of the person whom it did not join.
    rivals: tuple[Join, ...] = ()
    # The doubts that a policy has accepted.
    accepted: tuple[Join, ...] = ()

    def merges(self) -> Iterator[Join]:
        """Yield each pair that a rule has joined, under the rule that doubts it if one does."""
        doubted = {join[:2]: join for join in (*self.doubts, *self.accepted)}
        yield from doubted.values()
        yield from (join for join in self.joins if join[:2] not in doubted)
        joined = doubted.keys() | {join[:2] for join in self.joins}
        for alike in by_identity(self.links).values():
            first, *others = sorted(link.key for link in alike)
            pairs = ((first, other) for other in others if (first, other) not in joined)
            yield from (Join(*pair, rules.SAME_KEY_FIELDS.name) for pair in pairs)


class Grouping(NamedTuple):
    groups: list[Group]
    # A pair of links, the lesser first, for each two groups that may be one person.
    suggestions: Sequence[Join] = ()


def group_links(
    links: Collection[OrderLink],
    decisions: Collection[Decision],
    matcher: Matcher,
    overused_keys: Set[str] | None = None,
    members: Members | None = None,
    keys: Mapping[Identity, Set[str]] | None = None,
) -> Grouping:
    """Take matches strongest first, refusing any that would put a conflict into one customer.

    Pass either all links, or a part from which no match leads further, with its overused keys.
    A decision holds for all the `members` of its people, or else for the two links that it names.
    `keys` spares working out the match keys again.
    """
    blocks = Blocks(links, matcher.keys.of_each(links) if keys is None else keys)
    standing = [made for made in decisions if not made.lapsed and made.action not in ON_SKIPPED]
    matches = Matches(blocks, standing, members or {}, matcher, overused_keys)
    clusters = Clusters(matches, matcher)
    groups = list(_Groups(matches, clusters, matcher))
    return Grouping(groups, _suggestions(matches, clusters))


def _suggestions(matches: Matches, clusters: Clusters) -> list[Join]:
    """Keep the likeliest reason for each two customers that an operator could still join."""
    refused = [(match.a, match.b, rules.MAYBE_BLOCKED) for match in clusters.refused]
    candidates = [
        (Join(*ordered(a.key, b.key), reason.name), a, b, reason)
        for a, b, reason in (*refused, *matches.near_misses)
    ]
    candidates.sort(key=lambda candidate: (likelihood_rank(candidate[0]), candidate[0]))
    seen, suggestions = set(), []
    for suggestion, a, b, reason in candidates:
        pair = frozenset((clusters.of(a), clusters.of(b)))
        if len(pair) == 1 or pair in seen:
            continue
        if clusters.could_be_one(a, b, despite_conflicts=reason is rules.MAYBE_BLOCKED):
            seen.add(pair)
            suggestions.append(suggestion)
    return suggestions


class _Groups:
    """Turns clusters of spellings into groups of links, with all that is doubtful about each."""

    def __init__(self, matches: Matches, clusters: Clusters, matcher: Matcher) -> None:
        namesakes = matches.namesakes
        self._spellings, self._clusters, self._matcher = namesakes.spellings, clusters, matcher
        self._overused_keys = matches.overused_keys
        self._accepted: dict[LinkKey, list[LinkKey]] = defaultdict(list)
        for decision in namesakes.decisions:
            if decision.same:
                self._accepted[decision.a].append(decision.b)
        # Those who also match someone whom they did not join. No policy takes their flags away.
        rivals = [(match.a, match.b) for match in clusters.refused]
        rivals += [(a, b) for a, b, rule in matches.near_misses if matcher.only_suggests(rule)]
        self._contested = {
            one.key for a, b in rivals if clusters.of(a) is not clusters.of(b) for one in (a, b)
        }
        self._joins_within: dict[Spelling, list[Join]] = defaultdict(list)
        for join in namesakes.joins:
            self._joins_within[namesakes.spelling_of[join.a]].append(join)
        self._ties_within: dict[Spelling, list[Tie]] = defaultdict(list)
        for tie in namesakes.ties:
            self._ties_within[namesakes.spelling_of[tie.link]].append(tie)

    def __iter__(self) -> Iterator[Group]:
        for people in self._spellings.values():
            for spelling in people:
                if cluster := self._clusters.formed.get(spelling):
                    if cluster.spellings[0] is spelling:
                        yield self._group(cluster.spellings, cluster.matches)
                elif len(spelling.links) == 1:
                    yield Group(spelling.links)
                else:
                    yield self._group([spelling], ())

    def _group(self, spellings: Sequence[Spelling], matches: Iterable[Match]) -> Group:
        links: list[OrderLink] = []
        joins: list[Join] = []
        ties: list[Tie] = []
        doubts: list[Join] = []
        for spelling in spellings:
            links += spelling.links
            joins += self._joins_within.get(spelling, ())
            ties += self._ties_within.get(spelling, ())
        for match in matches:
            joins.append(Join(*ordered(match.a.key, match.b.key), match.rule.name))
            if tie := self._clusters.ties.get(match):
                ties.append(tie)
            elif match.rule.doubt and match.rule is not rules.TWO_LDE_IDS:
                doubts.append(joins[-1])
        rivals = []
        for link, partner, rival in ties:
            doubts.append(Join(*ordered(link, partner), rules.FITS_TWO_PEOPLE.name))
            rivals.append(Join(link, rival, rules.FITS_TWO_PEOPLE.name))
        doubts.sort()
        doubts += second_accounts(links, self._accepted, self._overused_keys)
        doubts += self._second_households(spellings, links, doubts)
        flags = {
            doubt: self._matcher.flags(rules.RULES[doubt.rule])
            or not self._contested.isdisjoint((doubt.a, doubt.b))
            for doubt in doubts
        }
        return Group(
            links,
            tuple(sorted(joins)),
            tuple(doubt for doubt in doubts if flags[doubt]),
            tuple(sorted(rivals)),
            tuple(doubt for doubt in doubts if not flags[doubt]),
        )

    def _second_households(
        self, spellings: Sequence[Spelling], links: list[OrderLink], doubts: Sequence[Join]
    ) -> list[Join]:
        matcher, overused_keys = self._matcher, self._overused_keys
        if not may_have_two_homes(links, overused_keys):
            return []
        crowded = any(matcher.is_crowded(each.identity, overused_keys) for each in spellings)
        if not (crowded or any(matcher.comparer.is_common(each.identity) for each in spellings)):
            return []
        found = second_households(links, self._accepted, overused_keys, crowded=crowded)
        known = {(doubt.a, doubt.b) for doubt in doubts}
        return [doubt for doubt in found if (doubt.a, doubt.b) not in known]
