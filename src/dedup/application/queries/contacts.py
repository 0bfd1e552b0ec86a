"""Tells a customer's own e-mails and phones from an agency's or the orderer's.

It is worked out on each reading, because other people's orders can change the answer.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from operator import attrgetter

from more_itertools import chunked

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_customer
from dedup.application.queries.contact_owners import ContactOwners
from dedup.application.queries.records import Surroundings
from dedup.application.reader import Reader
from dedup.domain.model.contacts import Contacts
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import EMAIL, PHONE, OrderLink, Snapshot, contacts_of_kind

_CUSTOMERS_A_PAGE = 2_000


def contacts_of(reader: Reader, customer_id: int) -> Contacts:
    with reader.reading() as uow:
        return judge_contacts(uow, reader, [require_customer(uow, customer_id)])[0]


def everyones_contacts(reader: Reader) -> Iterator[tuple[Customer, Contacts]]:
    """Yield every customer as of one instant."""
    with reader.reading(long_running=True) as uow:
        for page in chunked(uow.customers.all(), _CUSTOMERS_A_PAGE):
            yield from zip(page, judge_contacts(uow, reader, page), strict=True)


def judge_contacts(
    uow: UnitOfWork, reader: Reader, customers: Sequence[Customer]
) -> list[Contacts]:
    """Say of each customer whose the contacts on their profile are."""
    near = Surroundings(uow)
    written = {contact for customer in customers for contact in _on_profile(customer)}
    near.load(key.order_id for who in customers if _on_profile(who) for key in who.links)
    owners = ContactOwners(near, reader.matcher, reader.clock().date(), written)
    return [
        _contacts(customer, (row.link for row in near.stored(customer.links) if row.link), owners)
        if _on_profile(customer)
        else Contacts()
        for customer in customers
    ]


def _on_profile(customer: Customer) -> list[str]:
    return [*map(EMAIL.__add__, customer.emails), *map(PHONE.__add__, customer.phones)]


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


def _contacts(customer: Customer, links: Iterable[OrderLink], owners: ContactOwners) -> Contacts:
    on_profile = {contact: owners.of(contact) for contact in _on_profile(customer)}
    agencies = {contact for contact, ownership in on_profile.items() if ownership.is_agencys}
    owned = {
        contact for contact, ownership in on_profile.items() if customer.id in ownership.owners
    }
    borrowed = on_profile.keys() - agencies - owned
    best = [
        contact
        for link in sorted(links, key=attrgetter("stamped_at", "key"), reverse=True)
        for contact in link.snapshot.contacts
        if contact in owned and not _may_be_anothers(contact, link.snapshot, agencies, borrowed)
    ]
    return Contacts(
        best_email=next(iter(contacts_of_kind(EMAIL, best)), None),
        best_phone=next(iter(contacts_of_kind(PHONE, best)), None),
        agencies=tuple(contact[2:] for contact in on_profile if contact in agencies),
        borrowed=tuple(contact[2:] for contact in on_profile if contact in borrowed),
    )
