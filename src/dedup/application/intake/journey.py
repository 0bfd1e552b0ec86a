"""An order's journey through the store, in one transaction. Start reading here.

`Taking` divides orders into such transactions, and `bulk_load` takes very many in one.
"""

from collections.abc import Callable, Sequence
from datetime import datetime

import attrs

from dedup.application.intake.admission import StoredFacts, admit
from dedup.application.intake.arrivals import Arrival, Origin, rounds
from dedup.application.stages import stage1, stage2
from dedup.application.summary import Summary, total_of
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges


@attrs.define
class Outcome:
    """What became of some orders."""

    summary: Summary = attrs.field(factory=Summary)
    # Orders that another runner changed since the source was read. They must be read again.
    stale_reads: set[str] = attrs.field(factory=set)
    # The id and time of each version that was ignored as out of date.
    outdated: set[tuple[str, datetime | None]] = attrs.field(factory=set)

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(
            total_of([self.summary, other.summary]),
            self.stale_reads | other.stale_reads,
            self.outdated | other.outdated,
        )


def take_arrivals(
    tx: WriteTransaction,
    arrivals: Sequence[Arrival],
    origin: Origin,
    outcome: Outcome,
    regroup: Callable[[WriteTransaction, LinkChanges], set[str]] = stage2.regroup,
) -> None:
    """Admit the orders, identify and regroup their people, queue them, and record any failures.

    The bulk path passes a `regroup` that puts Stage2 off until all its orders are in.
    """
    for batch in rounds(arrivals):
        facts = StoredFacts.about(tx, batch, origin)
        versions, admission = admit(batch, origin, facts, tx.matcher.identifiers)
        identified = stage1.identify(tx, versions, from_source=origin.from_source)
        tx.enqueue_for_analytics(identified.orders | regroup(tx, identified.links))
        admission.record(tx, identified.orders)
        outcome.stale_reads |= admission.stale_reads
        outcome.outdated |= admission.outdated
