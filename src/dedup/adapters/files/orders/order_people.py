"""Reads the people of an order from its rows."""

import re
from collections.abc import Iterable
from functools import lru_cache

import attrs

from dedup.adapters.files.orders.faults import fault_at
from dedup.adapters.files.orders.order_rows import UNKNOWN_ROLE, OrderRows, Run
from dedup.adapters.files.tables.header import Header
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.dates import Dates
from dedup.domain.normalisation.misreadings import Ambiguous, ShortYear, Unreadable
from dedup.domain.phrases import phrase

_DIGITS = re.compile(r"[0-9]+")


@attrs.define
class ShortYears:
    """Counts birth years like 85. A few are typos; most of the column is the file's format."""

    dates: int = 0
    short: int = 0
    complaint: str = ""

    def add(self, later: "ShortYears") -> None:
        self.dates += later.dates
        self.short += later.short
        self.complaint = self.complaint or later.complaint

    def require_few(self) -> None:
        if 2 * self.short > self.dates:
            raise BadInput(self.complaint)


class OrderPeople:
    def __init__(self, collected: OrderRows, header: Header) -> None:
        self._name_of = header.name_of
        self._people = collected.people
        self._rows = collected.rows
        self._natural = lru_cache(10_000)(_natural)

    def settle_birth_dates(self, dates: Dates) -> ShortYears:
        """Replace each typed date that can be read. The others stay, and skip their person."""
        read, short = lru_cache(None)(dates.birth_date), ShortYears()
        for index, person in enumerate(self._people):
            short.dates += bool(person.birth_date)
            if isinstance(person.birth_date, str):
                try:
                    self._people[index] = attrs.evolve(person, birth_date=read(person.birth_date))
                except Ambiguous as doubt:
                    complaint = f"row {self._rows[index]}, {self._name_of('birth_date')}: {doubt}"
                    if not isinstance(doubt, ShortYear):
                        raise BadInput(complaint) from None
                    short.add(ShortYears(0, 1, complaint))
                except Unreadable:
                    continue
        return short

    def of(self, runs: Iterable[Run]) -> tuple[list[Person], str | None]:
        """The people in natural id order, and the fault that makes the order unreadable."""
        people, fault = self._people, None
        first: dict[str, int] = {}
        for run in runs:
            for index in range(run.start, run.stop):
                person = people[index]
                if not person.id:
                    self._check_nobody(index)
                    continue
                if (earlier := first.setdefault(person.id, index)) != index:
                    self._check_repeat(earlier, index)
                if person.role is UNKNOWN_ROLE and not fault:
                    fault = fault_at(
                        self._rows[index],
                        self._name_of("role"),
                        phrase(
                            "unknown_role_word",
                            "the word is unknown. Write orderer, payer or passenger, "
                            "or use --role.",
                        ),
                    )
        return [people[first[each]] for each in sorted(first, key=self._natural)], fault

    def _check_nobody(self, index: int) -> None:
        person = self._people[index]
        if person != Person("", role=person.role):
            raise BadInput(
                f"row {self._rows[index]} has a person but no {self._name_of('order_person_id')}. "
                "Fill it in, or remove the row."
            )

    def _check_repeat(self, earlier: int, index: int) -> None:
        if self._people[earlier] != self._people[index]:
            raise BadInput(
                f"rows {self._rows[earlier]} and {self._rows[index]} have the same order_id and "
                "order_person_id, but different data. Remove one, or give it its own id."
            )


def _natural(person_id: str) -> tuple[str, str]:
    """Sorts P2 before P10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), person_id[:200]), person_id
