"""Decisions that keep other people's grouping as it was before an erasure.

A join or a separation may have rested on the erased person's data. It is recorded as a decision,
so that a rebuild gives the same customers without that data.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import combinations, count
from typing import Final
from zlib import crc32

import attrs

from dedup.domain.matching.grouping import Group, Grouping
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import (
    ON_SKIPPED,
    RESEATED,
    UNDONE,
    Action,
    Decision,
    contradiction,
    ordered,
)
from dedup.domain.model.links import (
    BECAME_ANOTHER_PERSON,
    LEFT_ORDER,
    LOST_KEY_FIELD,
    OrderLink,
    age_of,
)
from dedup.domain.model.orders import LinkKey

# Stands in a kept decision for the operator.
ERASURE: Final = "erasure"
_MAY_RETURN = (LEFT_ORDER, BECAME_ANOTHER_PERSON, LOST_KEY_FIELD)
# A kept attachment does not follow its people to other seats, so it has no use for their tags.
_NO_TAGS = "0000 0000"


def keep_grouping(
    group: Callable[[Collection[Decision]], Grouping],
    before: Mapping[int, Customer],
    first_number: int,
    now: datetime,
) -> tuple[Grouping, list[Decision]]:
    """Add decisions until each link is grouped as before. `group` groups with the added ones."""
    kept: dict[tuple[LinkKey, LinkKey], Decision] = {}
    numbers = count(first_number)
    while True:
        grouping, known = group(kept.values()), len(kept)
        for action, a, b, in_doubt in _differences(grouping.groups, before):
            if (pair := ordered(a.key, b.key)) not in kept:
                tags = _tags_of(a, b, in_doubt)
                kept[pair] = Decision(next(numbers), action, *pair, ERASURE, now, kept_for=tags)
        if len(kept) == known:
            return grouping, list(kept.values())


def kept_attachment(
    number: int, seat: LinkKey, link: LinkKey, now: datetime, *, attached: bool
) -> Decision:
    """Make the decision that a skipped person stays with a link's customer, or away from them."""
    action: Action = "attach" if attached else "unattach"
    return Decision(number, action, *ordered(seat, link), ERASURE, now, kept_for=_NO_TAGS)


def orders_awaited(decisions: Iterable[Decision]) -> set[str]:
    """Name the orders of the kept decisions that have lapsed, and that `reseated` may revive."""
    waiting = (made for made in decisions if made.kept_for and made.lapsed in _MAY_RETURN)
    return {key.order_id for made in waiting for key in made.pair}


def reseated(
    decisions: Collection[Decision], links: Iterable[OrderLink], replaced: Iterable[OrderLink]
) -> list[Decision]:
    """Let kept decisions follow their people when an order is renumbered, or sold again.

    `replaced` has the earlier versions of corrected links, whose key fields may have changed.
    """
    result = {decision.key: decision for decision in decisions}
    kept = [made for made in decisions if made.kept_for and made.action not in ON_SKIPPED]
    kept.sort(key=_key_of)
    on_order: dict[str, dict[LinkKey, OrderLink]] = defaultdict(dict)
    for link in links if kept else ():
        on_order[link.key.order_id][link.key] = link
    tag_before = {link.key: _tag_of(link) for link in replaced} if kept else {}
    settled = {decision.number for decision in kept if decision.lapsed in (None, UNDONE)}
    for decision in kept:
        if decision.lapsed and (decision.lapsed not in _MAY_RETURN or decision.number in settled):
            continue
        a, b = (
            _holder(key, tag, on_order[key.order_id], corrected=tag_before.get(key) == tag)
            for key, tag in zip(decision.pair, decision.kept_for.split(), strict=False)
        )
        if a and b and a is not b:
            (low, high), tags = ordered(a.key, b.key), _tags_of(a, b, decision.kept_in_doubt)
            moved = attrs.evolve(decision, a=low, b=high, kept_for=tags, lapsed=None)
            others = [d for d in result.values() if not d.lapsed and d.number != decision.number]
            if moved != decision and not contradiction([moved], others):
                result[decision.key] = attrs.evolve(decision, lapsed=RESEATED)
                result[moved.key] = moved
                settled.add(decision.number)
        elif not decision.lapsed and any(
            key in on_order[key.order_id] and not holder
            for key, holder in zip(decision.pair, (a, b), strict=True)
        ):
            result[decision.key] = attrs.evolve(decision, lapsed=LEFT_ORDER)
    return list(result.values())


def _holder(
    key: LinkKey, tag: str, links: Mapping[LinkKey, OrderLink], *, corrected: bool
) -> OrderLink | None:
    """Find a decision's person on their order. `corrected` says that they kept their seat."""
    seated = links.get(key)
    if seated and (corrected or _tag_of(seated) == tag):
        return seated
    return min((link for link in links.values() if _tag_of(link) == tag), key=_key_of, default=None)


def _differences(
    groups: Collection[Group], before: Mapping[int, Customer]
) -> Iterator[tuple[Action, OrderLink, OrderLink, bool]]:
    """Yield the decisions that undo each change, and whether the join was in doubt."""
    group_of = {link.key: id(group) for group in groups for link in group.links}
    parts: dict[int, list[OrderLink]] = defaultdict(list)
    for group in groups:
        oldest: dict[int, OrderLink] = {}
        for link in sorted(group.links, key=age_of) if len(group.links) > 1 else group.links:
            if link.customer_id:
                oldest.setdefault(link.customer_id, link)
        for customer_id, link in oldest.items():
            parts[customer_id].append(link)
        for a, b in combinations(oldest.values(), 2):
            yield "different", a, b, False
        # A join that was certain must not come up for review.
        if group.doubts and len(oldest) == 1 and not before[min(oldest)].doubts:
            link_at = {link.key: link for link in group.links}
            for doubt in group.doubts:
                yield "same", link_at[doubt.a], link_at[doubt.b], False
    for customer_id, part in parts.items():
        first, *others = sorted(part, key=age_of)
        for other in others:
            doubts = before[customer_id].doubts
            yield "same", first, other, any(group_of.get(d.a) != group_of.get(d.b) for d in doubts)


def _tags_of(a: OrderLink, b: OrderLink, in_doubt: bool) -> str:
    return " ".join(map(_tag_of, sorted((a, b), key=_key_of))) + " ?" * in_doubt


def _tag_of(link: OrderLink) -> str:
    """Sixteen bits of the key fields: enough to tell an order's people apart, and no more."""
    return f"{crc32('|'.join(link.snapshot.identity).encode()) & 0xFFFF:04x}"


def _key_of(item: OrderLink | Decision) -> tuple[object, ...]:
    return item.key
