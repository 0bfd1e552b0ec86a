"""What happened to customers, by keys and rules, without personal data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from dedup.domain.lifecycle.customer_ids import Assignment
from dedup.domain.matching import rules
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.decisions import Docket, partings
from dedup.domain.model.links import Departure, OrderLink
from dedup.domain.model.orders import LinkKey

Kind: TypeAlias = Literal["merged", "split", "split_off", "detached", "deleted", "renumbered"]


class Event(NamedTuple):
    at: datetime
    kind: Kind
    customer_id: int
    # The customers that were merged into it, the other side of a split, or its id until now.
    other_ids: tuple[int, ...]
    links: tuple[LinkKey, ...]
    rules: tuple[str, ...]


def merges(assignments: Iterable[Assignment], now: datetime) -> Iterator[Event]:
    """Yield an event for each group that joins new links or former customers."""
    for group, customer_id, _ in assignments:
        if len(group.links) == 1:
            continue
        # A new link is an origin of its own.
        origin = {link.key: link.customer_id or link.key for link in group.links}
        origins = set(origin.values())
        if len(origins) == 1:
            continue
        used = {join.rule for join in group.joins if origin[join.a] != origin[join.b]}
        spelt = {(link.snapshot.identity, origin[link.key]) for link in group.links}
        if len(spelt) > len({identity for identity, _ in spelt}) or not used:
            used.add(rules.SAME_KEY_FIELDS.name)
        former = sorted(
            [source for source in origins if isinstance(source, int) and source != customer_id]
        )
        arrived = sorted([source for source in origins if not isinstance(source, int)])
        yield Event(now, "merged", customer_id, tuple(former), tuple(arrived), tuple(sorted(used)))


def splits(
    assignments: Sequence[Assignment],
    surviving_links: Mapping[int, OrderLink],
    docket: Docket,
    matcher: Matcher,
    now: datetime,
) -> Iterator[Event]:
    for group, customer_id, retired in assignments if surviving_links else ():
        carried_on = {None, customer_id, *(old.id for old in retired)}
        parted: dict[int, list[OrderLink]] = defaultdict(list)
        for link in group.links:
            if link.customer_id not in carried_on and link.customer_id:
                parted[link.customer_id].append(link)
        for former, links in sorted(parted.items()):
            keys = tuple(sorted(link.key for link in links))
            if _decided_apart(group.links, surviving_links[former], assignments, docket):
                rule = rules.OPERATOR_DIFFERENT
            else:
                a, b = (
                    Spelling(link.snapshot.identity, [link])
                    for link in (min(links), surviving_links[former])
                )
                rule = matcher.judge(a, b, frozenset())
            # By themselves they still match: the support is an agency's, or a conflict parts them.
            name = rule.name if rule.verdict is rules.Verdict.DIFFERENT else "no_longer_joined"
            yield Event(now, "split", former, (customer_id,), keys, (name,))
            yield Event(now, "split_off", customer_id, (former,), keys, (name,))


def _decided_apart(
    links: Iterable[OrderLink],
    heir: OrderLink,
    assignments: Iterable[Assignment],
    docket: Docket,
) -> bool:
    """Whether a decision stands between these links and the group that the heir is in."""
    keys = {link.key for link in links}
    others = {
        key
        for _, left, right in partings(docket.standing(), docket.members())
        for own, other in ((left, right), (right, left))
        if not keys.isdisjoint(own)
        for key in other
    }
    groups = ({link.key for link in assigned.group.links} for assigned in assignments)
    return bool(others) and any(
        heir.key in group and not others.isdisjoint(group) for group in groups
    )


def departures(
    departed: Iterable[Departure], surviving_links: Mapping[int, OrderLink], now: datetime
) -> Iterator[Event]:
    of_customer: dict[int, list[Departure]] = defaultdict(list)
    for departure in departed:
        of_customer[departure.link.customer_id or 0].append(departure)
    for customer_id, own in sorted(of_customer.items()):
        keys = tuple(sorted(departure.link.key for departure in own))
        causes = tuple(sorted({departure.cause for departure in own}))
        kind: Kind = "detached" if customer_id in surviving_links else "deleted"
        yield Event(now, kind, customer_id, (), keys, causes)
