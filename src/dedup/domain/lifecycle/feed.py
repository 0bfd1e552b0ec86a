"""Says which customer ids a change touched, and how, for systems that keep their own copy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Literal, NamedTuple, TypeAlias

from dedup.domain.lifecycle.customer_ids import Assignment
from dedup.domain.model.links import ERASED, Departure

ChangeKind: TypeAlias = Literal["created", "changed", "merged", "split", "deleted", "erased"]


class Notice(NamedTuple):
    """One id that is to be read again."""

    kind: ChangeKind
    customer_id: int
    # The id that it was merged into, or the ids that were split off from it.
    other_ids: tuple[int, ...] = ()


def notices_of(
    before: Set[int],
    written: Iterable[int],
    assignments: Sequence[Assignment],
    departures: Iterable[Departure],
) -> Iterator[Notice]:
    """Name once each id whose profile was written or removed, the living ids first.

    `before` holds the ids that the regrouped links had, and `written` those with a new profile.
    """
    split_off = _split_off(assignments)
    for customer_id in sorted(written):
        if customer_id not in before:
            yield Notice("created", customer_id)
        elif customer_id in split_off:
            yield Notice("split", customer_id, tuple(sorted(split_off[customer_id])))
        else:
            yield Notice("changed", customer_id)
    successor = {old.id: new_id for _, new_id, retired in assignments for old in retired}
    erased = {link.customer_id for link, cause in departures if cause == ERASED}
    for customer_id in sorted(before - {assignment.customer_id for assignment in assignments}):
        if customer_id in successor:
            yield Notice("merged", customer_id, (successor[customer_id],))
        else:
            yield Notice("erased" if customer_id in erased else "deleted", customer_id)


def _split_off(assignments: Iterable[Assignment]) -> Mapping[int, set[int]]:
    """Find, for each former id, the other ids that some of its links now have."""
    now_under: dict[int, set[int]] = defaultdict(set)
    for group, customer_id, _ in assignments:
        for link in group.links:
            if link.customer_id and link.customer_id != customer_id:
                now_under[link.customer_id].add(customer_id)
    return now_under
