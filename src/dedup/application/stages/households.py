"""Keeps the households up to date. A change only marks its customers, so no order waits for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from operator import attrgetter

from more_itertools import map_reduce

from dedup.application.collector import collector_paused
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages.agencies import holders_and_agencies
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.households import (
    Bond,
    Membership,
    Party,
    Resident,
    Traveller,
    bond_between,
    households_of,
)
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity

_CUSTOMERS_A_STEP = 10_000


def update_households(writer: Writer) -> Iterator[Summary]:
    """Work in short transactions until nobody is due, yielding after each."""
    while True:
        with writer.reading() as uow:
            if not uow.households.due(1):
                return
        with (
            collector_paused(),
            writer.transaction(skip_rules_check=True, skip_key_check=True) as tx,
        ):
            _place(tx, set(tx.uow.households.due(_CUSTOMERS_A_STEP)))
            tx.commit()
        yield Summary()


def _place(tx: WriteTransaction, due: Set[int]) -> None:
    """Place some customers, all who lived with them, and all whom a bond leads to."""
    uow, loaded = tx.uow, _Residents(tx.uow, tx.matcher)
    stored, bonds, placed, frontier = dict[int, Membership](), list[Bond](), set[int](), set(due)
    frontier |= loaded.at_small_agencies(due)
    while frontier:
        own = uow.households.get_many(frontier - stored.keys())
        mates = uow.households.of_households({it.household_id for it in own.values()})
        stored |= {it.customer_id: it for it in mates}
        frontier |= stored.keys() - placed
        found = loaded.bonds_of(frontier, placed)
        bonds += found
        placed |= frontier
        frontier = {number for bond in found for number in (bond.a, bond.b)} - placed
    residents = {number: loaded.by_id[number] for number in placed & loaded.by_id.keys()}
    changed = [it for it in households_of(residents, bonds) if it != stored.get(it.customer_id)]
    changed_ids = {it.customer_id for it in changed}
    uow.households.remove_many([n for n in stored if n in changed_ids or n not in residents])
    uow.households.add_many(sorted(changed))
    uow.households.clear_due(placed)
    orders = {order_id for number in changed_ids for order_id in residents[number].trips}
    # An attached seat shows its customer's household and age too.
    attached = uow.skipped.attached_to(placed)
    tx.enqueue_for_analytics(orders.union(it.key.order_id for it in attached))


class _Residents:
    """Loads customers as residents, each once."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher) -> None:
        self._uow, self._surnames = uow, matcher.comparer.surnames
        self.by_id: dict[int, Resident] = {}
        self._asked: set[int] = set()
        self._parties: dict[str, Party] = {}
        # By customer, their rows on the orders that have been read.
        self._rows: dict[int, list[Traveller]] = defaultdict(list)
        self._agencies: set[str] = set()
        # By address: the identities that give it, if few do, and the customers found there so far.
        self._holders: dict[str, list[Identity]] = {}
        self._customers_at: dict[str, set[int]] = defaultdict(set)
        self._seen: set[tuple[str, Identity]] = set()

    def at_small_agencies(self, numbers: Set[int]) -> set[int]:
        """Return everyone at an address that these customers may just have made an agency's."""
        self._load(numbers)
        given = {key for number in numbers for row in self._rows[number] for key in row.address}
        self._find_everyone_at(addresses := given & self._agencies & self._holders.keys())
        return set[int]().union(*map(self._customers_at.__getitem__, addresses))

    def bonds_of(self, numbers: Set[int], done: Set[int]) -> list[Bond]:
        """Return these customers' bonds with anyone who is not `done`, each bond once."""
        self._load(numbers)
        by_id = self.by_id
        own = [by_id[number] for number in numbers if number in by_id]
        self._find_everyone_at({home for it in own for home in it.homes})
        near = [it.company.union(*map(self._customers_at.__getitem__, it.homes)) for it in own]
        self._load(set[int]().union(*near))
        found = [
            bond_between(resident, by_id[other], self._surnames)
            for resident, others in zip(own, near, strict=True)
            for other in others - done
            if (other > resident.id or other not in numbers) and other in by_id
        ]
        return list(filter(None, found))

    def _find_everyone_at(self, homes: Collection[str]) -> None:
        unseen = {
            who for home in homes for who in self._holders[home] if (home, who) not in self._seen
        }
        self._load({link.customer_id or 0 for link in self._uow.links.with_identities(unseen)})

    def _load(self, numbers: Set[int]) -> None:
        wanted = numbers - self._asked
        self._asked |= wanted
        self._read_orders(self._uow.customers.orders_of(wanted) - self._parties.keys())
        rows = {number: own for number in wanted if (own := self._rows.get(number))}
        addresses = {key for own in rows.values() for row in own for key in row.address}
        addresses = addresses.difference(self._holders, self._agencies)
        holders, agencies = holders_and_agencies(self._uow, addresses)
        self._holders |= holders
        self._agencies |= agencies
        for number, own in rows.items():
            self.by_id[number] = Resident(own, self._parties, self._agencies)

    def _read_orders(self, order_ids: Collection[str]) -> None:
        travellers = self._uow.links.travellers(order_ids)
        refunds = self._uow.orders.refunds_among(order_ids)
        for order_id, on_it in map_reduce(travellers, attrgetter("order_id")).items():
            party = self._parties[order_id] = Party.of(on_it, is_refund=order_id in refunds)
            for row in party.travellers:
                self._rows[row.customer_id].append(row)
                for key in row.address:
                    self._customers_at[key].add(row.customer_id)
                    self._seen.add((key, row.identity))
