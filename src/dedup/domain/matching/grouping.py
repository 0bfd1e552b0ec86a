"""The one function that decides which links share a customer.

Its result depends only on the links' snapshots, the decisions and the rules.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from itertools import product
from typing import NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.matching import rules
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.identifiers import two_of
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.pair_search import Match, Matches
from dedup.domain.matching.rules import Rule
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.decisions import Decision, ordered
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, name_in
from dedup.domain.model.links import Join, OrderLink
from dedup.domain.model.orders import LinkKey

_OVERRIDING = (
    rules.OPERATOR_SAME,
    rules.SAME_IDENTIFIER,
    rules.IDENTIFIER_ALONE,
    rules.SAME_LDE_ID,
    rules.LDE_ID_ALONE,
)


class Group(NamedTuple):
    links: list[OrderLink]
    # What holds its spellings together. Links of one spelling need no join.
    joins: tuple[Join, ...] = ()
    # What an operator should look at.
    doubts: tuple[Join, ...] = ()


class Grouping(NamedTuple):
    groups: list[Group]
    capped_blocks: int


def group_links(
    links: Iterable[OrderLink] | Blocks,
    decisions: Collection[Decision],
    matcher: Matcher,
    overused_keys: Set[str] | None = None,
) -> Grouping:
    """Take matches strongest first, refusing any that would put a conflict into one customer.

    Pass either all links, or a part from which no match leads further, with its overused keys.
    """
    blocks = links if isinstance(links, Blocks) else Blocks(links, matcher.keys)
    matches = Matches(blocks, [one for one in decisions if not one.lapsed], matcher, overused_keys)
    clusters = _Clusters(matches, matcher)
    for match in matches.strongest_first():
        clusters.offer(match)
    return Grouping(list(clusters.groups()), matches.capped_blocks)


def conflict_between(
    a: Spelling, b: Spelling, matcher: Matcher, overused_keys: Set[str]
) -> Rule | None:
    """Why no chain of matches may join these two: it would be twins, or parent and child."""
    fields = matcher.comparer.compare(a.identity, b.identity)
    if fields.first_name is like.KNOWN_NAMES and not _either_swapped(a, b, matcher):
        return rules.OTHER_FIRST_NAME
    if fields.birth_date is like.GENERATION_APART:
        return rules.OTHER_BIRTH_DATE
    if not a.seats().isdisjoint(b.seats()):
        rule = matcher.judge(a, b, overused_keys)
        return rule if rule is rules.FELLOW_PASSENGERS else None
    return None


def _either_swapped(a: Spelling, b: Spelling, matcher: Matcher) -> bool:
    """Then a first name may be a surname, as Marek and Paweł can be, and proves nothing."""
    x, y = a.identity, b.identity
    return x.first_name == y.last_name or y.first_name == x.last_name


class _Cluster:
    def __init__(self, spelling: Spelling, overused_keys: Set[str]) -> None:
        self.spellings = [spelling]
        self.identifiers = spelling.identifiers(overused_keys)
        self.matches: list[Match] = []


class _Clusters:
    def __init__(self, matches: Matches, matcher: Matcher) -> None:
        self._matches = matches
        self._matcher = matcher
        self._of: dict[Spelling, _Cluster] = {}
        self._contested: set[Match] = set()
        self._apart: dict[Spelling, set[Spelling]] = defaultdict(set)
        self._accepted: dict[LinkKey, list[LinkKey]] = defaultdict(list)
        for decision in matches.decisions:
            a, b = matches.spelling_of[decision.a], matches.spelling_of[decision.b]
            if decision.same:
                self._accepted[decision.a].append(decision.b)
            else:
                self._apart[a].add(b)
                self._apart[b].add(a)

    def offer(self, match: Match) -> None:
        left = self._of.get(match.a) or _Cluster(match.a, self._matches.overused_keys)
        right = self._of.get(match.b) or _Cluster(match.b, self._matches.overused_keys)
        if left is right or match.a is match.b or self._decided_apart(left, right):
            return
        # Nothing overrides two PESELs: not an LDE id, and not an operator.
        if two_of(EXCLUSIVE, left.identifiers, right.identifiers) or (
            match.rule not in _OVERRIDING and self._in_conflict(match, left, right)
        ):
            # What went to one twin by a tie could as well have gone to the other.
            self._contested.update(
                taken
                for taken in left.matches + right.matches
                if taken.strength == match.strength and {taken.a, taken.b} & {match.a, match.b}
            )
            return
        left.spellings += right.spellings
        left.identifiers |= right.identifiers
        left.matches += [*right.matches, match]
        for spelling in (match.a, *right.spellings):
            self._of[spelling] = left

    def groups(self) -> Iterator[Group]:
        for divided in self._matches.spellings.values():
            for spelling in divided:
                cluster = self._of.get(spelling)
                if cluster is None:
                    yield Group(spelling.links, (), self._second_accounts(spelling.links))
                elif cluster.spellings[0] is spelling:
                    yield self._group(cluster)

    def _decided_apart(self, left: _Cluster, right: _Cluster) -> bool:
        return bool(self._apart) and any(
            not self._apart[one].isdisjoint(right.spellings)
            for one in left.spellings
            if one in self._apart
        )

    def _in_conflict(self, match: Match, left: _Cluster, right: _Cluster) -> bool:
        for a, b in product(left.spellings, right.spellings):
            if a is match.a and b is match.b:
                continue
            conflict = conflict_between(a, b, self._matcher, self._matches.overused_keys)
            if conflict is not None and self._overridden(conflict, (a, match.a), (b, match.b)):
                continue
            # The parts of a divided spelling would not have been checked as a whole.
            if conflict and (match.a.identity != match.b.identity or a.identity == b.identity):
                return True
        return False

    def _overridden(self, conflict: Rule, *sides: tuple[Spelling, Spelling]) -> bool:
        """Once a decision or an LDE id has made Jan and Piotr one, Janek brings nothing new."""
        return conflict is not rules.FELLOW_PASSENGERS and any(
            a is not b
            and conflict_between(a, b, self._matcher, self._matches.overused_keys) is conflict
            for a, b in sides
        )

    def _group(self, cluster: _Cluster) -> Group:
        links = [link for spelling in cluster.spellings for link in spelling.links]
        joins, doubts = [], []
        for match in cluster.matches:
            join = Join(*ordered(match.a.key, match.b.key), match.rule.name)
            joins.append(join)
            if match.rule.doubt and match.rule is not rules.TWO_LDE_IDS:
                doubts.append(join)
            elif match in self._contested:
                doubts.append(join._replace(rule=rules.FITS_TWO_PEOPLE.name))
        return Group(links, tuple(sorted(joins)), (*sorted(doubts), *self._second_accounts(links)))

    def _second_accounts(self, links: list[OrderLink]) -> tuple[Join, ...]:
        """A doubt for each further account in one system that no operator has accepted."""
        if len(links) == 1:
            return ()
        systems: dict[str, dict[LinkKey, str]] = {}
        for link in links:
            for key in link.snapshot.identifier_keys:
                if key.startswith(ACCOUNT) and key not in self._matches.overused_keys:
                    systems.setdefault(name_in(key), {})[link.key] = key
        return tuple(join for name in sorted(systems) for join in self._unaccepted(systems[name]))

    def _unaccepted(self, account_of: dict[LinkKey, str]) -> tuple[Join, ...]:
        if len(set(account_of.values())) == 1:
            return ()
        for key in sorted(account_of):
            for other in self._accepted.get(key, ()):
                old, new = account_of.get(other), account_of[key]
                account_of = {k: new if v == old else v for k, v in account_of.items()}
        first_with: dict[str, LinkKey] = {}
        for key in sorted(account_of):
            first_with.setdefault(account_of[key], key)
        first, *others = first_with.values()
        return tuple(Join(first, other, rules.TWO_LDE_IDS.name) for other in others)
