"""Tells a customer's own e-mails and phones from an agency's or the orderer's.

It is worked out on each reading, because other people's orders can change the answer.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_customer
from dedup.application.reader import Reader
from dedup.domain.matching.blocking import is_overused
from dedup.domain.matching.spellings import comparable
from dedup.domain.model.contacts import Contacts
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import EMAIL, PHONE, Identity, OrderLink, Snapshot, contacts_of_kind
from dedup.domain.model.orders import ORDERER, PAYER, LinkKey
from dedup.domain.normalisation.normaliser import Normaliser

_CUSTOMERS_A_PAGE = 2_000
# No household has this many spellings of its people.
_MOST_HOLDERS = 50
# A couple may have two surnames and one mailbox. Orderers of three families share an agency.
_MOST_FAMILIES = 2
_PRECEDENCE = {ORDERER: 0, PAYER: 1}
_PASSENGERS = 2


class _Mention(NamedTuple):
    """One person's giving of a contact on one order. Of those on an order, the least owns it."""

    precedence: int
    birth_date: str
    key: LinkKey
    # None for a skipped person.
    customer_id: int | None
    family: str


def contacts_of(reader: Reader, customer_id: int) -> Contacts:
    with reader.reading() as uow:
        customer = require_customer(uow, customer_id)
        return next(_judged(uow, reader.matcher.normaliser, [customer]))


def everyones_contacts(reader: Reader) -> Iterator[tuple[Customer, Contacts]]:
    """Yield every customer as of one instant."""
    with reader.reading(long_running=True) as uow:
        everyone = uow.customers.all()
        while page := list(islice(everyone, _CUSTOMERS_A_PAGE)):
            yield from zip(page, _judged(uow, reader.matcher.normaliser, page), strict=True)


def _judged(
    uow: UnitOfWork, normaliser: Normaliser, customers: Sequence[Customer]
) -> Iterator[Contacts]:
    written = {contact for customer in customers for contact in _on_profile(customer)}
    contacts, holders = comparable(written), defaultdict[str, set[Identity]](set)
    # Also as written, which is how a store that awaits its rebuild has them indexed.
    for key, identities in uow.match_keys.holders(contacts | written, _MOST_HOLDERS).items():
        holders[_mailbox(key)].update(identities)
    agencies = {
        contact
        for contact, its_holders in holders.items()
        if len(its_holders) >= _MOST_HOLDERS or is_overused(its_holders)
    }
    private = contacts - agencies
    links = uow.links.with_identities({who for key in private for who in holders.get(key, ())})
    mentions = _mentions(uow, normaliser, links, private)
    agencies.update(contact for contact in mentions if _serves_several_families(mentions[contact]))
    owners = {contact: _owners(mentions[contact]) for contact in mentions.keys() - agencies}
    links_of = defaultdict(list)
    for link in links:
        links_of[link.customer_id].append(link)
    for customer in customers:
        yield _contacts(customer, links_of[customer.id], owners, agencies)


def _mailbox(contact: str) -> str:
    """Return the form under which a contact is judged: 'ola+lato@…' is whoever's 'ola@…' is."""
    return comparable([contact]).pop()


def _on_profile(customer: Customer) -> list[str]:
    return [*map(EMAIL.__add__, customer.emails), *map(PHONE.__add__, customer.phones)]


def _mentions(
    uow: UnitOfWork, normaliser: Normaliser, links: Collection[OrderLink], contacts: set[str]
) -> Mapping[str, list[_Mention]]:
    """Return everyone who gives each of these contacts."""
    mentions, customer_named = defaultdict(list), {}
    for key, snapshot, customer_id in map(attrgetter("key", "snapshot", "customer_id"), links):
        first_name, last_name, _, born = snapshot.identity
        customer_named[key.order_id, first_name, last_name] = customer_id
        precedence = _PRECEDENCE.get(snapshot.person.role, _PASSENGERS)
        for contact in contacts & comparable(snapshot.contacts):
            mentions[contact].append(_Mention(precedence, born, key, customer_id, last_name[:4]))
    # An orderer is often not asked for a birth date, and so is skipped. They may also travel.
    for skipped in uow.skipped.of_orders({link.key.order_id for link in links}):
        if (precedence := _PRECEDENCE.get(skipped.person.role, _PASSENGERS)) < _PASSENGERS:
            first_name, last_name, _, _ = normaliser.key_fields(skipped.person)
            customer_id = customer_named.get((skipped.key.order_id, first_name, last_name))
            mention = _Mention(precedence, "", skipped.key, customer_id, last_name[:4])
            for contact in contacts & comparable(normaliser.contacts(skipped.person)):
                mentions[contact].append(mention)
    return mentions


def _serves_several_families(mentions: Iterable[_Mention]) -> bool:
    """Recognise an agency that has too few clients to be overused."""
    family_of = {
        mention.customer_id: mention.family
        for mention in sorted(mentions)
        if mention.precedence == _PRECEDENCE[ORDERER] and mention.customer_id
    }
    return len(set(family_of.values())) > _MOST_FAMILIES


def _owners(mentions: Iterable[_Mention]) -> set[int | None]:
    """Return the customers whose own a contact is.

    They are those who give it as orderers. Where nobody does, it is the payer's on each order, or
    else the eldest passenger's.
    """
    first_on: dict[str, _Mention] = {}
    for mention in sorted(mentions):
        first_on.setdefault(mention.key.order_id, mention)
    firsts = first_on.values()
    orderers = [first for first in firsts if first.precedence == _PRECEDENCE[ORDERER]]
    # A skipped orderer who does not travel may be anyone, so they only speak for their own order.
    known = {orderer.customer_id for orderer in orderers if orderer.customer_id}
    return {*known} or {first.customer_id for first in firsts}


def _may_be_anothers(
    contact: str, snapshot: Snapshot, agencies: Set[str], borrowed: Set[str]
) -> bool:
    """Say whether an e-mail stands beside someone else's phone, and so may be theirs too.

    It is taken for this person's only if it holds the beginning of their name. The orderer is often
    a relative, so beside the orderer's phone the surname is not enough.
    """
    first_name, last_name, _, _ = snapshot.identity
    phones = {other for other in snapshot.contacts if other.startswith(PHONE)}
    if not contact.startswith(EMAIL) or (agencies.isdisjoint(phones) and not phones & borrowed):
        return False
    names = first_name if phones & borrowed else f"{first_name} {last_name}"
    return not any(name[:4] in contact.partition("@")[0] for name in names.split())


def _contacts(
    customer: Customer,
    links: Iterable[OrderLink],
    owners: Mapping[str, Set[int | None]],
    agencies: Set[str],
) -> Contacts:
    newest_first = sorted(links, key=attrgetter("stamped_at", "key"), reverse=True)
    given = [
        (contact, link.snapshot)
        for link in newest_first
        for contact in link.snapshot.contacts
        if _mailbox(contact) in owners
    ]
    borrowed = {contact for contact, _ in given if customer.id not in owners[_mailbox(contact)]}
    own = [
        contact
        for contact, snapshot in given
        if contact not in borrowed and not _may_be_anothers(contact, snapshot, agencies, borrowed)
    ]
    on_profile = _on_profile(customer)
    return Contacts(
        best_email=next(iter(contacts_of_kind(EMAIL, own)), None),
        best_phone=next(iter(contacts_of_kind(PHONE, own)), None),
        agencies=tuple(contact[2:] for contact in on_profile if _mailbox(contact) in agencies),
        borrowed=tuple(contact[2:] for contact in on_profile if contact in borrowed),
    )
