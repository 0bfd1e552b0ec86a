"""Finds the stored rows that nothing leads to, for a check to report and a rebuild to remove."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from more_itertools import chunked

from dedup.application.bulk.parts import Parts
from dedup.application.ports.store import UnitOfWork
from dedup.domain.lifecycle.customer_ids import RetiredId

PAGE: Final = 10_000


def broken_redirects(uow: UnitOfWork) -> Iterator[RetiredId]:
    """Yield the retired ids that lead to no link, or that a customer has."""
    for page in chunked(uow.retired_ids.all(), PAGE):
        links = {found[:2] for found in uow.links.placements({old.link.order_id for old in page})}
        in_use = uow.customers.get_many([old.id for old in page])
        yield from (old for old in page if old.link not in links or old.id in in_use)


def customers_without_links(uow: UnitOfWork, parts: Parts, up_to: int | None = None) -> list[int]:
    """List the stored customers, up to some id, whom no link in the parts had."""
    stored = np.fromiter(uow.bulk.customer_ids(), np.int64)
    linkless: list[int] = np.setdiff1d(stored, parts.customer_ids).tolist()
    return [number for number in linkless if up_to is None or number <= up_to]


def ids_in_use(uow: UnitOfWork) -> Iterator[int]:
    """Yield every customer's id, and every retired one."""
    yield from uow.bulk.customer_ids()
    yield from (old.id for old in uow.retired_ids.all())
