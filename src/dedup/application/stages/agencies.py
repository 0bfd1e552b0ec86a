"""Tells which contacts are an agency's, and so say nothing about the people who give them."""

from collections import defaultdict
from collections.abc import Collection

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.blocking import MOST_HOLDERS, is_overused
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.ownership import are_many_families
from dedup.domain.model.links import Identity
from dedup.domain.model.orders import ORDERER


def private_holders(uow: UnitOfWork, contacts: Collection[str]) -> dict[str, list[Identity]]:
    """Return the holders of each contact, leaving out the contacts that too many people give."""
    holders = uow.match_keys.holders(contacts, MOST_HOLDERS)
    return {key: some for key in contacts if not is_overused(some := holders.get(key, []))}


def agencies_among(uow: UnitOfWork, contacts: Collection[str]) -> set[str]:
    """Return the contacts that too many people give, or that several families order with."""
    holders, orderers = private_holders(uow, contacts), defaultdict(list)
    unsure = {key for key, some in holders.items() if are_many_families(some)}
    for _, snapshot, *_ in uow.links.with_identities({who for it in unsure for who in holders[it]}):
        if snapshot.person.role == ORDERER:
            for key in unsure.intersection(contact_keys(snapshot.contacts)):
                orderers[key].append(snapshot.identity)
    return {key for key in contacts if key not in holders or are_many_families(orderers[key])}
