"""How far a field can be trusted on the order that it stands on.

Each order is judged by itself alone, so that a change stays local.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from enum import Enum

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.birth_dates import a_generation_apart
from dedup.domain.comparison.comparer import Comparer
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.companions import LARGEST_PARTY
from dedup.domain.matching.spellings import LinkOutline, Spelling
from dedup.domain.model.links import Copied, Identity
from dedup.domain.model.orders import ORDERER, PASSENGER, Person

NEW_YEARS_DAY = "-01-01"


class Suspicion(Enum):
    """Why a birth date may not be the person's own, the most telling first."""

    ORDERERS = like.ORDERERS_DATE
    BOOKING_DAY = like.BOOKING_DAY
    BOOKING_YEAR = like.BOOKING_YEAR
    FELLOW_TRAVELLERS = like.FELLOWS_DATE
    DEFAULT = like.FORMS_DEFAULT


def most_telling(found: Collection[Suspicion | None]) -> Suspicion | None:
    """Choose the one suspicion to go by."""
    return next((suspicion for suspicion in Suspicion if suspicion in found), None)


def copied_fields(people: Sequence[tuple[Person, Identity]], comparer: Comparer) -> dict[str, int]:
    """Find, by person id, the fields that may have been copied from someone else on the order."""
    identities = {identity for _, identity in people}
    if not 1 < len(identities) <= 2 * LARGEST_PARTY:
        return {}
    orderer = next((identity for person, identity in people if person.role == ORDERER), None)
    dates = {identity.birth_date for identity in identities}
    peers = _peers_among(dates, orderer.birth_date) if orderer else []
    found = {}
    for person, identity in people:
        if person.role == ORDERER or identity is orderer:
            continue
        copied = 0
        if len(dates) < len(identities):
            copied = _copied_date(identity, identities, orderer, comparer)
        if orderer and person.role == PASSENGER:
            # Without the last letter, which differs between a man and a woman.
            if identity.last_name[:-1] != orderer.last_name[:-1]:
                copied |= Copied.CONTACTS if person.street else 0
            # Someone of the orderer's surname and age who is no obvious spouse may be a friend.
            elif identity.birth_date in peers and (
                len(peers) > 1 or identity.gender == orderer.gender
            ):
                copied |= Copied.SURNAME
        if copied:
            found[person.id] = copied
    return found


def _peers_among(dates: Iterable[str], born: str) -> list[str]:
    return [other for other in dates if other != born and not a_generation_apart(other, born)]


def _copied_date(
    identity: Identity, fellows: set[Identity], orderer: Identity | None, comparer: Comparer
) -> int:
    sharing = [
        fellow
        for fellow in fellows
        if fellow.birth_date == identity.birth_date
        and comparer.compare(identity, fellow).first_name.level is Level.DIFFERENT
    ]
    return Copied.ORDERERS_DATE if orderer in sharing else Copied.FELLOWS_DATE if sharing else 0


def suspicion_of(spelling: Spelling, other: Spelling) -> Suspicion | None:
    """Say why this birth date may be a mistake for the other, if every link gives cause."""
    found = set()
    for link in spelling.outlines:
        suspicion = suspicion_on(link, spelling.identity, other.identity)
        if suspicion is None:
            return None
        found.add(suspicion)
    # People are born on 1 January, and twins share a date: on a second order it stands.
    if found & {Suspicion.DEFAULT, Suspicion.FELLOW_TRAVELLERS}:
        orders = spelling.orders
        # So it does beside the other date, as when a father books for a son of his name.
        generations = a_generation_apart(spelling.identity.birth_date, other.identity.birth_date)
        if len(orders) > 1 or (generations and not orders.isdisjoint(other.orders)):
            return None
    return most_telling(found)


def suspicion_on(link: LinkOutline, own: Identity, other: Identity) -> Suspicion | None:
    """Say why one link's birth date may be a mistake for the other's."""
    born, ordered_on = own.birth_date, link.ordered_on
    if link.copied & Copied.ORDERERS_DATE:
        return Suspicion.ORDERERS
    if ordered_on and int(born[:4]) == ordered_on.year:
        # A day either way, since the booking's day depends on the time zone.
        if abs((date.fromisoformat(born) - ordered_on).days) <= 1:
            return Suspicion.BOOKING_DAY
        if born[4:] == other.birth_date[4:]:
            return Suspicion.BOOKING_YEAR
    # Across a generation, a parent and a child of one name are the likelier story.
    near_in_age = not a_generation_apart(born, other.birth_date)
    if link.copied & Copied.FELLOWS_DATE and (near_in_age or born < other.birth_date):
        return Suspicion.FELLOW_TRAVELLERS
    if born.endswith(NEW_YEARS_DAY) and (near_in_age or born[3] == "0"):
        return Suspicion.DEFAULT
    return None
