"""Lists the systems whose orders the store holds, and takes one's orders out."""

from datetime import datetime
from typing import get_args

import attrs
from more_itertools import chunked

from dedup.application.intake.arrivals import Origin
from dedup.application.intake.bulk_load import bulk_load
from dedup.application.intake.journey import Outcome
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.intake.source_names import count_live
from dedup.application.ports.health import job_of
from dedup.application.ports.records import MessageState
from dedup.application.ports.store import ALL, UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.application.reader import Reader
from dedup.application.summary import Progress, Summary
from dedup.application.transaction import Writer
from dedup.domain.errors import NotFound
from dedup.domain.model.orders import CANCELLED, Order
from dedup.domain.model.sources import UNNAMED, source_of
from dedup.domain.phrases import phrase

_PAGE = 10_000
_INBOX_STATES: tuple[MessageState, ...] = get_args(MessageState)


@attrs.frozen
class SourceInfo:
    """One system that orders have come from. The unnamed one's `name` is empty."""

    name: str
    # Its sold orders.
    orders: int
    polled: bool
    # The newest change that has been read.
    cursor: datetime | None


def list_sources(reader: Reader) -> list[SourceInfo]:
    with reader.reading() as uow:
        return _sources(uow)


def remove_source(
    writer: Writer, workspace: Workspace, name: str, progress: Progress, *, dry_run: bool
) -> Summary:
    """Cancel a source's orders and forget them, in one transaction. Its erasures stay in force."""
    with writer.transaction(long_running=True, progress=progress) as tx:
        uow, sources = tx.uow, _sources(tx.uow)
        if name not in {source.name for source in sources}:
            raise NotFound(
                phrase(
                    "no_such_source",
                    'The store has no source "{name}". `dedup sources list` lists them.',
                    name=name,
                )
            )
        known = uow.state.get().sources
        order_ids = [
            record.id for record in uow.orders.all() if source_of(record.id, known) == name
        ]
        failed = [sent for state in _INBOX_STATES for sent in uow.queues.dead(0, ALL, state)]
        inbox = (sent for sent in (*failed, *uow.queues.with_payload()) if sent.queue == "inbox")
        uow.queues.remove_many({sent.id for sent in inbox if sent.source == name})
        cancellations = (Order(order_id, status=CANCELLED) for order_id in order_ids)
        with bulk_load(tx, workspace, Outcome()) as load:
            load.add_orders(
                OrderBatches(workspace.spool()).add_orders(cancellations),
                Origin(afresh=True, source=name),
            )
        for some in chunked(order_ids, _PAGE):
            uow.orders.remove_many(some)
        state, others = (
            uow.state.get(),
            [own.name for own in sources if own.orders and own.name != name],
        )
        uow.state.change(
            sources={other: own for other, own in state.sources.items() if other != name},
            removed_sources={**state.removed_sources, name: tuple(others)},
        )
        if not dry_run:
            tx.commit()
    if not dry_run:
        with writer.bookkeeping() as uow:
            jobs = {job: own for job, own in uow.state.get().jobs.items() if job != job_of(name)}
            uow.state.change(jobs=jobs)
        writer.scrub()
    return tx.summary


def _sources(uow: UnitOfWork) -> list[SourceInfo]:
    state = uow.state.get()
    found = (
        SourceInfo(
            name, count_live(uow, name), job_of(name) in state.jobs, state.source(name).cursor
        )
        for name in sorted({UNNAMED, *state.sources})
    )
    return [source for source in found if source.name or source.orders or source.polled]
