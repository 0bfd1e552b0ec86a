"""How well customers agree with a labelled sample."""

from collections import Counter
from collections.abc import Mapping
from math import comb
from typing import Any, NamedTuple

import attrs

from dedup.domain.model.orders import LinkKey


@attrs.frozen
class Accuracy:
    rows: int
    # Labelled rows that were skipped or never taken in. They are not scored.
    rows_without_customer: int
    people: int
    # A person is right when one customer holds all their links and nobody else's.
    people_wrong_per_10k: float
    pair_precision: float
    pair_recall: float
    mixed_customers: int
    mixed_customers_unflagged: int
    flagged_percent: float


class Placed(NamedTuple):
    """Where a row went. `group` is the customer's id, unless the rows were grouped for a trial."""

    group: int
    customer_id: int
    needs_review: bool


class WrongRow(NamedTuple):
    """A row of a person who is `split` over several groups, `mixed` with another, or both."""

    truth_id: str
    error: str
    order_id: str
    order_person_id: str
    group: int
    customer_id: int
    needs_review: bool


def wrong_rows(truth: Mapping[LinkKey, str], placed: Mapping[LinkKey, Placed]) -> list[WrongRow]:
    """List every labelled row of the people who are wrong, each person's together."""
    rows = [(person, key, placed[key]) for key, person in truth.items() if key in placed]
    pairs = {(person, place.group) for person, _, place in rows}
    groups_of, people_in = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    mixed = {person for person, group in pairs if people_in[group] > 1}
    wrong = []
    for person, key, place in rows:
        errors = ["split"] * (groups_of[person] > 1) + ["mixed"] * (person in mixed)
        if errors:
            wrong.append(
                WrongRow(person, " and ".join(errors), key.order_id, key.order_person_id, *place)
            )
    return sorted(wrong, key=lambda row: (row.truth_id, row.group, row))


def measure(truth: Mapping[LinkKey, str], placed: Mapping[LinkKey, Placed]) -> Accuracy:
    """Score the rows that have both a label and a group."""
    both = Counter((person, placed[key].group) for key, person in truth.items() if key in placed)
    flagged = {place.group for place in placed.values() if place.needs_review}
    people: Counter[str] = Counter()
    customers: Counter[int] = Counter()
    for (person, customer), links in both.items():
        people[person] += links
        customers[customer] += links
    right = sum(people[person] == n == customers[group] for (person, group), n in both.items())
    mixed = {customer for (_, customer), links in both.items() if links < customers[customer]}
    return Accuracy(
        rows=both.total(),
        rows_without_customer=len(truth) - both.total(),
        people=len(people),
        people_wrong_per_10k=round(10_000 * (1 - _share(right, len(people))), 1),
        pair_precision=round(_share(_pairs(both), _pairs(customers)), 5),
        pair_recall=round(_share(_pairs(both), _pairs(people)), 5),
        mixed_customers=len(mixed),
        mixed_customers_unflagged=len(mixed - flagged),
        flagged_percent=round(100 * len(flagged & customers.keys()) / max(len(customers), 1), 2),
    )


def _pairs(sizes: Counter[Any]) -> int:
    return sum(comb(size, 2) for size in sizes.values())


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
