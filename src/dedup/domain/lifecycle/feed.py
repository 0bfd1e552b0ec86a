"""Says which customer ids a change touched, and how, for systems that keep their own copy."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Literal, NamedTuple, TypeAlias

from more_itertools import map_reduce

from dedup.domain.lifecycle.customer_ids import Assignment
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.links import ERASED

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
    events: Sequence[Event],
) -> Iterator[Notice]:
    """Name once each id whose profile was written or removed, the living ids first.

    `before` holds the ids that the regrouped links had, and `written` those with a new profile.
    """
    splits = (event for event in events if event.kind == "split")
    split_off = map_reduce(splits, lambda event: event.customer_id, lambda it: it.other_ids[0])
    for customer_id in sorted(written):
        if customer_id not in before:
            yield Notice("created", customer_id)
        elif customer_id in split_off:
            yield Notice("split", customer_id, tuple(sorted(split_off[customer_id])))
        else:
            yield Notice("changed", customer_id)
    successor = {old.id: new_id for _, new_id, retired in assignments for old in retired}
    erased = {event.customer_id for event in events if ERASED in event.rules}
    for customer_id in sorted(before - {assignment.customer_id for assignment in assignments}):
        if customer_id in successor:
            yield Notice("merged", customer_id, (successor[customer_id],))
        else:
            yield Notice("erased" if customer_id in erased else "deleted", customer_id)
