"""Keeps the households up to date. A change only marks its customers, who are placed later."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from contextlib import closing
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from more_itertools import chunked, map_reduce

from dedup.application.collector import collector_paused
from dedup.application.ports.store import Store, UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.application.stages.agencies import private_holders
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.households import (
    Bond,
    Membership,
    Party,
    Resident,
    Traveller,
    bond_between,
    candidates_of,
    households_of,
)
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity

_CUSTOMERS_PER_TASK, _TASKS_PER_STEP = 5_000, 8
_ORDER_ID = attrgetter("order_id")


class _Placing(NamedTuple):
    """What is to be written for some customers who were due."""

    placed: set[int]
    changed: list[Membership]
    # The customers who no longer exist, and the orders of those who changed.
    gone: list[int]
    orders: set[str]


def update_households(writer: Writer, workspace: Workspace) -> Iterator[Summary]:
    """Work in short transactions until nobody is due, yielding after each."""
    while True:
        with writer.reading() as uow:
            if not uow.households.due(1):
                return
        with (
            collector_paused(),
            writer.transaction(skip_rules_check=True, skip_key_check=True) as tx,
        ):
            _place_some(tx, workspace, writer.reopener())
            tx.commit()
        yield Summary()


def _place_some(
    tx: WriteTransaction, workspace: Workspace, reopen: Callable[[], Store] | None
) -> None:
    due, placed = tx.uow.households.due(_CUSTOMERS_PER_TASK * _TASKS_PER_STEP), set[int]()
    # Placing a customer's old id also places their new one, which comes much later.
    tasks = chunked((number for number in due if number not in placed), _CUSTOMERS_PER_TASK)
    # Workers can read the store for themselves, since no other writer gets in.
    if reopen and workspace.would_share(len(due) // _CUSTOMERS_PER_TASK):
        placings = workspace.run(
            partial(_place_in_worker, reopen, tx.matcher, some) for some in tasks
        )
    else:
        placings = (_place(tx.uow, tx.matcher, some) for some in tasks)
    for placing in placings:
        _write(tx, placing)
        placed |= placing.placed


def _place_in_worker(reopen: Callable[[], Store], matcher: Matcher, due: list[int]) -> _Placing:
    with closing(reopen()) as store, store.reading() as uow:
        return _place(uow, matcher, due)


def _place(uow: UnitOfWork, matcher: Matcher, due: list[int]) -> _Placing:
    """Place some customers, all who lived with them, and all whom a bond leads to."""
    loaded, frontier = _Residents(uow, matcher), set(due)
    stored, bonds, placed = dict[int, Membership](), list[Bond](), set[int]()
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
    orders = {order_id for it in changed for order_id in residents[it.customer_id].trips}
    return _Placing(placed, sorted(changed), list(stored.keys() - residents.keys()), orders)


def _write(tx: WriteTransaction, placing: _Placing) -> None:
    households = tx.uow.households
    households.remove_many(placing.gone)
    households.save_many(placing.changed)
    households.clear_due(placing.placed)
    # Until the store has met its analytics database, every order is still in the outbox.
    if tx.uow.state.get().sink_id:
        # An attached seat shows its customer's household and age too.
        attached = tx.uow.skipped.attached_to(placing.placed)
        tx.enqueue_for_analytics(placing.orders.union(it.key.order_id for it in attached))


class _Residents:
    """Loads customers as residents, each once."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher) -> None:
        self._uow, self._surnames = uow, matcher.comparer.surnames
        self.by_id: dict[int, Resident] = {}
        self._asked: set[int] = set()
        self._parties: dict[str, Party] = {}
        # By customer, their rows on the orders that have been read.
        self._rows: dict[int, list[Traveller]] = defaultdict(list)
        self._holders: dict[str, list[Identity]] = {}
        self._customers_of: dict[Identity, set[int]] = {}

    def bonds_of(self, numbers: Set[int], done: Set[int]) -> list[Bond]:
        """Return these customers' bonds with anyone who is not `done`, each bond once."""
        self._load(numbers)
        by_id, holders, surnames = self.by_id, self._holders, self._surnames
        pairs = {
            (number, other) if number < other else (other, number)
            for number, at_home in self._at_home(numbers & by_id.keys())
            for other in candidates_of(by_id[number], at_home, surnames)
            if other not in done
        }
        self._load(set(chain.from_iterable(pairs)))
        found = [
            bond_between(by_id[a], by_id[b], holders, surnames)
            for a, b in pairs
            if a in by_id and b in by_id
        ]
        return list(filter(None, found))

    def _at_home(self, numbers: Set[int]) -> Iterator[tuple[int, set[tuple[Identity, int]]]]:
        """Yield each customer with the identities that give their homes, and whose those are."""
        holders, customers_of = self._holders, self._customers_of
        near = {n: {who for home in self.by_id[n].homes for who in holders[home]} for n in numbers}
        unread = set[Identity]().union(*near.values()).difference(customers_of)
        customers_of |= self._uow.links.customers_of(unread)
        for number, identities in near.items():
            yield number, {(who, other) for who in identities for other in customers_of[who]}

    def _load(self, numbers: Set[int]) -> None:
        uow, wanted = self._uow, numbers - self._asked
        self._asked |= wanted
        order_ids = uow.customers.orders_of(wanted).difference(self._parties)
        refunds = uow.orders.refunds_among(order_ids)
        for order_id, on_it in map_reduce(uow.links.travellers(order_ids), _ORDER_ID).items():
            party = self._parties[order_id] = Party.of(on_it, is_refund=order_id in refunds)
            for row in party.travellers:
                self._rows[row.customer_id].append(row)
        rows = {number: own for number in wanted if (own := self._rows.get(number))}
        addresses = {key for own in rows.values() for row in own for key in row.address}
        self._holders |= private_holders(uow, addresses.difference(self._holders))
        for number, own in rows.items():
            self.by_id[number] = Resident(own, self._parties, self._holders)
