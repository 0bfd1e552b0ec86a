"""Picks some people's rows out of an order, when all that is known of them is their marks."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from typing import NamedTuple

from dedup.domain.model.orders import PASSENGER, Person
from dedup.domain.privacy.clues import Knows
from dedup.domain.privacy.marks import UNDATED, Fit, FoldedFields, Marks

_NOBODY: frozenset[int] = frozenset()


class FoldedPerson(NamedTuple):
    """A person on an order, read as written and with the two names swapped."""

    person: Person
    reading: FoldedFields
    swapped: FoldedFields

    @classmethod
    def of(cls, person: Person, marks: Marks) -> "FoldedPerson":
        return cls(person, marks.read(person), marks.read(person, swapped=True))

    def pairs(self) -> set[str]:
        """Return marks of which the person has at least one, if this row is theirs."""
        return self.reading.pairs() | self.swapped.pairs()

    def fit(self, has: Knows, marks: Marks) -> Fit:
        """Say how well it fits the person who has certain marks."""
        return marks.fit(self.reading, has) or min(marks.fit(self.swapped, has), Fit.NEARLY)


class Found(NamedTuple):
    """Some rows that read alike, and the numbers of the wanted people whose they are."""

    rows: Sequence[FoldedPerson]
    fit: Fit
    people: Set[int]


def account_mark(person: Person) -> str:
    """Return the mark that decides first between namesakes born on one day."""
    return f"account:{(person.lde_id or '').strip().upper()}"


def seat_mark(seat: str) -> str:
    """Return the mark that decides between namesakes whom nothing else tells apart."""
    return f"seat:{seat}"


class Lineup:
    """The people who are wanted, numbered from 0, beside those who could be taken for them."""

    def __init__(
        self,
        wanted: Sequence[Collection[str]],
        spared: Iterable[Collection[str]],
        marks: Marks,
        hashed: Callable[[str], str] = str,
    ) -> None:
        self._marks, self._hashed, self._wanted = marks, hashed, frozenset(range(len(wanted)))
        self._holders: dict[str, set[int]] = defaultdict(set)
        for number, own in enumerate((*wanted, *spared)):
            for mark in own:
                self._holders[mark].add(number)

    def knowing(self, number: int) -> Knows:
        """Return the test for one person's marks."""
        return lambda mark: number in self._having(mark)

    def fits_a_spared(self, row: FoldedPerson) -> bool:
        """Say whether a row may be someone's who is not wanted."""
        return any(not people <= self._wanted for people in self._fitting(row).values())

    def identify(self, rows: Iterable[FoldedPerson]) -> list[Found]:
        """Pick the rows of one order that fit someone wanted better than anyone spared."""
        alike = defaultdict(list)
        for row in rows:
            alike[row.reading, row.person.role == PASSENGER].append(row)
        fitting = [(same, self._fitting(same[0])) for same in alike.values()]
        found, seated = list[Found](), set[int]()
        for fit in (Fit.EXACTLY, Fit.ALIKE, Fit.NEARLY, Fit.PARTLY):
            better = frozenset(seated)
            for same, people_by_fit in fitting:
                if not (people := people_by_fit.get(fit)):
                    continue
                # Nobody takes two seats, so a passenger who fits worse is someone else.
                travels = same[0].person.role == PASSENGER
                wanted = (people & self._wanted) - (better if travels else _NOBODY)
                spared = people - self._wanted
                claims = self._claims(same, fit, wanted, spared)
                found += claims
                for claim in claims if travels else ():
                    seated |= claim.people
                if wanted or spared:
                    people_by_fit.clear()
        return found

    def _claims(
        self, rows: list[FoldedPerson], fit: Fit, wanted: Set[int], spared: Set[int]
    ) -> list[Found]:
        if not (wanted and spared):
            return [Found(rows, fit, wanted)] if wanted else []
        claims = []
        for row in rows:
            with_account = self._having(account_mark(row.person))
            people, rivals = wanted & with_account, spared & with_account
            if rivals or not people:
                in_seat = self._having(seat_mark(row.person.id))
                people = in_seat & (people if rivals else wanted)
            claims += [Found([row], fit, people)] if people else []
        return claims

    def _fitting(self, row: FoldedPerson) -> dict[Fit, Set[int]]:
        if exactly := self._having(row.reading.exact):
            return {Fit.EXACTLY: exactly}
        by_fit = defaultdict(set)
        for number in {*self._near(row.reading), *self._near(row.swapped)}:
            by_fit[row.fit(self.knowing(number), self._marks)].add(number)
        return {fit: people for fit, people in by_fit.items() if fit}

    def _near(self, reading: FoldedFields) -> set[int]:
        """Find whom a reading may fit, without trying each of hundreds who have one name."""
        near = set[int]()
        for mark in reading.pairs():
            holders = self._having(mark)
            if holders and reading.born and mark.startswith("fl:"):
                near |= holders & self._having(UNDATED)
                near.update(*map(self._having, reading.with_mistyped_date()))
            else:
                near |= holders
        return near

    def _having(self, mark: str) -> Set[int]:
        return self._holders.get(self._hashed(mark), _NOBODY)
