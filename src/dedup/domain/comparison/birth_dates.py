"""Compares birth dates, written as ISO text."""

from datetime import date

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.likeness import Likeness

# A parent and a child can share a name, a birthday and a home.
GENERATION_YEARS = 15
# A time zone moves midnight to the day before. Excel counts days from 1900 or from 1904.
_SHIFTS = {1: like.NEXT_DAY, 1462: like.OTHER_EPOCH}


def compare_birth_dates(a: str, b: str) -> Likeness:
    if a == b:
        return like.EQUAL
    if a_generation_apart(a, b):
        return like.GENERATION_APART
    left, right = a.split("-"), b.split("-")
    if left == [right[0], right[2], right[1]]:
        return like.DAY_AND_MONTH
    wrong = [(x, y) for x, y in zip(left, right, strict=True) if x != y]
    if len(wrong) == 1 and (slip := _slip(*wrong[0])):
        return slip
    if shifted := _SHIFTS.get(abs(days_between(a, b))):
        return shifted
    # Worked out from an age, or filled in where only the year was known.
    if left[1:] == right[1:]:
        return like.SAME_BIRTHDAY
    if left[0] == right[0] and "01-01" in (a[5:], b[5:]):
        return like.YEAR_ONLY
    if left[:2] == right[:2] and "01" in (left[2], right[2]):
        return like.MONTH_ONLY
    # Two slips at once.
    return like.RESEMBLING if len(wrong) == 1 or abs(days_between(a, b)) < 400 else like.UNLIKE


def a_generation_apart(a: str, b: str) -> bool:
    """Say whether people born on these dates could be parent and child."""
    return abs(int(a[:4]) - int(b[:4])) >= GENERATION_YEARS


def days_between(a: str, b: str) -> int:
    """Count the days from the first date to the second."""
    return (date.fromisoformat(b) - date.fromisoformat(a)).days


def _slip(x: str, y: str) -> Likeness | None:
    if abs(int(x) - int(y)) == 1:
        return like.OFF_BY_ONE
    if sum(p != q for p, q in zip(x, y, strict=True)) == 1:
        return like.ONE_DIGIT
    return like.TWO_DIGITS if x[:-2] + x[-1] + x[-2] == y else None
