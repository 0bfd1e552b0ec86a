"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, count

import attrs

from dedup.application.stages import attaching
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.application.stages.suggestions import replace_suggestions, suggestions_on
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle import history
from dedup.domain.lifecycle.customer_ids import (
    Assignment,
    RetiredId,
    assign_ids,
    surviving_links_of,
)
from dedup.domain.lifecycle.decisions import after_departures, without_stale_attachments
from dedup.domain.lifecycle.feed import Notice, notices_of
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.kept_decisions import keep_grouping, reseated
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.grouping import Grouping, group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import RULES
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.model.orders import LinkKey

_FLAGGING = frozenset(name for name, rule in RULES.items() if rule.doubt)
# Dropping the indexes locks readers out, which only a first load of more links is worth.
_LARGE_LOAD = 4_000


@attrs.frozen
class Regrouped:
    """What Stage2 did."""

    # The orders on which a customer id or a retired id changed.
    orders: set[str] = attrs.field(factory=set)
    events: list[Event] = attrs.field(factory=list)


def regroup(tx: WriteTransaction, changes: LinkChanges, *, first_load: bool = False) -> Regrouped:
    """Bring the customers up to date with some changes. `first_load` says that there are none."""
    stage2 = _Stage2(tx)
    attaching.end_attachments_by_hand(tx.uow, changes.skipped_left)
    to_attach = attaching.orders_to_consider(tx, changes.skipped_on)
    if changes and first_load:
        stage2.load_first(changes.arrived)
    elif changes:
        near = stage2.regroup_around(changes)
        to_attach |= attaching.orders_affected_by(tx, near.touched_links(), near.decisions)
    stage2.result.orders.update(attaching.reattach(tx, to_attach, keep=changes.keep_groups))
    return stage2.result


def regroup_all(
    tx: WriteTransaction, changes: LinkChanges, stored: Iterable[OrderLink]
) -> Regrouped:
    """Group every link anew, for a rebuild. It trusts nothing but the links and the decisions."""
    stage2 = _Stage2(tx)
    attaching.end_attachments_by_hand(tx.uow, changes.skipped_left)
    stage2.regroup_all(changes, stored)
    tx.uow.watched_keys.clear()
    stage2.result.orders.update(attaching.reattach(tx, attaching.orders_with_skipped(tx.uow)))
    return stage2.result


def match_keys(links: Iterable[OrderLink], matcher: Matcher) -> Iterator[tuple[Identity, set[str]]]:
    """Yield what the key index should hold for these links."""
    for identity, own in by_identity(links).items():
        yield identity, matcher.keys.of(identity, own)


class _Stage2:
    def __init__(self, tx: WriteTransaction) -> None:
        self._tx, self._uow, self._matcher = tx, tx.uow, tx.matcher
        self.result = Regrouped()

    def regroup_around(self, changes: LinkChanges) -> Neighbourhood:
        near = Neighbourhood(self._uow, self._matcher, changes)
        near.load(storing=True)
        decisions = self._update_decisions(near.decisions, changes, near.links.values())

        def group(added: Collection[Decision] = ()) -> Grouping:
            links, standing = near.links.values(), [*decisions, *added]
            return group_links(links, standing, self._matcher, near.overused_keys)

        grouping = self._as_before(group, near.customers) if changes.keep_groups else group()
        self._write(grouping, changes, near.customers, decisions)
        keys = near.links.keys() | {departure.link.key for departure in changes.departed}
        replace_suggestions(self._uow, suggestions_on(self._uow, keys), grouping.suggestions)
        return near

    def regroup_all(self, changes: LinkChanges, stored: Iterable[OrderLink]) -> None:
        uow, links = self._uow, changes.applied_to(stored)
        keys = links.keys() | {departure.link.key for departure in changes.departed}
        standing = uow.decisions.of_orders({key.order_id for key in keys})
        decisions = self._update_decisions(standing, changes, links.values())
        grouping = group_links(links.values(), decisions, self._matcher)
        if not uow.match_keys.holds_exactly(match_keys(links.values(), self._matcher)):
            uow.match_keys.clear()
            uow.match_keys.add_many(match_keys(links.values(), self._matcher))
        customers = {customer.id: customer for customer in uow.customers.all()}
        self._mend_ids(customers.keys(), keys)
        self._write(grouping._replace(capped_blocks=0), changes, customers, decisions)
        replace_suggestions(uow, uow.suggestions.likeliest(0, None), grouping.suggestions)

    def load_first(self, links: list[OrderLink]) -> None:
        """Group the links of an empty store, where there is nothing to look up or replace."""
        uow, progress = self._uow, self._tx.progress
        replayed = uow.decisions.of_orders({link.key.order_id for link in links})
        decisions = self._update_decisions(replayed, LinkChanges(), links)
        with uow.first_load() if len(links) > _LARGE_LOAD else nullcontext():
            progress("Matching", 0)
            blocks = Blocks(links, self._matcher.keys)
            uow.match_keys.add_many(blocks.keys)
            progress("Matching", 0.4)
            grouping = group_links(blocks, decisions, self._matcher)
            assignments = self._assign(grouping, {})
            uow.suggestions.add_many(grouping.suggestions)
            progress("Storing", 0)
            # In the orders' own sequence, which suits the table's key and the processor's cache.
            id_of = {id(link): number for group, number, _ in assignments for link in group.links}
            uow.links.add_many(link.of_customer(id_of[id(link)]) for link in links)
            progress("Storing", 0.4)
            uow.customers.add_many(map(Assignment.customer, assignments))
            uow.history.add_many(self._counted(history.first_merges(assignments, self._tx.now)))
            self._tx.announce(Notice("created", number) for _, number, _ in assignments)
            progress("Storing", 0.7)

    def _mend_ids(self, customer_ids: Collection[int], links: Collection[LinkKey]) -> None:
        """Drop the redirects that damage has broken, and keep used ids from being given again."""
        retired, state = list(self._uow.retired_ids.all()), self._uow.state.get()
        broken = [old for old in retired if old.link not in links or old.id in customer_ids]
        self._uow.retired_ids.remove_many([old.id for old in broken])
        self.result.orders.update(old.link.order_id for old in broken)
        last = max([state.last_customer_id, *customer_ids, *(old.id for old in retired)])
        self._uow.state.save(attrs.evolve(state, last_customer_id=last))

    def _update_decisions(
        self, stored: Collection[Decision], changes: LinkChanges, links: Collection[OrderLink]
    ) -> Collection[Decision]:
        if not stored:
            return stored
        decisions = (
            after_departures(stored, changes.departed, links) if changes.departed else stored
        )
        decisions = reseated(without_stale_attachments(decisions, links), links, changes.replaced)
        self._uow.decisions.save_many(set(decisions).difference(stored))
        return decisions

    def _as_before(
        self, group: Callable[[Collection[Decision]], Grouping], before: Mapping[int, Customer]
    ) -> Grouping:
        """Group the links as they were, and store the decisions that this takes."""
        state = self._uow.state.get()
        grouping, kept = keep_grouping(group, before, state.last_decision + 1, self._tx.now)
        self._uow.decisions.save_many(kept)
        self._uow.state.save(attrs.evolve(state, last_decision=state.last_decision + len(kept)))
        return grouping

    def _assign(self, grouping: Grouping, surviving: dict[int, OrderLink]) -> list[Assignment]:
        state = self._uow.state.get()
        unused = count(state.last_customer_id + 1)
        assignments = assign_ids(grouping.groups, surviving, unused, self._tx.merge_ids)
        self._tx.summary.capped_blocks += grouping.capped_blocks
        capped = state.capped_blocks + grouping.capped_blocks
        self._uow.state.save(
            attrs.evolve(state, last_customer_id=next(unused) - 1, capped_blocks=capped)
        )
        return assignments

    def _write(
        self,
        grouping: Grouping,
        changes: LinkChanges,
        before: Mapping[int, Customer],
        decisions: Collection[Decision],
    ) -> None:
        surviving = surviving_links_of(grouping.groups, changes.edited, changes.departed)
        assignments, now = self._assign(grouping, surviving), self._tx.now
        self._write_links(assignments, changes)
        self._write_profiles(assignments, changes, before)
        self._write_redirects(assignments, changes, surviving)
        events = chain(
            history.departures(changes.departed, surviving, now),
            history.splits(assignments, surviving, decisions, self._matcher, now),
            history.merges(assignments, now),
        )
        self.result.events.extend(self._counted(events))
        self._uow.history.add_many(self.result.events)

    def _write_links(self, assignments: Sequence[Assignment], changes: LinkChanges) -> None:
        arrived = {link.key for link in changes.arrived}
        outdated = {departure.link.key for departure in changes.departed}
        written, moved = [], {}
        for group, customer_id, _ in assignments:
            for link in group.links:
                if link.customer_id != customer_id:
                    self.result.orders.add(link.key.order_id)
                if link.key in arrived:
                    written.append(link.of_customer(customer_id))
                elif link.customer_id != customer_id:
                    moved[link.key] = customer_id
        self._uow.links.remove_many(outdated.union(link.key for link in changes.replaced))
        self._uow.links.add_many(written)
        self._uow.links.move(moved)

    def _write_profiles(
        self,
        assignments: Sequence[Assignment],
        changes: LinkChanges,
        before: Mapping[int, Customer],
    ) -> None:
        after = {assignment.customer_id: assignment.customer() for assignment in assignments}
        changed = [customer for customer in after.values() if before.get(customer.id) != customer]
        replaced = {customer.id for customer in changed if customer.id in before}
        self._uow.customers.remove_many((before.keys() - after.keys()) | replaced)
        self._uow.customers.add_many(changed)
        self._tx.summary.profiles_written += len(changed)
        written = [customer.id for customer in changed]
        self._tx.announce(notices_of(before.keys(), written, assignments, changes.departed))

    def _write_redirects(
        self,
        assignments: Sequence[Assignment],
        changes: LinkChanges,
        surviving: Mapping[int, OrderLink],
    ) -> None:
        """Retire ids, and move or drop those whose link has left."""
        left = {departure.link.key: departure.link for departure in changes.departed}
        nearby = self._uow.retired_ids.of_orders({key.order_id for key in left})
        stranded = [old for old in nearby if old.link in left]
        retired = [old for assignment in assignments for old in assignment.retired]
        for old in stranded:
            if successor := surviving.get(left[old.link].customer_id or 0):
                retired.append(RetiredId(old.id, successor.key))
        self._uow.retired_ids.remove_many([old.id for old in stranded])
        self._uow.retired_ids.add_many(retired)
        self.result.orders.update(old.link.order_id for old in (*stranded, *retired))

    def _counted(self, events: Iterable[Event]) -> Iterator[Event]:
        summary = self._tx.summary
        for event in events:
            if event.kind != "merged":
                summary.splits += event.kind == "split"
                summary.deleted_customers += event.kind == "deleted"
            elif not _FLAGGING.isdisjoint(event.rules):
                summary.probable_merges += 1
            else:
                summary.certain_merges += 1
            yield event
