"""Decides whose an identifier is: by the order that gives it, and by its other holders."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import combinations
from typing import NamedTuple, TypeAlias

from dedup.domain.comparison.birth_dates import compare_birth_dates
from dedup.domain.comparison.comparer import Comparer
from dedup.domain.comparison.likeness import Level
from dedup.domain.model.identifiers import LDE, LDE_ID, SHARED, HashedNumber, name_in
from dedup.domain.model.links import Identity, OrderLink, Snapshot
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.normaliser import EARLIEST_BIRTH, Normaliser

KeyFields: TypeAlias = tuple[str, str, str, str]
# The people on an order, by gender and birth date.
Travellers: TypeAlias = dict[tuple[str, str], set[KeyFields]]
# For each identity, the exclusive identifiers that were typed for it but are someone else's.
Misplaced: TypeAlias = Mapping[Identity, Set[str]]


class GivenIdentifier(NamedTuple):
    """An identifier as one order gives it for one person, with what the number says of them."""

    key: str
    birth_date: str = ""
    gender: str = ""


class OrderIdentifiers:
    """Judges the identifiers on an order by that order alone, so that a change stays local."""

    def __init__(
        self, identifiers: Identifiers, normaliser: Normaliser, comparer: Comparer, today: str
    ) -> None:
        self._identifiers, self._normaliser, self._comparer = identifiers, normaliser, comparer
        self._today = today

    def own(self, people: Sequence[Person]) -> dict[str, list[GivenIdentifier]]:
        """Return the identifiers that count, by person id."""
        holders: dict[GivenIdentifier, dict[str, KeyFields]] = {}
        for person in people:
            if person.lde_id or person.identifiers:
                for claim in self._claims_of(person):
                    holders.setdefault(claim, {})[person.id] = self._normaliser.key_fields(person)
        own: dict[str, list[GivenIdentifier]] = {}
        travellers: Travellers = {}
        if any(claim.birth_date for claim in holders):
            for fields in map(self._normaliser.key_fields, people):
                travellers.setdefault(fields[2:], set()).add(fields)
        for claim, fields_of in holders.items():
            for person_id in self._owners(claim, fields_of, travellers):
                own.setdefault(person_id, []).append(claim)
        return own

    def completed(self, fields: KeyFields, claims: Iterable[GivenIdentifier]) -> KeyFields:
        """Fill in a missing gender and birth date from a number that encodes them."""
        first_name, last_name, gender, born = fields
        for claim in claims:
            gender = gender or claim.gender
            born = born if self._is_date(born) else claim.birth_date
        return first_name, last_name, gender, born

    def _claims_of(self, person: Person) -> Iterable[GivenIdentifier]:
        identifiers = self._identifiers
        for name, text in (*(person.identifiers or {}).items(), (LDE_ID, person.lde_id)):
            if not text or name not in identifiers.by_name:
                continue
            number = HashedNumber.parse(text)
            if identifiers.by_name[name].kind == "account":
                if not number and (account := self._normaliser.account(text)):
                    yield GivenIdentifier(identifiers.key_of(name, account))
            elif number and (not number.birth_date or self._is_date(number.birth_date)):
                yield GivenIdentifier(
                    identifiers.key_of(name, number.hash), number.birth_date, number.gender
                )

    def _owners(
        self, claim: GivenIdentifier, holders: dict[str, KeyFields], travellers: Travellers
    ) -> Collection[str]:
        """Shops copy the orderer's number onto the family. Its birth date may say whose it is."""
        if claim.key.startswith(SHARED):
            return holders
        if claim.birth_date or claim.gender:
            holders = {
                person_id: fields
                for person_id, fields in holders.items()
                if not self._is_anothers(claim, fields, travellers)
            }
        if self._are_several(holders.values()):
            described = claim.gender, claim.birth_date
            holders = {who: fields for who, fields in holders.items() if fields[2:] == described}
        return () if self._are_several(holders.values()) else holders

    def _is_anothers(
        self, claim: GivenIdentifier, fields: KeyFields, travellers: Travellers
    ) -> bool:
        """Whether the number contradicts this person, or describes a fellow traveller instead."""
        first_name, _, gender, born = fields
        if born and claim.birth_date and _dates_agree(born, claim.birth_date):
            return False
        if claim.gender and self._is_other_gender(first_name, gender, claim.gender):
            return True
        described = travellers.get((claim.gender, claim.birth_date), ())
        return any(self._differ(fields, other) for other in described)

    def _is_other_gender(self, first_name: str, ticked: str, gender: str) -> bool:
        """Say whether someone is not of a gender. A known first name outweighs the ticked box."""
        name = self._comparer.first_names.read(first_name, gender)[0] if first_name else None
        return name.odd if name and name.known else ticked not in ("", gender)

    def _are_several(self, holders: Collection[KeyFields]) -> bool:
        return len(holders) > 1 and any(
            self._differ(a, b) for a, b in combinations(set(holders), 2)
        )

    def _differ(self, a: KeyFields, b: KeyFields) -> bool:
        # A field that either lacks is no difference.
        a, b = _filled(a, b), _filled(b, a)
        return self._comparer.compare(Identity(*a), Identity(*b)).maybe_other_person

    def _is_date(self, born: str) -> bool:
        return EARLIEST_BIRTH <= born <= self._today


def with_identifiers(
    snapshots: list[Snapshot], claims_of: Mapping[str, Iterable[GivenIdentifier]]
) -> list[Snapshot]:
    """Give each snapshot its person's identifiers. A shared one is support, as a contact is."""

    def given(snapshot: Snapshot) -> Snapshot:
        contacts, lde_id, identifiers = snapshot.contacts, None, list[str]()
        for key, _, _ in sorted(claims_of[snapshot.person.id]):
            if key.startswith(LDE):
                lde_id = key.removeprefix(LDE)
            elif key.startswith(SHARED):
                contacts = (*contacts, key)
            else:
                identifiers.append(key)
        return snapshot._replace(contacts=contacts, lde_id=lde_id, identifiers=tuple(identifiers))

    if not claims_of:
        return snapshots
    return [given(made) if made.person.id in claims_of else made for made in snapshots]


def _filled(fields: KeyFields, other: KeyFields) -> KeyFields:
    return (
        fields[0] or other[0] or "x",
        fields[1] or other[1] or "x",
        fields[2] or other[2] or "F",
        fields[3] or other[3] or EARLIEST_BIRTH,
    )


def _dates_agree(a: str, b: str) -> bool:
    likeness = compare_birth_dates(a, b)
    return likeness.level is not Level.DIFFERENT and not likeness.doubtful


def misplaced_among(
    links_of: Mapping[Identity, Sequence[OrderLink]],
    holders_of: Mapping[str, Sequence[Identity]],
    normaliser: Normaliser,
    comparer: Comparer,
) -> Misplaced:
    """Find the holders of an exclusive number whose first name and birth date are not its owner's.

    The owner is whoever has the birth date that the number encodes. Where nobody has, and two of
    its holders differ in both, it counts for none of them.
    """

    def written_date(identity: Identity) -> str:
        """Return the date if it was typed. One that the number supplied confirms nothing."""
        written = (normaliser.key_fields(link.snapshot.person)[3] for link in links_of[identity])
        return identity.birth_date if identity.birth_date in written else ""

    def agree(a: Identity, b: Identity) -> bool:
        if comparer.compare(a, b).first_name.level is not Level.DIFFERENT:
            return True
        x, y = written_date(a), written_date(b)
        return bool(x and y) and _dates_agree(x, y)

    misplaced: dict[Identity, set[str]] = {}
    for key, holders in holders_of.items():
        encoded = _encoded_date(key, links_of[holders[0]])
        owners = [holder for holder in holders if encoded and written_date(holder) == encoded]
        if owners:
            strangers = [who for who in holders if not any(agree(who, owner) for owner in owners)]
        else:
            strangers = [] if all(agree(a, b) for a, b in combinations(holders, 2)) else [*holders]
        for stranger in strangers:
            misplaced.setdefault(stranger, set()).add(key)
    return misplaced


def _encoded_date(key: str, links: Iterable[OrderLink]) -> str:
    person = next(link.snapshot.person for link in links if key in link.snapshot.identifiers)
    number = HashedNumber.parse((person.identifiers or {})[name_in(key)])
    return number.birth_date if number else ""


def same_of(prefix: str, a: Set[str], b: Set[str]) -> bool:
    """Whether two holders share an identifier of this kind."""
    return bool(a and b) and any(key.startswith(prefix) for key in a & b)


def two_of(prefix: str, a: Set[str], b: Set[str]) -> bool:
    """Whether both hold some identifier of this kind, such as a PESEL, but not the same one."""

    def names(keys: Set[str]) -> set[str]:
        return {name_in(key) for key in keys if key.startswith(prefix)}

    return bool(a and b) and bool((names(a) & names(b)) - names(a & b))
