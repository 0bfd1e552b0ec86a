"""What an erasure reaches, and what it leaves for the operator to look at."""

from collections.abc import Collection, Mapping, Set
from hashlib import sha256
from typing import Literal, TypeAlias

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.erased_orders import staying_on
from dedup.application.intake.redaction import Redaction
from dedup.application.privacy.subjects import Holdings, clues_on
from dedup.application.privacy.their_contacts import TheirContact
from dedup.application.queries.records import Surroundings
from dedup.domain.errors import BadInput, Refused
from dedup.domain.matching.contact_keys import ContactKey
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.ownership import Whose
from dedup.domain.model.orders import LinkKey, Order, Person
from dedup.domain.phrases import phrase
from dedup.domain.privacy.clues import Knows, Mention, knowing
from dedup.domain.privacy.columns import Subject, subject_of
from dedup.domain.privacy.contacts import ContactKind, described, key_of, written_contacts
from dedup.domain.privacy.leftovers import Leftovers

# What a value mentions; or that its column is personal; or that it is text, and no catalogue data.
Reason: TypeAlias = Mention | Literal["column", "text"]
TheirContacts: TypeAlias = Mapping[ContactKey, TheirContact]


@attrs.frozen
class ErasedContact:
    """One of the person's contacts, and whether it leaves other people's rows."""

    kind: ContactKind
    value: str
    goes: bool
    # Whose it seems to be, unless the operator has decided.
    reason: Whose | Literal["operator"]
    # The other people who carry it on their orders, or as a child on another.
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
    verdicts: TheirContacts,
    keep: Collection[str],
    remove: Collection[str],
    matcher: Matcher,
) -> set[ContactKey]:
    """Return the contacts that go: the person's own, as corrected by the operator."""
    kept, removed = (_named(texts, verdicts, matcher) for texts in (keep, remove))
    if kept & removed:
        raise BadInput(
            phrase("kept_and_removed", "A contact is named both to keep and to remove. Choose one.")
        )
    if any(verdicts[contact].whose == "agency" for contact in removed):
        raise Refused(
            phrase(
                "agency_contact",
                "So many people have that contact that it is an agency's, which is never removed.",
            )
        )
    own = {contact for contact, verdict in verdicts.items() if verdict.whose == "own"}
    return (own | removed) - kept


def report_of(
    near: Surroundings,
    held: Holdings,
    verdicts: TheirContacts,
    going: Set[ContactKey],
    catalogue: Catalogue,
) -> ErasureReport:
    """Describe the erasure of one person, with whom the contacts in `going` go."""
    their_orders, contacts = held.order_ids, []
    related = {record.key for record in held.doubtful}
    for contact, (written, whose, _, carriers, lent_on) in verdicts.items():
        keys, goes = {record.key for record in carriers}, contact in going
        beside = {key for key in keys if key.order_id in their_orders or key.order_id in lent_on}
        reason = whose if goes == (whose == "own") else "operator"
        contacts.append(ErasedContact(*described(written), goes, reason, tuple(sorted(beside))))
        if whose != "agency":
            related |= keys - beside if goes else keys
    erased = tuple(sorted({record.key for record in held.records}))
    related |= _possible_duplicates(near, set(erased))
    order_data = _order_data(near, held, catalogue)
    # A seat may change hands. The operator's own choices are no change in what they were shown.
    people = sorted({repr((record.key, _who(record.person))) for record in held.records})
    shown = people, [(contact, verdict.whose) for contact, verdict in verdicts.items()]
    return ErasureReport(
        erased,
        tuple(sorted(related.difference(erased))),
        tuple(contacts),
        order_data,
        sha256(repr((shown, order_data)).encode()).hexdigest()[:32],
    )


def _named(texts: Collection[str], contacts: TheirContacts, matcher: Matcher) -> set[ContactKey]:
    """Find the contacts that an operator means, as the preview shows them or as they are typed."""
    named = set()
    for text in texts:
        typed = Person("", email=text, phone=text, street=text, city="anywhere", lde_id=text)
        meant = set(map(key_of, written_contacts(typed, matcher)))
        found = {
            key
            for key, own in contacts.items()
            if key in meant or described(own.written)[1] == text
        }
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


def _order_data(
    near: Surroundings, held: Holdings, catalogue: Catalogue
) -> tuple[ErasedOrderData, ...]:
    clues, found = clues_on(held.records), set[ErasedOrderData]()
    theirs = set(held.records)
    for order_id in sorted(held.order_ids):
        rows = near.on(order_id)
        versions = {id(row.queued): row.queued for row in rows if row.queued}
        if stored := near.orders.get(order_id):
            versions[0] = stored.as_order(order_id)
        seats = {row.person.id for row in rows if row in theirs}
        for order in versions.values():
            withheld = _withheld_on(order, clues.__contains__, seats, catalogue)
            found.update(ErasedOrderData(order_id, *value) for value in withheld.items())
    return tuple(sorted(found, key=attrs.astuple))


def _withheld_on(
    order: Order, knows: Knows, seats: Set[str], catalogue: Catalogue
) -> dict[str, Reason]:
    reasons: dict[str, Reason] = {}
    # The store may hold what is now withheld on the way in.
    for redaction in (Redaction(knowing(order.people)), Redaction(knows)):
        order = redaction.of(order)
        reasons.update(redaction.withheld)
    leftovers = Leftovers(staying_on(order.id, catalogue))
    leftovers.of(order, seats)
    for _, column in leftovers.withheld:
        reasons.setdefault(column, "column" if subject_of(column) is Subject.PERSONAL else "text")
    return reasons
