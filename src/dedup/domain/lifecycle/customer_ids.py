"""Which id each group of links gets. No id is ever reused."""

from collections.abc import Collection, Iterator, Sequence, Set
from typing import Literal, NamedTuple, TypeAlias

from dedup.domain.matching.grouping import Group
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Departure, OrderLink, age_of
from dedup.domain.model.orders import LinkKey

MergeIds: TypeAlias = Literal["new", "keep-oldest"]


class RetiredId(NamedTuple):
    """It points at a link, so that it still finds its own person after a wrong merge is split."""

    id: int
    link: LinkKey


class Assignment(NamedTuple):
    group: Group
    customer_id: int
    retired: tuple[RetiredId, ...] = ()

    def customer(self) -> Customer:
        """Make the group's profile."""
        links, _, doubts, rivals, _ = self.group
        return Customer.from_links(self.customer_id, links, doubts, rivals)


def surviving_links_of(
    groups: Sequence[Group], edited: Set[LinkKey], departures: Collection[Departure]
) -> dict[int, OrderLink]:
    """Find, for each former customer, the link that keeps its id: the oldest unchanged one."""
    surviving_links: dict[int, OrderLink] = {}
    for group in groups:
        for link in group.links:
            if link.customer_id is not None:
                best = surviving_links.setdefault(link.customer_id, link)
                if (link.key in edited, age_of(link)) < (best.key in edited, age_of(best)):
                    surviving_links[link.customer_id] = link
    if departures:
        # A rebooking cancels a customer's only order and brings them straight back.
        arrivals = [link for group in groups for link in group.links if link.customer_id is None]
        arrival_with = {link.snapshot.identity: link for link in sorted(arrivals, key=age_of)}
        for left, _ in departures:
            if left.customer_id is not None and left.snapshot.identity in arrival_with:
                surviving_links.setdefault(left.customer_id, arrival_with[left.snapshot.identity])
    return surviving_links


def assign_ids(
    groups: Sequence[Group],
    surviving_links: dict[int, OrderLink],
    unused: Iterator[int],
    policy: MergeIds,
) -> list[Assignment]:
    """Give each group an id: its former one, or the next of `unused`."""
    carried: dict[LinkKey, list[RetiredId]] = {}
    for customer_id, link in surviving_links.items():
        carried.setdefault(link.key, []).append(RetiredId(customer_id, link.key))
    assignments = []
    # So that a lower id is an older customer, whichever way the links were loaded.
    for group in sorted(groups, key=lambda group: min(map(age_of, group.links))):
        former = carried and sorted(
            old for link in group.links for old in carried.get(link.key, ())
        )
        if not former:
            assignments.append(Assignment(group, next(unused)))
        elif policy == "keep-oldest" or all(
            link.customer_id == former[0].id for link in group.links
        ):
            assignments.append(Assignment(group, former[0].id, tuple(former[1:])))
        else:
            assignments.append(Assignment(group, next(unused), tuple(former)))
    return assignments
