"""What an operator sees before deciding: whole customers, and what holds each together."""

from collections.abc import Iterable, Sequence
from datetime import date

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_links
from dedup.application.review.seen import seen_of, standing_on
from dedup.application.stages.neighbourhood import neighbourhood_of
from dedup.domain.lifecycle.sorting import record_groups
from dedup.domain.matching.grouping import Group
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.decisions import Decision
from dedup.domain.model.links import Join, OrderLink
from dedup.domain.model.orders import LinkKey, Person


@attrs.frozen
class RecordGroup:
    """Links with the same key fields and LDE account, and each one's person as written."""

    links: tuple[LinkKey, ...]
    people: tuple[Person, ...]
    gender: str
    birth_date: date


@attrs.frozen
class CaseCustomer:
    """A customer, as it is or as it would be, with the joins that hold it together."""

    record_groups: tuple[RecordGroup, ...]
    joins: tuple[Join, ...]
    doubts: tuple[Join, ...]

    @property
    def links(self) -> tuple[LinkKey, ...]:
        return tuple(key for group in self.record_groups for key in group.links)

    @property
    def joins_and_doubts(self) -> tuple[Join, ...]:
        """The doubts, and then the joins of the other pairs."""
        doubted = {(doubt.a, doubt.b) for doubt in self.doubts}
        return (*self.doubts, *(join for join in self.joins if (join.a, join.b) not in doubted))


@attrs.frozen
class Case:
    """The customers of some links."""

    customers: tuple[CaseCustomer, ...]
    # Other customers, whom one of these records fits just as well.
    rivals: tuple[CaseCustomer, ...]
    # The standing decisions on the customers' links, oldest first.
    decisions: tuple[Decision, ...]
    # Give it with a decision, which is then refused if any of the customers has changed.
    seen: str


def read_case(uow: UnitOfWork, matcher: Matcher, keys: Sequence[LinkKey]) -> Case:
    require_links(uow, keys)
    groups = neighbourhood_of(uow, matcher, keys).group(matcher).groups
    own = groups_with(groups, keys)
    rivals = groups_with(groups, (tie.b for group in own for tie in group.rivals))
    rivals = [group for group in rivals if group not in own]
    standing = standing_on(uow, {link.key for group in own for link in group.links})
    return Case(customers_from(own), customers_from(rivals), tuple(standing), seen_of(uow, keys))


def groups_with(groups: Iterable[Group], keys: Iterable[LinkKey]) -> list[Group]:
    """Return the groups that hold the links, in the links' order."""
    group_of = {link.key: group for group in groups for link in group.links}
    return list({id(group_of[key]): group_of[key] for key in keys}.values())


def customers_from(groups: Iterable[Group]) -> tuple[CaseCustomer, ...]:
    return tuple(
        CaseCustomer(
            tuple(map(_record_group, record_groups(group.links))), group.joins, group.doubts
        )
        for group in groups
    )


def _record_group(links: Sequence[OrderLink]) -> RecordGroup:
    identity = links[0].snapshot.identity
    return RecordGroup(
        tuple(link.key for link in links),
        tuple(link.snapshot.person for link in links),
        identity.gender,
        date.fromisoformat(identity.birth_date),
    )
