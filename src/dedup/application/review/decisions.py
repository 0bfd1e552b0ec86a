"""The operator's decisions. Each is stored and regrouped in one transaction."""

from collections.abc import Collection

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.operators import require_note, require_operator
from dedup.application.ports.records import Access
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_current, require_links
from dedup.application.stages.stage1 import LinkChanges
from dedup.application.transaction import Turn, Writer
from dedup.domain.errors import BadInput, NotFound, Refused
from dedup.domain.model.decisions import UNDONE, Action, Decision, contradiction, ordered
from dedup.domain.model.orders import LinkKey

Pair = tuple[LinkKey, LinkKey]


@attrs.frozen
class Review:
    """A method that decides returns the decision's number, with which it can be undone."""

    writer: Writer

    def decide(self, action: Action, a: LinkKey, b: LinkKey, operator: str, note: str) -> int:
        if a == b:
            raise BadInput(f"Both links are {a}. Name two.")
        with self.writer.turn() as turn:
            require_links(turn.uow, [a, b])
            return _store(turn, action, [(a, b)], operator, note)

    def confirm(self, customer_id: int, operator: str, note: str) -> int | None:
        """None when there was nothing to confirm."""
        with self.writer.turn() as turn:
            pairs = [(one.a, one.b) for one in require_current(turn.uow, customer_id).doubts]
            return _store(turn, "confirm", pairs, operator, note) if pairs else None

    def detach(self, key: LinkKey, operator: str, note: str) -> int:
        with self.writer.turn() as turn:
            (link,) = require_links(turn.uow, [key])
            customer = require_current(turn.uow, link.customer_id or 0)
            pairs = [(key, other) for other in customer.links if other != key]
            if not pairs:
                raise Refused(f"{key} is its customer's only link, so there is nothing to part.")
            return _store(turn, "detach", pairs, operator, note)

    def undo(self, which: int | Pair, operator: str) -> None:
        """Withdraw a decision, or all of the one that covers a pair."""
        require_operator(operator)
        with self.writer.turn() as turn:
            decisions = turn.uow.decisions
            if isinstance(which, int):
                numbers, named = {which} if 0 < which < 2**63 else set(), f"number {which}"
            else:
                near = decisions.of_orders([key.order_id for key in which if is_id(key.order_id)])
                numbers = {d.number for d in near if d.pair == ordered(*which) and not d.lapsed}
                named = f"on {which[0]} and {which[1]}"
            standing = [one for n in numbers for one in decisions.numbered(n) if not one.lapsed]
            if not standing:
                raise NotFound(f"No decision {named} stands. `dedup review decisions` lists them.")
            save_and_regroup(turn, [attrs.evolve(one, lapsed=UNDONE) for one in standing])
            turn.uow.access_log.add(Access(turn.now, operator, "undo", f"decision {named}"))


def _store(turn: Turn, action: Action, pairs: Collection[Pair], operator: str, note: str) -> int:
    require_operator(operator)
    require_note(note)
    state = turn.uow.state.get()
    number = state.last_decision + 1
    wanted = [
        Decision(number, action, a, b, operator, turn.now, note)
        for a, b in sorted({ordered(*pair) for pair in pairs})
    ]
    standing = standing_around(turn.uow, wanted)
    if against := contradiction(wanted, standing):
        raise Refused(
            f"This contradicts decision {against.number}: {against.operator} decided on "
            f"{against.decided_at:%Y-%m-%d} that {against.a} and {against.b} are "
            f"{'one person' if against.same else 'two people'}. Undo that first."
        )
    made = {one.pair: one.number for one in standing}
    if all(one.pair in made for one in wanted):
        return made[wanted[0].pair]
    turn.uow.state.save(attrs.evolve(state, last_decision=number))
    save_and_regroup(turn, wanted)
    return number


def save_and_regroup(turn: Turn, decisions: Collection[Decision]) -> None:
    turn.uow.decisions.save_many(decisions)
    turn.stage2.regroup_around(LinkChanges(revisit={key for one in decisions for key in one.pair}))


def standing_around(uow: UnitOfWork, decisions: Collection[Decision]) -> list[Decision]:
    """The standing decisions that chain to these."""
    found: set[Decision] = set()
    orders: set[str] = set()
    while more := {key.order_id for one in (*decisions, *found) for key in one.pair} - orders:
        orders |= more
        found.update(one for one in uow.decisions.of_orders(more) if not one.lapsed)
    return sorted(found, key=lambda one: one.key)
