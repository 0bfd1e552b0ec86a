"""The stored form of each value. A change here is a change of storage format.

The values that a first load writes by the million are laid out by hand; cattrs does the rest.
"""

from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from operator import attrgetter
from typing import Any, TypeAlias

import orjson
from cattrs.preconf.orjson import make_converter

from dedup.adapters.sql.json_text import dumps
from dedup.application.ports.records import Erasure, Message, OrderRecord, Sale
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.grouping import Join
from dedup.domain.model.customers import Customer, doubt_of, search_text
from dedup.domain.model.decisions import Decision
from dedup.domain.model.links import Identity, OrderLink, SkippedPerson, Snapshot
from dedup.domain.model.orders import Item, LinkKey, Order, Person

Row: TypeAlias = Any

converter = make_converter()
converter.register_unstructure_hook(Decimal, str)
converter.register_structure_hook(Decimal, lambda text, _: Decimal(text))
# By predicate, or the preset's own hook for unions would come first and leave dates as text.
converter.register_structure_hook_func(
    lambda kind: kind == date | str | None, lambda text, _: _birth_date(text)
)

_written = attrgetter(
    *("first_name", "last_name", "gender", "birth_date", "role"),
    *("email", "phone", "street", "postal_code", "city", "lde_id"),
)
_profile = attrgetter(
    *("first_name", "last_name", "gender", "birth_date", "street", "postal_code", "city"),
    *("emails", "phones", "lde_ids", "names", "links", "doubts"),
)


def _json(value: object) -> str:
    return orjson.dumps(value, default=tuple).decode()


def _birth_date(text: str | None) -> date | str | None:
    with suppress(ValueError):
        return date.fromisoformat(text) if text else text
    return text


def _moment(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)


def _person(person_id: str, written: list[Any]) -> Person:
    written[3] = _birth_date(written[3])
    return Person(person_id, *written)


def identity_text(identity: Identity) -> str:
    return "|".join(identity)


def identity_of(text: str) -> Identity:
    return Identity._make(text.split("|"))


def link_row(link: OrderLink) -> Row:
    (order_id, person_id), snapshot, since, stamped_at, past, customer_id = link
    person, identity, contacts, lde_id, party = snapshot
    data = _json((_written(person), contacts, lde_id, party, since, stamped_at, past))
    return order_id, person_id, person.role, customer_id, "|".join(identity), data


def link_of(row: Row) -> OrderLink:
    order_id, person_id, _, customer_id, identity, data = row
    written, contacts, lde_id, party, since, stamped_at, past = orjson.loads(data)
    person = _person(person_id, written)
    return OrderLink(
        LinkKey(order_id, person_id),
        Snapshot(person, identity_of(identity), tuple(contacts), lde_id, tuple(party)),
        datetime.fromisoformat(since),
        datetime.fromisoformat(stamped_at),
        tuple(past),
        customer_id,
    )


def skipped_row(skipped: SkippedPerson) -> Row:
    return *skipped.key, skipped.reason, _json(_written(skipped.person))


def skipped_of(row: Row) -> SkippedPerson:
    order_id, person_id, reason, data = row
    return SkippedPerson(
        LinkKey(order_id, person_id), _person(person_id, orjson.loads(data)), reason
    )


def order_row(order: OrderRecord) -> Row:
    order_id, status, modified_at, digest, revision, from_source, vanished, sale = order
    data = sale and dumps((*sale[:-1], [(item.id, item.details) for item in sale.items]))
    moment = modified_at.isoformat() if modified_at else None
    return order_id, status, moment, digest, revision, from_source, vanished, data


def order_of(row: Row) -> OrderRecord:
    order_id, status, modified_at, digest, revision, from_source, vanished, data = row
    sale = None
    if data is not None:
        lead_id, ordered_at, amount, currency, details, items = orjson.loads(data)
        amount = None if amount is None else Decimal(amount)
        items = tuple([Item(*item) for item in items])
        sale = Sale(lead_id, _moment(ordered_at), amount, currency, details, items)
    flags = bool(from_source), bool(vanished)
    return OrderRecord(order_id, status, _moment(modified_at), digest, revision, *flags, sale)


def customer_row(customer: Customer) -> Row:
    return customer.id, doubt_of(customer), search_text(customer), _json(_profile(customer))


def customer_of(row: Row) -> Customer:
    profile = orjson.loads(row[3])
    profile[3] = date.fromisoformat(profile[3])
    profile[7:11] = map(tuple, profile[7:11])
    profile[11] = tuple(map(LinkKey._make, profile[11]))
    profile[12] = tuple([Join(LinkKey(*a), LinkKey(*b), rule) for a, b, rule in profile[12]])
    return Customer(row[0], *profile)


def retired_row(retired: RetiredId) -> Row:
    return retired.id, *retired.link


def retired_of(row: Row) -> RetiredId:
    return RetiredId(row[0], LinkKey(row[1], row[2]))


def event_row(event: Event) -> Row:
    return *event[:3], _json(event[3:])


def event_of(row: Row) -> Event:
    other_ids, links, rules = orjson.loads(row.data)
    keys = tuple(map(LinkKey._make, links))
    return Event(row.at, row.kind, row.customer_id, tuple(other_ids), keys, tuple(rules))


def decision_row(one: Decision) -> Row:
    return (
        one.number,
        *one.a,
        *one.b,
        one.action,
        one.operator,
        one.decided_at,
        one.note,
        one.lapsed,
    )


def decision_of(row: Row) -> Decision:
    return Decision(row.number, row.action, LinkKey(*row[1:3]), LinkKey(*row[3:5]), *row[6:])


def erasure_row(erasure: Erasure) -> Row:
    return *erasure.key, erasure.at, erasure.operator


def erasure_of(row: Row) -> Erasure:
    return Erasure(LinkKey(*row[:2]), *row[2:])


def message_row(one: Message) -> Row:
    payload = None if one.order is None else dumps(converter.unstructure(one.order))
    turn = one.queue, one.state, one.from_source, one.due_at, one.attempts
    return one.order_id, *turn, one.digest, one.modified_at, one.error, payload


def message_of(row: Row) -> Message:
    number, order_id, queue, state, from_source, due_at, attempts, digest, modified_at, *rest = row
    error, payload = rest
    order = None if payload is None else converter.structure(orjson.loads(payload), Order)
    origin = order, from_source, modified_at, digest
    return Message(order_id, queue, due_at, *origin, state, attempts, error, number)
