"""Finds customers by a PESEL, a passport or another identifier, without keeping what was typed."""

from collections.abc import Iterator

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.customers import Customer
from dedup.domain.model.identifiers import name_in

# A number with more holders is a filler, or a card that an agency uses for everyone.
_MOST_HOLDERS = 200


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
    holders = uow.match_keys.holders(keys, _MOST_HOLDERS) if keys else {}
    name_of = {
        link.customer_id or 0: name_in(key)
        for link in uow.links.with_identities({who for some in holders.values() for who in some})
        for key in sorted(keys.intersection((*link.snapshot.identifiers, *link.snapshot.contacts)))
    }
    for customer in uow.customers.get_many(name_of).values():
        yield customer, name_of[customer.id]
