"""What a piece of work did."""

from collections.abc import Callable, Iterable
from typing import Final, Self, TypeAlias

import attrs

# Gets the name of the step, and how much of it is done, from 0 to 1.
Progress: TypeAlias = Callable[[str, float], None]


def silently(step: str, done: float) -> None:
    """Ignore progress, for callers who show none."""


ORDER_DATA: Final = "order_data"
LEFT_OUT: Final = "left_out"


@attrs.frozen
class ColumnUse:
    """What became of one column of a file."""

    file: str
    header: str
    # A field's name, `order_data` or `left_out`.
    use: str
    # Why it is left out, whole or in part, or what in it could not be read.
    note: str = ""


@attrs.define
class Summary:
    # Orders
    orders: int = 0
    orders_added: int = 0
    orders_changed: int = 0
    orders_cancelled: int = 0
    orders_unchanged: int = 0
    orders_not_sold: int = 0
    orders_outdated: int = 0
    orders_cleaned: int = 0
    orders_vanished: int = 0
    orders_held_back: int = 0
    retries: int = 0
    dead_letters: int = 0
    delivered: int = 0
    repaired: int = 0
    # People, by Stage1's decision
    new: int = 0
    changed: int = 0
    already_processed: int = 0
    skipped: int = 0
    removed: int = 0
    # Customers
    certain_merges: int = 0
    probable_merges: int = 0
    splits: int = 0
    profiles_written: int = 0
    deleted_customers: int = 0
    capped_blocks: int = 0
    # Identifiers that were invalid or fillers, or were not read for want of the key
    identifiers_ignored: int = 0
    # Of the skipped people, those whose field is filled in but of no use
    unusable_genders: int = 0
    unusable_birth_dates: int = 0
    # Why a file or the source gave no customer or no order. Each makes the command fail.
    misreadings: tuple[str, ...] = ()
    # People whom the runner erased because their orders were too old
    expired: int = 0
    # What became of each column of the files
    columns: tuple[ColumnUse, ...] = ()
    # Those of them that were left out, whole or in part, as no catalogue data
    free_text_columns: tuple[str, ...] = ()

    def __iadd__(self, other: "Summary") -> Self:
        for name in attrs.fields_dict(Summary):
            if value := getattr(other, name):
                setattr(self, name, getattr(self, name) + value)
        return self


def total_of(summaries: Iterable[Summary]) -> Summary:
    total = Summary()
    for summary in summaries:
        total += summary
    return total
