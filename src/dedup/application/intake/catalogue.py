"""Tells catalogue data from a remark: several unrelated orders have the same text."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from dedup.application.ports.records import OrderRecord
from dedup.application.ports.store import UnitOfWork
from dedup.domain.normalisation.folding import squeeze
from dedup.domain.privacy.leftovers import texts_in
from dedup.domain.privacy.order_data import SEVERAL_ORDERS

# A text that is not found in so many orders is withheld, which errs on the safe side.
MOST_ORDERS = 50_000
_PAGE = 1_000


class Catalogue:
    """Reads the stored orders as far as its questions need. It lives for one transaction."""

    def __init__(self, uow: UnitOfWork) -> None:
        self._uow = uow
        self._unread: Iterator[OrderRecord] | None = None
        self._orders_with: dict[str, list[str]] = defaultdict(list)
        self._people_on: dict[str, set[object]] = {}
        self._answers: dict[str, bool] = {}

    def has(self, text: str, order_id: str) -> bool:
        """Say whether a text on an order is on several orders, no two of which share a person."""
        if text not in self._answers:
            self._answers[text] = self._is_widespread(text, order_id)
        return self._answers[text]

    def _is_widespread(self, text: str, order_id: str) -> bool:
        seen, unrelated = set[object](), 0
        for order_ids in self._holders(text, order_id):
            self._load_people(order_ids)
            for people in map(self._people_on.__getitem__, order_ids):
                if seen.isdisjoint(people):
                    seen |= people
                    unrelated += 1
                    if unrelated == SEVERAL_ORDERS:
                        return True
        return False

    def _holders(self, text: str, order_id: str) -> Iterator[list[str]]:
        """Yield the orders that have a text, a few more each time, beginning with one."""
        holders, done = self._orders_with[text], 0
        while True:
            while len(holders) < done + SEVERAL_ORDERS and self._read_on(order_id):
                pass
            some = holders[done : 2 * done + 2 * SEVERAL_ORDERS]
            if not some or len(holders) < SEVERAL_ORDERS - 1:
                return
            yield some if done else [order_id, *some]
            done += len(some)

    def _read_on(self, order_id: str) -> bool:
        self._unread = self._unread or islice(self._orders_around(order_id), MOST_ORDERS)
        records = list(islice(self._unread, _PAGE))
        for record in records:
            if sale := record.sale:
                for text in {text for _, text in texts_in(sale.details, sale.items)}:
                    self._orders_with[text].append(record.id)
        return bool(records)

    def _orders_around(self, order_id: str) -> Iterator[OrderRecord]:
        """Yield the orders after one, which are of its season, and then those from the start."""
        after, read = order_id, set()
        while page := self._uow.orders.page(after, _PAGE):
            yield from page
            after = page[-1].id
            read.add(page[0].id)
        for record in self._uow.orders.all():
            if record.id in read:
                return
            yield record

    def _load_people(self, order_ids: Collection[str]) -> None:
        people: dict[str, set[object]] = {
            order_id: {("order", order_id)}
            for order_id in order_ids
            if order_id not in self._people_on
        }
        if not people:
            return
        for placement in self._uow.links.placements(people):
            people[placement.order_id].add(placement.customer_id)
        for skipped in self._uow.skipped.of_orders(people):
            name = squeeze(f"{skipped.person.first_name or ''}{skipped.person.last_name or ''}")
            people[skipped.key.order_id].update(filter(None, [skipped.customer_id or name]))
        for erasure in self._uow.erasures.of_orders(people):
            if erasure.had_seat:
                people[erasure.key.order_id].add(erasure.subject or erasure.at)
        self._people_on |= people
