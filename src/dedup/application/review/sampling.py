"""Measures each rule without labels: operators check a random sample of its merges."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from heapq import nsmallest
from random import random
from typing import Literal, TypeAlias

import attrs

from dedup.application.bulk.parts import PackedPart, Parts
from dedup.application.ports.review import SampledMerge
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import OpenWorkspace
from dedup.application.transaction import Writer
from dedup.domain.errors import BadInput
from dedup.domain.matching import rules
from dedup.domain.matching.rules import POLICIES_OF, RULES, Verdict
from dedup.domain.model.decisions import Decision, ordered
from dedup.domain.model.links import Join
from dedup.domain.phrases import phrase

_Outcome: TypeAlias = Literal["right", "wrong", "open", "gone"]
_DECIDED = (rules.OPERATOR_SAME, rules.KEPT_TOGETHER)
MERGING = [
    name
    for name, rule in RULES.items()
    if rule.verdict is not Verdict.DIFFERENT and rule not in _DECIDED
]
_LARGEST_SAMPLE = 10_000


@attrs.frozen
class RuleStats:
    """What one rule has merged, and how well."""

    rule: str
    sentence: str
    # `flag`, `accept` or `suggest`; None for a rule that takes no policy.
    policy: str | None
    # Those that rest on the rule now, and the sampled ones that were found right.
    merges: int
    # Those that wait in the review queue, and the sampled ones that are still to be checked.
    open_cases: int
    to_check: int
    checked: int
    wrong: int
    # The one-sided 95% upper bound, as a share; and that share of the merges still unchecked.
    at_most_wrong: float
    at_most_wrong_merges: int


@attrs.frozen
class Sampling:
    """Only a regrouping shows which rule joined what, so this takes about as long as a check."""

    _writer: Writer
    _open_workspace: OpenWorkspace

    def draw(self, rule: str, size: int) -> list[Join]:
        """Return `size` cases to check: the open ones first, so that none is drawn away."""
        require_merging_rule(rule)
        if not 0 < size <= _LARGEST_SAMPLE:
            raise BadInput(
                phrase("sample_size", "A sample has 1 to {most:,} cases.", most=_LARGEST_SAMPLE)
            )
        if len(waiting := self.to_check(rule)) >= size:
            return waiting[:size]
        with self._writer.reading(long_running=True) as uow:
            drawn = {old.merge for old in uow.samples.all()}
            own = (it for it in self._merges(uow) if it.rule == rule and it not in drawn)
            chosen = nsmallest(size, own, key=lambda _: random())
        with self._writer.transaction() as tx:
            # A colleague may have drawn meanwhile.
            stored, last_decision = list(tx.uow.samples.all()), tx.uow.state.get().last_decision
            waiting, drawn = _open(tx.uow, stored, rule), {old.merge for old in stored}
            new = [it for it in chosen if it not in drawn][: max(size - len(waiting), 0)]
            numbered = enumerate(new, len(stored) + 1)
            tx.uow.samples.add_many(SampledMerge(*it, last_decision) for it in numbered)
            tx.commit()
        return [*waiting, *new][:size]

    def to_check(self, rule: str) -> list[Join]:
        with self._writer.reading() as uow:
            return _open(uow, uow.samples.all(), rule)

    def stats(self) -> list[RuleStats]:
        with self._writer.reading(long_running=True) as uow:
            merges = Counter(merge.rule for merge in self._merges(uow))
            flagged = uow.customers.flagged(0, len(uow.customers.flagged_ids()))
            outcomes = _outcomes(uow, list(uow.samples.all()))
        queued = Counter(doubt.rule for customer in flagged for doubt in customer.doubts)
        found = Counter((drawn.merge.rule, outcome) for drawn, outcome in outcomes.items())
        policies, stats = self._writer.matcher.policies, []
        for name in MERGING:
            right, wrong = found[name, "right"], found[name, "wrong"]
            bound = upper_bound(wrong, right + wrong)
            stats.append(
                RuleStats(
                    name,
                    RULES[name].sentence,
                    policies.get(name, "flag") if name in POLICIES_OF else None,
                    merges[name] + right,
                    queued[name],
                    found[name, "open"],
                    right + wrong,
                    wrong,
                    bound,
                    math.ceil(bound * merges[name]),
                )
            )
        return stats

    def _merges(self, uow: UnitOfWork) -> Iterator[Join]:
        self._writer.require_rules(uow)
        with self._open_workspace() as workspace:
            parts = Parts(uow, self._writer.matcher, workspace)
            parts.add_stored()
            for merges in workspace.run(partial(_merges_in, part) for part in parts.divide()):
                yield from merges


def require_merging_rule(name: str) -> None:
    if name not in MERGING:
        raise BadInput(
            phrase(
                "no_such_rule",
                "No rule of that name merges anyone. These do: {names}.",
                names=", ".join(MERGING),
            )
        )


def upper_bound(wrong: int, checked: int) -> float:
    """Return the exact (Clopper-Pearson) one-sided 95% bound: 0 wrong of 60 gives 4.9%."""
    # SciPy is slow to import.
    from scipy.special import betaincinv

    return float(betaincinv(wrong + 1, checked - wrong, 0.95)) if wrong < checked else 1.0


def _merges_in(packed: PackedPart) -> list[Join]:
    part, _ = packed.unpack()
    grouping = part.group(packed.packing.matcher)
    decided = {made.pair for made in part.docket.standing()}
    merges = (merge for group in grouping.groups for merge in group.merges())
    return [merge for merge in merges if ordered(merge.a, merge.b) not in decided]


def _open(uow: UnitOfWork, sampled: Iterable[SampledMerge], rule: str) -> list[Join]:
    outcomes = _outcomes(uow, [drawn for drawn in sampled if drawn.merge.rule == rule])
    return [drawn.merge for drawn, outcome in sorted(outcomes.items()) if outcome == "open"]


def _outcomes(uow: UnitOfWork, sampled: Collection[SampledMerge]) -> dict[SampledMerge, _Outcome]:
    keys = {key for drawn in sampled for key in (drawn.merge.a, drawn.merge.b)}
    links, naming = uow.links.get_many(keys), defaultdict(list)
    for made in uow.decisions.concerning({key.order_id for key in keys}).decisions:
        if not (made.kept_for or made.undone_by):
            for key in made.ends:
                naming[key].append(made)
    outcomes: dict[SampledMerge, _Outcome] = {}
    for drawn in sampled:
        a, b, _ = drawn.merge
        later = [made for made in (*naming[a], *naming[b]) if made.number > drawn.after_decision]
        together = links[a].customer_id == links[b].customer_id if {a, b} <= links.keys() else None
        outcomes[drawn] = _outcome(drawn.merge, later, together)
    return outcomes


def _outcome(merge: Join, later: Collection[Decision], together: bool | None) -> _Outcome:
    """`later` are the decisions that name either link. `together` is None if one has left."""
    pair = {merge.a, merge.b}
    if on_the_pair := [made for made in later if set(made.ends) == pair]:
        return "right" if max(on_the_pair, key=lambda made: made.number).same else "wrong"
    if together:
        return "open"
    # Parted by a decision on a neighbouring pair, it must not drop out as if it had been right.
    return "wrong" if together is False and any(not made.same for made in later) else "gone"
