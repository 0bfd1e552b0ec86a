"""`Deduplicator.review`: the flagged customers, and operators' decisions.

`operator` says who acts, for the record. A change reaches analytics at the next `process()`, or
through the runner.
"""

import attrs

from dedup.application.reader import Reader
from dedup.application.review.decisions import Review
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.arguments import LIBRARY, NO_LIMIT, Link


@attrs.frozen
class ReviewDesk:
    """A method that decides returns the decision's number, which `undo` takes."""

    _reader: Reader
    _review: Review

    def queue(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Customer]:
        """The flagged customers, most doubtful first."""
        with self._reader.reading() as uow:
            return uow.customers.flagged(offset, limit)

    def count(self) -> int:
        """The length of the queue."""
        with self._reader.reading() as uow:
            return len(uow.customers.flagged_ids())

    def decision(self, number: int) -> list[Decision]:
        """A row for each of its pairs; none for an unknown number."""
        with self._reader.reading() as uow:
            return list(uow.decisions.numbered(number)) if 0 < number < 2**63 else []

    def confirm(self, customer_id: int, *, operator: str = LIBRARY, note: str = "") -> int | None:
        """Accept a customer's flagged merges. None when there are none."""
        return self._review.confirm(customer_id, operator, note)

    def same(self, a: Link, b: Link, *, operator: str = LIBRARY, note: str = "") -> int:
        return self._review.decide("same", LinkKey(*a), LinkKey(*b), operator, note)

    def different(self, a: Link, b: Link, *, operator: str = LIBRARY, note: str = "") -> int:
        return self._review.decide("different", LinkKey(*a), LinkKey(*b), operator, note)

    def detach(self, link: Link, *, operator: str = LIBRARY, note: str = "") -> int:
        """Decide that one link is someone other than all the rest of its customer."""
        return self._review.detach(LinkKey(*link), operator, note)

    def undo(self, decision: int | tuple[Link, Link], *, operator: str = LIBRARY) -> None:
        """Withdraw a decision by its number, or by a pair of links that it covers."""
        if not isinstance(decision, int):
            decision = LinkKey(*decision[0]), LinkKey(*decision[1])
        self._review.undo(decision, operator)

    def decisions(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Decision]:
        """A row for each pair, newest first, lapsed and undone ones too."""
        with self._reader.reading() as uow:
            return uow.decisions.newest(offset, limit)
