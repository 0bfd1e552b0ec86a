"""Refuses the orders of a system that the store already holds under another name."""

from collections.abc import Callable, Iterable, Sequence

from dedup.application.intake.replacements import people_of_orders, someone_stays
from dedup.application.intake.screening import is_id
from dedup.application.reader import Reader
from dedup.domain.errors import Refused
from dedup.domain.model.orders import SOLD, IncomingOrder, Order
from dedup.domain.model.sources import UNNAMED, id_prefix
from dedup.domain.phrases import phrase

_MOST_UNQUESTIONED = 10
_SAMPLE = 1_000


def refuse_second_copy(
    reader: Reader,
    source: str,
    order_ids: Callable[[], Iterable[str]],
    read: Callable[[Sequence[str]], Iterable[IncomingOrder]],
) -> None:
    """Raise `Refused` if most of over ten new orders have the number and people of another's."""
    with reader.reading() as uow:
        others = {UNNAMED, *uow.state.get().sources} - {source}
        if not others or uow.orders.is_empty():
            return
    ids = sorted(set(filter(is_id, order_ids())))
    if len(ids) <= _MOST_UNQUESTIONED:
        return
    sample, prefix = ids[:: len(ids) // _SAMPLE + 1], id_prefix(source)
    for other in sorted(others):
        with reader.reading() as uow:
            known = uow.orders.get_many(sample)
            new = [order_id for order_id in sample if order_id not in known]
            twin_of = {own: id_prefix(other) + own.removeprefix(prefix) for own in new}
            people = people_of_orders(uow, twin_of.values())
        if not people:
            continue
        sold = [o for o in read(sample) if isinstance(o, Order) and o.status == SOLD and o.people]
        same = [
            order.id
            for order in sold
            if (stored := people.get(twin_of.get(order.id, "")))
            and someone_stays(stored, order.people, reader.matcher)
        ]
        if 2 * len(same) > len(sold):
            raise Refused(
                phrase(
                    "second_copy",
                    "Nothing was loaded: the store holds most of these orders, with the same "
                    "people, under another source's name, as {order_id} is {stored}. They would "
                    "count twice. Use that name, or first run `dedup sources remove {name}`.",
                    order_id=same[0],
                    stored=twin_of[same[0]],
                    name=other or '""',
                )
            )
