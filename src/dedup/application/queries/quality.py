"""How good the stored data is, field by field and month by month. It names no person."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from statistics import median
from typing import Final, Literal, NamedTuple, TypeAlias

import attrs

from dedup.application.ports.records import OrderRecord, Sale
from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.application.stages.agencies import agencies_among
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.model.links import ADDRESS, EMAIL, ERASED, PHONE
from dedup.domain.model.orders import Person
from dedup.domain.model.sources import source_of
from dedup.domain.normalisation.normaliser import Normaliser

Grade: TypeAlias = Literal["empty", "usable", "placeholder", "agency", "unreadable"]

_KEY_FIELDS: Final = ("first_name", "last_name", "gender", "birth_date")
_CONTACTS: Final = {"email": EMAIL, "phone": PHONE, "street": ADDRESS}
_PLAIN_FIELDS: Final = ("postal_code", "city", "lde_id")
_PERSON_FIELDS: Final = (*_KEY_FIELDS, *_CONTACTS, *_PLAIN_FIELDS)
_ORDER_FIELDS: Final = ("ordered_at", "total_amount", "currency")
_ORDERS_A_PAGE = 2_000
# A birth date is shown only if this many surnames have it, and this many times the usual rows.
_FEWEST_SURNAMES, _TIMES_THE_USUAL = 10, 8
_MOST_SHOWN = 5
_FEWEST_EXPECTED = 20


@attrs.frozen
class MonthQuality:
    # Of the order's date, in UTC, such as 2024-05. It is empty for orders without one.
    month: str
    rows: int
    filled: int
    usable: int


@attrs.frozen
class CommonValue:
    # A birth date, or what may be shown of a contact.
    value: str
    rows: int


@attrs.frozen
class FieldQuality:
    """One field in one source. What is filled is usable, or else one of the next three."""

    source: str
    field: str
    # People on sold orders, or for an order's own field the orders.
    rows: int
    filled: int
    usable: int
    placeholders: int
    agency: int
    unreadable: int
    common: tuple[CommonValue, ...]
    by_month: tuple[MonthQuality, ...]

    def fell_in(self, month: MonthQuality) -> bool:
        """Say whether a month's usable share is far below that of the others, on enough rows."""
        others = (self.usable - month.usable) / max(self.rows - month.rows, 1)
        expected = others * month.rows
        return expected >= _FEWEST_EXPECTED and month.usable < 0.6 * expected


class _Row(NamedTuple):
    order_id: str
    person: Person
    key_fields: Sequence[str]
    contacts: Collection[str]


@attrs.define
class _Tally:
    """What has been counted of one source."""

    # Rows are counted by the grades of all their fields at once, of which few combinations occur.
    people: Counter[tuple[str, tuple[Grade, ...]]] = attrs.field(factory=Counter)
    orders: Counter[tuple[str, tuple[Grade, ...]]] = attrs.field(factory=Counter)
    agencies: Counter[str] = attrs.field(factory=Counter)
    born: Counter[str] = attrs.field(factory=Counter)
    surnames_born: dict[str, set[str]] = attrs.field(factory=lambda: defaultdict(set))

    def fields(self, source: str) -> Iterator[FieldQuality]:
        for names, counted in ((_PERSON_FIELDS, self.people), (_ORDER_FIELDS, self.orders)):
            for at, field in enumerate(names):
                months: dict[str, Counter[Grade]] = defaultdict(Counter)
                for (month, grades), rows in counted.items():
                    months[month][grades[at]] += rows
                total = sum(months.values(), Counter[Grade]())
                yield FieldQuality(
                    source,
                    field,
                    *_counts(total),
                    total["placeholder"],
                    total["agency"],
                    total["unreadable"],
                    self._common(field),
                    tuple(MonthQuality(month, *_counts(months[month])) for month in sorted(months)),
                )

    def _common(self, field: str) -> tuple[CommonValue, ...]:
        found: list[CommonValue] = []
        if field == "birth_date" and self.born:
            usual = median(self.born.values())
            found = [
                CommonValue(day, rows)
                for day, rows in self.born.items()
                if len(self.surnames_born[day]) >= _FEWEST_SURNAMES
                and (rows >= _TIMES_THE_USUAL * usual or 2 * rows > self.born.total())
            ]
        elif kind := _CONTACTS.get(field):
            shared = self.agencies.items()
            found = [CommonValue(_masked(key), rows) for key, rows in shared if key[:2] == kind]
        return tuple(sorted(found, key=lambda it: (-it.rows, it.value))[:_MOST_SHOWN])


def profile(reader: Reader) -> list[FieldQuality]:
    """Read every person on a sold order, as of one instant."""
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    with reader.reading(long_running=True) as uow:
        sources, after = uow.state.get().sources, None
        grader = _Grader(reader.matcher.normaliser, reader.clock().date())
        while records := uow.orders.page(after, _ORDERS_A_PAGE):
            place_of = {}
            for record in records:
                if record.sale:
                    tally, month = tallies[source_of(record.id, sources)], _month_of(record)
                    tally.orders[month, _order_grades(record.sale)] += 1
                    place_of[record.id] = tally, month
            rows = grader.rows_of(uow, place_of)
            for row in rows:
                grader.count(row, *place_of[row.order_id])
            after = records[-1].id
    return [field for source in sorted(tallies) for field in tallies[source].fields(source)]


class _Grader:
    def __init__(self, normaliser: Normaliser, today: date) -> None:
        self._normaliser, self._today = normaliser, today.isoformat()
        self._agencies: set[str] = set()

    def rows_of(self, uow: UnitOfWork, order_ids: Collection[str]) -> list[_Row]:
        """Load some orders' people, and learn which of their contacts are agencies'."""
        key_fields, contacts = self._normaliser.key_fields, self._normaliser.contacts
        people = [(link.key, link.snapshot.person) for link in uow.links.of_orders(order_ids)]
        skipped = uow.skipped.of_orders(order_ids)
        people += [(it.key, it.person) for it in skipped if it.reason != ERASED]
        rows = [
            _Row(key.order_id, who, key_fields(who), contact_keys(contacts(who)))
            for key, who in people
        ]
        unjudged = {key for row in rows for key in row.contacts} - self._agencies
        self._agencies |= agencies_among(uow, unjudged)
        return rows

    def count(self, row: _Row, tally: _Tally, month: str) -> None:
        person, (first_name, last_name, gender, born) = row.person, row.key_fields
        grades = (
            _graded(person.first_name, first_name, "placeholder"),
            _graded(person.last_name, last_name, "placeholder"),
            _graded(person.gender, gender, "unreadable"),
            _graded(
                person.birth_date,
                born and born <= self._today,
                "placeholder" if isinstance(person.birth_date, date) else "unreadable",
            ),
            *(self._contact(row, field, kind, tally) for field, kind in _CONTACTS.items()),
            *(self._plain(getattr(person, field)) for field in _PLAIN_FIELDS),
        )
        tally.people[month, grades] += 1
        if isinstance(person.birth_date, date):
            tally.born[day := person.birth_date.isoformat()] += 1
            if len(surnames := tally.surnames_born[day]) < _FEWEST_SURNAMES:
                surnames.add(last_name)

    def _contact(self, row: _Row, field: str, kind: str, tally: _Tally) -> Grade:
        if not (written := getattr(row.person, field)):
            return "empty"
        if not (keys := [key for key in row.contacts if key.startswith(kind)]):
            return "placeholder" if self._normaliser.is_placeholder(written) else "unreadable"
        if not self._agencies.issuperset(keys):
            return "usable"
        tally.agencies[min(keys)] += 1
        return "agency"

    def _plain(self, written: str | None) -> Grade:
        return _graded(written, written and self._normaliser.account(written), "placeholder")


def _graded(written: object, read: object, otherwise: Grade) -> Grade:
    if not written:
        return "empty"
    return "usable" if read else otherwise


def _order_grades(sale: Sale) -> tuple[Grade, ...]:
    return tuple("empty" if getattr(sale, field) is None else "usable" for field in _ORDER_FIELDS)


def _month_of(record: OrderRecord) -> str:
    return f"{record.sale.ordered_at:%Y-%m}" if record.sale and record.sale.ordered_at else ""


def _counts(grades: Mapping[Grade, int]) -> tuple[int, int, int]:
    rows = sum(grades.values())
    return rows, rows - grades["empty"], grades["usable"]


def _masked(key: str) -> str:
    """An agent's own mailbox, phone or home may be a person's, so only enough to recognise it."""
    if key.startswith(EMAIL):
        return "…@" + key.rpartition("@")[2]
    return "…" + key[-3:] if key.startswith(PHONE) else "…, " + key.rpartition(", ")[2]
