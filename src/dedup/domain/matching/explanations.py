"""Says why two links are, or are not, one customer."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import combinations, product

import attrs

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level, Likeness
from dedup.domain.matching import rules
from dedup.domain.matching.grouping import Group, conflict_between
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import Verdict
from dedup.domain.matching.spellings import LDE, Spelling, by_identity
from dedup.domain.model.decisions import Decision, ordered
from dedup.domain.model.links import ADDRESS, EMAIL, PHONE, Join, OrderLink, contacts_of_kind
from dedup.domain.model.orders import LinkKey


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


def explain(
    keys: tuple[LinkKey, LinkKey],
    groups: Sequence[Group],
    decisions: Collection[Decision],
    matcher: Matcher,
    overused_keys: Set[str],
) -> Explanation:
    placed = {link.key: (link, group) for group in groups for link in group.links}
    (a, group_a), (b, group_b) = placed[keys[0]], placed[keys[1]]
    left, right = _spelling(a, group_a), _spelling(b, group_b)
    if left.identity == right.identity:
        # Pooled, each would seem to share everything with the other.
        left, right = Spelling(left.identity, [a]), Spelling(right.identity, [b])
    standing = [decision for decision in decisions if not decision.lapsed]
    decided = {one.same for one in standing if one.pair == ordered(*keys)}
    if decided:
        rule = rules.OPERATOR_SAME if True in decided else rules.OPERATOR_DIFFERENT
    else:
        rule = matcher.judge(left, right, overused_keys)
    fields = matcher.comparer.compare(left.identity, right.identity)
    together, match = group_a is group_b, rule.verdict is not Verdict.DIFFERENT
    return Explanation(
        *keys,
        same_customer=together,
        verdict=rule.verdict,
        rule=rule.name,
        reason=rule.sentence,
        evidence=(*_key_fields(a, b, fields), *_support(left, right, overused_keys)),
        path=_path(keys, group_a) if together and not match else (),
        kept_apart_by=(
            _conflict(group_a, group_b, standing, matcher, overused_keys)
            if match and not together
            else None
        ),
    )


def _spelling(link: OrderLink, group: Group) -> Spelling:
    return Spelling(link.snapshot.identity, by_identity(group.links)[link.snapshot.identity])


def _key_fields(a: OrderLink, b: OrderLink, fields: Comparison) -> Iterator[Evidence]:
    for field in ("first_name", "last_name", "gender", "birth_date"):
        found: Likeness = getattr(fields, field)
        if fields.swapped and field.endswith("name"):
            found = Likeness(Level.NEAR, "in the other name's field")
        left, right = (str(getattr(link.snapshot.person, field)) for link in (a, b))
        yield Evidence(field, found.level, found.how, left, right)


def _support(a: Spelling, b: Spelling, overused_keys: Set[str]) -> Iterator[Evidence]:
    def held(spelling: Spelling) -> tuple[str, ...]:
        accounts = (LDE + one for one in spelling.lde_ids(frozenset()))
        return tuple(sorted((*spelling.contacts(), *accounts)))

    for field, kind in (("email", EMAIL), ("phone", PHONE), ("address", ADDRESS), ("lde_id", LDE)):
        left, right = contacts_of_kind(kind, held(a)), contacts_of_kind(kind, held(b))
        shared = {kind + one for one in left if one in right}
        if shared:
            found = like.OVERUSED if shared <= overused_keys else like.EQUAL
        else:
            found = like.UNLIKE if left and right else like.ABSENT
        yield Evidence(field, found.level, found.how, "; ".join(left), "; ".join(right))
    if a.identity == b.identity:
        return
    if orders := ", ".join(sorted(a.orders() & b.orders())):
        seated = not a.seats().isdisjoint(b.seats())
        level, how = (Level.DIFFERENT, "two passengers") if seated else (Level.SAME, "two roles")
        yield Evidence("order", level, how, orders, orders)
    elif a.shares_a_companion(b):
        yield Evidence("companion", Level.SAME, "travelled with the same person", "", "")


def _path(keys: tuple[LinkKey, LinkKey], group: Group) -> tuple[Join, ...]:
    identity = {link.key: link.snapshot.identity for link in group.links}
    steps = {(join.a, join.b): join.rule for join in group.joins}
    ends = sorted({*keys, *(key for pair in steps for key in pair)})
    for a, b in combinations(ends, 2):
        if identity[a] == identity[b]:
            steps.setdefault((a, b), rules.SAME_KEY_FIELDS.name)
    paths: dict[LinkKey, tuple[Join, ...]] = {keys[0]: ()}
    waiting = deque([keys[0]])
    while waiting:
        here = waiting.popleft()
        for there in ends:
            if there not in paths and (rule := steps.get(ordered(here, there))):
                paths[there] = (*paths[here], Join(here, there, rule))
                waiting.append(there)
    return paths[keys[1]]


def _conflict(
    a: Group, b: Group, decisions: Collection[Decision], matcher: Matcher, overused_keys: Set[str]
) -> Join | None:
    keys_a, keys_b = ({link.key for link in group.links} for group in (a, b))
    for one in decisions:
        if not one.same and {*one.pair} & keys_a and {*one.pair} & keys_b:
            return Join(*one.pair, rules.OPERATOR_DIFFERENT.name)
    spellings = ([Spelling(*one) for one in sorted(by_identity(g.links).items())] for g in (a, b))
    for left, right in product(*spellings):
        if conflict := conflict_between(left, right, matcher, overused_keys):
            return Join(left.key, right.key, conflict.name)
    return None
