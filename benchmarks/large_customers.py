"""One customer with thousands of orders: a decision on them, and then their next order."""

import csv

from benchmarks.commands import CHECKOUT
from benchmarks.setting import print_row

_ORDERS = 2_000
_ANNA = {"first_name": "Anna", "last_name": "Wierzbicka", "gender": "K", "birth_date": "1985-03-15"}

# Each shape: what its nth order adds to the key fields, and the decision.
SHAPES = {
    "a guide, after `detach`": (lambda n: {"phone": "601240118"}, ["detach", "0", "P1"]),
    "an agent with a new e-mail on each order, after `different`": (
        lambda n: {"email": f"klient{n}@example.com"},
        ["different", "0", "P1", "1", "P1"],
    ),
    "a test customer with a new LDE id on each order, after `different`": (
        lambda n: {"lde_id": f"L{n}"},
        ["different", "0", "P1", "1", "P1"],
    ),
}


def large_customers(setting):
    """Time each shape at one and ten times the size. The earlier revision gets only the first."""
    for name, shape in SHAPES.items():
        small, large = (_slower_step(setting, CHECKOUT, shape, n) for n in (_ORDERS, 10 * _ORDERS))
        print_row(
            f"{name}, {_ORDERS:,} and {10 * _ORDERS:,} orders",
            f"{small}; {large}",
            f"{setting.earlier.name}, the first: "
            f"{_slower_step(setting, setting.earlier, shape, _ORDERS)}",
            "at most 10 × for ten times the orders",
            large.seconds <= 10 * small.seconds,
        )


def _slower_step(setting, revision, shape, orders):
    fields_of, decision = shape
    file, store = setting.folder / "customer.csv", ["--db", setting.new_database()]

    def load(numbers):
        rows = [{"order_id": n, "order_person_id": "P1", **_ANNA, **fields_of(n)} for n in numbers]
        with file.open("w", newline="") as out:
            writer = csv.DictWriter(out, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return revision.dedup("import", file, *store)

    load(range(orders))
    return max(revision.dedup("review", *decision, *store), load([orders]))
