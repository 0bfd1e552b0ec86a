"""The writer's side of a large job: hands the parts out, gives the ids, and stores the result."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from dedup.application.bulk.parts import Parts
from dedup.application.bulk.settling import SettledPart, settle_part
from dedup.application.ports.bulk import Row
from dedup.application.ports.workspace import Workspace
from dedup.application.stages import attaching
from dedup.application.stages.stage2 import record_ids_given
from dedup.application.stages.suggestions import replace_suggestions
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.feed import Notice
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.links import Join


class Regrouping:
    """Regroups the whole store. Give its `parts` every link, and then call `finish`."""

    def __init__(
        self, tx: WriteTransaction, workspace: Workspace, *, mending: bool = False
    ) -> None:
        """With `mending`, the key index is not trusted, and is written anew if it is wrong."""
        self._tx, self._uow, self._workspace, self._mending = tx, tx.uow, workspace, mending
        self.parts = Parts(tx.uow, tx.matcher, workspace)
        self._new_customers, self._waiting, self._keys = (
            workspace.spool(),
            workspace.spool(),
            workspace.spool(),
        )
        self._key_checksum = 0
        self._suggestions: list[Join] = []

    def finish(self, tell: Callable[[list[Event]], object] = lambda events: None) -> None:
        """Group the links and write what differs. `tell` hears what happened to customers."""
        tx, parts = self._tx, self.parts
        tx.progress("Matching", 0)
        # Those so far remember every name and street that they have normalised.
        self._workspace.dismiss_workers()
        work = partial(settle_part, policy=tx.rules.merge_ids, now=tx.now, all_keys=self._mending)
        customer_of = np.zeros(parts.arrivals, np.int64)
        for settled in self._workspace.run(partial(work, part) for part in parts):
            customer_of[settled.positions] = settled.customer_ids
            self._write_part(settled)
            tx.progress("Matching", parts.given_out)
        tx.progress("Storing", 0)
        given = self._give_ids()
        tx.progress("Storing", 0.2)
        is_new = customer_of < 0
        customer_of[is_new] = given[customer_of[is_new]]
        self._uow.bulk.add_links(zip(map(int, customer_of), parts.arrived_rows(), strict=True))
        tx.progress("Storing", 0.5)
        for waiting in self._waiting.in_order():
            tell(self._write_waiting(waiting, lambda n: n if n > 0 else given.item(n)))
        self._mend_keys()
        replace_suggestions(self._uow, self._uow.suggestions.likeliest(0, None), self._suggestions)
        tx.progress("Storing", 0.7)

    def _write_part(self, settled: SettledPart) -> None:
        """Write all that needs no new id, and put the rest aside."""
        uow, bulk = self._uow, self._uow.bulk
        self._new_customers.put(settled.new_customers)
        self._waiting.put([(0, settled.waiting)])
        bulk.remove_customers(settled.outdated_customers)
        bulk.add_customers(settled.changed_customers)
        bulk.change_search_terms(settled.gained_terms, settled.lost_terms)
        if self._mending:
            self._key_checksum += settled.key_checksum
            self._keys.put([(0, settled.gained_keys)])
        else:
            uow.match_keys.remove_many(settled.lost_keys)
            bulk.add_keys(pickle.loads(settled.gained_keys))
        uow.retired_ids.remove_many(settled.stranded)
        uow.retired_ids.add_many(settled.retired)
        uow.decisions.save(*settled.dockets)
        self._suggestions += settled.suggestions
        self._tx.enqueue_for_analytics(settled.orders)
        self._tx.summary += settled.summary

    def _give_ids(self) -> "np.typing.NDArray[np.int64]":
        """Store the new customers, the oldest first. The result has each id at its negative one."""
        given = np.zeros(self.parts.size, np.int64)
        first = last = self._uow.state.get().last_customer_id

        def numbered() -> Iterator[tuple[int, Row]]:
            nonlocal last
            for provisional, row in map(pickle.loads, self._new_customers.in_order()):
                given[provisional] = last = last + 1
                yield last, row

        self._uow.bulk.add_customers(numbered())
        self._new_customers.close()
        record_ids_given(self._tx, last, frozenset() if self._mending else self.parts.overused_keys)
        self._tx.announce(Notice("created", number) for number in range(first + 1, last + 1))
        return given

    def _write_waiting(self, waiting: bytes, final: Callable[[int], int]) -> list[Event]:
        moved, events, notices = pickle.loads(waiting)
        self._uow.links.move({key: final(number) for key, number in moved.items()})
        renumbered = [
            Event(at, kind, final(number), tuple(map(final, others)), links, rules)
            for at, kind, number, others, links, rules in events
        ]
        self._uow.history.add_many(renumbered)
        self._tx.announce(
            Notice(kind, number, tuple(sorted(map(final, others))))
            for kind, number, others in notices
        )
        return renumbered

    def _mend_keys(self) -> None:
        if self._mending and self._uow.bulk.key_checksum() != self._key_checksum:
            self._uow.match_keys.clear()
            for rows in map(pickle.loads, self._keys.in_order()):
                self._uow.bulk.add_keys(rows)


def reattach_everyone(tx: WriteTransaction) -> None:
    """Work out every attachment anew, as the last step of a regrouping."""
    tx.uow.watched_keys.clear()
    # A decided person may have left an order, and no skipped person with it.
    orders = attaching.orders_with_skipped(tx.uow)
    orders.update(order_id for _, order_id, sought in tx.uow.decisions.watched() if not sought)
    tx.enqueue_for_analytics(attaching.reattach(tx, orders))
