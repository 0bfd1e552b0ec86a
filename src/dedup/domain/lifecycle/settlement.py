"""Regroups one part of the store, and says what is to be written. It reads and writes nothing.

A live change, a large load, `rebuild` and `check` all call `settle`. They differ only in how they
find their parts, and in what they do with the delta.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from datetime import datetime
from functools import partial
from itertools import count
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
from dedup.domain.matching.grouping import Grouping, group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, Docket
from dedup.domain.model.links import Identity, Join, OrderLink, age_of
from dedup.domain.model.orders import LinkKey


class Part(NamedTuple):
    """Links from which no match leads further, with their customers and decisions.

    It is the unit of consistency: grouping it alone gives what grouping the whole store would.
    """

    # The links as they are after the changes.
    links: Collection[OrderLink]
    changes: LinkChanges
    # The match keys of at least each identity that could match another.
    keys: Mapping[Identity, Set[str]]
    # These three are as they are stored.
    customers: Mapping[int, Customer]
    docket: Docket
    # At least those that point at a link which has left.
    retired: Collection[RetiredId]
    # Only the whole store can tell which keys these are.
    overused_keys: Set[str]

    def group(self, matcher: Matcher, added: Collection[Decision] = ()) -> Grouping:
        """Group the links under the part's decisions, and any that are `added`."""
        decisions, members = [*self.docket.decisions, *added], self.docket.members()
        return group_links(self.links, decisions, matcher, self.overused_keys, members, self.keys)


@attrs.frozen
class Delta:
    """All that must be written to bring one part up to date."""

    # The links to insert, as (customer id, link) pairs, and the stored ones to remove.
    links: list[tuple[int, OrderLink]]
    outdated_links: list[LinkKey]
    # The new customer of each stored link that gets another.
    moved: dict[LinkKey, int]
    # The profiles to write, and the stored ones that they replace or that have no link left.
    profiles: list[Customer]
    outdated_profiles: list[Customer]
    # The oldest link of each customer who has been given a new id, in the order of those ids.
    founders: list[OrderLink]
    # The redirects to add, and those to remove because their link has left.
    retired: list[RetiredId]
    dropped_redirects: list[RetiredId]
    events: list[Event]
    notices: list[Notice]
    # The part's decisions as they are to be, and as they are stored.
    docket: Docket
    stored_docket: Docket
    # The part's possible duplicates. They replace those that its `stored_links` have.
    suggestions: Sequence[Join]
    stored_links: list[LinkKey]
    # Every id that the part's links had or now have.
    customer_ids: set[int]
    # The orders on which a stored link's customer id, or a retired id, changed.
    orders_to_resend: set[str]


def settle(
    part: Part,
    matcher: Matcher,
    policy: MergeIds,
    now: datetime,
    next_id: int,
    next_decision: int = 0,
) -> Delta:
    """Group a part's links, give the groups their ids, and compare that with what is stored.

    New ids count up from `next_id`, the oldest customer first. If the changes `keep_groups`, the
    decisions that this takes are numbered from `next_decision`.
    """
    changes = part.changes
    docket = follow_links(part.docket, changes, part.links, matcher)
    grouped = partial(part._replace(docket=docket).group, matcher)
    grouping, kept = (
        keep_grouping(grouped, part.customers, next_decision, now)
        if changes.keep_groups
        else (grouped(), [])
    )
    surviving = surviving_links_of(grouping.groups, changes.edited, changes.departed)
    assignments = assign_ids(grouping.groups, surviving, count(next_id), policy)
    arrivals = {link.key for link in changes.arrived}
    links, moved, orders = [], {}, set()
    for group, customer_id, _ in assignments:
        for link in group.links:
            if link.key in arrivals:
                links.append((customer_id, link))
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
        *history.merges(assignments, now),
    ]
    written = [customer.id for customer in profiles]
    outdated_links = [link.key for link in changes.outdated()]
    return Delta(
        links=links,
        outdated_links=outdated_links,
        moved=moved,
        profiles=profiles,
        outdated_profiles=outdated_profiles,
        founders=[
            min(group.links, key=age_of) for group, number, _ in assignments if number >= next_id
        ],
        retired=retired,
        dropped_redirects=stranded,
        events=events,
        notices=list(notices_of(part.customers.keys(), written, assignments, events)),
        docket=docket | Docket(kept) if kept else docket,
        stored_docket=part.docket,
        suggestions=grouping.suggestions,
        stored_links=outdated_links + [it.key for it in part.links if it.key not in arrivals],
        customer_ids={*part.customers, *written},
        orders_to_resend=orders,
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
