"""Works out all that a new grouping changes: ids, profiles, redirects, history and the feed."""

from collections.abc import Collection, Iterable, Iterator, Mapping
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
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.grouping import Grouping
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Docket
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey


class Before(NamedTuple):
    """What the store holds about the links that were regrouped."""

    customers: Mapping[int, Customer]
    docket: Docket
    # At least those that point at a link which has left.
    retired: Collection[RetiredId]


@attrs.frozen
class Settlement:
    """What is to be written."""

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
    # The orders on which a stored link's customer id, or a retired id, changed.
    orders: set[str]


def settle(
    grouping: Grouping,
    changes: LinkChanges,
    before: Before,
    *,
    unused_ids: Iterator[int],
    policy: MergeIds,
    matcher: Matcher,
    now: datetime,
) -> Settlement:
    """Give the groups their ids, and compare the result with what was there before."""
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
    profiles, outdated_profiles = _profiles(assignments, before.customers)
    retired, stranded = _redirects(assignments, changes, surviving, before.retired)
    orders.update(old.link.order_id for old in (*retired, *stranded))
    events = [
        *history.departures(changes.departed, surviving, now),
        *history.splits(assignments, surviving, before.docket, matcher, now),
        *(history.merges if surviving else history.first_merges)(assignments, now),
    ]
    written = [customer.id for customer in profiles]
    notices = list(notices_of(before.customers.keys(), written, assignments, changes.departed))
    return Settlement(
        assignments,
        arrived,
        moved,
        profiles,
        outdated_profiles,
        retired,
        stranded,
        events,
        notices,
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
