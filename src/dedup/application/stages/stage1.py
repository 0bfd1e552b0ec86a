"""Stage1: normalises the people on orders and decides what is new or changed. It never merges."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple, Self

import attrs

from dedup.application.json_values import as_json_values
from dedup.application.ports.records import OrderRecord, Sale
from dedup.application.stages.misreadings import count_skipped
from dedup.application.summary import Summary
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import Edit, LinkChanges, is_misreading
from dedup.domain.lifecycle.versions import Stamp, written_at
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.links import (
    ERASED,
    LEFT_ORDER,
    LOST_KEY_FIELD,
    TOO_LONG,
    OrderLink,
    SkippedPerson,
)
from dedup.domain.model.orders import CANCELLED, SOLD, Item, LinkKey, Order, Person
from dedup.domain.normalisation.normaliser import Normaliser


class OrderVersion(NamedTuple):
    """A screened version of an order, which is to replace the stored one."""

    order: Order
    digest: int
    # People who are skipped whatever their data says, with the reason.
    forced_skips: Mapping[str, str]
    stored: OrderRecord | None
    # What is stored was misread, so nothing of it is to be kept but who the people are.
    afresh: bool = False


@attrs.frozen
class Identified:
    """What Stage1 found."""

    links: LinkChanges = attrs.field(factory=LinkChanges)
    # The orders whose people or sale changed.
    orders: set[str] = attrs.field(factory=set)
    newly_skipped: list[SkippedPerson] = attrs.field(factory=list)
    no_longer_skipped: list[LinkKey] = attrs.field(factory=list)
    # The customers on those orders until now, whose households may change.
    customer_ids: set[int] = attrs.field(factory=set)
    summary: Summary = attrs.field(factory=Summary)

    def store(self, tx: WriteTransaction) -> None:
        """Store the counts, the skipped people, the households due and the next future birth."""
        tx.summary += self.summary
        tx.mark_households(self.customer_ids)
        replaced = [record.key for record in self.newly_skipped]
        tx.uow.skipped.remove_many([*self.no_longer_skipped, *replaced])
        tx.uow.skipped.add_many(self.newly_skipped)
        normaliser, today = tx.matcher.normaliser, tx.now.date()
        births = [doubted_birth_date(skipped, normaliser) for skipped in self.newly_skipped]
        if to_come := [born for born in births if born and born > today]:
            state = tx.uow.state.get()
            next_birth = min(*to_come, state.next_birth or date.max)
            tx.uow.state.change(next_birth=next_birth)


def identify(
    tx: WriteTransaction, versions: Sequence[OrderVersion], *, from_source: bool
) -> Identified:
    """Store new versions of orders, each order once, and work out what they do to the links."""
    stored = {version.order.id for version in versions if version.stored}
    stage1, records = Stage1.on_stored(tx, stored), []
    for version in versions:
        record, old = stage1.apply_order(version, tx.version, from_source), version.stored
        if old is None or version.afresh or record != old._replace(revision=record.revision):
            records.append(record)
    tx.uow.orders.remove_many([record.id for record in records if record.id in stored])
    tx.uow.orders.add_many(records)
    tx.changed |= bool(records)
    stage1.found.store(tx)
    return stage1.found


def identify_again(
    tx: WriteTransaction,
    order_ids: Collection[str],
    edited: Callable[[Person], Person] | None = None,
) -> LinkChanges:
    """Take stored orders through Stage1 anew, with each person perhaps `edited`."""
    stage1 = Stage1.on_stored(tx, order_ids)
    for order_id, record in sorted(tx.uow.orders.get_many(order_ids).items()):
        stage1.identify_again(order_id, record.sale.ordered_at if record.sale else None, edited)
    stage1.found.store(tx)
    tx.enqueue_for_analytics(stage1.found.orders)
    return stage1.found.links


def sale_of(order: Order) -> Sale:
    """Return an order's own data as any store gives it back, so that equal means unchanged."""
    lead = order.lead
    items = order.items and [Item(item.id, as_json_values(item.details)) for item in order.items]
    return Sale(
        lead.id if lead else None,
        order.ordered_at,
        order.total_amount,
        order.currency,
        as_json_values(order.details),
        tuple(sorted(items, key=attrgetter("id"))),
    )


def doubted_birth_date(skipped: SkippedPerson, normaliser: Normaliser) -> date | None:
    """Return a skipped person's birth date, if it was set aside for lying in the future."""
    if not skipped.reason.startswith("missing") or "birth date" not in skipped.reason:
        return None
    born = normaliser.key_fields(skipped.person)[3]
    return date.fromisoformat(born) if born else None


class Stage1:
    """Lives for one batch, and touches no store. What it has `found` is Stage2's work."""

    def __init__(
        self,
        matcher: Matcher,
        now: datetime,
        links: Iterable[OrderLink] = (),
        skipped: Iterable[SkippedPerson] = (),
    ) -> None:
        """`links` and `skipped` are the people whom the batch's orders have had so far."""
        self._comparer, self._now, self.found = matcher.comparer, now, Identified()
        self._snapshots = SnapshotFactory(matcher, now.date())
        self._links: dict[str, dict[str, OrderLink]] = defaultdict(dict)
        self._skipped: dict[str, dict[str, SkippedPerson]] = defaultdict(dict)
        for link in links:
            self._links[link.key.order_id][link.key.order_person_id] = link
        for record in skipped:
            self._skipped[record.key.order_id][record.key.order_person_id] = record

    @classmethod
    def on_stored(cls, tx: WriteTransaction, order_ids: Collection[str]) -> Self:
        """Begin with the people whom the store has on these orders."""
        links, skipped = tx.uow.links.of_orders(order_ids), tx.uow.skipped.of_orders(order_ids)
        return cls(tx.matcher, tx.now, links, skipped)

    def apply_order(self, version: OrderVersion, revision: int, from_source: bool) -> OrderRecord:
        """Do what the order's status calls for, and return the record to keep of it."""
        order, old, summary = version.order, version.stored, self.found.summary
        was, digest = (old.sale, old.digest) if old else (None, 0)
        sale, afresh = was, version.afresh
        if order.status == SOLD:
            sale, digest = sale_of(order), version.digest
            at = written_at(order, self._now, first_seen=old is None or afresh)
            self.replace_people(
                order.id, order.people, version.forced_skips, at, order.ordered_at, afresh=afresh
            )
        elif order.status == CANCELLED or afresh:
            sale, digest = None, 0
            self.replace_people(order.id, (), {}, None)
        if sale != was or order.id in self.found.orders:
            self._note_changed(order.id)
            summary.orders_added += was is None
            summary.orders_cancelled += sale is None
            summary.orders_changed += was is not None and sale is not None
        elif order.status == SOLD:
            summary.orders_unchanged += 1
        else:
            summary.orders_not_sold += 1
        stamp = (old.stamp if old and not afresh else Stamp()).followed_by(
            order.modified_at, self._now
        )
        return OrderRecord(
            order.id,
            order.status,
            stamp.modified_at,
            digest,
            revision,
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
        *,
        afresh: bool = False,
    ) -> None:
        """Make these the people of an order. `stamp` says when their data was written."""
        links, was_skipped = dict(self._links.get(order_id, ())), self._skipped.pop(order_id, {})
        changes, summary, before = self.found.links, self.found.summary, self._count_changes()
        departed = len(changes.departed)
        snapshots, skipped = self._snapshots.identify(
            [person for person in people if person.id not in forced_skips], ordered_at
        )
        if forced_skips:
            skipped += [(who, forced_skips[who.id]) for who in people if who.id in forced_skips]
        at, comparer = stamp or self._now, self._comparer
        for snapshot in snapshots:
            seat = snapshot.person.id
            if (
                afresh
                and (misread := links.get(seat))
                and is_misreading(misread.snapshot, snapshot, comparer)
            ):
                edit = changes.read_anew(links.pop(seat), snapshot, stamp)
            else:
                key = LinkKey(order_id, seat)
                edit = changes.seat(key, snapshot, links.pop(seat, None), at, comparer)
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
                self.found.newly_skipped.append(record)
            if link := links.pop(person.id, None):
                changes.depart(link, LEFT_ORDER if reason == ERASED else LOST_KEY_FIELD)
        for link in links.values():
            changes.depart(link, LEFT_ORDER)
        for old in was_skipped.values():
            changes.skipped_on.add(order_id)
            self.found.no_longer_skipped.append(old.key)
        summary.removed += len(changes.departed) - departed
        if self._count_changes() > before:
            self._note_changed(order_id)

    def identify_again(
        self,
        order_id: str,
        ordered_at: datetime | None,
        edited: Callable[[Person], Person] | None = None,
    ) -> None:
        """Identify an order's stored people anew, under today's rules, each perhaps `edited`."""
        skipped = self._skipped.get(order_id, {}).values()
        people = [link.snapshot.person for link in self._links.get(order_id, {}).values()]
        people += [record.person for record in skipped]
        forced_skips = {
            record.person.id: record.reason
            for record in skipped
            if record.reason.startswith((ERASED, TOO_LONG))
        }
        people = list(map(edited, people)) if edited else people
        self.replace_people(order_id, people, forced_skips, None, ordered_at)

    def _note_changed(self, order_id: str) -> None:
        self.found.orders.add(order_id)
        if stored := self._links.get(order_id):
            self.found.customer_ids.update(link.customer_id or 0 for link in stored.values())

    def _count_changes(self) -> int:
        found = self.found
        links = len(found.links.arrived) + len(found.links.departed)
        return links + len(found.newly_skipped) + len(found.no_longer_skipped)
