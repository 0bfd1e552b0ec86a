"""Finds the erased people in a version of an order, with nothing but their hashes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import PASSENGER, Person
from dedup.domain.privacy.clues import Knows
from dedup.domain.privacy.contacts import without_contacts
from dedup.domain.privacy.erasures import Erasure, Hasher
from dedup.domain.privacy.marks import Fit, Marks, Reading


class Row(NamedTuple):
    """A person on an order, read as written and with the two names swapped."""

    person: Person
    reading: Reading
    swapped: Reading

    @classmethod
    def of(cls, person: Person, marks: Marks) -> "Row":
        return cls(person, marks.read(person), marks.read(person, swapped=True))

    def pairs(self) -> set[str]:
        """Return marks of which the person has at least one, if this row is theirs."""
        return self.reading.pairs() | self.swapped.pairs()

    def fit(self, has: Knows, marks: Marks) -> Fit:
        """Say how well it fits the person who has certain marks."""
        return marks.fit(self.reading, has) or min(marks.fit(self.swapped, has), Fit.NEARLY)


def account_mark(person: Person) -> str:
    """Return the mark that decides first between namesakes born on one day."""
    return f"account:{(person.lde_id or '').strip().upper()}"


def seat_mark(seat: str) -> str:
    """Return the mark that decides between namesakes whom nothing else tells apart."""
    return f"seat:{seat}"


def contact_mark(contact: str) -> str:
    """Return the mark that keeps a contact off the other people's rows."""
    return f"contact:{contact}"


def rows_of_person(
    rows: Iterable[Row], has: Knows, spared: Collection[Knows], marks: Marks
) -> list[Row]:
    """Pick the rows of one order that fit a person, and fit them better than anyone `spared`."""
    fits: dict[tuple[Reading, Knows], Fit] = {}

    def claim(row: Row, knows: Knows) -> tuple[Fit, bool, bool]:
        person = row.person
        if (fit := fits.get((row.reading, knows))) is None:
            fit = fits[row.reading, knows] = row.fit(knows, marks)
        return fit, knows(account_mark(person)), knows(seat_mark(person.id))

    fitting = [
        (own[0], row)
        for row in rows
        if (own := claim(row, has))[0] and all(claim(row, other) < own for other in spared)
    ]
    # Nobody takes two seats, so a passenger who fits worse than another is someone else.
    best = max((fit for fit, row in fitting if row.person.role == PASSENGER), default=Fit.NONE)
    return [row for fit, row in fitting if fit == best or row.person.role != PASSENGER]


class ErasedPeople:
    """The erasures of one order."""

    def __init__(self, order_id: str, erasures: Iterable[Erasure], matcher: Matcher) -> None:
        self._matcher, self._marks = matcher, Marks(matcher)
        self._blocked_seats: set[str] = set()
        of_salt = defaultdict(list)
        for erasure in erasures:
            if erasure.salt:
                of_salt[erasure.salt].append(erasure)
            elif erasure.blocks_seat:
                self._blocked_seats.add(erasure.key.order_person_id)
        # An order has one salt, unless a journal has brought another.
        self._salted = [
            (Hasher(order_id, salt), own, {hashed for erasure in own for hashed in erasure.hashes})
            for salt, own in of_salt.items()
        ]

    @property
    def has_hashes(self) -> bool:
        """Whether anything is known of them beyond their seats."""
        return bool(self._salted)

    def knows(self, clue: str) -> bool:
        """Say whether a clue in a text, or a mark, is an erased person's."""
        return any(hasher[clue] in hashes for hasher, _, hashes in self._salted)

    def take_along(self, contact: str) -> bool:
        """Say whether a contact went with an erased person."""
        return self.knows(contact_mark(contact))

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
        rows = [Row.of(person, self._marks) for person in people] if self._salted else []
        nameless = {row.person.id: row.person for row in rows if not row.reading.exact}
        missing = 0
        for hasher, erasures, _ in self._salted:
            rows_with: dict[str, dict[str, Row]] = defaultdict(dict)
            for row in rows:
                for mark in row.pairs():
                    rows_with[hasher[mark]][row.person.id] = row
            for erasure in erasures:
                near = {
                    seat: row
                    for hashed in erasure.hashes
                    for seat, row in rows_with.get(hashed, {}).items()
                }
                has, *spared = (_knowing(own, hasher) for own in (erasure.hashes, *erasure.spared))
                found = [
                    r.person.id for r in rows_of_person(near.values(), has, spared, self._marks)
                ]
                # The source may have blanked their row, or it never had a name.
                if (seat := erasure.key.order_person_id) in nameless and has(seat_mark(seat)):
                    found.append(seat)
                seats.update(found)
                missing += not found
        # A row that this program has blanked, as in a queued order, may be in any seat.
        blank = [
            seat for seat, who in nameless.items() if who == blanked(who) and seat not in seats
        ]
        return seats.union(sorted(blank)[:missing])


def blanked(person: Person) -> Person:
    """Return what is kept of an erased person's row: the seat and the role."""
    return Person(person.id, role=person.role)


def _knowing(hashes: Iterable[str], hasher: Hasher) -> Knows:
    known = frozenset(hashes)
    return lambda mark: hasher[mark] in known
