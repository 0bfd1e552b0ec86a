"""Tells which contacts are an agency's, and so say nothing about the people who give them."""

from collections import defaultdict
from collections.abc import Collection

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.ownership import MOST_HOLDERS, are_many_families, is_widespread
from dedup.domain.model.links import Identity
from dedup.domain.model.orders import ORDERER


def holders_and_agencies(
    uow: UnitOfWork, contacts: Collection[str]
) -> tuple[dict[str, list[Identity]], set[str]]:
    """Return the holders of each contact that has few, and the contacts that are an agency's."""
    found = uow.match_keys.holders(contacts, MOST_HOLDERS)
    holders = {key: some for key in contacts if not is_widespread(some := found.get(key, []))}
    unsure = {key for key, some in holders.items() if are_many_families(some)}
    orderers = defaultdict(list)
    for _, snapshot, *_ in uow.links.with_identities({who for it in unsure for who in holders[it]}):
        if snapshot.person.role == ORDERER:
            for key in unsure.intersection(contact_keys(snapshot.contacts)):
                orderers[key].append(snapshot.identity)
    small_agencies = {key for key, some in orderers.items() if are_many_families(some)}
    return holders, small_agencies.union(key for key in contacts if key not in holders)


def agencies_among(uow: UnitOfWork, contacts: Collection[str]) -> set[str]:
    return holders_and_agencies(uow, contacts)[1]
