"""All that a page shows of two records before an operator decides on them."""

from collections.abc import Iterable
from typing import Literal

import attrs

from dedup.application.privacy.dossiers import Booking
from dedup.application.review.cases import Case, CaseCustomer
from dedup.domain.errors import Refused
from dedup.domain.matching.explanations import Explanation
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.phrases import Phrase
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.disclosures import record_links
from dedup.entrypoints.web.logins import Caller
from dedup.entrypoints.web.side_by_side import FieldRow, rows_of

Verdict = Literal["same", "different"]


@attrs.frozen
class PairView:
    case: Case
    why: Explanation
    sides: tuple[Booking, Booking]
    rows: list[FieldRow]
    # Their customers' other records.
    others: list[Booking]
    # The standing decisions on this very pair.
    decisions: list[Decision]
    # What the verdict that changes something would do, or else why it would be refused.
    outcome: tuple[CaseCustomer, ...]
    obstacle: Phrase | None

    @property
    def is_plain(self) -> bool:
        """Whether the two records say it all, since no other spelling is or would be involved."""
        views = ((*self.case.customers, *self.case.rivals), self.outcome)
        return all(sum(len(found.record_groups) for found in view) <= 2 for view in views)


def view_pair(dedup: Deduplicator, who: Caller, a: LinkKey, b: LinkKey) -> PairView:
    """Read a pair, and put the viewing on record."""
    # First, so that whatever changes while the rest is read makes the decision's `seen` stale.
    case = dedup.review.case(a, b)
    why = dedup.why(a, b)
    bookings: dict[LinkKey, Booking] = {}
    for key in (a, b):
        if key not in bookings:
            dossier = dedup.privacy.view(key, operator=who.name)
            bookings |= {booking.key: booking for booking in dossier.bookings}
    try:
        outcome, obstacle = (
            dedup.review.preview([[a], [b]] if why.same_customer else [[a, b]]),
            None,
        )
    except Refused as refusal:
        outcome, obstacle = (), refusal.message
    record_links(dedup, who, "view", sorted(people_of((*case.rivals, *outcome)).keys() - bookings))
    return PairView(
        case,
        why,
        (bookings[a], bookings[b]),
        rows_of(why, bookings[a], bookings[b]),
        [booking for key, booking in bookings.items() if key not in (a, b)],
        [decision for decision in case.decisions if {*decision.pair} == {a, b}],
        outcome,
        obstacle,
    )


def people_of(customers: Iterable[CaseCustomer]) -> dict[LinkKey, Person]:
    return {
        key: person
        for customer in customers
        for group in customer.record_groups
        for key, person in zip(group.links, group.people, strict=True)
    }


def decide(
    dedup: Deduplicator,
    who: Caller,
    verdict: Verdict,
    a: LinkKey,
    b: LinkKey,
    note: str,
    seen: str | None,
) -> int:
    act = dedup.review.same if verdict == "same" else dedup.review.different
    return act(a, b, operator=who.name, note=note.strip(), seen=seen)
