"""Writes a delta, for a live change and for each part of a large job alike.

`pack` does all the work that needs no store, so that a large job can leave it to its workers.
"""

from collections.abc import Callable, Collection, Mapping, Set
from typing import NamedTuple

import attrs

from dedup.application.ports.bulk import Packer, Row
from dedup.application.ports.store import UnitOfWork
from dedup.application.summary import Summary
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.feed import Notice
from dedup.domain.lifecycle.history import Event
from dedup.domain.lifecycle.settlement import Delta
from dedup.domain.matching.blocking import count_crowded
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.rules import RULES
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey
from dedup.domain.search.terms import Entry, entries_of


class PackedDelta(NamedTuple):
    """A delta whose bulky values have become (customer id, row) pairs."""

    link_rows: list[tuple[int, Row]]
    customer_rows: list[tuple[int, Row]]
    outdated_customers: list[int]
    summary: Summary
    # Without the links and profiles.
    rest: Delta

    def renumbered(self, final: Callable[[int], int]) -> "PackedDelta":
        """Replace provisional customer ids. `final` must keep them in their order."""
        rest = attrs.evolve(
            self.rest,
            moved={key: final(number) for key, number in self.rest.moved.items()},
            events=[
                Event(at, kind, final(number), others and tuple(map(final, others)), links, rules)
                for at, kind, number, others, links, rules in self.rest.events
            ],
            notices=[
                Notice(kind, final(number), others and tuple(map(final, others)))
                for kind, number, others in self.rest.notices
            ],
            customer_ids=set(map(final, self.rest.customer_ids)),
        )
        return self._replace(
            link_rows=[(final(number), row) for number, row in self.link_rows],
            customer_rows=[(final(number), row) for number, row in self.customer_rows],
            rest=rest,
        )


def pack(
    delta: Delta, matcher: Matcher, packer: Packer, link_rows: Mapping[LinkKey, Row] | None = None
) -> PackedDelta:
    """Prepare a delta for writing. `link_rows` has its links' rows, if those exist already."""
    return PackedDelta(
        [
            (number, link_rows[link.key] if link_rows else packer.link_row(link))
            for number, link in delta.links
        ],
        [(customer.id, packer.customer_row(customer)) for customer in delta.profiles],
        [customer.id for customer in delta.outdated_profiles],
        _summary_of(delta, matcher),
        attrs.evolve(delta, links=[], profiles=[], outdated_profiles=[], founders=[]),
    )


def term_changes(delta: Delta) -> tuple[Collection[Entry], Collection[Entry]]:
    """Return the search terms that a delta adds, and those that it removes. None holds an id."""
    new, old = list(entries_of(delta.profiles)), set(entries_of(delta.outdated_profiles))
    return ([entry for entry in new if entry not in old], old.difference(new)) if old else (new, ())


def apply(tx: WriteTransaction, packed: PackedDelta) -> None:
    """Write a delta whose ids are final.

    The caller gives the ids, queues the orders for analytics, and writes the key and search
    indexes, which hold no ids and which a large job therefore writes earlier.
    """
    uow, delta = tx.uow, packed.rest
    uow.decisions.save(delta.docket, delta.stored_docket)
    uow.links.remove_many(delta.outdated_links)
    uow.bulk.add_links(packed.link_rows)
    uow.links.move(delta.moved)
    uow.bulk.remove_customers(packed.outdated_customers)
    uow.bulk.add_customers(packed.customer_rows)
    uow.retired_ids.remove_many([old.id for old in delta.dropped_redirects])
    uow.retired_ids.add_many(delta.retired)
    uow.history.add_many(delta.events)
    _replace_suggestions(uow, set(delta.stored_links), delta.suggestions)
    tx.announce(delta.notices)
    tx.mark_households(delta.customer_ids)
    tx.summary += packed.summary


def count_capped_blocks(tx: WriteTransaction, overused_keys: Set[str]) -> None:
    """Count the keys that had too many holders to compare them all."""
    tx.summary.capped_blocks += (capped := count_crowded(overused_keys))
    tx.uow.state.change(capped_blocks=tx.uow.state.get().capped_blocks + capped)


def _replace_suggestions(uow: UnitOfWork, links: Set[LinkKey], wanted: Collection[Join]) -> None:
    """Write only what differs. A part holds both links of each of its suggestions."""
    on_orders = uow.suggestions.of_orders({key.order_id for key in links})
    stored = {pair for pair in on_orders if pair.a in links}
    if changed := {pair.a for pair in stored.symmetric_difference(wanted)}:
        uow.suggestions.remove_of_links(changed & {pair.a for pair in stored})
        uow.suggestions.add_many(pair for pair in wanted if pair.a in changed)


def _summary_of(delta: Delta, matcher: Matcher) -> Summary:
    """Count a delta's profiles, merges, splits and deletions."""
    summary = Summary(profiles_written=len(delta.profiles))
    for event in delta.events:
        if event.kind != "merged":
            summary.splits += event.kind == "split"
            summary.deleted_customers += event.kind == "deleted"
        elif any(name in RULES and matcher.flags(RULES[name]) for name in event.rules):
            summary.probable_merges += 1
        else:
            summary.certain_merges += 1
    return summary
