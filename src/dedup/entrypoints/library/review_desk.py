"""`Deduplicator.review`: the flagged customers, and operators' decisions.

`operator` says who acts, for the record. A change reaches analytics at the next `process()`, or
through the runner.
"""

from collections.abc import Collection, Iterable, Sequence

import attrs

from dedup.application.ports.review import DecisionFilter
from dedup.application.queries.suggestions import Suggestion, suggestions
from dedup.application.reader import Reader
from dedup.application.review import log
from dedup.application.review.cases import Case, CaseCustomer, read_case
from dedup.application.review.decisions import Review, Signature
from dedup.application.review.log import DecisionEntry
from dedup.application.review.sampling import RuleStats, Sampling, require_merging_rule
from dedup.application.review.seen import seen_of
from dedup.application.review.turns import SuggestionTurn, Turn, Turns
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, DecisionState
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.arguments import LIBRARY, NO_LIMIT, Link


@attrs.frozen
class ReviewDesk:
    """A method that decides returns the decision's number, which `undo` takes.

    Given the `seen` of a `case`, it raises `Refused` if those customers have changed since.
    """

    _reader: Reader
    _review: Review
    _turns: Turns
    _sampling: Sampling

    def queue(
        self, offset: int = 0, limit: int = NO_LIMIT, *, rule: str | None = None
    ) -> list[Customer]:
        """List the flagged customers, most doubtful first; or only those that one rule flags."""
        with self._reader.reading() as uow:
            if rule is None:
                return uow.customers.flagged(offset, limit)
            require_merging_rule(rule)
            flagged = uow.customers.flagged(0, NO_LIMIT)
        return [it for it in flagged if any(d.rule == rule for d in it.doubts)][offset:][:limit]

    def sample(self, rule: str, size: int = 60) -> list[Join]:
        """Draw and store a random sample of a rule's merges. `same` or `different` checks one."""
        return self._sampling.draw(rule, size)

    def to_check(self, rule: str) -> list[Join]:
        """List a rule's sampled merges that nobody has checked yet."""
        return self._sampling.to_check(rule)

    def stats(self) -> list[RuleStats]:
        """Say what each rule has merged, and how many of those merges may be wrong."""
        return self._sampling.stats()

    def count(self) -> int:
        """Return the length of the queue."""
        with self._reader.reading() as uow:
            return len(uow.customers.flagged_ids())

    def suggestions(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Suggestion]:
        """List the pairs of customers that may be one person, likeliest first."""
        return suggestions(self._reader, offset, limit)

    def suggestion_count(self) -> int:
        """Return how many such pairs there are."""
        with self._reader.reading() as uow:
            return uow.suggestions.count()

    def open_next(self, after: Sequence[int] = (), *, operator: str = LIBRARY) -> Turn | None:
        """Open the next flagged customer that no colleague has open, if there is one."""
        return self._turns.next(operator, after)

    def open(self, link: Link, *, operator: str = LIBRARY) -> Turn | None:
        """Open a link's customer, if it is flagged, so that colleagues are given other ones."""
        return self._turns.of_link(operator, LinkKey(*link))

    def open_next_suggestion(
        self, after: tuple[Link, Link, str] | None = None, *, operator: str = LIBRARY
    ) -> SuggestionTurn | None:
        """Open the next possible duplicate that no colleague has open, if there is one."""
        place = Join(LinkKey(*after[0]), LinkKey(*after[1]), after[2]) if after else None
        return self._turns.next_suggestion(operator, place)

    def open_suggestion(
        self, a: Link, b: Link, *, operator: str = LIBRARY
    ) -> SuggestionTurn | None:
        """Open two links' customers, if they are a possible duplicate."""
        return self._turns.of_pair(operator, LinkKey(*a), LinkKey(*b))

    def case(self, *links: Link) -> Case:
        """Show the links' whole customers, with the `seen` for a decision on them."""
        with self._reader.reading() as uow:
            return read_case(uow, self._reader.matcher, _keys(links))

    def seen(self, *links: Link) -> str:
        """Return only the `seen` of `case`. Take it before reading what the operator is shown."""
        with self._reader.reading() as uow:
            return seen_of(uow, _keys(links))

    def confirm(
        self, customer_id: int, *, operator: str = LIBRARY, note: str = "", seen: str | None = None
    ) -> int | None:
        """Accept a customer's flagged merges. None means that there are none."""
        return self._review.confirm(customer_id, Signature(operator, note, seen))

    def same(
        self, a: Link, b: Link, *, operator: str = LIBRARY, note: str = "", seen: str | None = None
    ) -> int:
        """Decide that two links are one person."""
        signed = Signature(operator, note, seen)
        return self._review.decide("same", LinkKey(*a), LinkKey(*b), signed)

    def different(
        self, a: Link, b: Link, *, operator: str = LIBRARY, note: str = "", seen: str | None = None
    ) -> int:
        """Decide that two links are two people."""
        signed = Signature(operator, note, seen)
        return self._review.decide("different", LinkKey(*a), LinkKey(*b), signed)

    def detach(
        self, link: Link, *, operator: str = LIBRARY, note: str = "", seen: str | None = None
    ) -> int:
        """Decide that one link is someone other than all the rest of its customer."""
        return self._review.detach(LinkKey(*link), Signature(operator, note, seen))

    def attach(
        self,
        link: Link,
        customer_id: int,
        *,
        operator: str = LIBRARY,
        note: str = "",
        seen: str | None = None,
    ) -> int:
        """Attach a person who lacks a key field to a customer."""
        return self._review.attach(LinkKey(*link), customer_id, Signature(operator, note, seen))

    def unattach(
        self, link: Link, *, operator: str = LIBRARY, note: str = "", seen: str | None = None
    ) -> int:
        """Decide that such a person is not the customer whom the rules attached them to."""
        return self._review.unattach(LinkKey(*link), Signature(operator, note, seen))

    def sort(
        self,
        groups: Iterable[Iterable[Link]],
        *,
        operator: str = LIBRARY,
        note: str = "",
        seen: str | None = None,
    ) -> int:
        """Decide that each group of links is one person, and that no two groups are."""
        return self._review.sort(list(map(_keys, groups)), Signature(operator, note, seen))

    def preview(self, groups: Iterable[Iterable[Link]]) -> tuple[CaseCustomer, ...]:
        """Show the customers that `sort` would leave. Links that are not named go by the rules."""
        return self._review.preview(list(map(_keys, groups)))

    def undo(
        self, decision: int | tuple[Link, Link], *, operator: str = LIBRARY, only_own: bool = False
    ) -> None:
        """Withdraw a decision by its number, or by a pair of links that it covers."""
        if not isinstance(decision, int):
            decision = LinkKey(*decision[0]), LinkKey(*decision[1])
        self._review.undo(decision, operator, only_own=only_own)

    def decision(self, number: int) -> list[Decision]:
        """Return a row for each pair of a decision; an unknown number has none."""
        with self._reader.reading() as uow:
            found = uow.decisions.numbered([number] if 0 < number < 2**63 else [])
        return sorted(found.decisions, key=lambda decision: decision.key)

    def decisions(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Decision]:
        """List a row for each pair, newest first, lapsed and undone ones too."""
        with self._reader.reading() as uow:
            return uow.decisions.newest(offset, limit)

    def log(
        self,
        offset: int = 0,
        limit: int = NO_LIMIT,
        *,
        by: str | None = None,
        state: DecisionState | None = None,
        about: Collection[Link] | None = None,
        number: int | None = None,
    ) -> list[DecisionEntry]:
        """List whole decisions with their people's names, newest first. Each keyword narrows it."""
        with self._reader.reading() as uow:
            numbers = log.numbers_of(uow, None if about is None else _keys(about), number)
            return log.read_log(uow, DecisionFilter(by, state, numbers), offset, limit)

    def operators(self) -> list[str]:
        """List everyone who has made a decision."""
        with self._reader.reading() as uow:
            return uow.decisions.operators()


def _keys(links: Iterable[Link]) -> list[LinkKey]:
    return [LinkKey(*link) for link in links]
