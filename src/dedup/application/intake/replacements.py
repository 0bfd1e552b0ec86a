"""Refuses an import that would put strangers on many stored orders, as another system's would."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import product

from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.screening import is_id
from dedup.application.intake.source_names import in_own_name
from dedup.application.ports.store import UnitOfWork
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.versions import believed
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity
from dedup.domain.model.orders import (
    CANCELLED,
    SOLD,
    IncomingOrder,
    LinkKey,
    Order,
    Person,
    is_older,
)
from dedup.domain.phrases import phrase

MOST_REPLACED = 10
# Of a large party, this many on each side are searched for a typo.
_MOST_COMPARED = 50


def refuse_replacing(
    uow: UnitOfWork, batches: OrderBatches, source: str, matcher: Matcher, now: datetime
) -> None:
    """Raise `BadInput` if the orders would replace everyone on over ten stored orders.

    A newer `modified_at` suggests a real edit, so those count only if most orders are replaced.
    """
    replaced, sources = dict[str, bool](), uow.state.get().sources
    for batch in batches:
        if uow.orders.get_many(list(filter(is_id, batch.ids))):
            own = [in_own_name(order, source, sources) for order in batch.unpack()]
            replaced.update(_replaced(uow, own, matcher, now))
    if len(replaced) <= MOST_REPLACED:
        return
    mostly = len(replaced) > len({order_id for batch in batches for order_id in batch.ids}) / 2
    counted = [order_id for order_id, is_newer in replaced.items() if mostly or not is_newer]
    if len(counted) > MOST_REPLACED:
        raise BadInput(
            phrase(
                "import_replaces_people",
                "Nothing was imported, because it would replace everyone on {orders:,} stored "
                "orders, such as {order_id}. If the file comes from another system, with its own "
                "order numbers, give --source-name NAME. If it really does replace those people, "
                "give --allow-loss.",
                orders=len(counted),
                order_id=counted[0],
            )
        )


def _replaced(
    uow: UnitOfWork, incoming: Sequence[IncomingOrder], matcher: Matcher, now: datetime
) -> Iterator[tuple[str, bool]]:
    """Yield the orders on which nobody would stay, and whether the new version is dated later."""
    # A cancellation that names nobody is ordinary. One that names strangers is another system's.
    orders = [
        order
        for order in incoming
        if isinstance(order, Order)
        and is_id(order.id)
        and (order.status == SOLD or (order.status == CANCELLED and order.people))
    ]
    orders = _unless_first_is_unchanged(uow, orders)
    records = uow.orders.get_many([order.id for order in orders])
    stored = people_of_orders(uow, records)
    for order in orders:
        if people := stored.get(order.id):
            record = records[order.id]
            if not record.stamp.outranks(order.modified_at, now) and not someone_stays(
                people, order.people, matcher
            ):
                yield order.id, is_older(believed(record.modified_at, now), order.modified_at)


def people_of_orders(uow: UnitOfWork, order_ids: Collection[str]) -> dict[str, list[Person]]:
    """Return the stored people who have a name to compare, which the erased have not."""
    stored = defaultdict(list)
    for link in uow.links.of_orders(order_ids):
        stored[link.key.order_id].append(link.snapshot.person)
    for skipped in uow.skipped.of_orders(order_ids):
        if skipped.person.first_name or skipped.person.last_name:
            stored[skipped.key.order_id].append(skipped.person)
    return dict(stored)


def _unless_first_is_unchanged(uow: UnitOfWork, orders: Sequence[Order]) -> list[Order]:
    """Leave out what one link can settle, which in a repeated import is nearly everything."""
    seats = {
        LinkKey(order.id, person.id): order
        for order in orders
        for person in order.people[:1]
        if is_id(person.id)
    }
    settled = {
        key.order_id
        for key, link in uow.links.get_many(seats).items()
        if link.snapshot.person == seats[key].people[0]
    }
    return [order for order in orders if order.id not in settled]


def someone_stays(before: Sequence[Person], after: Sequence[Person], matcher: Matcher) -> bool:
    """Say whether two versions of an order share a person, allowing for corrections."""
    if not set(before).isdisjoint(after):
        return True
    old, new = (
        list(dict.fromkeys(Identity(*matcher.normaliser.key_fields(person)) for person in people))
        for people in (before, after)
    )
    return not set(old).isdisjoint(new) or any(
        _may_be_one(a, b, matcher) for a, b in product(old[:_MOST_COMPARED], new[:_MOST_COMPARED])
    )


def _may_be_one(a: Identity, b: Identity, matcher: Matcher) -> bool:
    """Judge as an edit is judged. Where a key field is missing, two of the others must agree."""
    if all(a) and all(b):
        return not matcher.comparer.compare(a, b).maybe_other_person
    pairs = zip(a._replace(gender=""), b, strict=True)
    return sum(1 for ours, theirs in pairs if ours and ours == theirs) >= 2
