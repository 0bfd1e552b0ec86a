"""Gathers what is known of two spellings beyond their key fields."""

from collections.abc import Set
from datetime import date

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.birth_dates import a_generation_apart
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.companions import (
    count_moved,
    count_shared,
    dates_exchanged,
    has_a_companions_date,
)
from dedup.domain.matching.facts import MatchContext
from dedup.domain.matching.identifiers import same_of, two_of
from dedup.domain.matching.spellings import Outline, Spelling
from dedup.domain.matching.trust import (
    NEW_YEARS_DAY,
    Suspicion,
    most_telling,
    suspicion_of,
    suspicion_on,
)
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, PERSONAL
from dedup.domain.model.links import ADDRESS, PHONE, Copied

_MARRYING_AGES = range(20, 41)


def context_of(
    a: Spelling, b: Spelling, fields: Comparison, overused_keys: Set[str], *, common_name: bool
) -> MatchContext:
    """Gather all that the rules ask about. The result is the same in either order."""
    ids_a = a.identifiers(overused_keys)
    ids_b = b.identifiers(overused_keys) if ids_a else ids_a
    orders_a, orders_b = a.orders, b.orders
    together = not orders_a.isdisjoint(orders_b)
    parties = a.identity, a.companions, b.identity, b.companions
    companions = count_shared(*parties)
    contacts = a.contacts & b.contacts
    kinds = {contact[0] for contact in contacts if contact not in overused_keys}
    other_date = fields.birth_date is not like.EQUAL
    exchanged = other_date and dates_exchanged(*parties)
    ties = together + companions + exchanged + min(len(kinds), 2)
    other_surname = fields.last_name.level is Level.DIFFERENT
    if other_surname and not ties:
        ties += _mailbox_names(a, b) or _mailbox_names(b, a)
    return MatchContext(
        same_lde_id=same_of(ACCOUNT, ids_a, ids_b),
        two_lde_ids=two_of(ACCOUNT, ids_a, ids_b),
        same_exclusive=same_of(EXCLUSIVE, ids_a, ids_b),
        two_exclusives=two_of(EXCLUSIVE, ids_a, ids_b),
        same_personal=same_of(PERSONAL, ids_a, ids_b),
        together=together,
        fellow_passengers=together and not a.seats.isdisjoint(b.seats),
        ties=ties,
        companions=companions,
        moved_companions=count_moved(*parties) if other_date else 0,
        common_name=common_name,
        orders=(min(len(orders_a), len(orders_b)), max(len(orders_a), len(orders_b))),
        date_suspicion=_date_suspicion(a, b, exchanged) if other_date else None,
        two_homes=not ties and _has_own_home(a, overused_keys) and _has_own_home(b, overused_keys),
        on_a_default_date=(
            common_name
            and not (ties or other_date)
            and a.identity.birth_date.endswith(NEW_YEARS_DAY)
            and all(has_a_home(side.contacts, overused_keys) for side in (a, b))
        ),
        surname_copied=other_surname and (_surname_copied(a) or _surname_copied(b)),
        married=other_surname and not ties and _could_have_married(a, b, overused_keys),
    )


def are_connected(
    a: Outline, b: Outline, fields: Comparison, overused_keys: Set[str], *, by_chance: bool
) -> bool:
    """Say whether anything but their key fields could speak for them.

    `by_chance` says that they met under an overused key. More links never turn a yes into a no,
    so a live change can ask it of the old and the new links together. Nor do fewer overused keys,
    so a large job can ask it before it knows them all.
    """
    parties = a.identity, a.companions, b.identity, b.companions
    if (
        a.shares_a_contact(b, overused_keys)
        or not a.orders.isdisjoint(b.orders)
        or count_shared(*parties)
        or count_moved(*parties)
        or dates_exchanged(*parties)
    ):
        return True
    if fields.birth_date.level is Level.DIFFERENT:
        return _may_be_misdated(a, b) or _may_be_misdated(b, a)
    return fields.only_another_surname and (
        _mailbox_names(a, b)
        or _mailbox_names(b, a)
        or (not by_chance and (_may_bear_another_surname(a) or _may_bear_another_surname(b)))
    )


def has_a_home(contacts: Set[str], overused_keys: Set[str]) -> bool:
    """Say whether there is a private phone and a private address among some contacts."""
    return {PHONE, ADDRESS} <= {key[:2] for key in contacts if key not in overused_keys}


def less_trusted(a: Spelling, b: Spelling) -> Spelling:
    """Choose whose birth date is the likelier mistake."""

    def trust(side: Spelling, other: Spelling) -> tuple[object, ...]:
        borrowed = has_a_companions_date(side.identity, other.companions)
        unsuspected = suspicion_of(side, other) is None
        return unsuspected, len(side.orders), not borrowed, side.identity

    return a if trust(a, b) < trust(b, a) else b


def _date_suspicion(a: Spelling, b: Spelling, exchanged: bool) -> Suspicion | None:
    found = {suspicion_of(a, b), suspicion_of(b, a)}
    near_in_age = not a_generation_apart(a.identity.birth_date, b.identity.birth_date)
    for side, other in ((a, b), (b, a)):
        borrowed = near_in_age and has_a_companions_date(side.identity, other.companions)
        if (exchanged or borrowed) and len(side.orders) == 1:
            found.add(Suspicion.FELLOW_TRAVELLERS)
    return most_telling(found)


def _mailbox_names(holder: Outline, other: Outline) -> bool:
    """Say whether an e-mail bears the other's whole name, as anna.nowak@ may after a marriage."""
    if not (letters := holder.mailbox_letters):
        return False
    first_name = other.identity.first_name.split()[0]
    last_name = other.identity.last_name.replace(" ", "")
    return first_name + last_name in letters or last_name + first_name in letters


def _may_be_misdated(own: Outline, other: Outline) -> bool:
    return any(suspicion_on(link, own.identity, other.identity) for link in own.outlines)


def _may_bear_another_surname(person: Outline) -> bool:
    """Say whether any one link leaves room for a copied surname, or for a marriage."""
    _, _, gender, born = person.identity
    return any(
        link.copied & Copied.SURNAME
        or (gender == "F" and (day := link.ordered_on) and _is_marrying_age(born, day))
        for link in person.outlines
    )


def _is_marrying_age(born: str, day: date) -> bool:
    return day.year - int(born[:4]) in _MARRYING_AGES


def _has_a_phone(spelling: Spelling, overused_keys: Set[str]) -> bool:
    contacts = spelling.contacts_at_home
    return any(key.startswith(PHONE) and key not in overused_keys for key in contacts)


def _has_own_home(spelling: Spelling, overused_keys: Set[str]) -> bool:
    return has_a_home(spelling.contacts_at_home, overused_keys)


def _surname_copied(spelling: Spelling) -> bool:
    return all(link.snapshot.copied & Copied.SURNAME for link in spelling.links)


def _could_have_married(a: Spelling, b: Spelling, overused_keys: Set[str]) -> bool:
    """Say whether one surname ends before the other begins, for a woman of the usual age."""
    if not a.identity.gender == b.identity.gender == "F":
        return False
    # A wedding changes a surname and perhaps a home, but hardly a phone.
    if all(_has_a_phone(side, overused_keys) for side in (a, b)):
        return False
    spans = [span for side in (a, b) if (span := side.span)]
    if len(spans) < 2:
        return False
    (_, last_before), (first_after, _) = sorted(spans)
    return last_before < first_after and any(
        _is_marrying_age(a.identity.birth_date, day) for day in (last_before, first_after)
    )
