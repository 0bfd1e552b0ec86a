"""Tells apart people who have all four key fields in common.

Links with one identity are one person, unless something conflicts: an operator's decision, two
PESELs, two seats of one order, or two homes on 1 January. Each of those is a *claim*, a question
with an answer, and links that answer one question differently are never put together. The work
grows in step with the number of links.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, TypeAlias

from dedup.domain.matching import rules
from dedup.domain.matching.companions import mark_of
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.evidence import has_a_home
from dedup.domain.matching.identifiers import Misplaced
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.partition import Partition
from dedup.domain.matching.rules import Rule
from dedup.domain.matching.spellings import Spelling
from dedup.domain.matching.trust import NEW_YEARS_DAY
from dedup.domain.model.decisions import Decision, Members, ordered, partings
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, NAMING, PERSONAL, name_in
from dedup.domain.model.links import Identity, Join, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey

# Each question begins with its topic.
Claims: TypeAlias = dict[tuple[Hashable, ...], Hashable]
_DECISION, _IDENTIFIER, _SEAT, _HOME = "decision", "identifier", "seat", "home"

# How many of its namesakes a link is tried against.
MOST_NAMESAKES = 10
_NONE: frozenset[str] = frozenset()


class Tie(NamedTuple):
    """A link that went to one person, and could as well have gone to a rival."""

    link: LinkKey
    partner: LinkKey
    rival: LinkKey


class _Unit(NamedTuple):
    """Links that a decision or a PESEL holds together."""

    key: LinkKey
    links: list[OrderLink]
    claims: Claims
    support: set[str]


def conflicting(a: Claims, b: Claims) -> bool:
    """Say whether two sets of claims answer some question differently."""
    fewer, more = (a, b) if len(a) < len(b) else (b, a)
    return any(more.get(question, answer) != answer for question, answer in fewer.items())


def support_on(link: OrderLink, overused_keys: Set[str]) -> set[str]:
    """List what could connect a link with another: contacts, companions and its order."""
    snapshot, own = link.snapshot, mark_of(link.snapshot.identity)
    support: set[str] = {key for key in contact_keys(snapshot.contacts) if key not in overused_keys}
    support.update(f"with:{mark}" for mark in snapshot.party if mark != own)
    support.add(f"with:order {link.key.order_id}")
    return support


class Namesakes:
    """Divides each identity's links into people."""

    def __init__(
        self,
        links_of: Mapping[Identity, list[OrderLink]],
        decisions: Collection[Decision],
        members: Members,
        matcher: Matcher,
        overused_keys: Set[str],
        misplaced: Misplaced,
    ) -> None:
        self._matcher, self._overused_keys, self._misplaced = matcher, overused_keys, misplaced
        self._people = Partition[LinkKey]()
        self._claims: dict[LinkKey, Claims] = {}
        self.joins: list[Join] = []
        self.ties: list[Tie] = []
        # One spelling for each person, in key order.
        self.spellings: dict[Identity, tuple[Spelling, ...]] = {}

        named = set[LinkKey]().union(*{side for made in decisions for side in made.sides(members)})
        decided = {
            link.key: link
            for links in (links_of.values() if named else ())
            for link in links
            if link.key in named
        }
        self.decisions = sorted(
            (made for made in decisions if made.a in decided and made.b in decided),
            key=lambda made: (made.pair, made.number),
        )
        # The links of each two people who are to stay apart.
        self.parted = [
            ([key for key in left if key in decided], [key for key in right if key in decided])
            for _, left, right in partings(self.decisions, members)
        ]
        touched = {link.snapshot.identity for link in decided.values()}
        unsure = []
        for identity, links in links_of.items():
            whole = Spelling(identity, links, misplaced.get(identity, _NONE))
            self.spellings[identity] = (whole,)
            if identity in touched or (len(links) > 1 and self._may_be_several(whole)):
                unsure.append(whole)
                self._claims.update(self._claims_on(whole))
        self._apply_decisions(decided)
        for whole in sorted(unsure, key=lambda spelling: spelling.identity):
            self.spellings[whole.identity] = self._divide(whole)
        self.spelling_of = {
            link.key: spelling
            for whole in unsure
            for spelling in self.spellings[whole.identity]
            for link in spelling.links
        }
        joined = {made.sides(members)[0]: made for made in self.decisions if made.same}
        # The spellings of each person whom a decision has made, a named one first.
        self.held_together = [
            (
                made,
                list(
                    {
                        self.spelling_of[key]: None
                        for key in (made.a, *sorted(keys))
                        if key in decided
                    }
                ),
            )
            for keys, made in joined.items()
        ]

    def _may_be_several(self, whole: Spelling) -> bool:
        """Rule out, cheaply, the identities in which nothing can conflict."""
        links = whole.links
        seats = [link.key.order_id for link in links if link.snapshot.person.role == PASSENGER]
        return (
            len(set(seats)) < len(seats)
            or self._on_a_default_date(whole.identity)
            or len({key for link in links for key in link.snapshot.identifiers}) > 1
        )

    def _on_a_default_date(self, identity: Identity) -> bool:
        return identity.birth_date.endswith(NEW_YEARS_DAY) and self._matcher.is_common(
            identity, identity, self._overused_keys
        )

    def _claims_on(self, whole: Spelling) -> Iterator[tuple[LinkKey, Claims]]:
        counted = whole.identifiers(self._overused_keys)
        for link in whole.links:
            keys = [key for key in link.snapshot.identifier_keys if key in counted]
            claims: Claims = {
                (_IDENTIFIER, name_in(key)): key for key in keys if key.startswith(EXCLUSIVE)
            }
            if link.snapshot.person.role == PASSENGER:
                seat = _SEAT, whole.identity, link.key.order_id
                claims |= {(*seat, name_in(key)): key for key in keys if key.startswith(ACCOUNT)}
                claims |= {(*seat, at): letter for at, letter in _accented(link)}
            yield link.key, claims

    def _apply_decisions(self, decided: Mapping[LinkKey, OrderLink]) -> None:
        for number, sides in enumerate(self.parted):
            for side, keys in enumerate(sides):
                for key in keys:
                    self._claims[key][_DECISION, number] = side
        for made in sorted(self.decisions, key=lambda made: made.kept_in_doubt):
            a, b = self._people.root(made.a), self._people.root(made.b)
            if made.same and a != b and not self._beyond_an_operator(a, b):
                self._merge(a, b)
                if decided[made.a].snapshot.identity == decided[made.b].snapshot.identity:
                    self.joins.append(Join(*made.pair, rules.rule_of(made).name))

    def _beyond_an_operator(self, a: LinkKey, b: LinkKey) -> bool:
        """Say whether they differ in a PESEL or a decision, which "same" does not override."""
        fewer, more = sorted((self._claims[a], self._claims[b]), key=len)
        return any(
            more.get(question, answer) != answer
            for question, answer in fewer.items()
            if question[0] in (_DECISION, _IDENTIFIER)
        )

    def _divide(self, whole: Spelling) -> tuple[Spelling, ...]:
        """Put its links together by the strongest edges first, and at last by none."""
        links = sorted(whole.links, key=lambda link: link.key)
        counted = whole.identifiers(self._overused_keys)

        def holdings(kind: str) -> Iterator[tuple[LinkKey, str]]:
            for link in links:
                for key in link.snapshot.identifier_keys:
                    if key.startswith(kind) and key in counted:
                        yield link.key, key

        self._join_holders(holdings(EXCLUSIVE), rules.SAME_IDENTIFIER)
        # Twins whose names differ only in an accent are known by it on their other orders too.
        letters = {letter for link in links for letter in _accented(link)}
        accented = len(dict(letters)) < len(letters)
        units = [self._unit(own, counted, accented=accented) for own in self._by_person(links)]
        self._join_holders(holdings(ACCOUNT), rules.SAME_LDE_ID)
        self._join_holders(holdings(PERSONAL), rules.SAME_DOCUMENT)
        self._join_holders((unit.key, key) for unit in units for key in unit.support)
        if self._on_a_default_date(whole.identity):
            self._claim_homes(whole.identity, units)
        self._join_holders((unit.key, "") for unit in units)
        people: dict[LinkKey, list[_Unit]] = defaultdict(list)
        for unit in units:
            people[self._people.root(unit.key)].append(unit)
        if len(people) == 1:
            return (whole,)
        self._find_ties(people)
        misplaced = self._misplaced.get(whole.identity, _NONE)
        return tuple(Spelling(whole.identity, own, misplaced) for own in self._by_person(links))

    def _by_person(self, links: Iterable[OrderLink]) -> Collection[list[OrderLink]]:
        people = defaultdict(list)
        for link in links:
            people[self._people.root(link.key)].append(link)
        return people.values()

    def _unit(self, links: list[OrderLink], counted: Set[str], *, accented: bool) -> _Unit:
        key = links[0].key
        support = set[str]().union(*(support_on(link, self._overused_keys) for link in links))
        support.update(
            key for link in links for key in link.snapshot.identifier_keys if key in counted
        )
        if accented:
            support.update(f"with:name {_accented_name(link)}" for link in links)
        return _Unit(key, links, dict(self._claims[self._people.root(key)]), support)

    def _join_holders(
        self, holdings: Iterable[tuple[LinkKey, str]], rule: Rule | None = None
    ) -> None:
        """Join the holders of each value, the rarest first, where nothing conflicts."""
        holders_of = defaultdict(list)
        for key, value in holdings:
            holders_of[value].append(key)
        for value in sorted(holders_of, key=lambda value: (len(holders_of[value]), value)):
            people: list[LinkKey] = []
            for key in holders_of[value]:
                joined = any(self._try_to_join(person, key, rule) for person in people)
                if not joined and len(people) < MOST_NAMESAKES:
                    people.append(key)

    def _try_to_join(self, a: LinkKey, b: LinkKey, rule: Rule | None) -> bool:
        root_a, root_b = self._people.root(a), self._people.root(b)
        if root_a != root_b:
            if conflicting(self._claims[root_a], self._claims[root_b]):
                return False
            self._merge(root_a, root_b)
            if rule:
                self.joins.append(Join(*ordered(a, b), rule.name))
        return True

    def _merge(self, a: LinkKey, b: LinkKey) -> None:
        fewer, more = sorted((self._claims[a], self._claims.pop(b)), key=len)
        more.update(fewer)
        self._claims[a] = more
        self._people.join(a, [b])

    def _claim_homes(self, identity: Identity, units: Sequence[_Unit]) -> None:
        """Let each household with a phone and an address of its own be a person of its own."""
        households: dict[LinkKey, list[_Unit]] = defaultdict(list)
        for unit in units:
            households[self._people.root(unit.key)].append(unit)
        for root, own in households.items():
            if has_a_home(set[str]().union(*(unit.support for unit in own)), _NONE):
                for claims in (self._claims[root], *(unit.claims for unit in own)):
                    claims[_HOME, identity] = own[0].key

    def _find_ties(self, people: Mapping[LinkKey, list[_Unit]]) -> None:
        rivals = [
            (root, units[0].key, set[str]().union(*(unit.support for unit in units)))
            for root, units in list(people.items())[:MOST_NAMESAKES]
        ]
        for root, units in people.items():
            found: dict[LinkKey, Tie] = {}
            for rival_root, rival, support in rivals if len(units) > 1 else ():
                if rival_root != root:
                    for tie in _ties_with(units, rival, self._claims[rival_root], support):
                        found.setdefault(tie.link, tie)
            self.ties += found.values()


def _ties_with(
    units: Sequence[_Unit], rival: LinkKey, claims: Claims, rivals_support: Set[str]
) -> Iterator[Tie]:
    """Find the units of one person that nothing binds to that person rather than to the rival."""
    firm = {unit.key: unit for unit in units if conflicting(unit.claims, claims)}
    if not firm:
        return
    partner, own_support = min(firm), set[str]().union(*(unit.support for unit in firm.values()))
    bound = Partition[LinkKey | str]()
    bound.join(partner, firm)
    for unit in units:
        shared_with_rival = unit.support & rivals_support
        telling = unit.support - shared_with_rival
        # With the rival's phone and this person's e-mail, only an identifier can decide.
        if not shared_with_rival <= own_support:
            telling = {key for key in telling if key.startswith(NAMING)}
        bound.join(unit.key, telling)
    for unit in units:
        if bound.root(unit.key) != bound.root(partner):
            yield Tie(unit.key, partner, rival)


def _accented(link: OrderLink) -> Iterator[tuple[int, str]]:
    """Yield the accented Latin letters of a first name: twins Hùng and Hưng differ only there."""
    for at, letter in enumerate(_accented_name(link)):
        if not letter.isascii() and unicodedata.normalize("NFD", letter)[0].isascii():
            yield at, letter


def _accented_name(link: OrderLink) -> str:
    name = link.snapshot.person.first_name or ""
    return "" if name.isascii() else unicodedata.normalize("NFC", " ".join(name.lower().split()))
