"""Decisions that keep other people's grouping as it was before an erasure.

A join or a separation may have rested on the erased person's data. It is recorded as a decision,
so that a rebuild gives the same customers without that data.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime
from itertools import combinations, count
from typing import Final

from dedup.domain.matching.grouping import Group, Grouping
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Action, Decision, ordered
from dedup.domain.model.links import OrderLink, age_of
from dedup.domain.model.orders import LinkKey

# Stands in a kept decision for the operator.
ERASURE: Final = "erasure"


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
                why = ERASURE + " ?" * in_doubt
                kept[pair] = Decision(next(numbers), action, *pair, ERASURE, now, kept_for=why)
        if len(kept) == known:
            return grouping, list(kept.values())


def kept_attachment(
    number: int, seat: LinkKey, link: LinkKey, now: datetime, *, attached: bool
) -> Decision:
    """Make the decision that a skipped person stays with a link's customer, or away from them."""
    action: Action = "attach" if attached else "unattach"
    return Decision(number, action, *ordered(seat, link), ERASURE, now, kept_for=ERASURE)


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
