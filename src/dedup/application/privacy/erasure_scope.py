"""What an erasure reaches, and what it leaves for the operator to look at."""

from collections.abc import Collection, Mapping, Set
from hashlib import sha256
from typing import Literal

import attrs

from dedup.application.intake.redaction import Reason, Redaction
from dedup.application.privacy.contact_owners import Ownership, Verdict
from dedup.application.privacy.records import Surroundings
from dedup.application.privacy.subjects import MOST_HOLDERS, Holdings
from dedup.application.queries.people_index import customers_with_contacts
from dedup.domain.errors import BadInput, Refused
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.phrases import phrase
from dedup.domain.privacy.clues import knowing
from dedup.domain.privacy.contacts import ContactKind, contact_in, contact_keys, described


@attrs.frozen
class ErasedContact:
    """One of the person's contacts, and whether it leaves the other rows of their orders."""

    kind: ContactKind
    value: str
    goes: bool
    # Whose it seems to be, unless the operator has decided.
    reason: Ownership | Literal["operator"]
    # The other people on their orders who carry it.
    records: tuple[LinkKey, ...]


@attrs.frozen
class ErasedOrderData:
    """A column of one order, or of its items, in which a value is withheld."""

    order_id: str
    column: str
    reason: Reason


@attrs.frozen
class ErasureReport:
    """What an erasure will do, or has done."""

    erased: tuple[LinkKey, ...]
    # Others, linked, skipped or still queued, who go on carrying the same contacts or name,
    # or who are a possible duplicate.
    related: tuple[LinkKey, ...]
    contacts: tuple[ErasedContact, ...] = ()
    order_data: tuple[ErasedOrderData, ...] = ()
    # Changes if the erasure would reach anything else. Give it to `erase` as `seen`.
    fingerprint: str = attrs.field(default="", eq=False)


def choose_contacts(
    verdicts: Mapping[str, Verdict],
    keep: Collection[str],
    remove: Collection[str],
    matcher: Matcher,
) -> set[str]:
    """Return the contacts that go: the person's own, as corrected by the operator."""
    kept, removed = (_named(texts, verdicts.keys(), matcher) for texts in (keep, remove))
    if kept & removed:
        raise BadInput(
            phrase("kept_and_removed", "A contact is named both to keep and to remove. Choose one.")
        )
    if any(verdicts[contact].ownership == "agency" for contact in removed):
        raise Refused(
            phrase(
                "agency_contact",
                "So many people have that contact that it is an agency's, which is never removed.",
            )
        )
    own = {contact for contact, verdict in verdicts.items() if verdict.ownership == "own"}
    return (own | removed) - kept


def report_of(
    near: Surroundings, held: Holdings, verdicts: Mapping[str, Verdict], going: Set[str]
) -> ErasureReport:
    """Describe the erasure of one person, with whom the contacts in `going` go."""
    their_orders, contacts = held.order_ids, []
    related = {record.key for record in held.doubtful}
    for contact, (ownership, carriers) in verdicts.items():
        keys, goes = {record.key for record in carriers}, contact in going
        beside = {key for key in keys if key.order_id in their_orders}
        reason = ownership if goes == (ownership == "own") else "operator"
        contacts.append(ErasedContact(*described(contact), goes, reason, tuple(sorted(beside))))
        if ownership != "agency":
            related |= keys - beside if goes else keys
    personal = {contact for contact, verdict in verdicts.items() if verdict.ownership != "agency"}
    related |= _with_replaced(near, personal, their_orders)
    erased = tuple(sorted({record.key for record in held.records}))
    related |= _possible_duplicates(near, set(erased))
    order_data = _order_data(near, held)
    # A seat may change hands. The operator's own choices are no change in what they were shown.
    people = sorted({repr((record.key, _who(record.person))) for record in held.records})
    shown = people, [(contact, verdict.ownership) for contact, verdict in verdicts.items()]
    return ErasureReport(
        erased,
        tuple(sorted(related.difference(erased))),
        tuple(contacts),
        order_data,
        sha256(repr((shown, order_data)).encode()).hexdigest()[:32],
    )


def _named(texts: Collection[str], contacts: Collection[str], matcher: Matcher) -> set[str]:
    """Find the contacts that an operator means, as the preview shows them or as they are typed."""
    named = set()
    for text in texts:
        typed = Person("", email=text, phone=text, street=text, city="anywhere", lde_id=text)
        meant = set(map(contact_in, contact_keys(typed, matcher)))
        found = {own for own in contacts if own in meant or described(own)[1] == text}
        if not found:
            raise BadInput(
                phrase(
                    "not_their_contact",
                    "A contact that was named is not this person's. Take it from the preview. "
                    "Nothing was erased.",
                )
            )
        named |= found
    return named


def _who(person: Person) -> list[str]:
    return [str(field) for field in (person.first_name, person.last_name, person.birth_date)]


def _possible_duplicates(near: Surroundings, keys: Set[LinkKey]) -> set[LinkKey]:
    """Find a link of each customer who may be the same person. The list is short."""
    pairs = near.uow.suggestions.likeliest(0, None)
    return {key for a, b, _ in pairs if a in keys or b in keys for key in (a, b)}


def _with_replaced(near: Surroundings, contacts: Set[str], apart_from: Set[str]) -> set[LinkKey]:
    """Find the links that once had one of the contacts, which only the profiles' index knows."""
    customers = customers_with_contacts(near.uow, contacts, MOST_HOLDERS)
    keys = [key for found in customers for key in found.links if key.order_id not in apart_from]
    links = near.uow.links.get_many(keys).values()
    return {link.key for link in links if not contacts.isdisjoint(link.past_contacts)}


def _order_data(near: Surroundings, held: Holdings) -> tuple[ErasedOrderData, ...]:
    clues, found = held.clues(), set[ErasedOrderData]()
    for order_id in held.order_ids:
        versions = {id(row.queued): row.queued for row in near.on(order_id) if row.queued}
        if stored := near.orders.get(order_id):
            versions[0] = stored.as_order(order_id)
        for order in versions.values():
            on_order = knowing(order.people)
            # An earlier release may have stored what is now withheld on the way in.
            for knows in (on_order, clues.__contains__):
                redaction = Redaction(knows, personal_columns=True)
                order = redaction.of(order)
                found.update(ErasedOrderData(order_id, *value) for value in redaction.withheld)
    return tuple(sorted(found, key=attrs.astuple))
