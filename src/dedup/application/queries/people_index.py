"""Reads people through the search index."""

from collections.abc import Collection, Iterable

from dedup.application.ports.store import UnitOfWork
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import EMAIL, PHONE, contacts_of_kind
from dedup.domain.search import terms
from dedup.domain.search.clues import Span
from dedup.domain.search.terms import Findable, holder_of, is_customer, link_of


def people_behind(uow: UnitOfWork, holders: Collection[str]) -> dict[str, Findable]:
    """Return the customer or skipped person that each of the index's holders stands for."""
    links = uow.links.get_many([link_of(holder) for holder in holders if is_customer(holder)])
    customers = uow.customers.get_many({link.customer_id or 0 for link in links.values()})
    skipped = uow.skipped.get_many([link_of(h) for h in holders if not is_customer(h)])
    people: list[Findable] = [*customers.values(), *skipped.values()]
    return {holder_of(person): person for person in people}


def customers_with_contacts(uow: UnitOfWork, contacts: Iterable[str], most: int) -> list[Customer]:
    """Return up to `most` customers for each e-mail and phone, also where it was replaced."""
    contacts = tuple(contacts)
    wanted = [terms.EMAIL + email for email in contacts_of_kind(EMAIL, contacts)]
    wanted += [terms.PHONE + terms.digits_of(phone) for phone in contacts_of_kind(PHONE, contacts)]
    found = uow.search_index.holders([Span.only(term) for term in wanted])
    people = people_behind(uow, {holder for holders in found for holder in sorted(holders)[:most]})
    return [person for person in people.values() if isinstance(person, Customer)]
