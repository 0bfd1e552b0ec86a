"""What a person is handed when they ask for their data: all of theirs, and nobody else's."""

from collections.abc import Collection, Iterator, Set

import attrs

from dedup.application.intake.redaction import WITHHELD, Redaction
from dedup.application.json_values import to_json
from dedup.application.privacy.contact_owners import ContactOwners
from dedup.application.privacy.dossiers import Booking, Dossier, bookings_of
from dedup.application.privacy.records import Record, Surroundings
from dedup.application.privacy.subjects import Holdings
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.identifiers import LDE
from dedup.domain.model.links import ADDRESS, EMAIL, PHONE
from dedup.domain.model.orders import Item, Person
from dedup.domain.normalisation.folding import words_of
from dedup.domain.privacy.clues import knowing, read_text, stem
from dedup.domain.privacy.columns import names_someone
from dedup.domain.privacy.contacts import contact_in, without_contacts

# A shorter word is as often a preposition or a code.
_SHORTEST_STEM = 3


def export_of(dossier: Dossier, near: Surroundings, held: Holdings, matcher: Matcher) -> Dossier:
    """Complete what an operator sees of a person, and take the other people out of it."""
    borrowed = _borrowed_contacts(near, held, matcher)
    stored = bookings_of(near.uow, [record.key for record in held.records if not record.queued])
    queued = [_queued_booking(record) for record in held.records if record.queued]
    own = set(held.records)
    fellows = {
        order_id: [record.person for record in near.on(order_id) if record not in own]
        for order_id in held.order_ids
    }
    people = [record.person for record in held.records]

    def cleaned(booking: Booking) -> Booking:
        others = _Others(fellows[booking.key.order_id], people)
        return attrs.evolve(
            others.taken_from(booking),
            person=without_contacts(booking.person, borrowed.__contains__, matcher),
            past_emails=_without(booking.past_emails, EMAIL, borrowed),
            past_phones=_without(booking.past_phones, PHONE, borrowed),
        )

    everyone_else = _Others([other for some in fellows.values() for other in some], people)
    return attrs.evolve(
        dossier,
        customer=dossier.customer and _profile_without(dossier.customer, borrowed),
        bookings=tuple(map(cleaned, stored)),
        queued=tuple(map(cleaned, queued)),
        decisions=tuple(_without_others_notes(dossier.decisions, near, held, everyone_else)),
    )


def _borrowed_contacts(near: Surroundings, held: Holdings, matcher: Matcher) -> set[str]:
    """Find the contacts on their rows that were copied from someone else's."""
    ordered_with = {
        contact_in(key) for row in held.records if row.leads for key in row.contact_keys(matcher)
    }
    return {
        contact
        for contact, (ownership, _) in ContactOwners(near, matcher, [held]).of(held).items()
        # A child lives at her mother's address, but does not read her mother's e-mail.
        if not contact.startswith(ADDRESS)
        and (ownership == "agency" or (ownership != "own" and contact not in ordered_with))
    }


class _Others:
    """Someone's fellow travellers, as order data could mention them."""

    def __init__(self, others: Collection[Person], own: Collection[Person]) -> None:
        self._seats = {person.id for person in others}
        self._knows = knowing(others)
        self._words = _name_stems(others) - _name_stems(own)

    def are_in(self, text: str) -> bool:
        """Say whether a text names any of them, be it by a first name alone."""
        named = not self._words.isdisjoint(map(stem, words_of(text)))
        return named or bool(read_text(text).mention(self._knows))

    def taken_from(self, booking: Booking) -> Booking:
        """Withhold the order's data that may be about them, and leave out their items."""
        if not self._seats:
            return booking
        redaction = Redaction(self._knows, personal_columns=True)
        details = {
            column: WITHHELD if self.are_in(_as_text(value)) else value
            for column, value in redaction.of_details(booking.details).items()
        }
        items = [Item(item.id, redaction.of_details(item.details)) for item in booking.items]
        return attrs.evolve(booking, details=details, items=tuple(filter(self._is_shared, items)))

    def _is_shared(self, item: Item) -> bool:
        """Say whether an item is about no other person. Whom a withheld value named is unknown."""
        text = _as_text(item.details)
        seats = {str(value) for column, value in item.details.items() if _is_seat(column, value)}
        return not (WITHHELD in text or self.are_in(text) or seats & self._seats)


def _is_seat(column: str, value: object) -> bool:
    # A bare number is more often a quantity, unless its column is about people.
    return not str(value).isdecimal() or names_someone(column)


def _as_text(value: object) -> str:
    return to_json(value).decode()


def _name_stems(people: Collection[Person]) -> set[str]:
    names = " ".join(f"{person.first_name or ''} {person.last_name or ''}" for person in people)
    return {stem(word) for word in words_of(names) if len(word) >= _SHORTEST_STEM}


def _without_others_notes(
    decisions: Collection[Decision], near: Surroundings, held: Holdings, others: _Others
) -> Iterator[Decision]:
    """Keep a note only if its whole decision is about this person."""
    keys = {record.key for record in held.records}
    for decision in decisions:
        pairs = near.uow.decisions.numbered(decision.number) if decision.note else ()
        is_own = all(keys.issuperset(pair.pair) for pair in pairs)
        yield (
            attrs.evolve(decision, note="")
            if not is_own or others.are_in(decision.note)
            else decision
        )


def _profile_without(customer: Customer, contacts: Set[str]) -> Customer:
    return attrs.evolve(
        customer,
        emails=_without(customer.emails, EMAIL, contacts),
        phones=_without(customer.phones, PHONE, contacts),
        lde_ids=_without(customer.lde_ids, LDE, contacts),
    )


def _without(values: tuple[str, ...], kind: str, contacts: Set[str]) -> tuple[str, ...]:
    return tuple(value for value in values if kind + value not in contacts)


def _queued_booking(record: Record) -> Booking:
    order = record.queued
    assert order is not None
    return Booking(
        record.key,
        record.person,
        past_emails=(),
        past_phones=(),
        skip_reason=None,
        ordered_at=order.ordered_at,
        total_amount=order.total_amount,
        currency=order.currency,
        details=dict(order.details),
        items=order.items,
    )
