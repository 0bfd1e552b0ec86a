"""Regroups the whole store: workers settle the parts, and the writer gives ids and applies."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from dedup.application.bulk.parts import FIRST_PROVISIONAL_ID, PackedPart, Parts
from dedup.application.ports.workspace import Spool, Workspace
from dedup.application.stages import attaching
from dedup.application.stages.applying import (
    IndexChanges,
    PackedDelta,
    apply,
    pack,
    record_ids_given,
    update_indexes,
)
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.customer_ids import MergeIds
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.settlement import settle
from dedup.domain.model.links import OrderLink


class SettledPart(NamedTuple):
    """What a worker makes of a part."""

    indexes: IndexChanges
    # A pickled `PackedDelta`. It waits on disk until every part's new customers are known.
    delta: bytes
    # For each of those customers, bytes that sort the oldest first.
    ages: list[bytes]
    # For a rebuild: the rows of all the part's match keys, pickled, and their checksum.
    key_rows: bytes
    key_checksum: int


def regroup_everything(
    tx: WriteTransaction,
    workspace: Workspace,
    parts: Parts,
    *,
    mending_keys: bool = False,
    on_events: Callable[[list[Event]], object] = lambda events: None,
) -> None:
    """Settle parts that hold every link, and write what differs. `on_events` hears the events.

    With `mending_keys`, the index of match keys is not trusted, and is written anew if it is wrong.
    """
    deltas, ages, key_rows, checksum = workspace.spool(), workspace.spool(), workspace.spool(), 0
    work = partial(settle_part, policy=tx.rules.merge_ids, now=tx.now, all_keys=mending_keys)
    tx.progress("Matching", 0)
    for number, settled in enumerate(workspace.run(partial(work, part) for part in parts)):
        update_indexes(tx.uow, settled.indexes)
        deltas.put([(number, settled.delta)])
        ages.put((age, number.to_bytes(2)) for age in settled.ages)
        key_rows.put([(number, settled.key_rows)])
        checksum += settled.key_checksum
        tx.progress("Matching", number / parts.count)
    workspace.dismiss_workers()
    ids_in, last_id = _give_ids(ages, tx.uow.state.get().last_customer_id)
    record_ids_given(tx, last_id, frozenset() if mending_keys else parts.overused_keys)
    for number, pickled in enumerate(deltas.in_order()):
        tx.progress("Storing", number / parts.count)
        packed: PackedDelta = pickle.loads(pickled)
        apply(tx, packed := packed.renumbered(partial(_final_id, ids_in.pop(number, ()))))
        tx.enqueue_for_analytics(packed.rest.orders_to_resend)
        on_events(packed.rest.events)
    if mending_keys and tx.uow.bulk.key_checksum() != checksum:
        tx.uow.match_keys.clear()
        for rows in map(pickle.loads, key_rows.in_order()):
            tx.uow.bulk.add_keys(rows)


def settle_part(
    packed: PackedPart, policy: MergeIds, now: datetime, *, all_keys: bool
) -> SettledPart:
    """Settle one part under provisional ids, and pack its delta. This is a worker's task."""
    matcher, packer = packed.packing.matcher, packed.packing.packer
    part, link_rows = packed.unpack(all_keys=all_keys)
    delta = settle(part, matcher, policy, now, FIRST_PROVISIONAL_ID)
    index, rows = pack(delta, matcher, packer, link_rows)
    key_rows = sorted(packer.key_rows(part.keys.after.items())) if all_keys else []
    return SettledPart(
        index,
        pickle.dumps(rows),
        list(map(_age, delta.founders)),
        pickle.dumps(key_rows),
        packer.key_checksum(key_rows),
    )


def _age(link: OrderLink) -> bytes:
    """Return bytes that sort links as `age_of` does."""
    since = link.since.astimezone(UTC).isoformat(timespec="microseconds")
    return "\0".join([since, *link.key]).encode()


def _give_ids(ages: Spool, last_id: int) -> tuple[dict[int, "array[int]"], int]:
    """Number the new customers, the oldest first. Return each part's ids, and the last of all."""
    ids_in: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for part in ages.in_order():
        ids_in[int.from_bytes(part)].append(last_id := last_id + 1)
    return ids_in, last_id


def _final_id(given: Sequence[int], number: int) -> int:
    return number if number < FIRST_PROVISIONAL_ID else given[number - FIRST_PROVISIONAL_ID]


def reattach_everyone(tx: WriteTransaction) -> None:
    """Work out every attachment anew, as the last step of a regrouping."""
    tx.uow.watched_keys.clear()
    # A decided person may have left an order, and no skipped person with it.
    orders = attaching.orders_with_skipped(tx.uow)
    orders.update(order_id for _, order_id, sought in tx.uow.decisions.watched() if not sought)
    tx.enqueue_for_analytics(attaching.reattach(tx, orders))
