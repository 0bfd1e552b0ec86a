"""What a new version of an order does to the links on it."""

from datetime import datetime
from enum import Enum, auto
from operator import attrgetter

import attrs

from dedup.domain.comparison.comparer import Comparer
from dedup.domain.model.links import (
    BECAME_ANOTHER_PERSON,
    Departure,
    OrderLink,
    SkippedPerson,
    Snapshot,
)
from dedup.domain.model.orders import LinkKey

_key_fields = attrgetter("first_name", "last_name", "gender", "birth_date")


class Edit(Enum):
    """How the person in one seat of an order compares with the one who was there."""

    NEW = auto()
    UNCHANGED = auto()
    CHANGED = auto()
    ANOTHER_PERSON = auto()


def edit_between(old: Snapshot, new: Snapshot, comparer: Comparer) -> Edit:
    """Tell a correction from a seat that was handed to someone else."""
    if old.person == new.person:
        return Edit.UNCHANGED
    if old.identity == new.identity:
        return Edit.CHANGED
    fields = comparer.compare(old.identity, new.identity)
    return Edit.ANOTHER_PERSON if fields.maybe_other_person else Edit.CHANGED


def is_misreading(old: Snapshot, new: Snapshot, comparer: Comparer) -> bool:
    """Say whether a seat holds one person in both readings. A wrong format may spoil any date."""
    same_names = sorted(old.identity[:2]) == sorted(new.identity[:2])
    # A wrong column may give any first name.
    same_otherwise = old.identity[1:] == new.identity[1:]
    return (
        same_names or same_otherwise or edit_between(old, new, comparer) is not Edit.ANOTHER_PERSON
    )


@attrs.define
class LinkChanges:
    """What Stage1 hands to Stage2, within one transaction."""

    # New links, and changed ones with the customer that they had.
    arrived: list[OrderLink] = attrs.field(factory=list)
    # The stored versions of the changed ones.
    replaced: list[OrderLink] = attrs.field(factory=list)
    # Those of the changed ones whose own data was edited.
    edited: set[LinkKey] = attrs.field(factory=set)
    # Those of the edited ones that had only been misread.
    reread: set[LinkKey] = attrs.field(factory=set)
    departed: list[Departure] = attrs.field(factory=list)
    # Unchanged links to regroup, after a decision.
    revisit: set[LinkKey] = attrs.field(factory=set)
    # Record as decisions whatever is needed to leave the remaining links grouped as they are.
    keep_groups: bool = False
    # The orders whose skipped people changed.
    skipped_on: set[str] = attrs.field(factory=set)

    def __bool__(self) -> bool:
        return bool(self.arrived or self.departed or self.revisit)

    def seat(
        self,
        key: LinkKey,
        snapshot: Snapshot,
        old: OrderLink | None,
        at: datetime,
        comparer: Comparer,
    ) -> Edit:
        """Record who is now in a seat, where `old` is the link that was stored for it."""
        if old is None:
            self.arrived.append(OrderLink(key, snapshot, at, at))
            return Edit.NEW
        edit = edit_between(old.snapshot, snapshot, comparer)
        if edit is Edit.ANOTHER_PERSON:
            self.depart(old, BECAME_ANOTHER_PERSON)
            self.arrived.append(OrderLink(key, snapshot, at, at))
        elif edit is Edit.CHANGED:
            self.edited.add(key)
            # A number is no part of a profile, so it must not make old data the newest.
            rest = attrs.evolve(snapshot.person, identifiers=old.snapshot.person.identifiers)
            self._replace(
                old, old.corrected(snapshot, old.stamped_at if rest == old.snapshot.person else at)
            )
        elif snapshot != old.snapshot:
            # The same data can read differently when others on the order change.
            self._replace(old, old._replace(snapshot=snapshot))
        return edit

    def read_anew(self, old: OrderLink, snapshot: Snapshot, at: datetime | None) -> Edit:
        """Record the link as a first reading would have made it, with the customer that it has."""
        times = (at, at) if at else (old.since, old.stamped_at)
        new = OrderLink(old.key, snapshot, *times, customer_id=old.customer_id)
        if new != old:
            self._replace(old, new)
        if snapshot.identity != old.snapshot.identity:
            self.edited.add(old.key)
            self.reread.add(old.key)
        same = snapshot.person == old.snapshot.person and not old.past_contacts
        return Edit.UNCHANGED if same else Edit.CHANGED

    def skip(self, new: SkippedPerson, old: SkippedPerson | None) -> SkippedPerson:
        """Record who is skipped in a seat. They stay attached while their key fields stay."""
        if old and old.reason == new.reason and _key_fields(old.person) == _key_fields(new.person):
            new = attrs.evolve(new, customer_id=old.customer_id)
        if new != old:
            self.skipped_on.add(new.key.order_id)
        return new

    def depart(self, link: OrderLink, cause: str) -> None:
        """Record that a link has left its order."""
        self.departed.append(Departure(link, cause))

    def outdated(self) -> list[OrderLink]:
        """Return the stored links that these changes remove or replace."""
        return [*self.replaced, *(departure.link for departure in self.departed)]

    def _replace(self, old: OrderLink, new: OrderLink) -> None:
        self.arrived.append(new)
        self.replaced.append(old)
