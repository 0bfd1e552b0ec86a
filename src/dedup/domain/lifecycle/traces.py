"""Makes the traces by which a decision knows its people, and tests records against them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count, islice
from typing import Final, NamedTuple, TypeAlias
from zlib import crc32

from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.trust import NEW_YEARS_DAY
from dedup.domain.model.decisions import ON_SKIPPED, SOMEONE_ELSE, Decision, Trace
from dedup.domain.model.identifiers import EXCLUSIVE, name_in
from dedup.domain.model.links import Copied, Identity, OrderLink, SkippedPerson
from dedup.domain.model.orders import PASSENGER, LinkKey, Person
from dedup.domain.privacy.erasures import Hasher
from dedup.domain.privacy.lineup import FoldedPerson
from dedup.domain.privacy.marks import Fit, Marks

Record: TypeAlias = OrderLink | SkippedPerson

_DOUBTFUL_DATE: Final = "doubtful date"
_MOST_NAMESAKES = 20


class TraceFit(NamedTuple):
    """How well a record fits a trace. A greater one is better."""

    fit: Fit
    # How many contacts and numbers they share.
    support: int
    same_role: bool
    same_seat: bool


def sought_by(identity: Identity) -> str:
    """Return what the decisions on a link's person are looked up by."""
    return _hash(f"{min(identity.last_name.split())}|{identity.birth_date}")


def person_of(record: Record) -> Person:
    return record.snapshot.person if isinstance(record, OrderLink) else record.person


def is_passengers(trace: Trace) -> bool:
    """Say whether a trace is of a passenger's row."""
    return _hash(f"role:{PASSENGER}") in trace.hashes


class Tracer:
    """Works with one matcher's knowledge of names."""

    def __init__(self, matcher: Matcher) -> None:
        # Numbers that two keys have hashed cannot be compared.
        self._key = matcher.identifiers.key_check or ""
        self._marks, self._rows = Marks(matcher), dict[int, tuple[Record, FoldedPerson]]()

    def trace(self, record: Record, number: int, serial: int, person: int, named: LinkKey) -> Trace:
        """Make the trace of a record that is in its seat."""
        reading, link = self._row(record).reading, record if isinstance(record, OrderLink) else None
        marks = self._marks.of([reading]) | _support(record) | {_role(record)}
        if link and _has_doubtful_date(link):
            marks.add(_DOUBTFUL_DATE)
        marks.update(name_in(key) + self._key for key in _exclusives(record))
        hashes = self.exact(record), *sorted(map(_hash, marks))
        sought = sought_by(link.snapshot.identity) if link else ""
        return Trace(number, serial, person, named, record.key, True, sought, hashes, not link)

    def exact(self, record: Record) -> str:
        """Return the hash of all a record's key fields."""
        reading = self._row(record).reading
        return _hash(f"{reading.exact}|{reading.gender}")

    def claim(self, record: Record, trace: Trace) -> TraceFit | None:
        """Say how well a record fits a trace, or give None if it is someone else's."""
        row, known, same_seat = self._row(record), frozenset(trace.hashes), record.key == trace.key

        def has(mark: str) -> bool:
            return _hash(mark) in known

        if len(known) <= 1:
            # Format 2 knew only a seat, or 16 bits of the key fields.
            fit = Fit.EXACTLY if known == {tag_of(record)} or (same_seat and not known) else None
        elif self.exact(record) == trace.hashes[0]:
            fit = Fit.EXACTLY
        else:
            fit = min(row.fit(has, self._marks), Fit.ALIKE)
            if fit < Fit.NEARLY and same_seat:
                any_date = has(_DOUBTFUL_DATE)
                corrected = self._marks.differs_in_one_field(row.reading, has, any_date=any_date)
                fit = Fit.NEARLY if corrected else None
        another_number = any(
            has(name_in(key) + self._key) and not has(key) for key in _exclusives(record)
        )
        if not fit or fit < Fit.NEARLY or (another_number and not same_seat):
            return None
        return TraceFit(fit, sum(map(has, _support(record))), has(_role(record)), same_seat)

    def _row(self, record: Record) -> FoldedPerson:
        if id(record) not in self._rows:
            self._rows[id(record)] = record, FoldedPerson.of(person_of(record), self._marks)
        return self._rows[id(record)][1]


def first_traces(
    pairs: Collection[Decision],
    records: Mapping[LinkKey, Record],
    customers: Mapping[int | None, Collection[OrderLink]],
    namesakes: Iterable[OrderLink],
    tracer: Tracer,
) -> Iterator[Trace]:
    """Trace the people of one decision as its outcome has them.

    `records` has those that it names, and `customers` the links that surely belong with them.
    """
    number, serials = next(iter(pairs)).number, count()
    named = sorted({key for made in pairs for key in made.pair})
    detached = set(named).intersection(*(made.pair for made in pairs))
    is_detach = len(detached) == 1 and all(made.action == "detach" for made in pairs)
    is_attach = all(made.action == "attach" for made in pairs)
    tags = {k: (t,) for made in pairs for k, t in zip(made.pair, _tags(made), strict=False)}
    people, named_in = dict[object, int](), defaultdict[int | None, list[OrderLink]](list)
    person_at = {}
    for key in named:
        record = records.get(key)
        who: object = record.customer_id if isinstance(record, OrderLink) else key
        who = key in detached if is_detach else "one" if is_attach else who
        person_at[key] = people.setdefault(who, len(people))
        if record:
            yield tracer.trace(record, number, next(serials), person_at[key], key)
        else:
            skipped = any(made.action in ON_SKIPPED for made in pairs)
            hashes = tags.get(key, ())
            yield Trace(number, next(serials), person_at[key], key, key, False, "", hashes, skipped)
        if isinstance(record, OrderLink):
            named_in[record.customer_id].append(record)
    for customer_id, own in named_in.items():
        for link in customers[customer_id]:
            if link.key not in person_at:
                like = max(own, key=lambda other: _likeness(link, other)).key
                yield tracer.trace(link, number, next(serials), person_at[like], like)
    others = (link for link in namesakes if link.customer_id not in named_in)
    for link in islice(others, _MOST_NAMESAKES):
        yield tracer.trace(link, number, next(serials), SOMEONE_ELSE, link.key)


def _likeness(a: OrderLink, b: OrderLink) -> tuple[int, bool]:
    equal = sum(x == y for x, y in zip(a.snapshot.identity, b.snapshot.identity, strict=True))
    return equal, a.snapshot.lde_id == b.snapshot.lde_id


def _support(record: Record) -> set[str]:
    if not isinstance(record, OrderLink):
        return set()
    return {*contact_keys(record.snapshot.contacts), *record.snapshot.identifier_keys}


def _exclusives(record: Record) -> list[str]:
    keys = record.snapshot.identifiers if isinstance(record, OrderLink) else ()
    return [key for key in keys if key.startswith(EXCLUSIVE)]


def _role(record: Record) -> str:
    return f"role:{person_of(record).role}"


def _has_doubtful_date(link: OrderLink) -> bool:
    copied = link.snapshot.copied & (Copied.ORDERERS_DATE | Copied.FELLOWS_DATE)
    return bool(copied) or link.snapshot.identity.birth_date.endswith(NEW_YEARS_DAY)


def _tags(made: Decision) -> list[str]:
    return [tag for tag in made.kept_for.split()[:2] if len(tag) == 4 and tag != "0000"]


def tag_of(record: Record) -> str:
    """Hash a record's key fields to 16 bits, which tell an edit but identify nobody."""
    identity = record.snapshot.identity if isinstance(record, OrderLink) else ()
    return f"{crc32('|'.join(identity).encode()) & 0xFFFF:04x}"


@lru_cache(100_000)
def _hash(mark: str) -> str:
    # With no salt, since a person must be found on an order that does not exist yet.
    return Hasher("", "")[mark]
