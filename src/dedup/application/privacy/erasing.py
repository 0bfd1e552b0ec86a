"""Makes the erasures that recognise a person, and takes whoever they recognise out of the store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from secrets import token_hex

import attrs

from dedup.application.intake.admission import screen_to_store
from dedup.application.intake.redaction import erased_people, without_erased, without_its_people
from dedup.application.privacy.records import Record, Surroundings, stored_orders
from dedup.application.privacy.subjects import Holdings
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import regroup
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.links import ERASED, TOO_LONG, Departure, OrderLink
from dedup.domain.model.orders import LinkKey, Order
from dedup.domain.privacy.clues import read_text
from dedup.domain.privacy.erasures import Erasure, Hasher
from dedup.domain.privacy.marks import Marks, Reading
from dedup.domain.privacy.recognition import ErasedPeople, account_mark, contact_mark, seat_mark


class ErasureFactory:
    """Hashes what recognises people. It lives for one transaction."""

    def __init__(
        self, tx: WriteTransaction, near: Surroundings, order_ids: Collection[str], operator: str
    ) -> None:
        self._near, self._now, self._operator = near, tx.now, operator
        self._marks = Marks(tx.matcher)
        self._readings: dict[Record, Reading] = {}
        self._records_with: dict[str, dict[str, list[Record]]] = {}
        # One salt an order, so that reading it costs the same however many were erased from it.
        earlier = tx.uow.erasures.of_orders(order_ids)
        self._salts = {erasure.key.order_id: erasure.salt for erasure in earlier if erasure.salt}

    def erasures_of(self, held: Holdings, contacts: Iterable[str]) -> Iterator[Erasure]:
        """Yield one for each seat that the person has or had. `contacts` go with them."""
        marks = self._marks_of(held.records)
        alike = {
            record
            for order_id in held.order_ids
            for mark in marks
            for record in self._sharing_on(order_id).get(mark, ())
        }.difference(held.records)
        # A group may have hundreds of rows under one filler name.
        distinct = {(self._read(other), other.person.lde_id): other for other in alike}
        others = [self._marks_of([other]) for other in distinct.values()]
        marks |= held.clues().union(map(contact_mark, contacts))
        seats = {record.key for record in held.records}
        for key in sorted(seats.union(held.former_seats)):
            salt = self._salts.setdefault(key.order_id, token_hex(16))
            hasher = Hasher(key.order_id, salt)
            own = marks | {seat_mark(key.order_person_id)} if key in seats else marks
            yield Erasure(
                key,
                self._now,
                self._operator,
                id=token_hex(6),
                salt=salt,
                hashes=hasher.all_of(own),
                spared=tuple(sorted(set(map(hasher.all_of, others)))),
            )

    def _marks_of(self, records: Collection[Record]) -> set[str]:
        accounts = {account_mark(record.person) for record in records if record.person.lde_id}
        return self._marks.of(list(map(self._read, records))) | accounts

    def _sharing_on(self, order_id: str) -> Mapping[str, list[Record]]:
        if order_id not in self._records_with:
            records_with = self._records_with[order_id] = defaultdict(list)
            for record in self._near.on(order_id):
                for mark in self._read(record).pairs():
                    records_with[mark].append(record)
        return self._records_with[order_id]

    def _read(self, record: Record) -> Reading:
        if record not in self._readings:
            self._readings[record] = self._marks.read(record.person)
        return self._readings[record]


def apply_erasures(
    tx: WriteTransaction, erasures: Collection[Erasure], changes: LinkChanges
) -> None:
    """Store erasures, and take whoever they recognise out of the store and the queues.

    `changes` says how Stage2 is to regroup, and is given what the erasures do to the links.
    """
    uow, order_ids = tx.uow, {erasure.key.order_id for erasure in erasures if not erasure.lifted}
    uow.erasures.add_many(erasures)
    erased = erased_people(uow, order_ids, tx.matcher)
    changed = _take_off_stored_orders(tx, erased, changes)
    gone = {erasure.key for erasure in erasures if erasure.blocks_seat}
    _clear_notes(tx, gone.union(departure.link.key for departure in changes.departed), erased)
    tx.enqueue_for_analytics(changed | regroup(tx, changes).orders)
    for message in uow.queues.of_orders("inbox", order_ids):
        if message.order is not None:
            order, digest, *_ = screen_to_store(tx, message.order, erased)
            if isinstance(order, Order):
                uow.queues.update(attrs.evolve(message, order=order, digest=digest))


def lift(tx: WriteTransaction, blocks: Collection[Erasure]) -> None:
    """Let people into seats that were blocked. They come when their order is next read."""
    tx.uow.erasures.save_many([attrs.evolve(block, lifted=True) for block in blocks])
    orders = tx.uow.orders.get_many({block.key.order_id for block in blocks})
    tx.uow.orders.save_many([order._replace(digest=0) for order in orders.values()])


def _take_off_stored_orders(
    tx: WriteTransaction, erased: Mapping[str, ErasedPeople], changes: LinkChanges
) -> set[str]:
    """Do to the stored orders what screening does to arriving ones, and return their ids."""
    stored = stored_orders(tx.uow, erased)
    stage1, records = Stage1.on_stored(tx, stored), tx.uow.orders.get_many(stored)
    for order_id, before in stored.items():
        order = without_its_people(before.as_order(order_id))
        order, seats = without_erased(order, erased[order_id])
        forced_skips = {
            row.person.id: row.skip_reason
            for row in before.records
            if row.skip_reason and row.skip_reason.startswith((ERASED, TOO_LONG))
        }
        forced_skips |= dict.fromkeys(seats, ERASED)
        stage1.replace_people(order_id, order.people, forced_skips, None, before.sale.ordered_at)
        sale = before.sale._replace(details=order.details, items=order.items)
        # The digest was taken over their data too.
        records[order_id] = records[order_id]._replace(sale=sale, digest=0)
    tx.uow.orders.save_many(records.values())
    links = [row.link for order in stored.values() for row in order.records if row.link]
    stage1.found.store_skipped(tx)
    _as_erasure(stage1.found.links, links, erased, changes)
    return set(stored)


def _as_erasure(
    found: LinkChanges,
    links: Iterable[OrderLink],
    erased: Mapping[str, ErasedPeople],
    changes: LinkChanges,
) -> None:
    """Pass on what Stage1 found. Losing a contact is no edit, so it leaves no past one."""
    changes.skipped_on |= found.skipped_on
    changes.skipped_left |= found.skipped_left
    changes.departed += [Departure(departure.link, ERASED) for departure in found.departed]
    gone = {departure.link.key for departure in found.departed}
    snapshots = {link.key: link.snapshot for link in found.arrived}
    for old in links:
        if old.key not in gone:
            goes = erased[old.key.order_id].take_along
            past = tuple(contact for contact in old.past_contacts if not goes(contact))
            new = old._replace(snapshot=snapshots.pop(old.key, old.snapshot), past_contacts=past)
            if new != old:
                changes.replaced.append(old)
                changes.arrived.append(new)
    changes.arrived += [link for link in found.arrived if link.key in snapshots]


def _clear_notes(
    tx: WriteTransaction, gone: Set[LinkKey], erased: Mapping[str, ErasedPeople]
) -> None:
    """Clear the notes on their decisions and those that mention them. Each pair has a copy."""
    numbers = set()
    for decision in tx.uow.decisions.of_orders(erased):
        people = [erased[key.order_id] for key in decision.pair if key.order_id in erased]
        if decision.note and (
            not gone.isdisjoint(decision.pair)
            or any(read_text(decision.note).mention(some.knows) for some in people)
        ):
            numbers.add(decision.number)
    noted = [pair for number in numbers for pair in tx.uow.decisions.numbered(number)]
    tx.uow.decisions.save_many([attrs.evolve(pair, note="") for pair in noted])
