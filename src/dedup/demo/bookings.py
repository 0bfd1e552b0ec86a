"""Seven years of invented bookings. The same rows, seed and word lists give the same bookings.

Diminutives and most spellings come from the lists that matching uses, so accuracy on these
bookings says nothing about the gaps in those lists.
"""

import csv
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from pathlib import Path

from dedup.demo.desk import INCOMPLETE
from dedup.demo.trips import LabelledOrder, TourOperator

__all__ = ["INCOMPLETE", "LabelledOrder", "invent_bookings", "write_bookings"]

_START = datetime(2019, 1, 1, 8, tzinfo=UTC)
_SECONDS = (datetime(2025, 12, 1, tzinfo=UTC) - _START) // timedelta(seconds=1)
_ROWS_PER_AGENCY = 4_000

_ORDER_COLUMNS = ("status", "modified_at", "ordered_at", "total_amount", "currency")
_PERSON_COLUMNS = (
    "role",
    "first_name",
    "last_name",
    "gender",
    "birth_date",
    "email",
    "phone",
    "street",
    "postal_code",
    "city",
    "lde_id",
)


def invent_bookings(rows: int, seed: int) -> Iterator[LabelledOrder]:
    """Sold orders, oldest first, with exactly `rows` people on them in all."""
    operator = TourOperator(seed, agencies=1 + rows // _ROWS_PER_AGENCY)
    written = 0
    while written < rows:
        moment = _START + timedelta(seconds=_SECONDS * written // rows)
        labelled = operator.sell(moment, most_people=rows - written)
        written += len(labelled.order.people)
        yield labelled


def write_bookings(folder: Path, rows: int, seed: int) -> None:
    """Write orders.csv, ready to import, and truth.csv. The import format has no items."""
    folder.mkdir(parents=True, exist_ok=True)
    order_cells, person_cells = attrgetter(*_ORDER_COLUMNS), attrgetter(*_PERSON_COLUMNS)
    with (
        (folder / "orders.csv").open("w", encoding="utf-8", newline="") as orders_file,
        (folder / "truth.csv").open("w", encoding="utf-8", newline="") as truth_file,
    ):
        orders, truth = csv.writer(orders_file), csv.writer(truth_file)
        orders.writerow(
            ("order_id", *_ORDER_COLUMNS, "destination", "order_person_id", *_PERSON_COLUMNS)
        )
        truth.writerow(("order_id", "order_person_id", "truth_id", "tags"))
        for labelled in invent_bookings(rows, seed):
            order = labelled.order
            shared = (order.id, *map(str, order_cells(order)), order.details["destination"])
            for person in order.people:
                orders.writerow((*shared, person.id, *person_cells(person)))
                tags = " ".join(labelled.tags[person.id])
                truth.writerow((order.id, person.id, labelled.truth[person.id], tags))
