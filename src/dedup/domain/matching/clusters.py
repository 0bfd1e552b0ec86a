"""Joins spellings match by match, and refuses each join that would hold a conflict."""

from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import combinations, product

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.birth_dates import compare_birth_dates
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching import rules
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.namesakes import Tie
from dedup.domain.matching.pair_search import HELD_TOGETHER, Match, Matches
from dedup.domain.matching.rules import Rule
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.identifiers import EXCLUSIVE, name_in
from dedup.domain.model.links import Identity

_OVERRIDING = (
    rules.OPERATOR_SAME,
    rules.KEPT_TOGETHER,
    rules.KEPT_IN_DOUBT,
    rules.SAME_IDENTIFIER,
    rules.IDENTIFIER_ALONE,
    rules.SAME_LDE_ID,
    rules.LDE_ID_ALONE,
)


def conflict_between(
    a: Spelling, b: Spelling, matcher: Matcher, overused_keys: Set[str]
) -> Rule | None:
    """Say why no chain of matches may join these two: it would be twins, or parent and child."""
    fields = matcher.comparer.compare(a.identity, b.identity)
    if fields.first_name is like.KNOWN_NAMES and not _either_swapped(a.identity, b.identity):
        return rules.OTHER_FIRST_NAME
    seated = not a.seats.isdisjoint(b.seats)
    if seated and matcher.judge(a, b, overused_keys) is rules.FELLOW_PASSENGERS:
        return rules.FELLOW_PASSENGERS
    return rules.OTHER_BIRTH_DATE if fields.birth_date is like.GENERATION_APART else None


def _either_swapped(a: Identity, b: Identity) -> bool:
    """Say whether a first name may be a surname, as Marek can be, and so proves nothing."""
    return a.first_name == b.last_name or b.first_name == a.last_name


class Cluster:
    """Spellings of one person, with summaries that let two clusters be checked quickly."""

    def __init__(self, spelling: Spelling, overused_keys: Set[str], *, misdated: bool) -> None:
        first_name, _, gender, born = spelling.identity
        self.spellings = [spelling]
        self.matches: list[Match] = []
        self.identities = {spelling.identity}
        self.exclusives = {
            name_in(key): key
            for key in spelling.identifiers(overused_keys)
            if key.startswith(EXCLUSIVE)
        }
        # One spelling stands for all with its first name and year, since they conflict alike.
        self.samples = {(first_name, gender, born[:4], misdated): spelling}
        self.seats = {order_id: [spelling] for order_id in spelling.seats}
        # The spellings that an operator has parted from one of these.
        self.parted_from: set[Spelling] = set()

    def absorb(self, other: "Cluster", match: Match) -> None:
        self.spellings += other.spellings
        self.matches += [*other.matches, match]
        self.identities |= other.identities
        self.exclusives |= other.exclusives
        self.parted_from |= other.parted_from
        for key, spelling in other.samples.items():
            self.samples.setdefault(key, spelling)
        for order_id, seated in other.seats.items():
            self.seats.setdefault(order_id, []).extend(seated)

    def pairs_to_check(self, other: "Cluster") -> Iterator[tuple[Spelling, Spelling]]:
        yield from product(self.samples.values(), other.samples.values())
        for order_id in self.seats.keys() & other.seats.keys():
            yield from product(self.seats[order_id], other.seats[order_id])

    def has_other_identifier(self, other: "Cluster") -> bool:
        return any(other.exclusives.get(name, key) != key for name, key in self.exclusives.items())


class Clusters:
    """The outcome of offering all the matches."""

    def __init__(self, matches: Matches, matcher: Matcher) -> None:
        self._matcher, self._overused_keys = matcher, matches.overused_keys
        # Only for the spellings that some match or near miss names.
        self.formed: dict[Spelling, Cluster] = {}
        self.refused: list[Match] = []
        # The matches that were taken where another person fitted as well.
        self.ties: dict[Match, Tie] = {}
        self._taken: dict[tuple[Spelling, tuple[int, ...]], list[Match]] = defaultdict(list)
        self._parted: dict[Spelling, set[Spelling]] = defaultdict(set)
        spelling_of = matches.namesakes.spelling_of
        for sides in matches.namesakes.parted:
            left, right = ({spelling_of[key] for key in side} for side in sides)
            for own, others in ((left, right), (right, left)):
                for spelling in own:
                    self._parted[spelling] |= others
        self._held = {one for _, spellings in matches.namesakes.held_together for one in spellings}
        # For each spelling whose birth date may be a mistake, the people whom it could be.
        self._suitors: dict[Spelling, list[Spelling]] = defaultdict(list)
        for _, a, b, _, misdated in matches.strongest_first:
            if misdated:
                self._suitors[misdated].append(b if misdated is a else a)
        self._corrected: set[Spelling] = set()
        for match in matches.strongest_first:
            self._offer(match)

    def of(self, spelling: Spelling) -> Cluster:
        """Return the cluster that a spelling is in, if only by itself."""
        if spelling not in self.formed:
            cluster = Cluster(spelling, self._overused_keys, misdated=spelling in self._suitors)
            cluster.parted_from.update(self._parted.get(spelling, ()))
            self.formed[spelling] = cluster
        return self.formed[spelling]

    def could_be_one(self, a: Spelling, b: Spelling, *, despite_conflicts: bool) -> bool:
        """Say whether an operator might yet join the customers of these two."""
        left, right = self.of(a), self.of(b)
        if self._are_parted(left, right) or left.has_other_identifier(right):
            return False
        return despite_conflicts or left.seats.keys().isdisjoint(right.seats.keys())

    def _offer(self, match: Match) -> None:
        left, right = self.of(match.a), self.of(match.b)
        if left is right:
            return
        if self._is_barred(match, left, right):
            self.refused.append(match)
            self._note_ties(match)
            return
        if len(left.spellings) < len(right.spellings):
            left, right = right, left
        left.absorb(right, match)
        self.formed.update(dict.fromkeys(right.spellings, left))
        for spelling in (match.a, match.b):
            self._taken[spelling, match.strength].append(match)
        if match.misdated:
            self._corrected.add(match.misdated)

    def _is_barred(self, match: Match, left: Cluster, right: Cluster) -> bool:
        # Nothing overrides two PESELs: not an LDE id, and not an operator.
        if self._are_parted(left, right) or left.has_other_identifier(right):
            return True
        if match.rule in _OVERRIDING and match.strength != HELD_TOGETHER:
            return False
        # Links with one identity are in two spellings only because they are two people.
        namesakes = not left.identities.isdisjoint(right.identities)
        if match.strength == HELD_TOGETHER and self._held.issuperset(right.spellings):
            return namesakes
        return namesakes or self._is_ambiguous(match) or self._in_conflict(match, left, right)

    def _are_parted(self, left: Cluster, right: Cluster) -> bool:
        if len(left.parted_from) > len(right.parted_from):
            left, right = right, left
        return any(self.formed.get(spelling) is right for spelling in left.parted_from)

    def _is_ambiguous(self, match: Match) -> bool:
        """Say whether a record with a mistaken date could be either of two, as father or son."""
        if match.misdated is None:
            return False
        dates = {
            self.of(suitor): suitor.identity.birth_date
            for suitor in self._suitors[match.misdated]
            if suitor not in self._suitors
        }
        return any(
            compare_birth_dates(a, b).level is Level.DIFFERENT
            for a, b in combinations(dates.values(), 2)
        )

    def _in_conflict(self, match: Match, left: Cluster, right: Cluster) -> bool:
        for a, b in left.pairs_to_check(right):
            if a is match.a and b is match.b:
                continue
            conflict = self._conflict(a, b, match)
            # Once a decision or an LDE id has made Jan and Piotr one, Janek brings nothing new.
            if conflict and (
                conflict is rules.FELLOW_PASSENGERS
                or not any(
                    member is not end and self._conflict(member, end, match) is conflict
                    for member, end in ((a, match.a), (b, match.b))
                )
            ):
                return True
        return False

    def _conflict(self, a: Spelling, b: Spelling, match: Match) -> Rule | None:
        conflict = conflict_between(a, b, self._matcher, self._overused_keys)
        excused = conflict is rules.OTHER_BIRTH_DATE and any(
            side is match.misdated or side in self._corrected for side in (a, b)
        )
        return None if excused else conflict

    def _note_ties(self, refused: Match) -> None:
        """Mark what went to one twin or namesake, and could as well have gone to the other."""
        for loose, rival in ((refused.a, refused.b), (refused.b, refused.a)):
            parted = self._parted.get(loose, ())
            if any(self.formed.get(spelling) is self.formed[rival] for spelling in parted):
                continue
            for taken in self._taken.pop((loose, refused.strength), ()):
                partner = taken.b if taken.a is loose else taken.a
                self.ties.setdefault(taken, Tie(loose.key, partner.key, rival.key))
