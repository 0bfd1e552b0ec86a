"""Identifies and regroups everything under today's rules."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import chain
from typing import NamedTuple

import attrs
from more_itertools import chunked

from dedup.application.bulk import parts as bulk_parts
from dedup.application.bulk.link_batches import LinkBatch, Packing
from dedup.application.bulk.parts import Parts
from dedup.application.bulk.regrouping import reattach_everyone, regroup_everything
from dedup.application.intake.forgetting import forget_queued_hashes, read_in_full_next_time
from dedup.application.intake.hashing import without_hashes
from dedup.application.maintenance.store_check import (
    PAGE,
    broken_redirects,
    customers_without_links,
    ids_in_use,
)
from dedup.application.ports.bulk import LinkPage
from dedup.application.ports.workspace import OpenWorkspace
from dedup.application.stages.attaching import orders_with_skipped
from dedup.application.stages.stage1 import Identified, Stage1
from dedup.application.stages.stage2 import trace_decisions
from dedup.application.summary import Summary
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.lifecycle.feed import Notice
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.links import SkippedPerson


@attrs.frozen
class Rebuild:
    """The merges, splits and deletions. A dry run's new ids are not kept."""

    events: tuple[Event, ...]
    summary: Summary
    # The length of the review queue, and the number of possible duplicates, before and after.
    flagged: tuple[int, int] = (0, 0)
    suggestions: tuple[int, int] = (0, 0)


def rebuild(
    writer: Writer,
    open_workspace: OpenWorkspace,
    *,
    dry_run: bool,
    forget_identifiers: bool = False,
    automatic: bool = False,
    new_settings: Mapping[str, str] | None = None,
) -> Rebuild:
    """Regroup the whole store in one transaction, keeping the ids of unchanged groups.

    The settings that were given become the store's, unless it is `automatic`, after an upgrade.
    With `new_settings`, only those do.
    """
    events: list[Event] = []
    with (
        open_workspace() as workspace,
        writer.transaction(
            long_running=True, skip_rules_check=True, skip_key_check=forget_identifiers
        ) as tx,
    ):
        state = tx.uow.state.get()
        if (automatic or new_settings) and (objection := writer.rulebook.objection(tx.uow)):
            raise objection
        if not automatic:
            tx.rules = writer.rulebook.after_a_rebuild(state, new_settings or {})
            tx.uow.state.change(settings=tx.rules.settings)
        flagged, suggested = len(tx.uow.customers.flagged_ids()), tx.uow.suggestions.count()
        if forget_identifiers:
            _forget_hashes(tx)
        last_id = _mend_ids(tx)
        trace_decisions(tx.uow, tx.matcher, range(1, tx.uow.state.get().last_decision + 1))
        parts = Parts(tx.uow, tx.matcher, workspace)
        for page in workspace.run(_identifying(tx, parts.packing)):
            parts.add(page.links)
            page.identified.store(tx)
            tx.enqueue_for_analytics(page.identified.orders)
        # One whose link is missing is in no part, and so would stay.
        tx.uow.suggestions.remove_of_links([it.a for it in tx.uow.suggestions.likeliest(0, None)])
        regroup_everything(tx, workspace, parts, events.extend)
        linkless = customers_without_links(tx.uow, parts, up_to=last_id)
        tx.uow.customers.remove_many(linkless)
        tx.announce([Notice("deleted", number) for number in linkless])
        reattach_everyone(tx)
        if not (dry_run or tx.uow.search_index.is_current()):
            tx.uow.search_index.refill()
        tx.fingerprint = tx.rules.fingerprint
        tx.uow.state.change(rules=tx.fingerprint)
        result = Rebuild(
            # Each split is recorded on both its sides.
            tuple(event for event in events if event.kind != "split_off"),
            tx.summary,
            (flagged, len(tx.uow.customers.flagged_ids())),
            (suggested, tx.uow.suggestions.count()),
        )
        if not dry_run:
            tx.commit()
    return result


def record_rules(writer: Writer) -> None:
    """Give a store that has no record of its settings these, if they are what grouped it."""
    with writer.transaction(skip_rules_check=True, skip_key_check=True) as tx:
        rulebook, uow = writer.rulebook, tx.uow
        if not rulebook.objection(uow):
            is_released = rulebook.is_unrecorded(uow)
            record = tx.rules.settings if is_released else rulebook.to_record(uow, grouping=False)
            uow.state.change(settings=record)
            tx.commit()


class _IdentifiedPage(NamedTuple):
    links: LinkBatch
    # Without the links, which are packed apart. Its orders are those that gain or lose one.
    identified: Identified


def _identifying(tx: WriteTransaction, packing: Packing) -> Iterator[Callable[[], _IdentifiedPage]]:
    """Yield a task for each page of the orders that have anyone on them."""
    uow, with_skipped = tx.uow, orders_with_skipped(tx.uow)

    def without_links() -> Iterator[LinkPage]:
        yield from (LinkPage(order_ids, []) for order_ids in chunked(sorted(with_skipped), PAGE))

    for page in chain(uow.bulk.link_pages(bulk_parts.LINKS_PER_TASK), without_links()):
        skipped = uow.skipped.of_orders(with_skipped.intersection(page.order_ids))
        with_skipped.difference_update(page.order_ids)
        records = uow.orders.get_many(page.order_ids).values()
        ordered_at = {record.id: record.sale.ordered_at for record in records if record.sale}
        yield partial(_identify_page, packing, tx.now, page, skipped, ordered_at)


def _identify_page(
    packing: Packing,
    now: datetime,
    page: LinkPage,
    skipped: list[SkippedPerson],
    ordered_at: Mapping[str, datetime | None],
) -> _IdentifiedPage:
    """Run Stage1 on stored people. `ordered_at` names the live orders, and the rest are emptied."""
    links = list(map(packing.packer.link_of, page.rows))
    stage1 = Stage1(packing.matcher, now, links, skipped)
    for order_id in page.order_ids:
        if order_id in ordered_at:
            stage1.identify_again(order_id, ordered_at[order_id])
        else:
            stage1.replace_people(order_id, (), {}, None)
    changes = stage1.found.links
    outdated = {link.key for link in changes.outdated()}
    stored = [pair for pair in zip(links, page.rows, strict=True) if pair[0].key not in outdated]
    orders = {link.key.order_id for link, _ in changes.departed}
    orders.update(link.key.order_id for link in changes.arrived if link.customer_id is None)
    rest = attrs.evolve(stage1.found, links=LinkChanges(), orders=orders)
    return _IdentifiedPage(packing.pack(changes, stored), rest)


def _mend_ids(tx: WriteTransaction) -> int:
    """Drop the broken redirects, and keep used ids from being given again. Return the last."""
    state = tx.uow.state.get()
    last_id = max(chain([state.last_customer_id], ids_in_use(tx.uow)))
    tx.uow.state.change(last_customer_id=last_id)
    broken = list(broken_redirects(tx.uow))
    tx.uow.retired_ids.remove_many([old.id for old in broken])
    tx.enqueue_for_analytics({old.link.order_id for old in broken})
    return last_id


def _forget_hashes(tx: WriteTransaction) -> None:
    """Remove the hashed identifiers of linked, skipped and queued people, and unbind the key."""
    uow = tx.uow
    for links in chunked((it for it in uow.links.all() if it.snapshot.person.identifiers), PAGE):
        bare = [it.snapshot._replace(person=without_hashes(it.snapshot.person)) for it in links]
        uow.links.save_many(
            [it._replace(snapshot=own) for it, own in zip(links, bare, strict=True)]
        )
        read_in_full_next_time(uow, {link.key.order_id for link in links})
    for skipped in chunked((it for it in uow.skipped.all() if it.person.identifiers), PAGE):
        uow.skipped.save_many(
            [attrs.evolve(it, person=without_hashes(it.person)) for it in skipped]
        )
        read_in_full_next_time(uow, {it.key.order_id for it in skipped})
    forget_queued_hashes(uow)
    uow.state.change(key_check=None)
