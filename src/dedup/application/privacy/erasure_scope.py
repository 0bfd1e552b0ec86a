"""What an erasure reaches, and what it leaves for the operator to look at."""

from collections.abc import Collection, Iterator, Sequence, Set
from itertools import chain

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.dossiers import bookings_of
from dedup.application.queries.look_up import place
from dedup.application.queries.people_index import customers_with_contacts
from dedup.application.reader import Reader
from dedup.domain.matching.rules import Verdict
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey, Person

# An agency's contacts are on more, and are not the person's own.
_MOST_RELATED = 200


@attrs.frozen
class ErasureReport:
    erased: tuple[LinkKey, ...]
    # Others, linked, skipped or still queued, who carry the same contacts or name.
    related: tuple[LinkKey, ...]


def erasure_scope(uow: UnitOfWork, reader: Reader, keys: Collection[LinkKey]) -> ErasureReport:
    normaliser = reader.matcher.normaliser
    people = [booking.person for booking in bookings_of(uow, keys)]
    links = list(uow.links.get_many(keys).values())
    queued = [
        (LinkKey(message.order_id, person.id), person)
        for message in uow.queues.with_payload()
        for person in (message.order.people if message.order else ())
    ]
    erased, related = set(keys), set[LinkKey]()
    for key, certain in _queued_matches(uow, reader, links, queued):
        (erased if certain else related).add(key)

    contacts = {one for person in people for one in normaliser.contacts(person)}
    contacts.update(*(link.past_contacts for link in links))
    holders = uow.match_keys.holders(contacts, _MOST_RELATED)
    contacts -= {one for one, some in holders.items() if len(some) == _MOST_RELATED}
    others = uow.links.with_identities({x for one in contacts for x in holders.get(one, ())})
    for link in chain(others, _by_profile(uow, contacts)):
        if not contacts.isdisjoint((*link.snapshot.contacts, *link.past_contacts)):
            related.add(link.key)
    names = {normaliser.full_name(person) for person in people} - {""}
    for key, person in chain(queued, ((one.key, one.person) for one in uow.skipped.all())):
        shared = not contacts.isdisjoint(normaliser.contacts(person))
        if shared or normaliser.full_name(person) in names:
            related.add(key)
    return ErasureReport(tuple(sorted(erased)), tuple(sorted(related - erased)))


def _queued_matches(
    uow: UnitOfWork,
    reader: Reader,
    links: Sequence[OrderLink],
    queued: Collection[tuple[LinkKey, Person]],
) -> Iterator[tuple[LinkKey, bool]]:
    """Who in the inbox or the dead letters would join these links, and whether for certain."""
    identifier = SnapshotFactory(reader.matcher, reader.clock().date())
    identities = {link.snapshot.identity for link in links}
    accounts = {link.snapshot.lde_id for link in links} - {None}
    for key, person in queued:
        for snapshot in identifier.identify([person])[0]:
            alike = (reader.matcher.could_match(snapshot.identity, one) for one in identities)
            if snapshot.lde_id in accounts or any(alike):
                found = place(uow, reader, snapshot)
                if found.customer_id == links[0].customer_id:
                    # A link that is stored is theirs already, or was found to be someone else's.
                    yield key, found.verdict is Verdict.CERTAIN and not uow.links.get_many([key])


def _by_profile(uow: UnitOfWork, contacts: Set[str]) -> Iterator[OrderLink]:
    """Replaced contacts are in no index but the profile."""
    customers = customers_with_contacts(uow, contacts, _MOST_RELATED)
    yield from uow.links.get_many([key for found in customers for key in found.links]).values()
