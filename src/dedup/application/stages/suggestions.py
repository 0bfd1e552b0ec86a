"""Brings the stored possible duplicates into line with a new grouping."""

from collections.abc import Collection, Set

from dedup.application.ports.store import UnitOfWork
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


def suggestions_on(uow: UnitOfWork, links: Set[LinkKey]) -> list[Join]:
    """Read the suggestions within a neighbourhood, which always holds both ends of each."""
    stored = uow.suggestions.of_orders({key.order_id for key in links})
    return [pair for pair in stored if pair.a in links]


def replace_suggestions(
    uow: UnitOfWork, stored: Collection[Join], wanted: Collection[Join]
) -> None:
    """Write only what differs."""
    changed = {pair.a for pair in set(stored).symmetric_difference(wanted)}
    if changed:
        uow.suggestions.remove_of_links(changed & {pair.a for pair in stored})
        uow.suggestions.add_many(pair for pair in wanted if pair.a in changed)
