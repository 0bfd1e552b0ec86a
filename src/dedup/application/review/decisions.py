"""The operator's decisions. Each is stored and regrouped in one transaction."""

from collections.abc import Collection

import attrs

from dedup.application.ports.records import Access
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_current, require_links
from dedup.application.review import attachments, refusals
from dedup.application.review.cases import CaseCustomer
from dedup.application.review.operators import require_note, require_operator
from dedup.application.review.seen import require_unchanged, seen_of, standing_on
from dedup.application.review.sorting import Groups, links_in, try_sorting
from dedup.application.stages.stage2 import regroup, regroup_decided
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.lifecycle.following import with_traces
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.sorting import Verdicts
from dedup.domain.model.decisions import UNDONE, Action, Decision, Docket, contradiction, ordered
from dedup.domain.model.orders import LinkKey

Pair = tuple[LinkKey, LinkKey]


@attrs.frozen
class Signature:
    """Who decides and why, and the `seen` of the case that they were shown, if any."""

    operator: str
    note: str = ""
    seen: str | None = None

    def __attrs_post_init__(self) -> None:
        require_operator(self.operator)
        require_note(self.note)


@attrs.frozen
class Review:
    """A method that decides returns the decision's number, with which it can be undone."""

    _writer: Writer

    def decide(self, action: Action, a: LinkKey, b: LinkKey, signed: Signature) -> int:
        if a == b:
            raise refusals.one_link_twice(a)
        with self._writer.transaction() as tx:
            require_unchanged(tx.uow, [a, b], signed.seen, same=action == "same")
            require_links(tx.uow, [a, b])
            return _commit(tx, {ordered(a, b): action}, signed)

    def confirm(self, customer_id: int, signed: Signature) -> int | None:
        """Accept a customer's doubtful joins. None means that there was nothing to confirm."""
        with self._writer.transaction() as tx:
            customer = require_current(tx.uow, customer_id)
            require_unchanged(tx.uow, customer.links, signed.seen)
            verdicts: Verdicts = {ordered(join.a, join.b): "confirm" for join in customer.doubts}
            return _commit(tx, verdicts, signed) if verdicts else None

    def detach(self, key: LinkKey, signed: Signature) -> int:
        with self._writer.transaction() as tx:
            require_unchanged(tx.uow, [key], signed.seen)
            (link,) = require_links(tx.uow, [key])
            others = set(require_current(tx.uow, link.customer_id or 0).links) - {key}
            if not others:
                raise refusals.only_link(key)
            return _commit(tx, {ordered(key, other): "detach" for other in others}, signed)

    def attach(self, key: LinkKey, customer_id: int, signed: Signature) -> int:
        with self._writer.transaction() as tx:
            # What was shown may be the person alone, or the customer too.
            if signed.seen not in (None, seen_of(tx.uow, [key])):
                links = require_current(tx.uow, customer_id).links
                require_unchanged(tx.uow, [key, links[0]], signed.seen)
            return _commit(tx, attachments.attaching(tx, key, customer_id), signed)

    def unattach(self, key: LinkKey, signed: Signature) -> int:
        with self._writer.transaction() as tx:
            require_unchanged(tx.uow, [key], signed.seen)
            verdicts = attachments.unattaching(tx, key)
            by_hand = {
                made.number for made in standing_on(tx.uow, [key]) if made.action == "attach"
            }
            _withdraw(tx, tx.uow.decisions.numbered(by_hand), signed.operator)
            return _commit(tx, verdicts, signed)

    def sort(self, groups: Groups, signed: Signature) -> int:
        """Decide that each group is one person, and that no two groups are."""
        with self._writer.transaction() as tx:
            require_unchanged(tx.uow, links_in(groups), signed.seen)
            return _commit(tx, try_sorting(tx.uow, tx.matcher, groups, tx.now).verdicts, signed)

    def preview(self, groups: Groups) -> tuple[CaseCustomer, ...]:
        """Return the customers that `sort` would leave, or raise as it would."""
        with self._writer.reading() as uow:
            now = self._writer.clock()
            verdicts, outcome = try_sorting(uow, self._writer.matcher, groups, now)
            wanted = [Decision(0, action, *pair, "", now) for pair, action in verdicts.items()]
            _require_no_contradiction(wanted, standing_around(uow, wanted))
            made = [set(customer.links) for customer in outcome]
            if not all(any(links.issuperset(group) for links in made) for group in groups):
                raise refusals.two_identifiers()
            return outcome

    def undo(self, which: int | Pair, operator: str, *, only_own: bool) -> None:
        """Withdraw a decision, or all of those that cover a pair."""
        require_operator(operator)
        with self._writer.transaction() as tx:
            stored = tx.uow.decisions.numbered(_numbers(tx.uow, which))
            found = sorted(stored.decisions, key=lambda decision: decision.key)
            standing = [decision for decision in found if not decision.has_ended]
            if not standing:
                undoing = next((decision for decision in found if decision.undone_by), None)
                raise refusals.already_undone(undoing) if undoing else refusals.no_decision(which)
            for decision in standing:
                if only_own and decision.operator != operator:
                    raise refusals.not_own(decision)
            _withdraw(tx, stored, operator)
            named = f"number {which}" if isinstance(which, int) else "on {} and {}".format(*which)
            tx.uow.access_log.add(Access(tx.now, operator, "undo", f"decision {named}"))
            tx.commit()


def _withdraw(tx: WriteTransaction, stored: Docket, operator: str) -> None:
    undone = (
        made
        if made.has_ended
        else attrs.evolve(made, lapsed=UNDONE, undone_by=operator, undone_at=tx.now)
        for made in stored.decisions
    )
    tx.uow.decisions.save(with_traces(Docket(undone, stored.traces), stored.traces), stored)
    _regroup(tx, [trace.key for trace in stored.traces if trace.present])


def _numbers(uow: UnitOfWork, which: int | Pair) -> set[int]:
    if isinstance(which, int):
        return {which} if 0 < which < 2**63 else set()
    of_a, of_b = (standing_on(uow, [key]) for key in which)
    return {decision.number for decision in of_a if decision in of_b}


def _require_no_contradiction(wanted: list[Decision], around: Docket) -> None:
    if against := contradiction(wanted, around.standing(), around.members()):
        raise refusals.contradicts(against)


def _commit(tx: WriteTransaction, verdicts: Verdicts, signed: Signature) -> int:
    state = tx.uow.state.get()
    number = state.last_decision + 1
    wanted = [
        Decision(number, action, *pair, signed.operator, tx.now, signed.note)
        for pair, action in sorted(verdicts.items())
    ]
    around = standing_around(tx.uow, wanted)
    _require_no_contradiction(wanted, around)
    standing = around.standing()
    # Only one's own words are a repeat. A colleague who agrees gets a number and a note of theirs.
    repeated = {
        made.pair: made.number
        for made in standing
        if made.operator == signed.operator and signed.note in ("", made.note)
    }
    if verdicts.keys() <= repeated.keys():
        _require_joined(tx.uow, wanted)
        return repeated[wanted[0].pair]
    tx.uow.state.change(last_decision=number)
    overruled = _not_joined(tx.uow, standing)
    tx.uow.decisions.save(Docket(wanted))
    _regroup(tx, [key for pair in verdicts for key in pair])
    if any(decision.same for decision in wanted):
        _require_joined(tx.uow, [*wanted, *(made for made in standing if made not in overruled)])
    tx.enqueue_for_analytics(regroup_decided(tx, [number]))
    tx.commit()
    return number


def _require_joined(uow: UnitOfWork, decisions: Collection[Decision]) -> None:
    """Refuse a "same" that has no effect. Only two exclusive identifiers can overrule one."""
    if _not_joined(uow, decisions):
        raise refusals.two_identifiers()


def _not_joined(uow: UnitOfWork, decisions: Collection[Decision]) -> set[Decision]:
    """Return the decisions "same" whose links are in two customers."""
    sames = [decision for decision in decisions if decision.same]
    links = uow.links.get_many({key for decision in sames for key in decision.pair})
    return {
        decision
        for decision in sames
        if len({links[key].customer_id for key in decision.pair if key in links}) > 1
    }


def _regroup(tx: WriteTransaction, keys: Collection[LinkKey]) -> None:
    changes = LinkChanges(revisit=set(keys), skipped_on={key.order_id for key in keys})
    tx.enqueue_for_analytics(regroup(tx, changes))


def standing_around(uow: UnitOfWork, decisions: Collection[Decision]) -> Docket:
    """Return the standing decisions that chain to these."""
    found, orders = Docket(), set[str]()
    while more := {k.order_id for d in (*decisions, *found.standing()) for k in d.pair} - orders:
        orders |= more
        found |= uow.decisions.concerning(more)
    # A join that an erasure kept yields to an operator's "different", until that is undone.
    return Docket((d for d in found.standing() if not (d.kept_for and d.same)), found.traces)
