"""Judges two people by one ordered table. The first line that fits decides."""

from typing import Final, NamedTuple

from dedup.domain.comparison.comparer import Comparison
from dedup.domain.matching import rules
from dedup.domain.matching.facts import FACTS, MatchContext
from dedup.domain.matching.rules import Rule


class Line(NamedTuple):
    """A rule applies if the pair has all the facts in `given`, and none of those in `unless`."""

    rule: Rule
    given: tuple[str, ...]
    unless: tuple[str, ...] = ()

    @property
    def condition(self) -> str:
        """The line in words, as the manual and `why` give it."""
        unless = f"; unless {' or '.join(self.unless)}" if self.unless else ""
        return (", ".join(self.given) or "otherwise") + unless


TABLE: Final = (
    Line(rules.TWO_IDENTIFIERS, ("two PESELs",)),
    Line(
        rules.IDENTIFIER_ALONE,
        ("one PESEL", "a twin's or a parent's details"),
        unless=("plain signs of two people",),
    ),
    Line(
        rules.IDENTIFIER_ALONE,
        ("one PESEL", "another first name"),
        unless=("plain signs of two people",),
    ),
    Line(rules.SAME_IDENTIFIER, ("one PESEL",), unless=("plain signs of two people",)),
    # Relatives lend each other their accounts.
    Line(rules.LDE_ID_ALONE, ("one LDE id", "a twin's or a parent's details")),
    Line(rules.LDE_ID_ALONE, ("one LDE id", "little in common")),
    Line(rules.SAME_LDE_ID, ("one LDE id",)),
    Line(
        rules.SAME_DOCUMENT,
        ("one passport",),
        unless=("plain signs of two people", "room for two people"),
    ),
    # Twins' passports are issued together, so one slip turns either number into the other.
    Line(
        rules.DOCUMENT_ALONE,
        ("one passport",),
        unless=("plain signs of two people", "two known first names", "another surname"),
    ),
    Line(
        rules.DEFAULT_DATE,
        ("a common name on 1 January with two homes",),
        unless=("another first name", "another surname"),
    ),
    # In two seats, Ala and Alina are twins, and so are Muhammad and Muhammad Ali.
    Line(rules.SAME_KEY_FIELDS, ("the same key fields", "a plain form of one first name")),
    Line(rules.FELLOW_PASSENGERS, ("two seats on one order",)),
    Line(rules.SAME_KEY_FIELDS, ("the same key fields",)),
    Line(rules.OTHER_FIRST_NAME, ("another first name",)),
    Line(
        rules.SHIFTED_DATES,
        (
            "another birth date",
            "a sure name and no second account",
            "a shifted companion",
            "a second companion or tie",
        ),
    ),
    Line(
        rules.SUSPECT_DATE,
        (
            "another birth date",
            "a sure name and no second account",
            "a suspect date",
            "a tie to spare or a rare name",
        ),
    ),
    Line(
        rules.STRAY_DATE,
        (
            "another birth date",
            "a sure name and no second account",
            "a date on one order alone",
            "two ties to spare",
        ),
    ),
    Line(rules.OTHER_BIRTH_DATE, ("another birth date",)),
    Line(rules.NEW_SURNAME, ("another surname", "support"), unless=("a discrepancy",)),
    Line(
        rules.STRONG_SUPPORT,
        ("another surname", "one discrepancy", "support that outweighs a surname"),
        unless=("a married twin's details", "a doubtful birth date", "two LDE ids"),
    ),
    Line(rules.OTHER_SURNAME, ("another surname",)),
    Line(rules.TWO_LDE_IDS, ("one discrepancy", "two LDE ids", "support or the same birth date")),
    Line(
        rules.SWAPPED_NAMES, ("one discrepancy", "swapped names", "support or the same birth date")
    ),
    Line(rules.DOUBTFUL, ("one discrepancy", "support", "a doubtful first name or date")),
    Line(rules.SUPPORTED, ("one discrepancy", "support")),
    # Kotkowski and Kotłowski are one letter apart too.
    Line(
        rules.OTHER_SURNAME,
        ("one discrepancy", "a near surname", "two homes", "support or the same birth date"),
    ),
    Line(rules.ONE_DISCREPANCY, ("one discrepancy", "support or the same birth date")),
    Line(
        rules.SUPPORTED,
        ("one discrepancy", "two shifted companions"),
        unless=("a doubtful birth date",),
    ),
    Line(
        rules.TWO_DISCREPANCIES, ("two discrepancies", "support"), unless=("a doubtful birth date",)
    ),
    Line(rules.SHIFTED_DATES, ("at most two discrepancies", "a shifted companion")),
    # Relatives share everything, so no support outweighs a first name that a sibling could have.
    Line(
        rules.STRONG_SUPPORT,
        ("at most three discrepancies", "strong support"),
        unless=("a sibling's details", "two LDE ids"),
    ),
    Line(
        rules.SUSPECT_DATE,
        ("a doubtful birth date", "one discrepancy", "a rare name and the booking's year"),
    ),
    Line(rules.OTHER_BIRTH_DATE, ("a doubtful birth date",)),
    Line(rules.TOO_MANY_DISCREPANCIES, ("a discrepancy",), unless=("one discrepancy",)),
    Line(
        rules.ONE_DISCREPANCY,
        ("a spelling on a single order",),
        unless=("a common name", "two homes"),
    ),
    Line(rules.NAMESAKES, ()),
)
_TESTS = [
    (line, [(FACTS[fact], fact in line.given) for fact in (*line.given, *line.unless)])
    for line in TABLE
]


def deciding_line(fields: Comparison, known: MatchContext) -> Line:
    for line, tests in _TESTS:
        for holds, wanted in tests:
            if bool(holds(fields, known)) is not wanted:
                break
        else:
            return line
    raise AssertionError("The table's last line has no condition.")


def judge(fields: Comparison, known: MatchContext) -> Rule:
    """Return the first rule that applies to two people."""
    return deciding_line(fields, known).rule
