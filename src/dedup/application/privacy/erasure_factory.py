"""Makes the erasures that recognise some people on each order that they may be on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from secrets import token_hex

import attrs
from more_itertools import unique_everseen

from dedup.application.privacy.access_log import named
from dedup.application.privacy.erasure_scope import TheirContacts
from dedup.application.privacy.subjects import Holdings, Subject, clues_on
from dedup.application.queries.records import Record, Surroundings
from dedup.application.transaction import WriteTransaction
from dedup.domain.matching.contact_keys import ContactKey
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.privacy.clues import contact_clues
from dedup.domain.privacy.contacts import key_of
from dedup.domain.privacy.erasures import NO_SEAT, Erasure, Hasher
from dedup.domain.privacy.lineup import account_mark, seat_mark
from dedup.domain.privacy.marks import FoldedFields, Marks
from dedup.domain.privacy.recognition import contact_mark

# How many rows of their other orders an order remembers, and how many people like them there. A
# guide has hundreds of each.
_MOST_FROM_ELSEWHERE = 20


class ErasureFactory:
    """Hashes what recognises people who leave at once. It lives for one transaction."""

    def __init__(
        self,
        tx: WriteTransaction,
        near: Surroundings,
        operator: str,
        contacts: TheirContacts,
        going: Set[ContactKey],
    ) -> None:
        self._tx, self._near, self._operator, self._going = tx, near, operator, going
        self._marks = Marks(tx.matcher)
        self._readings: dict[Record, FoldedFields] = {}
        self._going_on = defaultdict(set)
        for contact in going:
            for record in contacts[contact].carriers:
                self._going_on[record.key.order_id].add(contact)
        # An agency's contact does not show a row to be theirs.
        self._agency_clues = {
            clue
            for written, whose, *_ in contacts.values()
            if whose == "agency"
            for clue in contact_clues(Person("", email=written[2:], phone=written[2:]))
        }

    def erasures_of(
        self, people: Mapping[Subject, Holdings], visiting: Collection[str] = ()
    ) -> list[Erasure]:
        """Return one for each seat that they have or had, and for each order in `visiting`."""
        leaving = {record for held in people.values() for record in held.records}
        order_ids = set(visiting).union(*(held.order_ids for held in people.values()))
        self._near.load(order_ids)
        staying = {order_id: self._by_likeness(order_id, leaving) for order_id in order_ids}
        # One salt an order, so that reading it costs the same however many were erased from it.
        earlier = self._tx.uow.erasures.of_orders(order_ids)
        salts = {erasure.key.order_id: erasure.salt for erasure in earlier if erasure.salt}
        hashers = {key: Hasher(key, salts.setdefault(key, token_hex(16))) for key in order_ids}
        erasures, spared, batch = [], defaultdict[str, set[Record]](set), token_hex(6)
        likenesses = defaultdict[str, set[str]](set)
        for subject, held in people.items():
            usual = self._usual_rows(held)
            for key, marks in self._seats_of(held, usual, visiting):
                order_id = key.order_id
                hashes = hashers[order_id].all_of(marks)
                erasure = Erasure(key, self._tx.now, self._operator, batch, salts[order_id], hashes)
                erasures.append(attrs.evolve(erasure, subject=named(subject)))
            own = {like for row in usual for like in self._read(row).likenesses()}
            orders = sorted(held.order_ids.union(visiting))
            for order_id in orders:
                likenesses[order_id] |= own
            if len(orders) > 1:
                elsewhere = self._closest(usual, [staying[order_id] for order_id in orders])
                for order_id in orders:
                    spared[order_id].update(elsewhere)
        for record in leaving:
            likenesses[record.key.order_id] |= self._read(record).likenesses()
        for order_id, own in likenesses.items():
            spared[order_id].update(*(staying[order_id].get(like, ()) for like in own))
        return [
            self._completed(erasure, spared, hashers[erasure.key.order_id]) for erasure in erasures
        ]

    def _completed(
        self, erasure: Erasure, spared: dict[str, set[Record]], hasher: Hasher
    ) -> Erasure:
        """Give an order's first erasure what holds for all: who is spared, and what they lose."""
        order_id = erasure.key.order_id
        if (others := spared.pop(order_id, None)) is None:
            return erasure
        contacts = hasher.all_of(map(contact_mark, self._going_on[order_id]))
        return attrs.evolve(
            erasure,
            hashes=tuple(sorted({*erasure.hashes, *contacts})),
            spared=tuple(sorted({hasher.all_of(self._marks_of([row])) for row in others})),
        )

    def _seats_of(
        self, held: Holdings, usual: list[Record], visiting: Collection[str]
    ) -> Iterator[tuple[LinkKey, set[str]]]:
        rows_at = defaultdict(list)
        for record in held.records:
            rows_at[record.key].append(record)
        everywhere, seats = self._all_marks_of(usual), {record.key for record in held.records}
        unknown = (LinkKey(order_id, NO_SEAT) for order_id in set(visiting) - held.order_ids)
        for key in sorted(seats.union(held.former_seats, unknown)):
            rare = [row for row in rows_at[key] if row not in usual]
            marks = self._all_marks_of([*usual, *rare]) if rare else everywhere
            yield key, marks | {seat_mark(key.order_person_id)} if key in seats else marks

    def _usual_rows(self, held: Holdings) -> list[Record]:
        """Return one row for each of the commonest ways in which a person is written."""
        ways = {
            row: (attrs.evolve(row.person, id="", role=""), row.link and row.link.past_contacts)
            for row in held.records
        }
        row_of = {way: row for row, way in ways.items()}
        return [row_of[way] for way, _ in Counter(ways.values()).most_common(_MOST_FROM_ELSEWHERE)]

    def _closest(
        self, rows: Iterable[Record], fellows: Iterable[Mapping[str, list[Record]]]
    ) -> list[Record]:
        """Return a few of the fellow travellers who have two of a person's key fields."""
        pairs = sorted({mark for row in rows for mark in self._read(row).pairs()})
        alike = chain.from_iterable(some.get(mark, ()) for some in fellows for mark in pairs)
        return list(islice(unique_everseen(alike, self._read), _MOST_FROM_ELSEWHERE))

    def _by_likeness(self, order_id: str, leaving: Set[Record]) -> dict[str, list[Record]]:
        # A group may have hundreds of rows under one filler name.
        staying = (row for row in self._near.on(order_id) if row not in leaving)
        rows_with = defaultdict(list)
        for row in unique_everseen(staying, lambda row: (self._read(row), row.person.lde_id)):
            for mark in self._read(row).likenesses() | self._read(row).pairs():
                rows_with[mark].append(row)
        return rows_with

    def _all_marks_of(self, rows: Collection[Record]) -> set[str]:
        contacts = {key_of(contact) for row in rows for contact in row.contacts(self._tx.matcher)}
        marks = self._marks_of(rows) | (clues_on(rows) - self._agency_clues)
        return marks.union(map(contact_mark, contacts & self._going))

    def _marks_of(self, rows: Collection[Record]) -> set[str]:
        accounts = {account_mark(row.person) for row in rows if row.person.lde_id}
        return self._marks.of(list(map(self._read, rows))) | accounts

    def _read(self, record: Record) -> FoldedFields:
        if record not in self._readings:
            self._readings[record] = self._marks.read(record.person)
        return self._readings[record]
