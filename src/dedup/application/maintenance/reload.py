"""Reads orders again and believes them over what is stored, all in one transaction."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import attrs
from more_itertools import chunked

from dedup.application.intake.arrivals import Origin
from dedup.application.intake.bulk_load import BulkLoad, bulk_load
from dedup.application.intake.forgetting import forget_queued_hashes, read_in_full_next_time
from dedup.application.intake.hashing import holds_hashes, without_hashes
from dedup.application.intake.journey import Outcome
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import Workspace
from dedup.application.scanner.scanner import Scanner
from dedup.application.stages.stage1 import identify_again
from dedup.application.summary import Progress, Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import BadInput, Refused
from dedup.domain.model.orders import Order
from dedup.domain.phrases import Phrase, phrase

_PAGE = 5_000


class Reading(NamedTuple):
    """The orders of some files or of one source, and for a source the mapping that read them."""

    batches: OrderBatches
    origin: Origin
    mapping: str | None = None


def reload_advice(source: str) -> Phrase:
    return phrase(
        "reload_due",
        "The mapping of {section} has changed since its orders were read, so a reload is due. "
        "See `dedup reload --dry-run`.",
        section=f"[sources.{source}]" if source else "[source]",
    )


def read_source(
    scanner: Scanner, writer: Writer, workspace: Workspace, progress: Progress
) -> Reading:
    """Read all of a source before the writer's lock is taken, which a slow one must not hold."""
    scanner.require_plausible()
    with writer.reading() as uow:
        origin = Origin(True, uow.state.get().version, source=scanner.name)
    batches = OrderBatches(workspace.spool())
    for order_ids in chunked(scanner.order_ids(), _PAGE):
        progress("Reading", 0)
        batches.add_orders(scanner.source.read(order_ids))
    return Reading(batches, origin, scanner.mapping)


@attrs.frozen
class Reload:
    """One reload, which can be tried and then done."""

    _writer: Writer
    _readings: Sequence[Reading]
    # Replace the key that the stored identifiers were hashed with by this program's.
    _new_key: bool
    _allow_loss: bool

    def run(self, workspace: Workspace, progress: Progress, *, dry_run: bool) -> Summary:
        """Return what it changes. Orders that a runner has read meanwhile are left as they are."""
        writer, new_key = self._writer, self._new_key
        with writer.transaction(long_running=True, skip_key_check=new_key, progress=progress) as tx:
            if new_key:
                _replace_the_key(tx)
            with bulk_load(tx, workspace, Outcome()) as load:
                for batches, origin, _ in self._readings:
                    tx.change_source(origin.source)
                    believed = origin._replace(
                        afresh=True, sample=True, allow_loss=self._allow_loss
                    )
                    load.add_orders(batches, believed)
                self._refuse_loss(tx.summary)
                if new_key:
                    self._refuse_older_files(tx.summary)
                    self._forget_the_rest(tx, load)
            for _, origin, mapping in self._readings:
                if mapping:
                    tx.change_source(origin.source, loaded_as=mapping, read_as=mapping)
            if not dry_run:
                tx.commit()
        if not dry_run:
            writer.scrub()
        return tx.summary

    def _refuse_loss(self, summary: Summary) -> None:
        if summary.orders_held_back:
            raise Refused(
                phrase(
                    "reload_empties_orders",
                    "Nothing was reloaded, since {orders:,} orders would lose all their people, as "
                    "in a half-restored source. If that is meant, give --allow-loss.",
                    orders=summary.orders_held_back,
                )
            )

    def _refuse_older_files(self, summary: Summary) -> None:
        """A new key is to change no order, as a file would that a later one has overtaken."""
        has_files = any(not reading.origin.from_source for reading in self._readings)
        differences = summary.orders_added + summary.orders_cancelled + summary.removed
        if has_files and differences and not self._allow_loss:
            raise Refused(
                phrase(
                    "new_key_older_files",
                    "The key was not replaced: what was read would also add or remove orders or "
                    "people. Give the later files too, in order, and let the runner catch up "
                    "first. If it is meant, give --allow-loss.",
                )
            )

    def _forget_the_rest(self, tx: WriteTransaction, load: BulkLoad) -> None:
        """Drop the old key's hashes from the orders that were not read, if that is allowed."""
        uow = tx.uow
        queued = [
            sent for sent in uow.queues.with_payload() if sent.order and holds_hashes(sent.order)
        ]
        unread = _unread_with_hashes(uow, tx.version)
        lost = sorted(unread.union(sent.order_id for sent in queued))
        if lost and not self._allow_loss:
            raise Refused(
                phrase(
                    "hashes_not_read_again",
                    "The key was not replaced: {orders:,} orders with hashed numbers, such as "
                    "{order_id}, were not read again. Stop the runners, and give those orders' "
                    "files. To lose their numbers instead, give --allow-loss.",
                    orders=len(lost),
                    order_id=lost[0],
                )
            )
        forget_queued_hashes(uow)
        for order_ids in chunked(sorted(unread), _PAGE):
            load.regroup_later(tx, identify_again(tx, order_ids, without_hashes))
            read_in_full_next_time(uow, order_ids)


def _replace_the_key(tx: WriteTransaction) -> None:
    if not tx.matcher.identifiers.has_key:
        raise BadInput("Set DEDUP_IDENTIFIER_KEY to the new key. Nothing was reloaded.")
    tx.uow.state.change(key_check=tx.matcher.identifiers.key_check)


def _unread_with_hashes(uow: UnitOfWork, version: int) -> set[str]:
    people = chain(
        ((link.key, link.snapshot.person) for link in uow.links.all()),
        ((row.key, row.person) for row in uow.skipped.all()),
    )
    hashed = {key.order_id for key, person in people if holds_hashes(Order("", [person]))}
    return {
        record.id
        for order_ids in chunked(hashed, _PAGE)
        for record in uow.orders.get_many(order_ids).values()
        if record.revision != version
    }
