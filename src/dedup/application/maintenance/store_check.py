"""Regroups the store without writing, and says where it differs from the result."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import Any, Final

import numpy as np
from more_itertools import chunked

from dedup.application.bulk.edges import KeyRange
from dedup.application.bulk.parts import FIRST_PROVISIONAL_ID, PackedPart, Parts
from dedup.application.ports.bulk import LinkPage
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.application.reader import Reader
from dedup.application.stages.attaching import orders_with_skipped, wrongly_attached
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.settlement import settle
from dedup.domain.model.orders import LinkKey

PAGE: Final = 10_000


def damage_in(
    uow: UnitOfWork, reader: Reader, workspace: Workspace
) -> Iterator[tuple[str, Iterable[object], str]]:
    """Yield each kind of damage with its culprits, of whom there may be none, and its sentence."""
    parts, strays = Parts(uow, reader.matcher, workspace), list[LinkKey]()

    def not_live(order_ids: Collection[str]) -> set[str]:
        records = uow.orders.get_many(order_ids).values()
        return set(order_ids) - {record.id for record in records if record.sale}

    def find_strays(page: LinkPage) -> None:
        strays.extend(link.key for link in uow.links.of_orders(not_live(page.order_ids)))

    parts.add_stored(find_strays)
    for order_ids in chunked(orders_with_skipped(uow), PAGE):
        strays.extend(skipped.key for skipped in uow.skipped.of_orders(not_live(order_ids)))
    found = defaultdict[str, set[Any]](set)

    def compare(keys: KeyRange) -> None:
        if any(keys.differences(uow.match_keys)):
            found["index"].add("keys")

    tasks = (partial(_examine, part, reader.clock()) for part in parts.divide(compare))
    for own in workspace.run(tasks):
        for kind, culprits in own.items():
            found[kind] |= culprits
    state = uow.state.get()
    unexpected = found["suggestions"].symmetric_difference(uow.suggestions.likeliest(0, None))
    yield (
        "other_rules",
        [state.rules] if reader.rebuild_due(uow) else [],
        "The store was grouped under other rules.",
    )
    yield "link_without_customer", found["orphans"], "Links whose customer is missing."
    yield "customer_without_link", customers_without_links(uow, parts), "Customers with no link."
    yield "link_without_order", strays, "People on orders that are not live."
    yield (
        "broken_redirect",
        (old.id for old in broken_redirects(uow)),
        "Retired ids that lead nowhere, or are in use.",
    )
    yield (
        "id_not_issued",
        (number for number in ids_in_use(uow) if number > state.last_customer_id),
        "Ids that the store could give out again.",
    )
    yield "wrong_group", found["groups"], "Customers that a regrouping changes."
    yield (
        "wrong_attachment",
        wrongly_attached(uow, reader),
        "Incomplete people who are not attached as the rules say.",
    )
    yield "wrong_profile", found["profiles"], "Profiles that differ from their links."
    yield (
        "wrong_suggestion",
        (f"{pair.a} {pair.b}" for pair in unexpected),
        "Possible duplicates that are missing or outdated.",
    )
    yield "wrong_index", found["index"], "The key index is wrong."
    yield (
        "wrong_search_index",
        [] if uow.search_index.is_current() else ["terms"],
        "The search index is wrong.",
    )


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


def _examine(packed: PackedPart, now: datetime) -> dict[str, set[Any]]:
    """Settle a part that has no changes. Return the culprits of each kind."""
    part, _ = packed.unpack()
    delta = settle(part, packed.packing.matcher, "keep-oldest", now, FIRST_PROVISIONAL_ID)
    left = (link.customer_id or 0 for link in part.links if link.key in delta.moved)
    regrouped = {n for n in (*left, *delta.moved.values()) if 0 < n < FIRST_PROVISIONAL_ID}
    outdated = {customer.id for customer in delta.outdated_profiles} - regrouped
    return {
        "orphans": {link.key for link in part.links if link.customer_id not in part.customers},
        "groups": regrouped,
        "profiles": outdated.intersection(customer.id for customer in delta.profiles),
        "suggestions": set(delta.suggestions),
    }
