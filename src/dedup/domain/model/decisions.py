"""What operators decided about people, and the records by which those people are known."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Final, Literal, TypeAlias

import attrs

from dedup.domain.model.orders import LinkKey

Action: TypeAlias = Literal["same", "different", "confirm", "detach", "attach", "unattach"]
# The actions whose pair is a link and a skipped person.
ON_SKIPPED: Final = ("attach", "unattach")
DecisionState: TypeAlias = Literal["stands", "waits", "undone", "lapsed"]
UNDONE: Final = "undone"
# Replayed from a journal, but the opposite has been decided since the restore.
CONTRADICTED: Final = "contradicted"
# One of its two people has no record, and it will stand again when they have.
WAITING: Final = "waiting"
# For a decision's number and a link that it names: all the links of that person.
Members: TypeAlias = Mapping[tuple[int, LinkKey], frozenset[LinkKey]]
# In place of a person's number: a namesake whom the decision is not about.
SOMEONE_ELSE: Final = -1
_STATES: Mapping[str | None, DecisionState] = {None: "stands", WAITING: "waits", UNDONE: "undone"}


@attrs.frozen
class Decision:
    """A verdict on two people, each given by a link, the lesser first.

    The pairs of one action share its `number`.
    """

    number: int
    action: Action
    a: LinkKey
    b: LinkKey
    operator: str
    decided_at: datetime
    note: str = ""
    # Why it does not count; None while it does.
    lapsed: str | None = None
    # Unknown for what the first release undid; the access log has that.
    undone_by: str | None = None
    undone_at: datetime | None = None
    # Set on a decision that an erasure made. It ends in "?" if their join was flagged for review.
    kept_for: str = ""
    # The links that stood for `a` and `b` when it was made, if those were others.
    named: tuple[LinkKey, LinkKey] | None = None

    @property
    def kept_in_doubt(self) -> bool:
        """Whether an erasure made it for a join that still waits for an operator."""
        return self.kept_for.endswith("?")

    @property
    def state(self) -> DecisionState:
        return _STATES.get(self.lapsed, "lapsed")

    @property
    def has_ended(self) -> bool:
        return self.lapsed not in (None, WAITING)

    @property
    def same(self) -> bool:
        return self.action in ("same", "confirm", "attach")

    @property
    def pair(self) -> tuple[LinkKey, LinkKey]:
        return self.a, self.b

    @property
    def ends(self) -> tuple[LinkKey, LinkKey]:
        """The links that were named, in the order of `pair`."""
        return self.named or self.pair

    @property
    def key(self) -> tuple[int, LinkKey, LinkKey]:
        return self.number, *ordered(*self.ends)

    def between(self, a: LinkKey, b: LinkKey) -> "Decision":
        """Return the decision with these links standing for its two `ends`."""
        pair, ends = ((a, b), self.ends) if a < b else ((b, a), self.ends[::-1])
        return attrs.evolve(self, a=pair[0], b=pair[1], named=None if ends == pair else ends)

    def sides(self, members: Members) -> tuple[frozenset[LinkKey], frozenset[LinkKey]]:
        """Return all the links of each of its two people."""
        a, b = (members.get((self.number, key)) or frozenset([key]) for key in self.pair)
        return a, b


@attrs.frozen(order=True, cache_hash=True)
class Trace:
    """One record that a person in a decision has or had. It holds hashes, and no names."""

    number: int
    serial: int
    # The same for all of one person's traces.
    person: int
    # Which of the links that the decision named it can stand for.
    named: LinkKey
    key: LinkKey
    # Whether the record is in that seat now.
    present: bool
    # What the person's records on other orders are looked up by. Empty if they are not.
    sought: str
    # First the hash of all the key fields. With none, it stands for the seat's next holder.
    hashes: tuple[str, ...]
    skipped: bool = False


@attrs.frozen(init=False)
class Docket:
    """Some whole decisions, with the traces of their people."""

    decisions: frozenset[Decision]
    traces: frozenset[Trace]

    def __init__(self, decisions: Iterable[Decision] = (), traces: Iterable[Trace] = ()) -> None:
        self.__attrs_init__(frozenset(decisions), frozenset(traces))

    def __or__(self, other: "Docket") -> "Docket":
        return Docket(self.decisions | other.decisions, self.traces | other.traces)

    def standing(self) -> list[Decision]:
        """Return the pairs that count, oldest first."""
        return sorted((made for made in self.decisions if not made.lapsed), key=lambda d: d.key)

    def members(self) -> Members:
        """Map each record that is in a decision to all the records of that person."""
        keys_of = defaultdict(set)
        for trace in self.traces:
            if trace.present and trace.person != SOMEONE_ELSE:
                keys_of[trace.number, trace.person].add(trace.key)
        people = [(number, frozenset(keys)) for (number, _), keys in keys_of.items()]
        return {(number, key): keys for number, keys in people for key in keys}

    def about(self, keys: Collection[LinkKey]) -> list[Decision]:
        """Return the pairs of which either person has any of the links, oldest first."""
        members = self.members()
        theirs = {(number, people) for (number, key), people in members.items() if key in keys}
        traced = {trace.number for trace in self.traces}
        found = (
            made
            for made in self.decisions
            for key in made.pair
            if (made.number, members.get((made.number, key))) in theirs
            or (made.number not in traced and key in keys)
        )
        return sorted(set(found), key=lambda made: made.key)


def partings(
    decisions: Iterable[Decision], members: Members
) -> Iterator[tuple[Decision, frozenset[LinkKey], frozenset[LinkKey]]]:
    """Yield each two people who are to stay apart, once, with a decision that says so."""
    seen = set()
    for made in decisions:
        if not made.same and frozenset(sides := made.sides(members)) not in seen:
            seen.add(frozenset(sides))
            yield made, *sides


def ordered(a: LinkKey, b: LinkKey) -> tuple[LinkKey, LinkKey]:
    """Put the lesser link first, as a decision does."""
    return (a, b) if a <= b else (b, a)


def people_in(decisions: Iterable[Decision]) -> dict[LinkKey, set[LinkKey]]:
    """Map each link that the decisions name to the links that they make one person with it."""
    people: dict[LinkKey, set[LinkKey]] = {}
    for decision in decisions:
        left, right = (people.setdefault(key, {key}) for key in decision.pair)
        if decision.same and left is not right:
            smaller, larger = sorted((left, right), key=len)
            larger |= smaller
            people.update(dict.fromkeys(smaller, larger))
    return people


def contradiction(
    wanted: Collection[Decision], standing: Collection[Decision], members: Members
) -> Decision | None:
    """Find a standing decision that the wanted ones go against, directly or through a chain."""
    people = people_in((*standing, *wanted))
    for decision, left, right in partings(standing, members):
        joined = {id(people[key]) for key in left if key in people}
        if any(id(people[key]) in joined for key in right if key in people):
            return decision
    for decision in wanted:
        if not decision.same and decision.b in people[decision.a]:
            # The chain leaves the person that is wanted here by a standing decision.
            person = people_in(wanted)[decision.a]
            return next(made for made in standing if made.same and len(person & {*made.pair}) == 1)
    return None
