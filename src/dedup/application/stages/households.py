"""Keeps the households up to date. It follows the change feed, so no order waits for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.households import (
    Bond,
    Membership,
    Resident,
    Seat,
    addresses_on,
    bond_between,
    households_of,
)
from dedup.domain.matching.blocking import is_overused
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity

_CUSTOMERS_A_STEP = 3_000
# Enough holders of an address to tell an agency's.
_HOLDER_SAMPLE = 40


def update_households(writer: Writer) -> Iterator[Summary]:
    """Work in short transactions until nothing is due, yielding after each."""
    while True:
        with writer.reading() as uow:
            state = uow.state.get()
            scanning = state.households_scanned_to is not None and not uow.orders.is_empty()
            if not (scanning or uow.feed.starting_at(state.households_fed_to + 1, 1)):
                return
        with writer.transaction(skip_rules_check=True, skip_key_check=True) as tx:
            _place(tx, _take_due(tx.uow))
            tx.commit()
        yield Summary()


def _take_due(uow: UnitOfWork) -> set[int]:
    """Return the next customers to place: everyone in turn at first, and then those who changed."""
    state = uow.state.get()
    fed_to, scanned_to = state.households_fed_to, state.households_scanned_to
    entries = uow.feed.starting_at(fed_to, _CUSTOMERS_A_STEP)
    if scanned_to is None and fed_to and entries and entries[0].position != fed_to:
        # The feed was pruned past this reader.
        scanned_to = 0
    if scanned_to is None:
        due = {entry.notice.customer_id for entry in entries if entry.position > fed_to}
        fed_to = entries[-1].position if entries else fed_to
    else:
        if not scanned_to:
            fed_to = newest.position if (newest := uow.feed.newest()) else 0
        due = set(range(scanned_to + 1, scanned_to + _CUSTOMERS_A_STEP + 1))
        scanned_to = max(due) if max(due) < state.last_customer_id else None
    uow.state.save(attrs.evolve(state, households_fed_to=fed_to, households_scanned_to=scanned_to))
    return due


def _place(tx: WriteTransaction, due: Set[int]) -> None:
    """Place some customers, all who lived with them, and all whom a bond leads to."""
    uow, street = tx.uow, _Street(tx.uow, tx.matcher)
    stored, bonds, placed, frontier = dict[int, Membership](), list[Bond](), set[int](), set(due)
    while frontier:
        own = uow.households.get_many(frontier)
        mates = uow.households.of_households({it.household_id for it in own.values()})
        stored |= {it.customer_id: it for it in mates}
        frontier |= stored.keys() - placed
        placed |= frontier
        found = street.bonds_of(frontier)
        bonds += found
        frontier = {number for bond in found for number in (bond.a, bond.b)} - placed
    residents = {number: street.residents[number] for number in placed & street.residents.keys()}
    changed = [it for it in households_of(residents, bonds) if it != stored.get(it.customer_id)]
    uow.households.remove_many(stored.keys() - residents.keys())
    uow.households.save_many(changed)
    orders = {order for it in changed for order in residents[it.customer_id].trips}
    # An attached seat shows its customer's household and age too.
    attached = uow.skipped.attached_to({*due, *(it.customer_id for it in changed)})
    tx.enqueue_for_analytics(orders.union(it.key.order_id for it in attached))


class _Street:
    """Loads customers as residents, each once."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher) -> None:
        self._uow, self._surnames = uow, matcher.comparer.surnames
        self.residents: dict[int, Resident] = {}
        self._asked: set[int] = set()
        self._seats_on: dict[str, list[Seat]] = defaultdict(list)
        self._holders: dict[str, list[Identity]] = {}
        self._agencies: set[str] = set()
        self._customers_of: dict[Identity, set[int]] = defaultdict(set)

    def bonds_of(self, numbers: Collection[int]) -> list[Bond]:
        """Return these customers' bonds with fellow travellers, and with those at their homes."""
        self._load(numbers)
        own = [self.residents[number] for number in numbers if number in self.residents]
        holders = {who for it in own for home in it.homes for who in self._holders[home]}
        # A namesake of someone who is loaded would be no relative of theirs.
        for link in self._uow.links.with_identities(holders - self._customers_of.keys()):
            self._customers_of[link.snapshot.identity].add(link.customer_id or 0)
        near = {
            it: set(it.together).union(
                *(self._customers_of[who] for home in it.homes for who in self._holders[home])
            )
            for it in own
        }
        self._load(set[int]().union(*near.values()))
        pairs = {
            (min(it.id, other), max(it.id, other))
            for it, others in near.items()
            for other in others
            if other != it.id and other in self.residents
        }
        residents, surnames = self.residents, self._surnames
        return list(
            filter(None, (bond_between(residents[a], residents[b], surnames) for a, b in pairs))
        )

    def _load(self, numbers: Collection[int]) -> None:
        uow, wanted = self._uow, set(numbers) - self._asked
        self._asked |= wanted
        customers = uow.customers.get_many(wanted).values()
        links = uow.links.get_many([key for customer in customers for key in customer.links])
        for order_id, *seat in uow.links.placements({k[0] for k in links} - self._seats_on.keys()):
            self._seats_on[order_id].append(Seat._make(seat))
        addresses = set[str]().union(*map(addresses_on, links.values())) - self._holders.keys()
        holders = uow.match_keys.holders(addresses, _HOLDER_SAMPLE)
        self._holders |= {address: holders.get(address, []) for address in addresses}
        self._agencies.update(address for address, some in holders.items() if is_overused(some))
        for customer in customers:
            if own := [links[key] for key in customer.links if key in links]:
                resident = Resident(customer.id, own, self._seats_on, self._agencies)
                self.residents[customer.id] = resident
                for link in own:
                    self._customers_of[link.snapshot.identity].add(customer.id)
