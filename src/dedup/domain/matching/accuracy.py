"""How well customers agree with a labelled sample."""

from collections import Counter
from collections.abc import Mapping, Set
from math import comb
from typing import Any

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


def measure(
    truth: Mapping[LinkKey, str], customer_ids: Mapping[LinkKey, int], flagged: Set[int]
) -> Accuracy:
    both = Counter((person, customer_ids[k]) for k, person in truth.items() if k in customer_ids)
    people: Counter[str] = Counter()
    customers: Counter[int] = Counter()
    for (person, customer), links in both.items():
        people[person] += links
        customers[customer] += links
    right = sum(people[person] == n == customers[one] for (person, one), n in both.items())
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
