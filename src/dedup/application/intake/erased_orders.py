"""Takes the erased people off each new version of the orders that they were on."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.redaction import Redaction
from dedup.application.ports.records import Sale
from dedup.application.ports.store import UnitOfWork
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.orders import Order
from dedup.domain.model.sources import UNNAMED, id_prefix, source_of
from dedup.domain.privacy.erasures import Erasure
from dedup.domain.privacy.leftovers import DataColumn, Leftovers, Stays, is_withheld, texts_in
from dedup.domain.privacy.recognition import ErasedPeople


class ErasedOrder(NamedTuple):
    """An order that has erasures: whom they recognise, and which of its text may stay."""

    people: ErasedPeople
    stays: Stays

    def cleaned(self, order: Order) -> tuple[Order, set[str]]:
        """Return a version without the people, their contacts and their text, and their seats."""
        people, seats = self.people.taken_from(order.people)
        order = Redaction(self.people.knows).of(order)
        if seats or self.people.had_seats:
            order = Leftovers(self.stays).of(order, seats)
        return attrs.evolve(order, people=people), seats


def erased_orders(
    uow: UnitOfWork,
    order_ids: Collection[str],
    matcher: Matcher,
    afresh: Catalogue | None = None,
    *,
    misread: bool = False,
) -> dict[str, ErasedOrder]:
    """Load those of the orders that have erasures.

    What is stored of their data has been judged, and that holds. To judge it again, give `afresh`.
    """
    on_order = erasures_by_order(uow, order_ids)
    judged = uow.orders.get_many(on_order) if on_order and not afresh else {}
    catalogue = afresh or Catalogue(uow)
    return {
        order_id: ErasedOrder(
            ErasedPeople(order_id, erasures, matcher, misread=misread),
            staying_on(order_id, catalogue, judged[order_id].sale if order_id in judged else None),
        )
        for order_id, erasures in on_order.items()
    }


def erasures_by_order(uow: UnitOfWork, order_ids: Collection[str]) -> dict[str, list[Erasure]]:
    """Return each order's erasures, with those of its number in any source that was removed."""
    state, heirs = uow.state.get(), defaultdict(list)
    for order_id in order_ids:
        heirs[order_id].append((order_id, True))
        source = source_of(order_id, state.sources) if state.removed_sources else UNNAMED
        for removed, beside in state.removed_sources.items():
            if removed != source:
                earlier = id_prefix(removed) + order_id.removeprefix(id_prefix(source))
                # A bare seat must not keep out the people of a system that was there all along.
                heirs[earlier].append((order_id, source not in beside))
    on_order = defaultdict(list)
    for erasure in uow.erasures.of_orders(heirs):
        for order_id, blocking in heirs[erasure.key.order_id]:
            if erasure.salt or (blocking and erasure.blocks_seat):
                on_order[order_id].append(erasure)
    return on_order


def staying_on(order_id: str, catalogue: Catalogue, judged: Sale | None = None) -> Stays:
    """Ask the catalogue only of new text, so that reading an order again changes nothing."""
    stored = list(texts_in(judged.details, judged.items)) if judged else []
    kept = {text for _, text in stored}
    withheld = {place for place, text in stored if is_withheld(text)}

    def stays(place: DataColumn, text: str) -> bool:
        return text in kept or (place not in withheld and catalogue.has(text, order_id))

    return stays
