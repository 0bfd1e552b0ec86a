"""Regroups the whole store: workers settle the parts, and the writer gives ids and applies."""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from dedup.application.bulk.parts import FIRST_PROVISIONAL_ID, PackedPart, Parts
from dedup.application.ports.workspace import Spool, Workspace
from dedup.application.stages import attaching
from dedup.application.stages.applying import PackedDelta, apply, pack, term_changes
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.customer_ids import MergeIds
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.settlement import settle
from dedup.domain.model.links import OrderLink
from dedup.domain.search.terms import Entry


class SettledPart(NamedTuple):
    """What a worker makes of a part."""

    term_changes: tuple[Collection[Entry], Collection[Entry]]
    # A pickled `PackedDelta`. It waits on disk until every part's new customers are known.
    delta: bytes
    # For each of those customers, bytes that sort the oldest first.
    sort_keys: list[bytes]


def regroup_everything(
    tx: WriteTransaction,
    workspace: Workspace,
    parts: Parts,
    on_events: Callable[[list[Event]], object] = lambda events: None,
) -> None:
    """Settle parts that hold every link, and write what differs. `on_events` hears the events."""
    uow, deltas, sort_keys = tx.uow, workspace.spool(), workspace.spool()
    tx.progress("Matching", 0)
    divided = parts.divide(lambda keys: keys.mend(uow.match_keys))
    tasks = (partial(settle_part, part, tx.rules.merge_ids, tx.now) for part in divided)
    for number, settled in enumerate(workspace.run(tasks)):
        uow.search_index.change(*settled.term_changes)
        deltas.put([(number, settled.delta)])
        sort_keys.put((key, number.to_bytes(2)) for key in settled.sort_keys)
        tx.progress("Matching", number / parts.part_count)
    ids_in = _give_ids(tx, sort_keys)
    for number, pickled in enumerate(deltas.in_order()):
        tx.progress("Storing", number / parts.part_count)
        packed: PackedDelta = pickle.loads(pickled)
        apply(tx, packed := packed.renumbered(partial(_final_id, ids_in.pop(number, ()))))
        tx.enqueue_for_analytics(packed.rest.orders_to_resend)
        on_events(packed.rest.events)


def settle_part(packed: PackedPart, policy: MergeIds, now: datetime) -> SettledPart:
    """Settle one part under provisional ids, and pack its delta. This is a worker's task."""
    matcher, (part, link_rows) = packed.packing.matcher, packed.unpack()
    delta = settle(part, matcher, policy, now, FIRST_PROVISIONAL_ID)
    pickled = pickle.dumps(pack(delta, matcher, packed.packing.packer, link_rows))
    return SettledPart(term_changes(delta), pickled, list(map(_sort_key, delta.founders)))


def _sort_key(link: OrderLink) -> bytes:
    """Return bytes that sort links as `age_of` does."""
    since = link.since.astimezone(UTC).isoformat(timespec="microseconds")
    return "\0".join([since, *link.key]).encode()


def _give_ids(tx: WriteTransaction, sort_keys: Spool) -> dict[int, "array[int]"]:
    """Number the new customers, the oldest first, and return each part's ids."""
    ids_in: dict[int, array[int]] = defaultdict(lambda: array("q"))
    last_id = tx.uow.state.get().last_customer_id
    for part in sort_keys.in_order():
        ids_in[int.from_bytes(part)].append(last_id := last_id + 1)
    tx.uow.state.change(last_customer_id=last_id)
    return ids_in


def _final_id(given: Sequence[int], number: int) -> int:
    return number if number < FIRST_PROVISIONAL_ID else given[number - FIRST_PROVISIONAL_ID]


def reattach_everyone(tx: WriteTransaction) -> None:
    """Work out every attachment anew, as the last step of a regrouping."""
    tx.uow.watched_keys.clear()
    # A decided person may have left an order, and no skipped person with it.
    orders = attaching.orders_with_skipped(tx.uow)
    orders.update(order_id for _, order_id, sought in tx.uow.decisions.watched() if not sought)
    tx.enqueue_for_analytics(attaching.reattach(tx, orders))
