"""An order's journey through the store, in one transaction. Start reading here."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

import attrs

from dedup.application.intake.admission import admit
from dedup.application.intake.arrivals import Arrival, Origin, people_on, still_queued, waves
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages import stage1, stage2
from dedup.application.summary import Progress, Summary, silently
from dedup.application.transaction import Writer

# More than this can outlast the store's time-out without hanging.
_LONG_RUNNING_PEOPLE = 20_000


class Outcome(NamedTuple):
    summary: Summary
    # Orders that another runner changed since the source was read. They must be read again.
    stale_reads: set[str]


def process_batch(
    writer: Writer,
    arrivals: Sequence[Arrival],
    origin: Origin,
    *,
    cursor: datetime | None = None,
    dry_run: bool = False,
    progress: Progress = silently,
) -> Outcome:
    """Take a batch of orders, all or nothing. `cursor` is how far it brings the Scanner."""
    stale_reads: set[str] = set()
    with writer.transaction(long_running=_is_large(arrivals), progress=progress) as tx:
        for wave in waves(still_queued(tx.uow, arrivals)):
            admitted = admit(tx, wave, origin)
            identified = stage1.identify(tx, admitted.versions, from_source=origin.from_source)
            regrouped = stage2.regroup(tx, identified.links, first_load=admitted.store_is_empty)
            tx.enqueue_for_analytics(identified.orders | regrouped.orders)
            admitted.settle(identified.orders)
            stale_reads |= admitted.stale_reads
        if cursor and not stale_reads:
            move_cursor(tx.uow, cursor)
        if not dry_run:
            tx.commit()
    return Outcome(tx.summary, stale_reads)


def move_cursor(uow: UnitOfWork, cursor: datetime) -> None:
    """Record how far the source has been read, unless another runner is further on."""
    state = uow.state.get()
    uow.state.save(attrs.evolve(state, cursor=max(cursor, state.cursor or cursor)))


def _is_large(arrivals: Sequence[Arrival]) -> bool:
    so_far = accumulate(people_on(arrival.order) for arrival in arrivals)
    return any(people > _LONG_RUNNING_PEOPLE for people in so_far)
