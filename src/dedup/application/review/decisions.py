"""The operator's decisions. Each is stored and regrouped in one transaction."""

from collections.abc import Collection

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.records import Access
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_current, require_links
from dedup.application.review.operators import require_note, require_operator
from dedup.application.stages.stage2 import regroup
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import BadInput, NotFound, Refused
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.decisions import UNDONE, Action, Decision, contradiction, ordered
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase

Pair = tuple[LinkKey, LinkKey]


@attrs.frozen
class Review:
    """A method that decides returns the decision's number, with which it can be undone."""

    _writer: Writer

    def decide(self, action: Action, a: LinkKey, b: LinkKey, operator: str, note: str) -> int:
        if a == b:
            raise BadInput(
                phrase("one_link_twice", "Both links are {link}. Name two.", link=str(a))
            )
        with self._writer.transaction() as tx:
            require_links(tx.uow, [a, b])
            return _commit(tx, action, [(a, b)], operator, note)

    def confirm(self, customer_id: int, operator: str, note: str) -> int | None:
        """None when there was nothing to confirm."""
        with self._writer.transaction() as tx:
            pairs = [(one.a, one.b) for one in require_current(tx.uow, customer_id).doubts]
            return _commit(tx, "confirm", pairs, operator, note) if pairs else None

    def detach(self, key: LinkKey, operator: str, note: str) -> int:
        with self._writer.transaction() as tx:
            (link,) = require_links(tx.uow, [key])
            customer = require_current(tx.uow, link.customer_id or 0)
            pairs = [(key, other) for other in customer.links if other != key]
            if not pairs:
                raise Refused(
                    phrase(
                        "only_link",
                        "{link} is its customer's only link, so there is nothing to part.",
                        link=str(key),
                    )
                )
            return _commit(tx, "detach", pairs, operator, note)

    def undo(self, which: int | Pair, operator: str) -> None:
        """Withdraw a decision, or all of the one that covers a pair."""
        require_operator(operator)
        with self._writer.transaction() as tx:
            decisions = tx.uow.decisions
            if isinstance(which, int):
                numbers, named = {which} if 0 < which < 2**63 else set(), f"number {which}"
            else:
                near = decisions.of_orders([key.order_id for key in which if is_id(key.order_id)])
                numbers = {d.number for d in near if d.pair == ordered(*which) and not d.lapsed}
                named = f"on {which[0]} and {which[1]}"
            standing = [one for n in numbers for one in decisions.numbered(n) if not one.lapsed]
            if not standing:
                raise _no_decision(which)
            save_and_regroup(tx, [attrs.evolve(one, lapsed=UNDONE) for one in standing])
            tx.uow.access_log.add(Access(tx.now, operator, "undo", f"decision {named}"))
            tx.commit()


def _commit(
    tx: WriteTransaction, action: Action, pairs: Collection[Pair], operator: str, note: str
) -> int:
    require_operator(operator)
    require_note(note)
    state = tx.uow.state.get()
    number = state.last_decision + 1
    wanted = [
        Decision(number, action, a, b, operator, tx.now, note)
        for a, b in sorted({ordered(*pair) for pair in pairs})
    ]
    standing = standing_around(tx.uow, wanted)
    if against := contradiction(wanted, standing):
        raise _contradicts(against)
    made = {one.pair: one.number for one in standing}
    if all(one.pair in made for one in wanted):
        return made[wanted[0].pair]
    tx.uow.state.save(attrs.evolve(state, last_decision=number))
    save_and_regroup(tx, wanted)
    tx.commit()
    return number


def _no_decision(which: int | Pair) -> NotFound:
    if isinstance(which, int):
        return NotFound(
            phrase(
                "no_decision",
                "No decision number {number} stands. `dedup review decisions` lists them.",
                number=which,
            )
        )
    return NotFound(
        phrase(
            "no_decision_on_pair",
            "No decision on {a} and {b} stands. `dedup review decisions` lists them.",
            a=str(which[0]),
            b=str(which[1]),
        )
    )


def _contradicts(decision: Decision) -> Refused:
    one_person, two_people = phrase("one_person", "one person"), phrase("two_people", "two people")
    return Refused(
        phrase(
            "contradiction",
            "This contradicts decision {number}: {operator} decided on {day} "
            "that {a} and {b} are {verdict}. Undo that first.",
            number=decision.number,
            operator=decision.operator,
            day=f"{decision.decided_at:%Y-%m-%d}",
            a=str(decision.a),
            b=str(decision.b),
            verdict=one_person if decision.same else two_people,
        )
    )


def save_and_regroup(tx: WriteTransaction, decisions: Collection[Decision]) -> None:
    tx.uow.decisions.save_many(decisions)
    changes = LinkChanges(revisit={key for decision in decisions for key in decision.pair})
    tx.enqueue_for_analytics(regroup(tx, changes).orders)


def standing_around(uow: UnitOfWork, decisions: Collection[Decision]) -> list[Decision]:
    """The standing decisions that chain to these."""
    found: set[Decision] = set()
    orders: set[str] = set()
    while more := {key.order_id for one in (*decisions, *found) for key in one.pair} - orders:
        orders |= more
        found.update(one for one in uow.decisions.of_orders(more) if not one.lapsed)
    return sorted(found, key=lambda one: one.key)
