"""Gathers all of one person's records, also those that no link ties to them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from typing import TypeAlias

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.contact_owners import ContactOwners
from dedup.application.queries.look_up import place
from dedup.application.queries.records import Record, Surroundings
from dedup.application.reader import Reader
from dedup.application.review.seen import standing_on
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import Verdict
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import ADDRESS, EMAIL, ERASED, PHONE, Identity
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.privacy.clues import clues_of
from dedup.domain.privacy.contacts import key_of, written_contacts
from dedup.domain.privacy.lineup import FoldedPerson, Lineup, account_mark
from dedup.domain.privacy.marks import Fit, Marks
from dedup.domain.search import terms
from dedup.domain.search.clues import Span

# A customer's id, or the link of a skipped person.
Subject: TypeAlias = int | LinkKey

_NATIONAL_DIGITS = 9


@attrs.define
class Holdings:
    """All that is held on one person."""

    records: list[Record]
    # Seats that they have left, as by a cancellation. Those orders may be sold again.
    former_seats: list[LinkKey] = attrs.field(factory=list)
    # Skipped or queued records that may be theirs or someone else's.
    doubtful: list[Record] = attrs.field(factory=list)

    @property
    def order_ids(self) -> set[str]:
        """Every order that they are on, or were."""
        return {key.order_id for key in (*(row.key for row in self.records), *self.former_seats)}

    def contacts(self, matcher: Matcher) -> list[str]:
        """Return the contacts on their rows, replaced ones included."""
        return sorted({contact for row in self.records for contact in row.contacts(matcher)})


def clues_on(records: Iterable[Record]) -> set[str]:
    """Return the clues by which a text could mention someone, replaced contacts included."""
    people = []
    for record in records:
        past = record.link.past_contacts if record.link else ()
        people += [record.person, *(Person("", email=old[2:], phone=old[2:]) for old in past)]
    return {clue for person in people for clue in clues_of(person)}


def gather(
    near: Surroundings, reader: Reader, keys: Collection[LinkKey], customer: Customer | None
) -> Holdings:
    """Start from a customer's links or a skipped person's key, and find the rest."""
    held = Holdings(near.stored(keys), _former_seats(near.uow, customer) if customer else [])
    if customer:
        held.records += near.stored(
            [row.key for row in near.uow.skipped.attached_to([customer.id])]
        )
    near.load(held.order_ids)
    search = _Search(near, reader, held)
    search.on_their_orders()
    search.elsewhere()
    near.load(held.order_ids)
    return held


def history_of(uow: UnitOfWork, *customer_ids: int) -> list[Event]:
    """Return the events of some customers, and of all the ids that they were made from."""
    events, seen = list[Event](), set[int]()
    ids = {customer_id for customer_id in customer_ids if 0 < customer_id < 2**63}
    while ids:
        seen |= ids
        found = uow.history.of_customers(ids)
        events += found
        ids = {old for event in found for old in earlier_ids(event)} - seen
    return events


def earlier_ids(event: Event) -> tuple[int, ...]:
    """Return the ids that an event's customer had until then."""
    return event.other_ids if event.kind in ("merged", "renumbered") else ()


def _former_seats(uow: UnitOfWork, customer: Customer) -> list[LinkKey]:
    current, links = {key.order_id for key in customer.links}, set(customer.links)
    # Given at once, their earlier ids save a statement for each merge.
    retired = [old.id for old in uow.retired_ids.of_orders(current) if old.link in links]
    events = history_of(uow, customer.id, *retired)
    # What a customer lost before a split may have been either side's. Hashes tell them apart.
    events += history_of(
        uow, *{old for e in events if e.kind == "split_off" for old in e.other_ids}
    )
    left = {key.order_id: key for e in events if e.kind == "detached" for key in e.links}
    return sorted(key for order_id, key in left.items() if order_id not in current)


def _said_not_to_be(uow: UnitOfWork, keys: Set[LinkKey]) -> set[LinkKey]:
    """Find the skipped people who were unattached from the customer with these links."""
    return {
        key for made in standing_on(uow, keys) if made.action == "unattach" for key in made.pair
    }


class _Search:
    def __init__(self, near: Surroundings, reader: Reader, held: Holdings) -> None:
        self._near, self._reader, self._held = near, reader, held
        self._matcher, self._marks = reader.matcher, Marks(reader.matcher)
        self._links = [record.link for record in held.records if record.link]
        self._known = self._marks_of(held.records)
        self._their_orders = held.order_ids
        self._disowned = _said_not_to_be(near.uow, {record.key for record in held.records})
        # Someone with a link of their own, or who plainly does not fit, is someone else.
        own, likenesses = set(held.records), self._likenesses(held.records)
        self._alike = [
            record
            for order_id in sorted(self._their_orders)
            for record in near.on(order_id)
            if not likenesses.isdisjoint(self._likenesses([record]))
        ]
        self._spared = {
            frozenset(self._marks_of([record]))
            for record in self._alike
            if record not in own and (self._is_anothers(record) or not self._fit(record))
        }
        self._lineup = Lineup([self._known], self._spared, self._marks)

    def on_their_orders(self) -> None:
        """Add their skipped and queued rows on the orders that they are on, or were."""
        own, versions = set(self._held.records), defaultdict(list)
        for record in self._alike:
            versions[record.key.order_id, id(record.queued)].append(record)
        for records in versions.values():
            theirs = self._recognised(records, self._lineup)
            self._held.records += [
                record for record in theirs if record not in own and not self._is_anothers(record)
            ]

    def elsewhere(self) -> None:
        """Add the skipped and queued rows on other orders that are theirs beyond doubt."""
        held, contacts = self._held, self._own_contacts()
        candidates = [*self._near.stored(self._skipped_alike(contacts)), *self._near.queued]
        theirs, keys = set(held.records), set(map(key_of, contacts))
        for record in candidates:
            if record in theirs or record.skip_reason == ERASED:
                continue
            shared = keys.intersection(map(key_of, written_contacts(record.person, self._matcher)))
            certain = self._would_join(record) if record.queued else None
            if certain is None and self._fit(record):
                certain = self._is_theirs(record, shared)
            is_elsewhere = record.key.order_id not in self._their_orders
            if certain and is_elsewhere and not self._is_anothers(record):
                held.records.append(record)
            elif certain is not None or (shared and is_elsewhere):
                held.doubtful.append(record)

    def _is_anothers(self, record: Record) -> bool:
        return bool(record.customer_id) or record.key in self._disowned

    def _is_theirs(self, record: Record, shared: Collection[str]) -> bool:
        """Judge a row that has no link: by its birth date, or else by a contact."""
        if not self._recognised([record], self._lineup):
            return False
        # A son may have his father's name and e-mail.
        fellows = [row for row in self._near.on(record.key.order_id) if row.link]
        namesakes = [self._marks_of([other]) for other in fellows]
        if not self._recognised([record], Lineup([self._known], namesakes, self._marks)):
            return False
        if any(not contact.startswith(ADDRESS) for contact in shared):
            return True
        reading = self._marks.read(record.person)
        whole = bool(reading.word and reading.surnames and reading.born)
        return whole and self._fit(record) >= Fit.ALIKE and not self._has_namesake()

    def _would_join(self, record: Record) -> bool | None:
        """Say whether a queued row would join them for certain. None if it would not at all."""
        uow, matcher = self._near.uow, self._matcher
        factory = SnapshotFactory(matcher, self._reader.clock().date())
        numbers = {key for link in self._links for key in link.snapshot.identifier_keys}
        identities = {link.snapshot.identity for link in self._links}
        for snapshot in factory.identify([record.person])[0]:
            alike = (matcher.could_match(snapshot.identity, own) for own in identities)
            if numbers.intersection(snapshot.identifier_keys) or any(alike):
                found = place(uow, self._reader, snapshot)
                if found.customer_id != self._links[0].customer_id:
                    return False
                # A seat that is stored with a link was found to be someone else's.
                return found.verdict is Verdict.CERTAIN and not uow.links.get_many([record.key])
        return None

    def _has_namesake(self) -> bool:
        """Say whether another customer has the very same key fields."""
        people = [record.person for record in self._held.records]
        fields = {self._matcher.normaliser.key_fields(person) for person in people}
        alike = [
            Identity(first, last, sex, born) for first, last, _, born in fields for sex in "FM"
        ]
        own = {link.key for link in self._links}
        return any(link.key not in own for link in self._near.uow.links.with_identities(alike))

    def _own_contacts(self) -> set[str]:
        """Return the contacts on their rows, but for an agency's."""
        contacts, today = self._held.contacts(self._matcher), self._reader.clock().date()
        owners = ContactOwners(self._near, self._matcher, today, contacts)
        return {contact for contact in contacts if not owners.of(contact).is_agencys}

    def _skipped_alike(self, contacts: Iterable[str]) -> set[LinkKey]:
        """Find the skipped people who have their surname or one of their contacts."""
        normaliser = self._matcher.normaliser
        surnames = {normaliser.key_fields(record.person)[1] for record in self._held.records}
        wanted = {terms.NAME + word for surname in surnames for word in surname.split()}
        wanted.update(_terms_for(contacts))
        found = self._near.uow.search_index.holders([Span.only(term) for term in sorted(wanted)])
        return {terms.link_of(h) for holders in found for h in holders if not terms.is_customer(h)}

    def _recognised(self, records: Sequence[Record], lineup: Lineup) -> list[Record]:
        found = lineup.identify(FoldedPerson.of(record.person, self._marks) for record in records)
        seats = {row.person.id for some in found for row in some.rows}
        return [record for record in records if record.person.id in seats]

    def _likenesses(self, records: Iterable[Record]) -> set[str]:
        rows = [FoldedPerson.of(record.person, self._marks) for record in records]
        return {mark for row in rows for mark in row.reading.likenesses() | row.pairs()}

    def _fit(self, record: Record) -> Fit:
        return FoldedPerson.of(record.person, self._marks).fit(
            self._known.__contains__, self._marks
        )

    def _marks_of(self, records: Collection[Record]) -> set[str]:
        marks = self._marks.of([self._marks.read(record.person) for record in records])
        return marks.union(
            account_mark(record.person) for record in records if record.person.lde_id
        )


def _terms_for(contacts: Iterable[str]) -> Iterator[str]:
    for contact in contacts:
        if contact.startswith(EMAIL):
            yield from (terms.EMAIL + contact[2:], terms.EMAIL + key_of(contact)[2:])
        elif contact.startswith(PHONE):
            # A skipped person's number is indexed as it was written.
            digits = terms.digits_of(contact)
            yield from (terms.PHONE + digits, terms.PHONE + digits[-_NATIONAL_DIGITS:])
