"""An order's journey through the store, in one transaction. Start reading here."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from itertools import accumulate

import attrs

from dedup.application.intake.admission import admit
from dedup.application.intake.arrivals import Arrival, Origin, people_on, still_queued, waves
from dedup.application.ports.store import UnitOfWork
from dedup.application.stages import stage1, stage2
from dedup.application.stages.stage2 import Regrouped
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.lifecycle.link_changes import LinkChanges

# More than this can outlast the store's time-out without hanging.
_LONG_RUNNING_PEOPLE = 20_000
_FEW_ORDERS = 20


@attrs.define
class Outcome:
    summary: Summary = attrs.field(factory=Summary)
    # Orders that another runner changed since the source was read. They must be read again.
    stale_reads: set[str] = attrs.field(factory=set)
    # The id and time of each version that was ignored as out of date.
    outdated: set[tuple[str, datetime | None]] = attrs.field(factory=set)

    def add(self, other: "Outcome") -> None:
        self.summary += other.summary
        self.stale_reads |= other.stale_reads
        self.outdated |= other.outdated


def process_batch(
    writer: Writer,
    arrivals: Sequence[Arrival],
    origin: Origin,
    *,
    cursor: datetime | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Take a batch of orders, all or nothing. `cursor` is how far it brings the Scanner."""
    with writer.transaction(long_running=_is_large(arrivals)) as tx:
        outcome = Outcome(tx.summary)
        take_arrivals(tx, still_queued(tx.uow, arrivals), origin, outcome)
        if cursor and not outcome.stale_reads:
            move_cursor(tx.uow, origin.source, cursor)
        if not dry_run:
            tx.commit()
    return outcome


def take_arrivals(
    tx: WriteTransaction,
    arrivals: Sequence[Arrival],
    origin: Origin,
    outcome: Outcome,
    regroup: Callable[[WriteTransaction, LinkChanges], Regrouped] = stage2.regroup,
) -> None:
    """Screen, Stage1, Stage2, outbox. The bulk path passes a `regroup` that puts it off."""
    for wave in waves(arrivals):
        with _collector_paused() if len(wave) > _FEW_ORDERS else nullcontext():
            admitted = admit(tx, wave, origin)
            identified = stage1.identify(tx, admitted.versions, from_source=origin.from_source)
            regrouped = regroup(tx, identified.links)
            tx.enqueue_for_analytics(identified.orders | regrouped.orders)
            admitted.settle(identified.orders)
            outcome.stale_reads |= admitted.stale_reads
            outcome.outdated |= admitted.outdated


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes many objects and no cycles, so scanning them only takes time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def move_cursor(uow: UnitOfWork, source: str, cursor: datetime) -> None:
    """Record how far a source has been read, unless another runner is further on."""
    state = uow.state.get()
    furthest = max(cursor, state.source(source).cursor or cursor)
    uow.state.save(state.with_source(source, cursor=furthest))


def _is_large(arrivals: Sequence[Arrival]) -> bool:
    so_far = accumulate(people_on(arrival.order) for arrival in arrivals)
    return any(people > _LONG_RUNNING_PEOPLE for people in so_far)
