"""Accuracy on the project's own invented bookings, against the limits that users are promised."""

import pytest

from dedup import Deduplicator
from dedup.demo.bookings import write_bookings


@pytest.mark.parametrize("seed", [1, 2])
def test_few_people_are_wrong_and_no_wrong_merge_goes_unflagged(seed, tmp_path):
    write_bookings(tmp_path, 20_000, seed)
    with Deduplicator.in_memory() as dedup:
        dedup.import_files([tmp_path / "orders.csv"])
        accuracy = dedup.evaluate(tmp_path / "truth.csv")
    assert accuracy.rows > 19_000
    assert accuracy.people_wrong_per_10k <= 40
    assert accuracy.mixed_customers_unflagged == 0
    assert accuracy.flagged_percent <= 3.5
