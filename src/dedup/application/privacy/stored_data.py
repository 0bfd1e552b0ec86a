"""Holds the order data that is already stored to the rules for arriving data."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.erased_orders import staying_on
from dedup.application.ports.records import Access, OrderRecord, Sale
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.records import stored_orders
from dedup.application.review.operators import require_operator
from dedup.application.summary import Progress
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.model.links import ERASED
from dedup.domain.model.orders import Item, Order
from dedup.domain.normalisation.folding import words_of
from dedup.domain.privacy.leftovers import Leftovers
from dedup.domain.privacy.order_data import ColumnSample

_PAGE = 5_000
_Data = TypeVar("_Data", Sale, Order)


@attrs.frozen
class DataCleaning:
    """What a cleaning of the stored order data has removed, or in a dry run would."""

    # The orders that change, queued ones included.
    orders: int
    # For each column that loses a value, on how many orders.
    columns: dict[str, int]


def surplus_in(records: Collection[OrderRecord], named: Collection[str]) -> list[str]:
    """Name the columns in which some orders hold what would not be let in."""
    sales = {record.id: record.sale for record in records if record.sale}
    sieve = _Sieve(sales.items(), named)
    return sorted({name for sale in sales.values() for name in _lost(sale, sieve.of(sale))})


def clean_order_data(
    writer: Writer, named: Collection[str], operator: str, progress: Progress, *, dry_run: bool
) -> DataCleaning:
    """Remove all but amounts, dates, catalogue data and the `named` columns, a page at a time."""
    require_operator(operator)
    with writer.reading(long_running=True) as uow:
        total = uow.orders.count()
        stored = ((record.id, record.sale) for record in uow.orders.all() if record.sale)
        queued = [(sent.order_id, sent.order) for sent in uow.queues.with_payload() if sent.order]
        cleaner = _Cleaner(_Sieve(chain(stored, queued), named))
    after, done = None, 0
    while True:
        with writer.transaction(long_running=True) as tx:
            page = tx.uow.orders.page(after, _PAGE)
            cleaner.clean(tx, page)
            if len(page) < _PAGE:
                cleaner.clean_queued(tx.uow)
                tx.uow.access_log.add(Access(tx.now, operator, "clean", "order data"))
            if not dry_run:
                tx.commit()
        if len(page) < _PAGE:
            writer.scrub()
            return DataCleaning(cleaner.orders, dict(sorted(cleaner.columns.items())))
        after, done = page[-1].id, done + _PAGE
        progress("Cleaning", min(1, done / total))


class _Sieve:
    """The filter of each column, as the given orders teach it."""

    def __init__(self, orders: Iterable[tuple[str, Sale | Order]], named: Collection[str]) -> None:
        samples: dict[tuple[str, bool], ColumnSample] = {}
        for order_id, data in orders:
            for column, on_item, value in _cells(data):
                if (column, on_item) not in samples:
                    samples[column, on_item] = ColumnSample(column, on_item=on_item)
                samples[column, on_item].add([(order_id, value)])
        kept = list(map(words_of, named))
        self._filters = {
            key: sample.filter() for key, sample in samples.items() if words_of(key[0]) not in kept
        }

    def of(self, data: _Data) -> _Data:
        items = tuple(Item(item.id, self._kept(item.details, True)) for item in data.items)
        details = self._kept(data.details, False)
        if isinstance(data, Order):
            return attrs.evolve(data, details=details, items=items)
        return data._replace(details=details, items=items)

    def _kept(self, details: Mapping[str, Any], on_item: bool) -> dict[str, Any]:
        kept = {}
        for column, value in details.items():
            keep = self._filters.get((column, on_item))
            if value is None or keep is None or (value := keep(value)) is not None:
                kept[column] = value
        return kept


@attrs.define
class _Cleaner:
    _sieve: _Sieve
    orders: int = 0
    columns: Counter[str] = attrs.field(factory=Counter)

    def clean(self, tx: WriteTransaction, records: Collection[OrderRecord]) -> None:
        left = _left_by_erasures(tx.uow, [record.id for record in records])
        changed = [
            # The digest was taken over what goes.
            record._replace(sale=sale, digest=0)
            for record in records
            if record.sale
            and self._count(record.sale, sale := self._sieve.of(left.get(record.id, record.sale)))
        ]
        tx.uow.orders.save_many(changed)
        tx.enqueue_for_analytics({record.id for record in changed})

    def clean_queued(self, uow: UnitOfWork) -> None:
        for message in uow.queues.with_payload():
            if message.order and self._count(message.order, order := self._sieve.of(message.order)):
                uow.queues.update(attrs.evolve(message, order=order))

    def _count(self, before: _Data, after: _Data) -> bool:
        lost = _lost(before, after)
        self.columns.update(lost)
        self.orders += bool(lost)
        return bool(lost)


def _left_by_erasures(uow: UnitOfWork, order_ids: Collection[str]) -> dict[str, Sale]:
    """Return what an erasure would leave today of the orders that have had one."""
    erasures = uow.erasures.of_orders(order_ids)
    erased = {done.key.order_id for done in erasures if done.had_seat and not done.lifted}
    catalogue, left = Catalogue(uow), {}
    for order_id, stored in sorted(stored_orders(uow, erased).items()):
        seats = {row.person.id for row in stored.records if row.skip_reason == ERASED}
        order = Leftovers(staying_on(order_id, catalogue)).of(stored.as_order(order_id), seats)
        left[order_id] = stored.sale._replace(details=order.details, items=order.items)
    return left


def _cells(data: Sale | Order) -> Iterator[tuple[str, bool, Any]]:
    yield from ((column, False, value) for column, value in data.details.items())
    for item in data.items:
        yield from ((column, True, value) for column, value in item.details.items())


def _lost(before: _Data, after: _Data) -> set[str]:
    was = [before.details, *(item.details for item in before.items)]
    left = [after.details, *(item.details for item in after.items)]
    return {
        column
        for old, new in zip(was, left, strict=True)
        for column, value in old.items()
        if new.get(column) != value
    }
