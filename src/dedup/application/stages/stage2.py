"""Stage2: regroups the links around a change, gives ids, and writes the result once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, count

import attrs

from dedup.application.ports.store import UnitOfWork
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.application.stages.stage1 import LinkChanges
from dedup.application.summary import Progress, Summary, silently
from dedup.domain.lifecycle import history
from dedup.domain.lifecycle.customer_ids import (
    Assignment,
    MergeIds,
    RetiredId,
    assign_ids,
    surviving_links_of,
)
from dedup.domain.lifecycle.history import Event
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.grouping import Grouping, group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import RULES
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.customers import Customer, customer_of
from dedup.domain.model.decisions import Decision, after_departures
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.model.orders import LinkKey

_FLAGGING = frozenset(name for name, rule in RULES.items() if rule.doubt)


@attrs.define
class Stage2:
    """Lives for one batch. Afterwards, `dirty` holds the orders that analytics must hear of."""

    uow: UnitOfWork
    matcher: Matcher
    merge_ids: MergeIds
    now: datetime
    summary: Summary
    progress: Progress = silently
    dirty: set[str] = attrs.field(factory=set)
    events: list[Event] = attrs.field(factory=list)

    def regroup_around(self, changes: LinkChanges) -> None:
        if not changes:
            return
        near = Neighbourhood(self.uow, self.matcher, changes)
        near.load(storing=True)
        decisions = self._decisions(near.decisions, changes, near.links.values())
        grouping = group_links(near.links.values(), decisions, self.matcher, near.overused_keys)
        self._write(grouping, changes, near.customers, decisions)

    def regroup_all(self, changes: LinkChanges, stored: Iterable[OrderLink]) -> None:
        """For a rebuild. It trusts nothing but the links and the decisions."""
        gone = {one.link.key for one in changes.departed}
        links = {link.key: link for link in stored if link.key not in gone}
        links.update((link.key, link) for link in changes.arrived)
        standing = self.uow.decisions.of_orders({key.order_id for key in chain(links, gone)})
        decisions = self._decisions(standing, changes, links.values())
        grouping = group_links(links.values(), decisions, self.matcher)
        if not self.uow.match_keys.holds_exactly(match_keys(links.values(), self.matcher)):
            self.uow.match_keys.clear()
            self.uow.match_keys.add_many(match_keys(links.values(), self.matcher))
        customers = {customer.id: customer for customer in self.uow.customers.all()}
        self._mend_ids(customers.keys(), links.keys() | gone)
        self._write(grouping._replace(capped_blocks=0), changes, customers, decisions)

    def load_first(self, links: list[OrderLink], decisions: Collection[Decision]) -> None:
        """For a store without links: the same grouping, with nothing to look up or replace."""
        self.progress("Matching", 0)
        blocks = Blocks(links, self.matcher.keys)
        self.uow.match_keys.add_many(blocks.keys)
        self.progress("Matching", 0.4)
        assignments = self._assign(group_links(blocks, decisions, self.matcher), {})
        self.progress("Storing", 0)
        # In the orders' own sequence, which suits both the table's key and the processor's cache.
        id_of = {id(link): one.customer_id for one in assignments for link in one.group.links}
        self.uow.links.add_many(link.of_customer(id_of[id(link)]) for link in links)
        self.progress("Storing", 0.4)
        self.uow.customers.add_many(customer_of(one.group, one.customer_id) for one in assignments)
        self.uow.history.add_many(self._counted(history.first_merges(assignments, self.now)))
        self.progress("Storing", 0.7)

    def _mend_ids(self, customer_ids: Collection[int], links: Collection[LinkKey]) -> None:
        retired, state = list(self.uow.retired_ids.all()), self.uow.state.get()
        broken = [one for one in retired if one.link not in links or one.id in customer_ids]
        self.uow.retired_ids.remove_many([one.id for one in broken])
        self.dirty.update(one.link.order_id for one in broken)
        last = max([state.last_customer_id, *customer_ids, *(one.id for one in retired)])
        self.uow.state.save(attrs.evolve(state, last_customer_id=last))

    def _decisions(
        self, stored: Collection[Decision], changes: LinkChanges, links: Iterable[OrderLink]
    ) -> Collection[Decision]:
        if not (stored and changes.departed):
            return stored
        decisions = after_departures(stored, changes.departed, links)
        self.uow.decisions.save_many(set(decisions).difference(stored))
        return decisions

    def _assign(
        self, grouping: Grouping, surviving_links: dict[int, OrderLink]
    ) -> list[Assignment]:
        state = self.uow.state.get()
        unused = count(state.last_customer_id + 1)
        assignments = assign_ids(grouping.groups, surviving_links, unused, self.merge_ids)
        self.summary.capped_blocks += grouping.capped_blocks
        capped = state.capped_blocks + grouping.capped_blocks
        self.uow.state.save(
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
        surviving_links = surviving_links_of(grouping.groups, changes.edited, changes.departed)
        assignments = self._assign(grouping, surviving_links)
        self._write_links(assignments, changes)
        after = {one.customer_id: customer_of(one.group, one.customer_id) for one in assignments}
        changed = [one for one in after.values() if before.get(one.id) != one]
        self.uow.customers.remove_many(
            (before.keys() - after.keys()) | {one.id for one in changed if one.id in before}
        )
        self.uow.customers.add_many(changed)
        self.summary.profiles_written += len(changed)
        self._redirect(assignments, changes, surviving_links)
        events = chain(
            history.departures(changes.departed, surviving_links, self.now),
            history.splits(assignments, surviving_links, decisions, self.matcher, self.now),
            history.merges(assignments, self.now),
        )
        self.events = list(self._counted(events))
        self.uow.history.add_many(self.events)

    def _write_links(self, assignments: Sequence[Assignment], changes: LinkChanges) -> None:
        arrived = {link.key for link in changes.arrived}
        outdated = {one.link.key for one in changes.departed}
        written, moved = [], {}
        for group, customer_id, _ in assignments:
            for link in group.links:
                if link.customer_id != customer_id:
                    self.dirty.add(link.key.order_id)
                if link.key in arrived:
                    written.append(link.of_customer(customer_id))
                elif link.customer_id != customer_id:
                    moved[link.key] = customer_id
        self.uow.links.remove_many(outdated.union(link.key for link in changes.replaced))
        self.uow.links.add_many(written)
        self.uow.links.move(moved)

    def _redirect(
        self,
        assignments: Sequence[Assignment],
        changes: LinkChanges,
        surviving_links: Mapping[int, OrderLink],
    ) -> None:
        """Retire ids, and move or drop those whose link has left."""
        left = {one.link.key: one.link for one in changes.departed}
        stranded = self.uow.retired_ids.of_orders({key.order_id for key in left})
        stranded = [one for one in stranded if one.link in left]
        retired = [one for assignment in assignments for one in assignment.retired]
        for one in stranded:
            if heir := surviving_links.get(left[one.link].customer_id or 0):
                retired.append(RetiredId(one.id, heir.key))
        self.uow.retired_ids.remove_many([one.id for one in stranded])
        self.uow.retired_ids.add_many(retired)
        self.dirty.update(one.link.order_id for one in (*stranded, *retired))

    def _counted(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if event.kind != "merged":
                self.summary.splits += event.kind == "split"
                self.summary.deleted_customers += event.kind == "deleted"
            elif not _FLAGGING.isdisjoint(event.rules):
                self.summary.probable_merges += 1
            else:
                self.summary.certain_merges += 1
            yield event


def match_keys(links: Iterable[OrderLink], matcher: Matcher) -> Iterator[tuple[Identity, set[str]]]:
    for identity, own in by_identity(links).items():
        yield identity, matcher.keys.of(identity, own)
