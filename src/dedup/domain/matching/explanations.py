"""Says why two links are, or are not, one customer."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence, Set
from itertools import product

import attrs

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.matching import rules
from dedup.domain.matching.blocking import Blocks, finds_candidates, is_sieved, worth_comparing
from dedup.domain.matching.clusters import conflict_between
from dedup.domain.matching.facts import MatchContext
from dedup.domain.matching.grouping import Group
from dedup.domain.matching.identifiers import Misplaced, two_of
from dedup.domain.matching.judging import deciding_line
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.pair_search import misplaced_in
from dedup.domain.matching.rules import Verdict
from dedup.domain.matching.spellings import Spelling, by_identity
from dedup.domain.matching.trust import NEW_YEARS_DAY
from dedup.domain.model.decisions import Docket, ordered, partings
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, HIDDEN, LDE, SHARED, name_in
from dedup.domain.model.links import ADDRESS, EMAIL, PHONE, Join, OrderLink
from dedup.domain.model.orders import LinkKey

_BY_POLICY = {
    "accept": " The store's policy accepts this rule's merges.",
    "suggest": " The store's policy lets this rule only suggest.",
}


@attrs.frozen
class Evidence:
    field: str
    level: Level
    how: str
    left: str
    right: str


@attrs.frozen
class Explanation:
    a: LinkKey
    b: LinkKey
    same_customer: bool
    verdict: Verdict
    rule: str
    reason: str
    evidence: tuple[Evidence, ...]
    # For links that do not match each other, but are joined through others.
    path: tuple[Join, ...] = ()
    # For links that match, but whose customers hold a conflict.
    kept_apart_by: Join | None = None
    # The line of the rules' table that fits them, in words. It is empty for a decision.
    condition: str = ""


def explain(
    keys: tuple[LinkKey, LinkKey],
    groups: Sequence[Group],
    docket: Docket,
    matcher: Matcher,
    overused_keys: Set[str],
) -> Explanation:
    """Judge two links as grouping did, and say what else joined or parted their customers."""
    placed = {link.key: (link, group) for group in groups for link in group.links}
    (a, group_a), (b, group_b) = placed[keys[0]], placed[keys[1]]
    links = [link for link, _ in placed.values()]
    misplaced = misplaced_in(Blocks(links, matcher.keys.of_each(links)), matcher, overused_keys)
    left, right = _spelling(a, group_a.links, misplaced), _spelling(b, group_b.links, misplaced)
    if left.identity == right.identity:
        # Pooled, each would seem to share everything with the other.
        left, right = _spelling(a, [a], misplaced), _spelling(b, [b], misplaced)
    decided = [made for made in docket.standing() if made.pair == ordered(*keys)]
    fields = matcher.comparer.compare(left.identity, right.identity)
    known = matcher.context_of(left, right, fields, overused_keys)
    line = deciding_line(fields, known)
    rule = rules.rule_of(min(decided, key=lambda d: bool(d.kept_for))) if decided else line.rule
    together = group_a is group_b
    match = rule.verdict is not Verdict.DIFFERENT and not matcher.only_suggests(rule)
    if match and not (together or decided or _were_compared(left, right, matcher, overused_keys)):
        rule, match = rules.NEVER_COMPARED, False
    return Explanation(
        *keys,
        same_customer=together,
        verdict=rules.verdict_of(rule) if match else Verdict.DIFFERENT,
        condition=line.condition if rule is line.rule else "",
        rule=rule.name,
        reason=rule.sentence + _BY_POLICY.get(matcher.policies.get(rule.name, "flag"), ""),
        evidence=(
            *_key_fields(a, b, fields, known),
            *_support(left, right, overused_keys),
            *_company(left, right, known),
            *_identifiers(left, right, overused_keys),
        ),
        path=_path(keys, group_a) if together and not match else (),
        kept_apart_by=(
            _two_identifiers(group_a, group_b, misplaced, overused_keys)
            or _conflict(group_a, group_b, docket, matcher, overused_keys)
            or _namesakes(group_a, group_b)
            or Join(*keys, rules.FITS_TWO_PEOPLE.name)
            if match and not together
            else None
        ),
    )


def _spelling(link: OrderLink, among: Sequence[OrderLink], misplaced: Misplaced) -> Spelling:
    identity = link.snapshot.identity
    return Spelling(identity, by_identity(among)[identity], misplaced.get(identity, frozenset()))


def _were_compared(a: Spelling, b: Spelling, matcher: Matcher, overused_keys: Set[str]) -> bool:
    shared = matcher.keys.of(a.identity, a.links) & matcher.keys.of(b.identity, b.links)
    anyway = worth_comparing(a.identity, b.identity)
    return any(
        anyway or not is_sieved(key) for key in shared if finds_candidates(key, overused_keys)
    )


def _key_fields(
    a: OrderLink, b: OrderLink, fields: Comparison, known: MatchContext
) -> Iterator[Evidence]:
    for field in ("first_name", "last_name", "gender", "birth_date"):
        found: Likeness = getattr(fields, field)
        if fields.swapped and field.endswith("name"):
            found = Likeness(Level.NEAR, "in the other name's field")
        elif field == "birth_date" and known.date_suspicion:
            found = found._replace(how=known.date_suspicion.value.how)
        # What was not written was supplied by a PESEL.
        left, right = (
            str(getattr(link.snapshot.person, field) or getattr(link.snapshot.identity, field))
            for link in (a, b)
        )
        yield Evidence(field, found.level, found.how, left, right)


def _support(a: Spelling, b: Spelling, overused_keys: Set[str]) -> Iterator[Evidence]:
    def held(spelling: Spelling) -> tuple[str, ...]:
        return tuple(sorted(spelling.contacts | spelling.identifiers(frozenset())))

    for field, kind in (("email", EMAIL), ("phone", PHONE), ("address", ADDRESS), ("lde_id", LDE)):
        left, right = (
            [key.removeprefix(kind) for key in held(side) if key.startswith(kind)]
            for side in (a, b)
        )
        shared = {kind + value for value in set(left) & set(right)}
        if shared:
            found = like.OVERUSED if shared <= overused_keys else like.EQUAL
        else:
            found = like.UNLIKE if left and right else like.ABSENT
        yield Evidence(field, found.level, found.how, "; ".join(left), "; ".join(right))


def _company(a: Spelling, b: Spelling, known: MatchContext) -> Iterator[Evidence]:
    if a.identity == b.identity:
        return
    if orders := ", ".join(sorted(a.orders & b.orders)):
        seated = not a.seats.isdisjoint(b.seats)
        level, how = (Level.DIFFERENT, "two passengers") if seated else (Level.SAME, "two roles")
        yield Evidence("order", level, how, orders, orders)
    elif known.companions:
        yield Evidence("companion", Level.SAME, "travelled with the same person", "", "")
    elif known.moved_companions:
        yield Evidence("companion", *like.MOVED_ALIKE[:2], "", "")
    elif known.support and not a.shares_a_contact(b, frozenset()) and not known.date_suspicion:
        yield Evidence("email", *like.NAMED_IN_MAILBOX[:2], "", "")


def _identifiers(a: Spelling, b: Spelling, overused_keys: Set[str]) -> Iterator[Evidence]:
    """Compare the further identifiers that either holds. Only accounts are ever shown."""
    held = [
        {key for key in side.identifiers(frozenset()) if not key.startswith(LDE)}
        | {key for key in side.contacts if key.startswith(SHARED)}
        for side in (a, b)
    ]
    for name in sorted({name_in(key) for key in held[0] | held[1]}):
        left, right = ({key for key in keys if name_in(key) == name} for keys in held)
        if shared := left & right:
            found = like.OVERUSED if shared <= overused_keys else like.EQUAL
        else:
            found = like.UNLIKE if left and right else like.ABSENT
        yield Evidence(name, found.level, found.how, _shown(left), _shown(right))


def _shown(keys: Set[str]) -> str:
    values = {key.split(":", 2)[2] if key.startswith(ACCOUNT) else HIDDEN for key in keys}
    return "; ".join(sorted(values))


def _two_identifiers(
    a: Group, b: Group, misplaced: Misplaced, overused_keys: Set[str]
) -> Join | None:
    """Find two links, one in each group, whose exclusive identifiers differ."""

    def holders(group: Group) -> list[tuple[LinkKey, Set[str]]]:
        links = sorted(link for link in group.links if link.snapshot.identifiers)
        return [
            (link.key, _spelling(link, [link], misplaced).identifiers(overused_keys))
            for link in links
        ]

    for (left, left_keys), (right, right_keys) in product(holders(a), holders(b)):
        if two_of(EXCLUSIVE, left_keys, right_keys):
            return Join(left, right, rules.TWO_IDENTIFIERS.name)
    return None


def _path(keys: tuple[LinkKey, LinkKey], group: Group) -> tuple[Join, ...]:
    """Find the shortest chain of joins from one link to the other."""
    identity_of = {link.key: link.snapshot.identity for link in group.links}
    steps: dict[LinkKey, list[Join]] = defaultdict(list)
    for join in group.joins:
        steps[join.a].append(join)
        steps[join.b].append(Join(join.b, join.a, join.rule))
    alike = defaultdict(list)
    for key in sorted({*keys, *steps}):
        alike[identity_of[key]].append(key)
    reached_by: dict[LinkKey, Join | None] = {keys[0]: None}
    waiting = deque([keys[0]])
    while waiting:
        here = waiting.popleft()
        others = alike.pop(identity_of[here], [])
        for step in (
            *steps[here],
            *(Join(here, key, rules.SAME_KEY_FIELDS.name) for key in others),
        ):
            if step.b not in reached_by:
                reached_by[step.b] = step
                waiting.append(step.b)
    path, last = [], reached_by[keys[1]]
    while last:
        path.append(last)
        last = reached_by[last.a]
    return tuple(reversed(path))


def _namesakes(a: Group, b: Group) -> Join | None:
    """Find two links with the same key fields that only their homes or their seats can part."""
    left, right = by_identity(a.links), by_identity(b.links)
    for identity in sorted(left.keys() & right.keys()):
        default = identity.birth_date.endswith(NEW_YEARS_DAY)
        rule = rules.DEFAULT_DATE if default else rules.FELLOW_PASSENGERS
        return Join(min(left[identity]).key, min(right[identity]).key, rule.name)
    return None


def _conflict(
    a: Group, b: Group, docket: Docket, matcher: Matcher, overused_keys: Set[str]
) -> Join | None:
    keys_a, keys_b = ({link.key for link in group.links} for group in (a, b))
    for made, one, other in partings(docket.standing(), docket.members()):
        if (one & keys_a and other & keys_b) or (one & keys_b and other & keys_a):
            return Join(*made.pair, rules.rule_of(made).name)
    spellings = (
        [Spelling(*own) for own in sorted(by_identity(group.links).items())] for group in (a, b)
    )
    for left, right in product(*spellings):
        if conflict := conflict_between(left, right, matcher, overused_keys):
            return Join(left.key, right.key, conflict.name)
    return None
