"""Regroups one part of the store, and says what is to be written. It reads and writes nothing.

A live change, a large load, `rebuild` and `check` all call `settle`. They differ only in how they
find their parts, and in what they do with the delta.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from typing import NamedTuple

import attrs

from dedup.domain.lifecycle import history
from dedup.domain.lifecycle.customer_ids import (
    Assignment,
    MergeIds,
    RetiredId,
    assign_ids,
    surviving_links_of,
)
from dedup.domain.lifecycle.feed import Notice, notices_of
from dedup.domain.lifecycle.following import follow_links
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.kept_decisions import keep_grouping
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.grouping import Grouping, group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, Docket
from dedup.domain.model.links import Join, OrderLink
from dedup.domain.model.orders import LinkKey


class Part(NamedTuple):
    """Links from which no match leads further, with their customers and decisions.

    It is the unit of consistency: grouping it alone gives what grouping the whole store would.
    """

    # The links as they are after the changes, indexed by their match keys.
    blocks: Blocks
    changes: LinkChanges
    # These three are as they are stored.
    customers: Mapping[int, Customer]
    docket: Docket
    # At least those that point at a link which has left.
    retired: Collection[RetiredId]
    # Only the whole store can tell which keys these are.
    overused_keys: Set[str]


@attrs.frozen
class Delta:
    """What must be written to bring one part up to date."""

    assignments: list[Assignment]
    # The customer of each link that has arrived, and of each other link that gets another.
    arrived: dict[LinkKey, int]
    moved: dict[LinkKey, int]
    # The profiles to write, and the stored ones that they replace or that have no link left.
    profiles: list[Customer]
    outdated_profiles: list[Customer]
    # The redirects to add, and those to remove because their link has left.
    retired: list[RetiredId]
    stranded: list[RetiredId]
    events: list[Event]
    notices: list[Notice]
    # The part's decisions and possible duplicates, as they are to be.
    docket: Docket
    suggestions: Sequence[Join]
    # The orders on which a stored link's customer id, or a retired id, changed.
    orders: set[str]


def settle(
    part: Part,
    matcher: Matcher,
    policy: MergeIds,
    now: datetime,
    unused_ids: Iterator[int],
    next_decision: int = 0,
) -> Delta:
    """Group a part's links, give the groups their ids, and compare that with what is stored.

    If the changes `keep_groups`, the decisions that this takes are numbered from `next_decision`.
    """
    changes = part.changes
    docket = follow_links(part.docket, changes, part.blocks.links, matcher)

    def grouped(added: Collection[Decision] = ()) -> Grouping:
        blocks = Blocks(part.blocks.links, matcher.keys) if added else part.blocks
        decisions = [*docket.decisions, *added]
        return group_links(blocks, decisions, matcher, part.overused_keys, docket.members())

    grouping, kept = (
        keep_grouping(grouped, part.customers, next_decision, now)
        if changes.keep_groups
        else (grouped(), [])
    )
    surviving = surviving_links_of(grouping.groups, changes.edited, changes.departed)
    assignments = assign_ids(grouping.groups, surviving, unused_ids, policy)
    arrivals = {link.key for link in changes.arrived}
    arrived, moved, orders = {}, {}, set()
    for group, customer_id, _ in assignments:
        for link in group.links:
            if link.key in arrivals:
                arrived[link.key] = customer_id
            elif link.customer_id != customer_id:
                moved[link.key] = customer_id
            if link.customer_id not in (None, customer_id):
                orders.add(link.key.order_id)
    profiles, outdated_profiles = _profiles(assignments, part.customers)
    # Analytics holds each seat's age band.
    born = {old.id: old.birth_date for old in outdated_profiles}
    redated = (new for new in profiles if born.get(new.id, new.birth_date) != new.birth_date)
    orders.update(key.order_id for customer in redated for key in customer.links)
    retired, stranded = _redirects(assignments, changes, surviving, part.retired)
    orders.update(old.link.order_id for old in (*retired, *stranded))
    events = [
        *history.departures(changes.departed, surviving, now),
        *history.splits(assignments, surviving, docket, matcher, now),
        *(history.merges if surviving else history.first_merges)(assignments, now),
    ]
    written = [customer.id for customer in profiles]
    notices = list(notices_of(part.customers.keys(), written, assignments, changes.departed))
    return Delta(
        assignments,
        arrived,
        moved,
        profiles,
        outdated_profiles,
        retired,
        stranded,
        events,
        notices,
        docket | Docket(kept) if kept else docket,
        grouping.suggestions,
        orders,
    )


def _profiles(
    assignments: Iterable[Assignment], before: Mapping[int, Customer]
) -> tuple[list[Customer], list[Customer]]:
    """Return the profiles that differ from the stored ones, and the stored ones that must go."""
    profiles, outdated = [], dict(before)
    for customer in map(Assignment.customer, assignments):
        if customer.id in outdated and outdated[customer.id] == customer:
            del outdated[customer.id]
        else:
            profiles.append(customer)
    return profiles, list(outdated.values())


def _redirects(
    assignments: Iterable[Assignment],
    changes: LinkChanges,
    surviving: Mapping[int, OrderLink],
    stored: Iterable[RetiredId],
) -> tuple[list[RetiredId], list[RetiredId]]:
    """Retire ids, and move or drop those whose link has left."""
    left = {departure.link.key: departure.link for departure in changes.departed}
    stranded = [old for old in stored if old.link in left]
    retired = [old for assignment in assignments for old in assignment.retired]
    for old in stranded:
        if successor := surviving.get(left[old.link].customer_id or 0):
            retired.append(RetiredId(old.id, successor.key))
    return retired, stranded
