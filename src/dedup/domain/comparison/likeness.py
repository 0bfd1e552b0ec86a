"""How alike two values of one field are, and in what way."""

from enum import StrEnum
from typing import Final, NamedTuple


class Level(StrEnum):
    SAME = "same"
    NEAR = "near"
    DIFFERENT = "different"
    MISSING = "missing"


class Likeness(NamedTuple):
    level: Level
    how: str
    # Two real people could differ in just this way, so it never leads to a certain match.
    doubtful: bool = False


EQUAL: Final = Likeness(Level.SAME, "equal")
RESPELT: Final = Likeness(Level.SAME, "another spelling")
DIMINUTIVE: Final = Likeness(Level.SAME, "a diminutive")
AMBIGUOUS_DIMINUTIVE: Final = Likeness(Level.SAME, "a diminutive that fits other names too")
SECOND_NAME: Final = Likeness(Level.SAME, "a second name added")
GENDER_FORM: Final = Likeness(Level.SAME, "the other gender's form")
SAME_PARTS: Final = Likeness(Level.SAME, "the same parts")

SLIP: Final = Likeness(Level.NEAR, "a slip of the hand")
ONE_LETTER: Final = Likeness(Level.NEAR, "one letter apart", doubtful=True)
SHORTENED: Final = Likeness(Level.NEAR, "perhaps a short form", doubtful=True)
KINDRED: Final = Likeness(Level.NEAR, "a kindred name", doubtful=True)
NAMES_REORDERED: Final = Likeness(Level.NEAR, "the names in another order", doubtful=True)
SECOND_NAME_FIRST: Final = Likeness(Level.NEAR, "a second name written first", doubtful=True)
SAME_SOUND: Final = Likeness(Level.NEAR, "the same sound")
SIMILAR_SOUND: Final = Likeness(Level.NEAR, "a similar sound", doubtful=True)
ONE_PART: Final = Likeness(Level.NEAR, "one part of a double name")
CUT_SHORT: Final = Likeness(Level.NEAR, "cut short")
GLUED: Final = Likeness(Level.NEAR, "glued to another word")
EXTRA_WORD: Final = Likeness(Level.NEAR, "a word added that is no name", doubtful=True)
GARBLED: Final = Likeness(Level.NEAR, "letters lost or garbled", doubtful=True)
DAY_AND_MONTH: Final = Likeness(Level.NEAR, "day and month swapped")
ONE_DIGIT: Final = Likeness(Level.NEAR, "one digit wrong")
TWO_DIGITS: Final = Likeness(Level.NEAR, "two digits swapped")
OFF_BY_ONE: Final = Likeness(Level.NEAR, "one part off by one")
NEXT_DAY: Final = Likeness(Level.NEAR, "a day apart")
OTHER_EPOCH: Final = Likeness(Level.NEAR, "a spreadsheet's other date system", doubtful=True)
SAME_BIRTHDAY: Final = Likeness(Level.NEAR, "the same day and month", doubtful=True)
YEAR_ONLY: Final = Likeness(Level.NEAR, "1 January of the same year", doubtful=True)
MONTH_ONLY: Final = Likeness(Level.NEAR, "the first day of the same month", doubtful=True)

RESEMBLING: Final = Likeness(Level.DIFFERENT, "somewhat alike")
UNLIKE: Final = Likeness(Level.DIFFERENT, "unlike")
KNOWN_NAMES: Final = Likeness(Level.DIFFERENT, "two names in their own right")
GENERATION_APART: Final = Likeness(Level.DIFFERENT, "a generation apart")

# Why a birth date may be a mistake, and what else can speak for two records.
ORDERERS_DATE: Final = Likeness(Level.DIFFERENT, "one is the orderer's date")
FELLOWS_DATE: Final = Likeness(Level.DIFFERENT, "one is a fellow traveller's date")
BOOKING_DAY: Final = Likeness(Level.DIFFERENT, "one is the day of the booking")
BOOKING_YEAR: Final = Likeness(Level.DIFFERENT, "one is in the year of the booking")
FORMS_DEFAULT: Final = Likeness(Level.DIFFERENT, "one may be a form's default")
MOVED_ALIKE: Final = Likeness(Level.NEAR, "their companions' dates differ in the same way")
NAMED_IN_MAILBOX: Final = Likeness(Level.NEAR, "an e-mail bears the other's name")

ABSENT: Final = Likeness(Level.MISSING, "not given")
OVERUSED: Final = Likeness(Level.MISSING, "an agency's")
