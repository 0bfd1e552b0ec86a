"""What a person is handed when they ask for their data: all of theirs, and nobody else's."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.privacy.dossiers import Booking, Dossier, bookings_of
from dedup.application.privacy.exported_data import DoubtfulText, ExportedData, Others
from dedup.application.privacy.subjects import Holdings
from dedup.application.privacy.their_contacts import their_contacts
from dedup.application.queries.records import Record, Surroundings
from dedup.application.reader import Reader
from dedup.domain.errors import BadInput
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.identifiers import LDE
from dedup.domain.model.links import ADDRESS, EMAIL, PHONE
from dedup.domain.phrases import phrase
from dedup.domain.privacy.contacts import key_of, without_contacts


class Export(NamedTuple):
    dossier: Dossier
    doubtful: list[DoubtfulText]


def export_of(
    dossier: Dossier, near: Surroundings, held: Holdings, reader: Reader, include: Collection[str]
) -> Export:
    """Complete what an operator sees of a person, and take the other people out of it."""
    contacts = their_contacts(near, reader.matcher, reader.clock().date(), [held])
    # A child lives at her mother's address, but does not read her mother's e-mail.
    anothers = {k for k, own in contacts.items() if not (own.is_owned or k.startswith(ADDRESS))}
    own, data = set(held.records), ExportedData(Catalogue(near.uow), include)
    people = list({attrs.evolve(record.person, id="") for record in held.records})

    def borrowed(contact: str) -> bool:
        return key_of(contact) in anothers

    def cleaned(booking: Booking) -> Booking:
        rows = near.on(booking.key.order_id)
        others = Others([row.person for row in rows if row not in own], people)
        return attrs.evolve(
            data.of(booking, others, {row.person.id for row in rows if row in own}),
            person=without_contacts(booking.person, borrowed, reader.matcher),
            past_emails=_without(booking.past_emails, EMAIL, borrowed),
            past_phones=_without(booking.past_phones, PHONE, borrowed),
        )

    stored = bookings_of(near.uow, [record.key for record in held.records if not record.queued])
    queued = [_queued_booking(record) for record in held.records if record.queued]
    fellows = [row.person for key in held.order_ids for row in near.on(key) if row not in own]
    notes = _without_others_notes(dossier.decisions, near, held, Others(fellows, people))
    dossier = attrs.evolve(
        dossier,
        customer=dossier.customer and _profile_without(dossier.customer, borrowed),
        bookings=tuple(map(cleaned, stored)),
        queued=tuple(map(cleaned, queued)),
        decisions=tuple(notes),
        attached=(),
    )
    if not data.doubtful.keys() >= set(include):
        raise BadInput(
            phrase(
                "text_changed",
                "A text that was chosen has changed, or is not on this person's orders. "
                "List the texts again.",
            )
        )
    return Export(dossier, list(data.doubtful.values()))


def _without_others_notes(
    decisions: Collection[Decision], near: Surroundings, held: Holdings, others: Others
) -> Iterator[Decision]:
    """Keep a note only if its whole decision is about this person."""
    keys = {record.key for record in held.records}
    for decision in decisions:
        pairs = near.uow.decisions.numbered([decision.number]).decisions if decision.note else ()
        is_own = all(keys.issuperset(pair.pair) for pair in pairs)
        yield (
            attrs.evolve(decision, note="")
            if not is_own or others.are_in(decision.note)
            else decision
        )


def _profile_without(customer: Customer, contacts: Callable[[str], bool]) -> Customer:
    return attrs.evolve(
        customer,
        emails=_without(customer.emails, EMAIL, contacts),
        phones=_without(customer.phones, PHONE, contacts),
        lde_ids=_without(customer.lde_ids, LDE, contacts),
    )


def _without(values: tuple[str, ...], kind: str, goes: Callable[[str], bool]) -> tuple[str, ...]:
    return tuple(value for value in values if not goes(kind + value))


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
