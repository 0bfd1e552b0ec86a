"""Gives the operators who work one queue different cases."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta
from typing import Final, NamedTuple

import attrs

from dedup.application.ports.review import OpenCase
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import customer_at
from dedup.application.review.operators import require_operator
from dedup.application.transaction import Writer
from dedup.domain.matching.rules import RULES, likelihood_rank, urgency_of
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey

# Long enough to ring a customer, and short enough not to strand a case over a break.
KEPT_FOR: Final = timedelta(minutes=10)
_MOST_OPERATORS = 10_000


class Place(NamedTuple):
    """Where a case stands in its queue. It keeps its meaning when other cases come or go."""

    rank: int
    customer_id: int


def place_of(customer: Customer) -> Place:
    return Place(-urgency_of(customer.doubts), customer.id)


@attrs.frozen
class Turn:
    """A flagged customer, handed to an operator."""

    customer: Customer
    # Give it as `after`, for the next case.
    place: Place
    position: int
    total: int
    # The colleagues who have the same case open.
    also_open_by: tuple[str, ...]


@attrs.frozen
class SuggestionTurn:
    """A possible duplicate, handed to an operator."""

    # Its two links and its rule. Give it as `after`, for the next pair.
    place: Join
    position: int
    total: int
    also_open_by: tuple[str, ...]


@attrs.frozen
class Turns:
    """An operator has one case open at a time, until they open another or `KEPT_FOR` passes."""

    _writer: Writer

    def next(self, operator: str, after: Sequence[int]) -> Turn | None:
        """Open the first case after a place that no colleague has open, going round at the end."""
        require_operator(operator)
        with self._writer.noting() as uow:
            places, colleagues = _places(uow), self._colleagues(uow, operator)
            later = [place for place in places if place > tuple(after)]
            for _, customer_id in (*later, *places):
                # A writer may have settled the case since the places were read.
                if customer_id not in colleagues and (customer := _flagged(uow, customer_id)):
                    return self._open(uow, operator, customer, places, ())
            uow.open_cases.remove_many([operator])
        return None

    def of_link(self, operator: str, key: LinkKey) -> Turn | None:
        """Open the case of a link's customer, whoever else has it open."""
        require_operator(operator)
        with self._writer.noting() as uow:
            customer = customer_at(uow, key)
            if customer is None or not customer.needs_review:
                return None
            colleagues = self._colleagues(uow, operator).get(customer.id, ())
            return self._open(uow, operator, customer, _places(uow), colleagues)

    def next_suggestion(self, operator: str, after: Join | None) -> SuggestionTurn | None:
        """Open the next possible duplicate that no colleague has open."""
        require_operator(operator)
        with self._writer.noting() as uow:
            pairs = uow.suggestions.likeliest(0, None)
            customers = uow.customers.get_many(self._colleagues(uow, operator)).values()
            taken = {key for customer in customers for key in customer.links}
            start = 0
            if after and after.rule in RULES:
                start = bisect_right(pairs, _order_of(after), key=_order_of)
            for at in (*range(start, len(pairs)), *range(start)):
                if taken.isdisjoint((pairs[at].a, pairs[at].b)):
                    self._keep(uow, operator, pairs[at].a)
                    return SuggestionTurn(pairs[at], at + 1, len(pairs), ())
            uow.open_cases.remove_many([operator])
        return None

    def of_pair(self, operator: str, a: LinkKey, b: LinkKey) -> SuggestionTurn | None:
        """Open the possible duplicate of two links' customers, whoever else has it open."""
        require_operator(operator)
        with self._writer.noting() as uow:
            left, right = customer_at(uow, a), customer_at(uow, b)
            if not (left and right):
                return None
            pairs, links = uow.suggestions.likeliest(0, None), {*left.links, *right.links}
            for at, pair in enumerate(pairs):
                if pair.a in links and pair.b in links:
                    colleagues = self._colleagues(uow, operator)
                    names = colleagues.get(left.id, ()) + colleagues.get(right.id, ())
                    self._keep(uow, operator, pair.a)
                    return SuggestionTurn(pair, at + 1, len(pairs), names)
        return None

    def _keep(self, uow: UnitOfWork, operator: str, key: LinkKey) -> None:
        uow.open_cases.save_many([OpenCase(operator, key, self._writer.clock() + KEPT_FOR)])

    def _open(
        self,
        uow: UnitOfWork,
        operator: str,
        customer: Customer,
        places: list[Place],
        colleagues: tuple[str, ...],
    ) -> Turn:
        self._keep(uow, operator, customer.doubts[0].a)
        place = place_of(customer)
        return Turn(
            customer, place, sum(other < place for other in places) + 1, len(places), colleagues
        )

    def _colleagues(self, uow: UnitOfWork, operator: str) -> dict[int, tuple[str, ...]]:
        """Say who else has each customer open, and forget the cases whose time is over."""
        cases, now = uow.open_cases.page(None, _MOST_OPERATORS), self._writer.clock()
        uow.open_cases.remove_many([case.operator for case in cases if case.until <= now])
        cases = [case for case in cases if case.until > now and case.operator != operator]
        links = uow.links.get_many({case.link for case in cases})
        colleagues: dict[int, tuple[str, ...]] = {}
        for case in cases:
            if case.link in links and (customer_id := links[case.link].customer_id):
                colleagues[customer_id] = (*colleagues.get(customer_id, ()), case.operator)
        return colleagues


def _places(uow: UnitOfWork) -> list[Place]:
    return sorted(Place(-urgency, number) for urgency, number in uow.customers.flagged_places())


def _order_of(pair: Join) -> tuple[int, LinkKey, LinkKey]:
    return likelihood_rank(pair), pair.a, pair.b


def _flagged(uow: UnitOfWork, customer_id: int) -> Customer | None:
    customer = uow.customers.get_many([customer_id]).get(customer_id)
    return customer if customer and customer.needs_review else None
