"""The matching rules. The first that applies decides."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Final, NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.model.links import Join


class Verdict(StrEnum):
    CERTAIN = "certain"
    PROBABLE = "probable"
    DIFFERENT = "different"


class Rule(NamedTuple):
    name: str
    verdict: Verdict
    sentence: str
    # Above zero, the merge is flagged; the review queue puts the highest first.
    doubt: int = 0


RULES: Final[dict[str, Rule]] = {}


def _rule(name: str, verdict: Verdict, sentence: str, doubt: int = 0) -> Rule:
    return RULES.setdefault(name, Rule(name, verdict, sentence, doubt))


_CERTAIN, _PROBABLE, _DIFFERENT = Verdict

# Matches, strongest first: grouping takes them in this order.
OPERATOR_SAME = _rule("operator_same", _CERTAIN, "An operator decided that this is one person.")
SAME_IDENTIFIER = _rule(
    "same_identifier",
    _CERTAIN,
    "Both have the same PESEL, or another lifelong number.",
)
SAME_LDE_ID = _rule("same_lde_id", _CERTAIN, "Both have the same LDE account.")
SAME_DOCUMENT = _rule(
    "same_document", _CERTAIN, "Both have the same passport, or another personal document."
)
IDENTIFIER_ALONE = _rule(
    "identifier_alone",
    _CERTAIN,
    "Both have the same PESEL or the like, but the first name or the birth date is another "
    "person's.",
    doubt=70,
)
LDE_ID_ALONE = _rule(
    "lde_id_alone",
    _CERTAIN,
    "Both have the same LDE account, but the first name or the birth date is another person's.",
    doubt=90,
)
SAME_KEY_FIELDS = _rule(
    "same_key_fields", _CERTAIN, "First name, surname, gender and birth date are the same."
)
SUPPORTED = _rule(
    "supported_discrepancy",
    _CERTAIN,
    "One detail differs slightly, and they share a contact, an order or a companion.",
)
SWAPPED_NAMES = _rule(
    "swapped_names", _CERTAIN, "First name and surname were written in each other's fields."
)
DOCUMENT_ALONE = _rule(
    "document_alone",
    _PROBABLE,
    "Both have the same passport or the like, but the first name or the birth date differs.",
    doubt=55,
)
DOUBTFUL = _rule(
    "doubtful_discrepancy",
    _PROBABLE,
    "They share a contact, an order or a companion, but two relatives could differ just so.",
    doubt=50,
)
ONE_DISCREPANCY = _rule(
    "one_discrepancy",
    _PROBABLE,
    "One detail differs slightly, and nothing else connects them.",
    doubt=40,
)
TWO_DISCREPANCIES = _rule(
    "two_discrepancies",
    _PROBABLE,
    "Two details differ slightly, but they share a contact, an order or a companion.",
    doubt=30,
)
NEW_SURNAME = _rule(
    "new_surname",
    _PROBABLE,
    "The surnames differ, but all else is the same and they share a contact, an order or a "
    "companion, as after a marriage.",
    doubt=20,
)
TWO_LDE_IDS = _rule(
    "two_lde_ids", _PROBABLE, "The details match, but they have two LDE accounts.", doubt=60
)
FITS_TWO_PEOPLE = _rule(
    "fits_two_people", _PROBABLE, "This record fits another person just as well.", doubt=80
)

OPERATOR_DIFFERENT = _rule(
    "operator_different", _DIFFERENT, "An operator decided that these are two people."
)
TWO_IDENTIFIERS = _rule(
    "two_identifiers",
    _DIFFERENT,
    "They have two PESELs, or two other lifelong numbers.",
)
FELLOW_PASSENGERS = _rule("fellow_passengers", _DIFFERENT, "They are two passengers of one order.")
OTHER_FIRST_NAME = _rule("other_first_name", _DIFFERENT, "The first names are different.")
OTHER_BIRTH_DATE = _rule("other_birth_date", _DIFFERENT, "The birth dates are different.")
OTHER_SURNAME = _rule(
    "other_surname", _DIFFERENT, "The surnames are different, and too little else connects them."
)
NAMESAKES = _rule(
    "namesakes",
    _DIFFERENT,
    "The birth dates are close, but nothing connects them, and the name is common or each date "
    "is on several orders.",
)
TOO_MANY_DISCREPANCIES = _rule(
    "too_many_discrepancies", _DIFFERENT, "Too many details differ for what connects them."
)


def urgency_of(doubts: Iterable[Join]) -> int:
    """Say how soon an operator should look at a customer with these doubts; 0 for never."""
    return sum([RULES[join.rule].doubt for join in doubts])


class MatchContext(NamedTuple):
    """What is known of two people beyond their key fields."""

    same_lde_id: bool = False
    two_lde_ids: bool = False
    fellow_passengers: bool = False
    support: bool = False
    namesakes_likely: bool = False
    # By the kinds of identifier: a PESEL is exclusive, and a passport is personal.
    same_exclusive: bool = False
    two_exclusives: bool = False
    same_personal: bool = False


def judge(fields: Comparison, known: MatchContext) -> Rule:
    """Return the first rule that applies to two people."""
    return _judge_by_identifiers(fields, known) or _judge_by_details(fields, known)


def _judge_by_identifiers(fields: Comparison, known: MatchContext) -> Rule | None:
    if known.two_exclusives:
        return TWO_IDENTIFIERS
    if not (known.same_exclusive or known.same_lde_id or known.same_personal):
        return None
    first, last, born = fields.first_name.level, fields.last_name.level, fields.birth_date.level
    strangers = first is born is Level.DIFFERENT
    relatives = fields.first_name is like.KNOWN_NAMES or fields.birth_date is like.GENERATION_APART
    # In two seats of one order they are two people, and one was given the other's number.
    two_people = strangers or (known.fellow_passengers and fields.maybe_other_person)
    if known.same_exclusive and not two_people:
        return IDENTIFIER_ALONE if relatives or first is Level.DIFFERENT else SAME_IDENTIFIER
    if known.same_lde_id:
        # Relatives lend each other their accounts.
        return LDE_ID_ALONE if strangers or (relatives and last is Level.SAME) else SAME_LDE_ID
    if two_people or not known.same_personal:
        return None
    if not fields.maybe_other_person:
        return SAME_DOCUMENT
    # Twins' passports are issued together, so one slip turns either number into the other.
    unlike = fields.first_name is like.KNOWN_NAMES or last is Level.DIFFERENT
    return None if unlike else DOCUMENT_ALONE


def _judge_by_details(fields: Comparison, known: MatchContext) -> Rule:
    first, last, born = fields.first_name.level, fields.last_name.level, fields.birth_date.level
    discrepancies = fields.discrepancies + known.two_lde_ids
    if first is last is born is Level.SAME and not discrepancies:
        # In two seats, Ala and Alina are twins, and so are Muhammad and Muhammad Ali.
        twins = known.fellow_passengers and fields.first_name not in (like.EQUAL, like.DIMINUTIVE)
        return FELLOW_PASSENGERS if twins else SAME_KEY_FIELDS
    if known.fellow_passengers:
        return FELLOW_PASSENGERS
    if fields.other_person:
        return OTHER_FIRST_NAME if first is Level.DIFFERENT else OTHER_BIRTH_DATE
    if last is Level.DIFFERENT:
        return NEW_SURNAME if known.support and not discrepancies else OTHER_SURNAME
    if fields.birth_date.doubtful:
        return DOUBTFUL if discrepancies == 1 and known.support else OTHER_BIRTH_DATE
    if discrepancies == 1:
        return _judge_one_discrepancy(fields, known)
    return TWO_DISCREPANCIES if discrepancies == 2 and known.support else TOO_MANY_DISCREPANCIES


def _judge_one_discrepancy(fields: Comparison, known: MatchContext) -> Rule:
    if known.two_lde_ids:
        return TWO_LDE_IDS
    if fields.swapped:
        return SWAPPED_NAMES
    if known.support:
        return DOUBTFUL if fields.first_name.doubtful else SUPPORTED
    if fields.birth_date.level is Level.NEAR and known.namesakes_likely:
        return NAMESAKES
    return ONE_DISCREPANCY
