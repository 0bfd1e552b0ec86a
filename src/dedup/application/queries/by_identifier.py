"""Finds people by a PESEL, a passport or another identifier, without keeping what was typed."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.blocking import MOST_HOLDERS
from dedup.domain.matching.incomplete import incomplete_people
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.identifiers import name_in
from dedup.domain.model.links import SkippedPerson
from dedup.domain.search import terms
from dedup.domain.search.clues import Span


def customers_holding(
    uow: UnitOfWork, matcher: Matcher, text: str
) -> Iterator[tuple[Customer, str]]:
    """Yield each customer on whose orders this number counts, with the identifier's name."""
    identifiers, keys = matcher.identifiers, set[str]()
    for name in identifiers.further:
        if identifiers.by_name[name].kind == "account":
            if account := matcher.normaliser.account(text):
                keys.add(identifiers.key_of(name, account))
        elif number := identifiers.hashed(name, text):
            keys.add(identifiers.key_of(name, number.hash))
    holders = uow.match_keys.holders(keys, MOST_HOLDERS) if keys else {}
    name_of = {
        link.customer_id or 0: name_in(key)
        for link in uow.links.with_identities({who for some in holders.values() for who in some})
        for key in sorted(keys.intersection((*link.snapshot.identifiers, *link.snapshot.contacts)))
    }
    for customer in uow.customers.get_many(name_of).values():
        yield customer, name_of[customer.id]


def skipped_holding(
    uow: UnitOfWork, matcher: Matcher, text: str, today: date
) -> Iterator[tuple[SkippedPerson, str]]:
    """Yield each skipped person for whom this hashed number counts, with the identifier's name."""
    identifiers = matcher.identifiers
    hashes = {
        identifiers.key_of(name, number.hash): number.hash
        for name in identifiers.further
        if (number := identifiers.hashed(name, text))
    }
    found = uow.search_index.holders([Span.only(terms.NUMBER + held) for held in hashes.values()])
    order_ids = {
        terms.link_of(holder).order_id
        for holders in found
        if len(holders) <= MOST_HOLDERS
        for holder in holders
    }
    if not order_ids:
        return
    # Only the whole order tells whose number it is, since shops copy the orderer's to everyone.
    skipped_on, links_on = defaultdict(list), defaultdict(list)
    for row in uow.skipped.of_orders(order_ids):
        skipped_on[row.key.order_id].append(row)
    for link in uow.links.of_orders(order_ids):
        links_on[link.key.order_id].append(link)
    for order_id, rows in skipped_on.items():
        people = incomplete_people([row.person for row in rows], links_on[order_id], matcher, today)
        for row, person in zip(rows, people, strict=True):
            for key in sorted(person.support_keys().intersection(hashes)):
                yield row, name_in(key)
