"""Finds the erased people in a version of an order, with nothing but their hashes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import Person
from dedup.domain.privacy.clues import Knows, contact_clues
from dedup.domain.privacy.contacts import key_of, without_contacts
from dedup.domain.privacy.erasures import Erasure, Hasher
from dedup.domain.privacy.lineup import FoldedPerson, Found, Lineup, seat_mark
from dedup.domain.privacy.marks import Fit, Marks


def contact_mark(contact: str) -> str:
    """Return the mark that keeps a contact off the other people's rows."""
    return f"contact:{contact}"


class ErasedPeople:
    """The erasures of one order."""

    def __init__(
        self,
        order_id: str,
        erasures: Collection[Erasure],
        matcher: Matcher,
        *,
        misread: bool = False,
    ) -> None:
        """If the order may have been `misread`, two key fields in their seat are enough."""
        self._misread = misread
        self._order_id, self._matcher, self._marks = order_id, matcher, Marks(matcher)
        # Whether any of them is known to have been on it.
        self.had_seats = any(done.had_seat and done.key.order_id == order_id for done in erasures)
        self._blocked_seats = {done.key.order_person_id for done in erasures if done.blocks_seat}
        of_salt = defaultdict(list)
        for erasure in erasures:
            if erasure.salt:
                of_salt[erasure.key.order_id, erasure.salt].append(erasure)
        # An order has one salt, unless a journal or a removed source has brought another.
        self._salted = [
            (Hasher(*salted), own, {hashed for erasure in own for hashed in erasure.hashes})
            for salted, own in of_salt.items()
        ]

    def knows(self, clue: str) -> bool:
        """Say whether a clue in a text, or a mark, is an erased person's."""
        return any(hasher[clue] in hashes for hasher, _, hashes in self._salted)

    def take_along(self, contact: str) -> bool:
        """Say whether a written contact went with an erased person."""
        # Erasures in format 2 hold an e-mail as it was written.
        return self.knows(contact_mark(key_of(contact))) or self.knows(contact_mark(contact))

    def taken_from(self, people: Sequence[Person]) -> tuple[list[Person], set[str]]:
        """Blank their rows and take their contacts off the others. Return their seats too."""
        seats, matcher = self._seats_among(people), self._matcher
        # With no hashes, only the row itself says which numbers were copied from it.
        people = matcher.identifiers.without_copies(people, self._blocked_seats)
        return [
            blanked(who) if who.id in seats else without_contacts(who, self.take_along, matcher)
            for who in people
        ], seats

    def _seats_among(self, people: Sequence[Person]) -> set[str]:
        seats = self._blocked_seats.intersection(person.id for person in people)
        rows = {who.id: FoldedPerson.of(who, self._marks) for who in people} if self._salted else {}
        missing = 0
        for hasher, erasures, _ in self._salted:
            seats_with, at_once = defaultdict(set), defaultdict(list)
            for seat, row in rows.items():
                for mark in row.pairs():
                    seats_with[hasher[mark]].add(seat)
            for erasure in erasures:
                at_once[erasure.id].append(erasure)
            for together in at_once.values():
                hashes = {hashed for erasure in together for hashed in erasure.hashes}
                near = set[str]().union(*(seats_with.get(hashed, ()) for hashed in hashes))
                found, not_found = self._seats_of(together, hasher, rows, near)
                seats |= found
                missing += not_found
        # A row that this program has blanked, as in a queued order, may be in any seat.
        blank = [who.id for who in people if who == blanked(who) and who.id not in seats]
        return seats.union(sorted(blank)[:missing])

    def _seats_of(
        self,
        erasures: Sequence[Erasure],
        hasher: Hasher,
        rows: Mapping[str, FoldedPerson],
        near: set[str],
    ) -> tuple[set[str], int]:
        """Return the seats of people who were erased at once, and how many were not found."""
        spared = [hashes for erasure in erasures for hashes in erasure.spared]
        wanted = [erasure.hashes for erasure in erasures]
        lineup = Lineup(wanted, spared, self._marks, hasher.__getitem__)
        found = lineup.identify(rows[seat] for seat in near)
        # Otherwise it may be another order, of which only the number is the same.
        is_theirs = erasures[0].had_seat and erasures[0].key.order_id == self._order_id
        if not (is_theirs or _is_beyond_doubt(found, lineup)):
            found = []
        seats, missing, rows_found = _seats_in(found), 0, Counter[int]()
        for some in found:
            rows_found.update(dict.fromkeys(some.people, len(some.rows)))
        seats_had = Counter(erasure.subject for erasure in erasures)
        for number, erasure in enumerate(erasures):
            has, row = lineup.knowing(number), rows.get(erasure.key.order_person_id)
            if row is None or row.person.id in seats or not has(seat_mark(row.person.id)):
                missing += not rows_found[number]
            # The source may have blanked their row, or changed one key field beyond recognition.
            elif (is_theirs and not row.reading.exact) or (
                rows_found[number] < seats_had[erasure.subject]
                and not lineup.fits_a_spared(row)
                and self._is_corrected(row, has, erasure, is_theirs)
            ):
                seats.add(row.person.id)
            else:
                missing += not rows_found[number]
        return seats, missing if is_theirs else 0

    def _is_corrected(
        self, row: FoldedPerson, has: Knows, erasure: Erasure, is_theirs: bool
    ) -> bool:
        if self._misread and is_theirs:
            return any(map(has, row.pairs()))
        # A wrong time zone moves a birth date by a day.
        return any(
            map(has, [*contact_clues(row.person), *row.reading.a_day_off()])
        ) and self._marks.differs_in_one_field(
            row.reading, has, any_date=row.reading.born > str(erasure.at.year + 2)
        )


def blanked(person: Person) -> Person:
    """Return what is kept of an erased person's row: the seat and the role."""
    return Person(person.id, role=person.role)


def _seats_in(found: Iterable[Found]) -> set[str]:
    return {row.person.id for some in found for row in some.rows}


def _is_beyond_doubt(found: Iterable[Found], lineup: Lineup) -> bool:
    """Say whether someone is on an order that they were not known to be on."""
    return any(
        some.fit >= Fit.ALIKE
        or any(map(lineup.knowing(min(some.people)), contact_clues(row.person)))
        for some in found
        for row in some.rows
    )
