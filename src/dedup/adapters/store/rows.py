"""Turns each value into its table's row, and back. `codec.py` has the JSON columns' layouts."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeAlias

from cattrs.preconf.orjson import make_converter

from dedup.adapters.sql import json_text
from dedup.adapters.store import codec
from dedup.adapters.store.codec import FORMAT
from dedup.application.ports.records import Message, OrderRecord, Sale
from dedup.domain.households import Traveller, address_in
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.rules import urgency_of
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import OrderLink, SkippedPerson, Snapshot, identity_of
from dedup.domain.model.orders import Item, LinkKey, Order, Person
from dedup.domain.model.sources import UNNAMED
from dedup.domain.normalisation.memo import Memo
from dedup.domain.phrases import Phrase, phrase_from

Row: TypeAlias = Any


@lru_cache(50_000)
def _birth_date(text: str | None) -> date | str | None:
    with suppress(ValueError):
        return date.fromisoformat(text) if text else text
    return text


# For the rare values, which are stored with their fields' names: a queued order and the state.
converter = make_converter()
converter.register_unstructure_hook(Decimal, str)
converter.register_structure_hook(Decimal, lambda text, _: Decimal(text))
converter.register_unstructure_hook(Phrase, lambda phrase: phrase_text(phrase))
converter.register_structure_hook(Phrase, lambda text, _: phrase_of(text))
# By predicate, or the preset's own hook for unions would come first and leave dates as text.
converter.register_structure_hook_func(
    lambda kind: kind == date | str | None, lambda text, _: _birth_date(text)
)

# Each gives the values that a layout and its class share by name, in the layout's order.
_person_values = attrgetter(*codec.PersonFields.__struct_fields__)
_profile_values = attrgetter(*codec.ProfileData.__struct_fields__[1:])


def _person(person_id: str, fields: codec.PersonFields) -> Person:
    fields.birth_date = _birth_date(fields.birth_date)
    return Person(person_id, *_person_values(fields))


def link_row(link: OrderLink) -> Row:
    snapshot = link.snapshot
    data = codec.LinkData(
        FORMAT,
        person=codec.PersonFields(*_person_values(snapshot.person)),
        contacts=snapshot.contacts,
        lde_id=snapshot.lde_id,
        party=snapshot.party,
        since=link.since,
        stamped_at=link.stamped_at,
        past_contacts=link.past_contacts,
        identifiers=snapshot.identifiers,
        ordered_on=snapshot.ordered_on,
        copied=snapshot.copied,
    )
    role, identity = snapshot.person.role, snapshot.identity.text
    return *link.key, role, link.customer_id, identity, codec.LINK.write(data)


def link_of(row: Row) -> OrderLink:
    order_id, person_id, _, customer_id, identity, text = row
    data = codec.LINK.read(text)
    person = _person(person_id, data.person)
    return OrderLink(
        LinkKey(order_id, person_id),
        Snapshot(
            person,
            identity_of(identity),
            data.contacts,
            data.lde_id,
            data.party,
            data.identifiers,
            data.ordered_on,
            data.copied,
        ),
        data.since,
        data.stamped_at,
        data.past_contacts,
        customer_id,
    )


def travellers_of(link_rows: Iterable[Row]) -> list[Traveller]:
    identities, addresses, travellers = Memo(identity_of), Memo(address_in), []
    for order_id, person_id, role, customer_id, identity, text in link_rows:
        data = codec.TRAVELLER.read(text)
        travellers.append(
            Traveller(
                order_id,
                person_id,
                role,
                customer_id,
                identities[identity],
                addresses[data.contacts],
                data.since,
                data.ordered_on,
                data.copied,
            )
        )
    return travellers


def skipped_row(skipped: SkippedPerson) -> Row:
    data = codec.SkippedData(FORMAT, codec.PersonFields(*_person_values(skipped.person)))
    return *skipped.key, skipped.reason, codec.SKIPPED.write(data), skipped.customer_id


def skipped_of(row: Row) -> SkippedPerson:
    person = _person(row.order_person_id, codec.SKIPPED.read(row.data).person)
    return SkippedPerson(
        LinkKey(row.order_id, row.order_person_id), person, row.reason, row.customer_id
    )


def order_row(order: OrderRecord) -> Row:
    return (
        order.id,
        order.status,
        order.modified_at and order.modified_at.isoformat(),
        order.digest,
        order.revision,
        order.from_source,
        order.vanished,
        order.sale and _sale_text(order.sale),
        order.last_believed and order.last_believed.isoformat(),
        order.overruled and order.overruled.isoformat(),
    )


def order_of(row: Row) -> OrderRecord:
    order_id, status, modified_at, digest, revision, from_source, vanished, data, *stamps = row
    return OrderRecord(
        order_id,
        status,
        _moment(modified_at),
        digest,
        revision,
        bool(from_source),
        bool(vanished),
        _sale_of(data) if data else None,
        *map(_moment, stamps),
    )


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _sale_text(sale: Sale) -> str:
    data = codec.SaleData(
        FORMAT,
        lead_id=sale.lead_id,
        ordered_at=sale.ordered_at,
        total_amount=sale.total_amount,
        currency=sale.currency,
        details=dict(sale.details),
        items=[(item.id, dict(item.details)) for item in sale.items],
    )
    return codec.SALE.write(data)


def _sale_of(text: str) -> Sale:
    data = codec.SALE.read(text)
    items = tuple([Item(item_id, details) for item_id, details in data.items])
    return Sale(
        data.lead_id, data.ordered_at, data.total_amount, data.currency, data.details, items
    )


def customer_row(customer: Customer) -> Row:
    data = codec.PROFILE.write(codec.ProfileData(FORMAT, *_profile_values(customer)))
    return customer.id, urgency_of(customer.doubts), data


def customer_of(row: Row) -> Customer:
    customer_id, _, text = row
    return Customer(customer_id, *_profile_values(codec.PROFILE.read(text)))


def orders_in(customer_rows: Iterable[Row]) -> set[str]:
    return {key[0] for _, _, text in customer_rows for key in codec.PROFILE.read(text).links}


def retired_row(retired: RetiredId) -> Row:
    return retired.id, *retired.link


def retired_of(row: Row) -> RetiredId:
    return RetiredId(row.retired_id, LinkKey(row.order_id, row.order_person_id))


def event_row(event: Event) -> Row:
    data = codec.EventData(FORMAT, event.other_ids, event.links, event.rules)
    return event.at, event.kind, event.customer_id, codec.EVENT.write(data)


def event_of(row: Row) -> Event:
    data = codec.EVENT.read(row.data)
    return Event(row.at, row.kind, row.customer_id, data.other_ids, data.links, data.rules)


def message_row(message: Message) -> Row:
    order = message.order
    return (
        message.order_id,
        message.queue,
        message.state,
        message.from_source,
        message.due_at,
        message.attempts,
        message.digest,
        message.modified_at,
        message.error and str(message.error),
        None if order is None else json_text.dumps(converter.unstructure(order)),
        phrase_text(message.error) if isinstance(message.error, Phrase) else None,
        message.source or None,
        message.failed_at,
    )


def message_of(row: Row) -> Message:
    payload = row.payload
    return Message(
        row.order_id,
        row.queue,
        row.due_at,
        order=None if payload is None else converter.structure(json_text.loads(payload), Order),
        from_source=row.from_source,
        modified_at=row.modified_at,
        digest=row.digest,
        state=row.state,
        attempts=row.attempts,
        error=phrase_of(row.error_phrase) if row.error_phrase else row.error,
        id=row.id,
        source=row.source or UNNAMED,
        failed_at=row.failed_at,
    )


def phrase_text(phrase: Phrase) -> str:
    """Write a phrase with its code and arguments, so that it can be translated when read."""

    def parts(value: object) -> object:
        if not isinstance(value, Phrase):
            return value
        arguments = {name: parts(inner) for name, inner in value.arguments.items()}
        return {"text": str(value), "code": value.code, "arguments": arguments}

    return json_text.dumps(parts(phrase))


def phrase_of(text: str) -> Phrase:
    def joined(parts: dict[str, Any]) -> Phrase:
        arguments = {
            name: joined(inner) if isinstance(inner, dict) else inner
            for name, inner in parts["arguments"].items()
        }
        return phrase_from(parts["text"], parts["code"], arguments)

    return joined(json_text.loads(text))
