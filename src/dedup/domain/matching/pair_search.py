"""Finds every match among some links, strongest first."""

from collections.abc import Collection, Iterator, Set
from itertools import combinations, product
from typing import NamedTuple

from dedup.domain.matching import rules
from dedup.domain.matching.blocking import MOST_CANDIDATES, Blocks, is_overused, pairs_in
from dedup.domain.matching.identifiers import Misplaced, hold_two, misplaced_among
from dedup.domain.matching.matcher import Matcher, could_match
from dedup.domain.matching.rules import RULES, Rule, Verdict, judge
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.decisions import Decision
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, NAMING
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey

_RANK = {name: rank for rank, name in enumerate(RULES)}
_NONE: frozenset[str] = frozenset()
# These may part some of a divided spelling's links from another spelling, and not the rest.
_BETWEEN_PARTS = (rules.FELLOW_PASSENGERS, rules.TWO_IDENTIFIERS)


class Match(NamedTuple):
    # Lower is stronger.
    strength: tuple[int, ...]
    a: Spelling
    b: Spelling
    rule: Rule


class Matches:
    """`overused_keys` names the overused keys; None means that these links are all there are."""

    def __init__(
        self,
        candidates: Blocks,
        decisions: Collection[Decision],
        matcher: Matcher,
        overused_keys: Set[str] | None,
    ) -> None:
        self._matcher = matcher
        identities, blocks = candidates.links_of, candidates.shared()
        if overused_keys is None:
            overused_keys = {key for key, holders in blocks.items() if is_overused(holders)}
        self.overused_keys = overused_keys
        self.capped_blocks = 0
        self.misplaced = misplaced_in(candidates, matcher, overused_keys)
        # Whether they hold the same identifier, for each pair of identities to compare.
        self._pairs: dict[tuple[Identity, Identity], bool] = {}
        while blocks:
            self._add_pairs(*blocks.popitem())

        named = {key for decision in decisions for key in decision.pair}
        apart = {key for decision in decisions if not decision.same for key in decision.pair}
        self.spellings = {
            identity: self._divide(identity, own, named, apart)
            for identity, own in identities.items()
        }
        self.spelling_of: dict[LinkKey, Spelling] = {
            link.key: spelling
            for divided in (self.spellings.values() if named else ())
            for spelling in divided
            for link in spelling.links
            if link.key in named
        }
        # A decision sleeps while one of its links is away.
        self.decisions = [
            one for one in decisions if one.a in self.spelling_of and one.b in self.spelling_of
        ]

    def strongest_first(self) -> list[Match]:
        found = [*self._decided(), *self._within_identities(), *self._across_identities()]
        found.sort(key=lambda m: (m.strength, m.a.identity, m.b.identity, m.a.key, m.b.key))
        return found

    def _add_pairs(self, key: str, holders: list[Identity]) -> None:
        if key in self.overused_keys:
            return
        self.capped_blocks += len(holders) > MOST_CANDIDATES
        pairs, naming = self._pairs, key.startswith(NAMING)
        for pair in pairs_in(key, holders):
            if naming or pair not in pairs:
                pairs[pair] = naming

    def _divide(
        self, identity: Identity, links: list[OrderLink], named: Set[LinkKey], apart: Set[LinkKey]
    ) -> tuple[Spelling, ...]:
        """One spelling, unless its links may be namesakes born on one day."""
        misplaced = self.misplaced.get(identity, _NONE)
        whole = Spelling(identity, links, misplaced)
        decided = [link.key for link in links if link.key in named] if named else ()
        if len(links) == 1 or not (
            len(decided) > 1 or not apart.isdisjoint(decided) or self._holds_namesakes(whole)
        ):
            return (whole,)
        divided: dict[object, list[OrderLink]] = {}
        for link in links:
            alike = link.snapshot.contacts, link.snapshot.identifier_keys
            divided.setdefault(link.key if link.key in named else alike, []).append(link)
        parts = (Spelling(identity, part, misplaced) for part in divided.values())
        return tuple(sorted(parts, key=_key))

    def _holds_namesakes(self, spelling: Spelling) -> bool:
        """Whether it has two PESELs, or two passengers of one order with an account each."""
        identifiers = spelling.identifiers(self.overused_keys)
        return len(identifiers) > 1 and (
            hold_two(EXCLUSIVE, identifiers) or _two_accounts_seated(spelling.links)
        )

    def _whole(self, parts: tuple[Spelling, ...]) -> Spelling:
        identity, links = parts[0].identity, [link for part in parts for link in part.links]
        return Spelling(identity, links, self.misplaced.get(identity, _NONE))

    def _decided(self) -> Iterator[Match]:
        for decision in self.decisions:
            if decision.same:
                a, b = self.spelling_of[decision.a], self.spelling_of[decision.b]
                yield Match((0,), a, b, rules.OPERATOR_SAME)

    def _within_identities(self) -> Iterator[Match]:
        """Before any other rule's, so that a divided spelling splits no further than it must."""
        for divided in self.spellings.values():
            if len(divided) > 1:
                fields = self._matcher.comparer.compare(divided[0].identity, divided[0].identity)
                for a, b in combinations(divided, 2):
                    known = self._matcher.context_of(a, b, fields, self.overused_keys)
                    rule = judge(fields, known)
                    if rule.verdict is not Verdict.DIFFERENT:
                        contacts = len((a.contacts() & b.contacts()) - self.overused_keys)
                        strength = (1, _RANK[rule.name], -contacts, not known.support)
                        yield Match(strength, a, b, rule)

    def _across_identities(self) -> Iterator[Match]:
        compare, context_of = self._matcher.comparer.compare, self._matcher.context_of
        for (x, y), same_identifier in self._pairs.items():
            fields = compare(x, y)
            if not (same_identifier or could_match(fields)):
                continue
            left, right = self.spellings[x], self.spellings[y]
            if len(left) + len(right) > 2:
                # Dividing a spelling must not bring it matches that the whole would not have.
                whole = self._matcher.judge(
                    self._whole(left), self._whole(right), self.overused_keys
                )
                if whole.verdict is Verdict.DIFFERENT and whole not in _BETWEEN_PARTS:
                    continue
            for a, b in product(left, right):
                known = context_of(a, b, fields, self.overused_keys)
                rule = judge(fields, known)
                if rule.verdict is not Verdict.DIFFERENT:
                    # A PESEL places its holders before any namesake can claim one of them.
                    tier = 1 if rule is rules.SAME_IDENTIFIER else 2
                    strength = (
                        tier,
                        _RANK[rule.name],
                        not known.support,
                        fields.first_name.doubtful,
                    )
                    yield Match(strength, a, b, rule)


def misplaced_in(blocks: Blocks, matcher: Matcher, overused_keys: Set[str]) -> Misplaced:
    """Find the exclusive identifiers that their other holders show to be on the wrong person."""
    holders_of = {
        key: holders
        for key, holders in blocks.shared().items()
        if key.startswith(EXCLUSIVE) and key not in overused_keys
    }
    return misplaced_among(blocks.links_of, holders_of, matcher.normaliser, matcher.comparer)


def _key(spelling: Spelling) -> LinkKey:
    return spelling.key


def _two_accounts_seated(links: list[OrderLink]) -> bool:
    """Whether one order has two such passengers, each with an account of their own."""
    seated: dict[str, set[str]] = {}
    for link in links:
        if link.snapshot.person.role == PASSENGER:
            seated.setdefault(link.key.order_id, set()).update(link.snapshot.identifier_keys)
    return any(hold_two(ACCOUNT, keys) for keys in seated.values())
