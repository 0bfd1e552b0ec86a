"""Tells which contacts are an agency's, and so say nothing about the people who give them."""

from collections.abc import Collection

from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.ownership import MOST_HOLDERS, is_widespread
from dedup.domain.model.links import Identity


def private_holders(uow: UnitOfWork, contacts: Collection[str]) -> dict[str, list[Identity]]:
    """Return the holders of each contact, leaving out the contacts that are an agency's."""
    holders = uow.match_keys.holders(contacts, MOST_HOLDERS)
    return {key: some for key in contacts if not is_widespread(some := holders.get(key, []))}


def agencies_among(uow: UnitOfWork, contacts: Collection[str]) -> set[str]:
    return set(contacts).difference(private_holders(uow, contacts))
