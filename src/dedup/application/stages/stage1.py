"""Stage1: normalises the people on orders and decides what is new or changed. It never merges."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

import attrs

from dedup.application.intake.screening import TOO_LONG
from dedup.application.ports.store import UnitOfWork
from dedup.application.summary import Summary
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model import links as causes
from dedup.domain.model.links import (
    EMAIL,
    ERASED,
    PHONE,
    Departure,
    OrderLink,
    SkippedPerson,
    Snapshot,
)
from dedup.domain.model.orders import LinkKey, Person


@attrs.define
class LinkChanges:
    """Stage2's queue. It is worked off in the transaction that filled it."""

    # New links, and changed ones with the customer that they had.
    arrived: list[OrderLink] = attrs.field(factory=list)
    # The stored versions of the changed ones.
    replaced: list[OrderLink] = attrs.field(factory=list)
    # Those of the changed ones whose own data was edited.
    edited: set[LinkKey] = attrs.field(factory=set)
    departed: list[Departure] = attrs.field(factory=list)
    # Unchanged links to regroup, after a decision.
    revisit: set[LinkKey] = attrs.field(factory=set)

    def __bool__(self) -> bool:
        return bool(self.arrived or self.departed or self.revisit)


class Stage1:
    """Lives for one batch. It stores the skipped people, and leaves the links to Stage2."""

    def __init__(
        self,
        uow: UnitOfWork,
        matcher: Matcher,
        now: datetime,
        summary: Summary,
        stored_order_ids: Collection[str],
    ) -> None:
        self.changes = LinkChanges()
        self._uow, self._matcher, self._now, self._summary = uow, matcher, now, summary
        self._identifier = SnapshotFactory(matcher, now.date())
        self._links: dict[str, dict[str, OrderLink]] = defaultdict(dict)
        self._skipped: dict[str, dict[str, SkippedPerson]] = defaultdict(dict)
        for link in uow.links.of_orders(stored_order_ids):
            self._links[link.key.order_id][link.key.order_person_id] = link
        for one in uow.skipped.of_orders(stored_order_ids):
            self._skipped[one.key.order_id][one.key.order_person_id] = one
        self._newly_skipped: list[SkippedPerson] = []
        self._no_longer_skipped: list[LinkKey] = []

    def stored_links(self) -> list[OrderLink]:
        return [link for links in self._links.values() for link in links.values()]

    def take(
        self,
        order_id: str,
        people: Collection[Person],
        forced_skips: Mapping[str, str],
        stamp: datetime | None,
    ) -> bool:
        """Replace an order's list of people, and say whether anything changed."""
        links, was_skipped = self._links.pop(order_id, {}), self._skipped.pop(order_id, {})
        snapshots, skipped = self._identifier.identify(
            [person for person in people if person.id not in forced_skips]
            if forced_skips
            else people
        )
        if forced_skips:
            skipped += [
                (person, forced_skips[person.id]) for person in people if person.id in forced_skips
            ]
        before = self._changes()
        for snapshot in snapshots:
            key = LinkKey(order_id, snapshot.person.id)
            self._link(key, snapshot, links.pop(key[1], None), stamp or self._now)
        for person, reason in skipped:
            self._summary.skipped += 1
            one = SkippedPerson(LinkKey(order_id, person.id), person, reason)
            if was_skipped.pop(person.id, None) != one:
                self._newly_skipped.append(one)
            if link := links.pop(person.id, None):
                self._depart(link, ERASED if reason == ERASED else causes.LOST_KEY_FIELD)
        for link in links.values():
            self._depart(link, causes.LEFT_ORDER)
        self._no_longer_skipped += [one.key for one in was_skipped.values()]
        return self._changes() > before

    def take_again(self, order_id: str, erased: Collection[str] = ()) -> bool:
        """Identify an order's stored people anew: under other rules, or with some erased."""
        skipped = self._skipped.get(order_id, {}).values()
        people = [link.snapshot.person for link in self._links.get(order_id, {}).values()]
        people += [one.person for one in skipped]
        forced_skips = {
            one.person.id: one.reason
            for one in skipped
            if one.reason.startswith((ERASED, TOO_LONG))
        }
        forced_skips |= dict.fromkeys(erased, ERASED)
        people = [Person(one.id, role=one.role) if one.id in erased else one for one in people]
        return self.take(order_id, people, forced_skips, None)

    def finish(self) -> LinkChanges:
        self._uow.skipped.remove_many(self._no_longer_skipped)
        self._uow.skipped.save_many(self._newly_skipped)
        return self.changes

    def _changes(self) -> int:
        links = len(self.changes.arrived) + len(self.changes.departed)
        return links + len(self._newly_skipped) + len(self._no_longer_skipped)

    def _link(self, key: LinkKey, snapshot: Snapshot, old: OrderLink | None, at: datetime) -> None:
        if old is not None and self._is_another_person(old.snapshot, snapshot):
            self._depart(old, causes.BECAME_ANOTHER_PERSON)
            old = None
        if old is None:
            self._summary.new += 1
            self.changes.arrived.append(OrderLink(key, snapshot, at, at))
            return
        if old.snapshot.person == snapshot.person:
            self._summary.already_processed += 1
            # The same data can still read differently, when others on the order change.
            new = old._replace(snapshot=snapshot)
        else:
            self._summary.changed += 1
            self.changes.edited.add(key)
            past = {one for one in old.snapshot.contacts if one.startswith((EMAIL, PHONE))}
            past = past.union(old.past_contacts).difference(snapshot.contacts)
            new = old._replace(snapshot=snapshot, stamped_at=at, past_contacts=tuple(sorted(past)))
        if new != old:
            self.changes.arrived.append(new)
            self.changes.replaced.append(old)

    def _is_another_person(self, old: Snapshot, new: Snapshot) -> bool:
        if old.identity == new.identity or old.person == new.person:
            return False
        return self._matcher.comparer.compare(old.identity, new.identity).maybe_other_person

    def _depart(self, link: OrderLink, cause: str) -> None:
        self._summary.removed += 1
        self.changes.departed.append(Departure(link, cause))
