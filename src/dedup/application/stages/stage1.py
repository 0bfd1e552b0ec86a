"""Stage1: normalises the people on orders and decides what is new or changed. It never merges."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

import attrs

from dedup.application.ports.records import OrderRecord
from dedup.application.stages.misreadings import count_skipped
from dedup.application.stages.sales import sale_of
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import Edit, LinkChanges
from dedup.domain.lifecycle.versions import Stamp, written_at
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.links import (
    ERASED,
    LEFT_ORDER,
    LOST_KEY_FIELD,
    TOO_LONG,
    OrderLink,
    SkippedPerson,
)
from dedup.domain.model.orders import CANCELLED, SOLD, LinkKey, Order, Person
from dedup.domain.normalisation.normaliser import Normaliser

_PROGRESS_EVERY = 5_000


class OrderVersion(NamedTuple):
    """A screened version of an order, which is to replace the stored one."""

    order: Order
    digest: int
    # People who are skipped whatever their data says, with the reason.
    forced_skips: Mapping[str, str]
    stored: OrderRecord | None


@attrs.frozen
class Identified:
    """What Stage1 found."""

    links: LinkChanges
    # The orders whose people or sale changed.
    orders: set[str]


def identify(
    tx: WriteTransaction, versions: Sequence[OrderVersion], *, from_source: bool
) -> Identified:
    """Store new versions of orders, each order once, and work out what they do to the links."""
    stored = {version.order.id for version in versions if version.stored}
    stage1, records = Stage1(tx, stored), []
    for done, version in enumerate(versions):
        if done % _PROGRESS_EVERY == 0:
            tx.progress("Identifying", done / len(versions))
        record, old = stage1.apply_order(version, from_source), version.stored
        if old is None or record != old._replace(revision=record.revision):
            records.append(record)
    tx.uow.orders.remove_many([record.id for record in records if record.id in stored])
    tx.uow.orders.add_many(records)
    tx.changed |= bool(records)
    return stage1.finish()


def doubted_birth_date(skipped: SkippedPerson, normaliser: Normaliser) -> date | None:
    """Return a skipped person's birth date, if it was set aside for lying in the future."""
    if not skipped.reason.startswith("missing") or "birth date" not in skipped.reason:
        return None
    born = normaliser.key_fields(skipped.person)[3]
    return date.fromisoformat(born) if born else None


class Stage1:
    """Lives for one batch. It stores the skipped people, and leaves the links to Stage2."""

    def __init__(self, tx: WriteTransaction, stored_order_ids: Collection[str]) -> None:
        self._tx = tx
        self._changes, self._changed_orders = LinkChanges(), set[str]()
        self._snapshots = SnapshotFactory(tx.matcher, tx.now.date())
        self._links: dict[str, dict[str, OrderLink]] = defaultdict(dict)
        self._skipped: dict[str, dict[str, SkippedPerson]] = defaultdict(dict)
        for link in tx.uow.links.of_orders(stored_order_ids):
            self._links[link.key.order_id][link.key.order_person_id] = link
        for skipped in tx.uow.skipped.of_orders(stored_order_ids):
            self._skipped[skipped.key.order_id][skipped.key.order_person_id] = skipped
        self._newly_skipped: list[SkippedPerson] = []
        self._no_longer_skipped: list[LinkKey] = []

    def stored_links(self) -> list[OrderLink]:
        """Return the links of the stored orders that have not been worked on yet."""
        return [link for links in self._links.values() for link in links.values()]

    def apply_order(self, version: OrderVersion, from_source: bool) -> OrderRecord:
        """Do what the order's status calls for, and return the record to keep of it."""
        order, old, summary = version.order, version.stored, self._tx.summary
        was, digest = (old.sale, old.digest) if old else (None, 0)
        sale = was
        if order.status == SOLD:
            sale, digest = sale_of(order), version.digest
            at = written_at(order, self._tx.now, first_seen=old is None)
            self.replace_people(order.id, order.people, version.forced_skips, at, order.ordered_at)
        elif order.status == CANCELLED:
            sale, digest = None, 0
            self.replace_people(order.id, (), {}, None)
        if sale != was or order.id in self._changed_orders:
            self._changed_orders.add(order.id)
            summary.orders_added += was is None
            summary.orders_cancelled += sale is None
            summary.orders_changed += was is not None and sale is not None
        elif order.status == SOLD:
            summary.orders_unchanged += 1
        else:
            summary.orders_not_sold += 1
        stamp = (old.stamp if old else Stamp()).followed_by(order.modified_at, self._tx.now)
        return OrderRecord(
            order.id,
            order.status,
            stamp.modified_at,
            digest,
            self._tx.version,
            from_source,
            False,
            sale,
            stamp.last_believed,
            stamp.overruled,
        )

    def replace_people(
        self,
        order_id: str,
        people: Collection[Person],
        forced_skips: Mapping[str, str],
        stamp: datetime | None,
        ordered_at: datetime | None = None,
    ) -> None:
        """Make these the people of an order. `stamp` says when their data was written."""
        links, was_skipped = self._links.pop(order_id, {}), self._skipped.pop(order_id, {})
        changes, summary, before = self._changes, self._tx.summary, self._count_changes()
        snapshots, skipped = self._snapshots.identify(
            [person for person in people if person.id not in forced_skips], ordered_at
        )
        if forced_skips:
            skipped += [(who, forced_skips[who.id]) for who in people if who.id in forced_skips]
        at, comparer = stamp or self._tx.now, self._tx.matcher.comparer
        for snapshot in snapshots:
            seat = snapshot.person.id
            edit = changes.seat(
                LinkKey(order_id, seat), snapshot, links.pop(seat, None), at, comparer
            )
            if edit is Edit.UNCHANGED:
                summary.already_processed += 1
            elif edit is Edit.CHANGED:
                summary.changed += 1
            else:
                summary.new += 1
        for person, reason in skipped:
            if reason != ERASED:
                count_skipped(summary, person, reason)
            old = was_skipped.pop(person.id, None)
            record = changes.skip(SkippedPerson(LinkKey(order_id, person.id), person, reason), old)
            if record != old:
                self._newly_skipped.append(record)
            if link := links.pop(person.id, None):
                changes.depart(link, LEFT_ORDER if reason == ERASED else LOST_KEY_FIELD)
        for link in links.values():
            changes.depart(link, LEFT_ORDER)
        for old in was_skipped.values():
            changes.unskip(old)
            self._no_longer_skipped.append(old.key)
        if self._count_changes() > before:
            self._changed_orders.add(order_id)

    def identify_again(self, order_id: str, ordered_at: datetime | None) -> None:
        """Identify an order's stored people anew, under today's rules."""
        skipped = self._skipped.get(order_id, {}).values()
        people = [link.snapshot.person for link in self._links.get(order_id, {}).values()]
        people += [record.person for record in skipped]
        forced_skips = {
            record.person.id: record.reason
            for record in skipped
            if record.reason.startswith((ERASED, TOO_LONG))
        }
        self.replace_people(order_id, people, forced_skips, None, ordered_at)

    def finish(self) -> Identified:
        """Store the skipped people, and return the work for Stage2."""
        replaced = [record.key for record in self._newly_skipped]
        self._tx.uow.skipped.remove_many([*self._no_longer_skipped, *replaced])
        self._tx.uow.skipped.add_many(self._newly_skipped)
        self._note_births_to_come()
        self._tx.summary.removed += len(self._changes.departed)
        return Identified(self._changes, self._changed_orders)

    def _note_births_to_come(self) -> None:
        normaliser, today = self._tx.matcher.normaliser, self._tx.now.date()
        births = [doubted_birth_date(skipped, normaliser) for skipped in self._newly_skipped]
        if to_come := [born for born in births if born and born > today]:
            state = self._tx.uow.state.get()
            next_birth = min(*to_come, state.next_birth or date.max)
            self._tx.uow.state.save(attrs.evolve(state, next_birth=next_birth))

    def _count_changes(self) -> int:
        links = len(self._changes.arrived) + len(self._changes.departed)
        return links + len(self._newly_skipped) + len(self._no_longer_skipped)
