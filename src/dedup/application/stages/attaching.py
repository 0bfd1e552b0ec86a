"""Stage2's last step: attaches skipped people to customers, and keeps that right.

An attachment depends only on the current links, decisions and rules, as the grouping does. The
store remembers the keys that each one depends on, so a change finds the few to work out again.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date

import attrs
from more_itertools import chunked

from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.application.stages.candidates import customers_behind
from dedup.application.transaction import WriteTransaction
from dedup.domain.lifecycle.following import follow_skipped
from dedup.domain.lifecycle.kept_decisions import kept_attachment
from dedup.domain.matching.identifiers import two_of
from dedup.domain.matching.incomplete import Incomplete, incomplete_people
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.decisions import ON_SKIPPED, Decision, Docket
from dedup.domain.model.identifiers import EXCLUSIVE
from dedup.domain.model.links import OrderLink, SkippedPerson
from dedup.domain.model.orders import PASSENGER, LinkKey

_ORDERS_AT_ONCE = 2_000
# An order's attachments also depend on who else is on it.
_ORDER = "o:"


def orders_to_consider(tx: WriteTransaction, order_ids: Collection[str]) -> set[str]:
    """Pick, among orders whose skipped people changed, those on which anyone may be attached."""
    if tx.rules.attaches_incomplete or not order_ids:
        return set(order_ids)
    return _orders_decided_on(tx.uow.decisions.concerning(order_ids).decisions)


def orders_affected_by(
    tx: WriteTransaction, links: Collection[OrderLink], decisions: Iterable[Decision]
) -> set[str]:
    """Find the orders whose attachments may have changed, now that these links are regrouped."""
    order_ids = _orders_decided_on(decisions)
    if tx.rules.attaches_incomplete:
        identities = {link.snapshot.identity for link in links}
        keys = {key for identity in identities for key in tx.matcher.keys.of(identity, ())}
        keys.update(_ORDER + link.key.order_id for link in links)
        order_ids |= tx.uow.watched_keys.orders_watching(keys)
    return order_ids


def orders_with_skipped(uow: UnitOfWork) -> set[str]:
    return {skipped.key.order_id for skipped in uow.skipped.all()}


def reattach(tx: WriteTransaction, order_ids: Iterable[str], *, keep: bool = False) -> set[str]:
    """Attach the skipped people of some orders anew, and return the orders that changed.

    With `keep`, as in an erasure, each change is prevented by a recorded decision instead.
    """
    changed_orders: set[str] = set()
    for batch in chunked(sorted(order_ids), _ORDERS_AT_ONCE):
        found = _Attachments(tx.uow, tx.matcher, tx.now.date(), batch)
        found.follow_decided()
        if tx.rules.attaches_incomplete:
            found.consider_incomplete()
            tx.uow.watched_keys.replace(found.watched_keys())
        changed = found.changed()
        if keep and changed:
            _keep_as_stored(tx, changed)
            changed = found.changed()
        tx.uow.skipped.save_many(changed)
        changed_orders.update(skipped.key.order_id for skipped in changed)
    return changed_orders


def wrongly_attached(uow: UnitOfWork, reader: Reader) -> Iterator[LinkKey]:
    """Yield the skipped people whose stored customer is not the one that they should have."""
    for batch in chunked(sorted(orders_with_skipped(uow)), _ORDERS_AT_ONCE):
        found = _Attachments(uow, reader.matcher, reader.clock().date(), batch)
        if reader.attaches_incomplete:
            found.consider_incomplete()
        yield from (skipped.key for skipped in found.changed())


def identifiers_conflict(
    uow: UnitOfWork, matcher: Matcher, today: date, skipped: SkippedPerson, customer_id: int | None
) -> bool:
    """Say whether a skipped person and a customer hold two values of an exclusive identifier."""
    if not skipped.person.identifiers:
        return False
    # The whole order tells whether the number is their own, or was copied from the orderer.
    order_ids = [skipped.key.order_id]
    others = [row.person for row in uow.skipped.of_orders(order_ids) if row.key != skipped.key]
    fellows = list(uow.links.of_orders(order_ids))
    person = incomplete_people([skipped.person, *others], fellows, matcher, today)[0]
    customers = uow.customers.get_many([customer_id or 0]).values()
    links = uow.links.get_many([key for customer in customers for key in customer.links])
    held = {key for link in links.values() for key in link.snapshot.identifier_keys}
    return two_of(EXCLUSIVE, person.support_keys(), held)


def _orders_decided_on(decisions: Iterable[Decision]) -> set[str]:
    return {key.order_id for made in decisions if made.action in ON_SKIPPED for key in made.pair}


def _keep_as_stored(tx: WriteTransaction, changed: Collection[SkippedPerson]) -> None:
    """Record the decisions that leave these people with the customer that they have, or none."""
    uow, state = tx.uow, tx.uow.state.get()
    stored = uow.skipped.get_many([skipped.key for skipped in changed])
    concerned = {row.key: stored[row.key].customer_id or row.customer_id or 0 for row in changed}
    customers = uow.customers.get_many(set(concerned.values()))
    kept: list[Decision] = []
    for seat, customer_id in sorted(concerned.items()):
        if customer := customers.get(customer_id):
            number, attached = state.last_decision + len(kept) + 1, bool(stored[seat].customer_id)
            kept.append(kept_attachment(number, seat, customer.links[0], tx.now, attached=attached))
    uow.decisions.save(Docket(kept))
    uow.state.change(last_decision=state.last_decision + len(kept))


class _Attachments:
    """Works out the customers of the skipped people on some orders."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher, today: date, orders: list[str]) -> None:
        self._uow, self._matcher, self._today, self._order_ids = uow, matcher, today, orders
        self._skipped = {skipped.key: skipped for skipped in uow.skipped.of_orders(orders)}
        self._people: dict[LinkKey, Incomplete] = {}

    def changed(self) -> list[SkippedPerson]:
        """Return, with their new customer, those whose stored one differs."""
        customer_of = self._by_rule()
        for seat, customer_id, attached in self._decided():
            skipped = self._skipped[seat]
            if attached and not identifiers_conflict(
                self._uow, self._matcher, self._today, skipped, customer_id
            ):
                customer_of[seat] = customer_id
            elif customer_of.get(seat) == customer_id:
                del customer_of[seat]
        return [
            attrs.evolve(skipped, customer_id=customer_of.get(key))
            for key, skipped in self._skipped.items()
            if skipped.customer_id != customer_of.get(key)
        ]

    def follow_decided(self) -> None:
        """Find the skipped people whom operators decided on, in whichever seats they are now."""
        stored = self._uow.decisions.concerning(self._order_ids)
        if any(trace.skipped for trace in stored.traces):
            people = [row for row in self._skipped.values() if row.lacks_a_key_field]
            docket = follow_skipped(stored, set(self._order_ids), people, self._matcher)
            self._uow.decisions.save(docket, stored)

    def watched_keys(self) -> Mapping[str, set[str]]:
        keys_of: dict[str, set[str]] = {order_id: set() for order_id in self._order_ids}
        for (order_id, _), person in self._people.items():
            keys_of[order_id] |= {_ORDER + order_id, *person.name_keys(self._matcher)}
        return keys_of

    def consider_incomplete(self) -> None:
        """Let the rules attach people too. Without this, only operators' decisions count."""
        skipped_on, links_on = defaultdict(list), defaultdict(list)
        for skipped in self._skipped.values():
            if skipped.lacks_a_key_field:
                skipped_on[skipped.key.order_id].append(skipped.person)
        for link in self._uow.links.of_orders(skipped_on.keys()):
            links_on[link.key.order_id].append(link)
        self._people = {
            LinkKey(order_id, person.snapshot.person.id): person
            for order_id, people in skipped_on.items()
            for person in incomplete_people(people, links_on[order_id], self._matcher, self._today)
        }

    def _by_rule(self) -> dict[LinkKey, int | None]:
        customers = customers_behind(self._uow, self._matcher, self._people.values())
        found = dict(zip(self._people, customers, strict=True))
        passengers = [key for key in found if self._skipped[key].person.role == PASSENGER]
        seats = Counter((key.order_id, found[key]) for key in passengers)
        # Two passengers are two people, and nothing tells which of them is the customer.
        return found | {key: None for key in passengers if seats[key.order_id, found[key]] > 1}

    def _decided(self) -> list[tuple[LinkKey, int | None, bool]]:
        """List the seats that operators decided on, each with a customer and the verdict."""
        decided = [
            (seat, key, decision.same)
            for decision in self._uow.decisions.concerning(self._order_ids).standing()
            if decision.action in ON_SKIPPED
            for seat, key in (decision.pair, decision.pair[::-1])
            # What an erasure kept of the rules' work counts only while the rules attach.
            if seat in self._skipped and (seat in self._people or not decision.kept_for)
        ]
        links = self._uow.links.get_many([key for _, key, _ in decided])
        # An attachment comes last, and so has the last word.
        decided.sort(key=lambda verdict: verdict[2])
        return [(seat, links[key].customer_id, same) for seat, key, same in decided if key in links]
