"""The matching rules: each one's name, verdict and sentence. `judging.py` says when they apply."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Final, Literal, NamedTuple, TypeAlias

from dedup.domain.model.decisions import Decision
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
KEPT_TOGETHER = _rule(
    "kept_together", _CERTAIN, "They were joined through someone who has since been erased."
)
KEPT_IN_DOUBT = _rule(
    "kept_in_doubt",
    _PROBABLE,
    "They were joined through someone who has since been erased, and the join was in doubt.",
    doubt=30,
)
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
    "same_key_fields",
    _CERTAIN,
    "Gender and birth date are the same, and so are both names, in one form or another.",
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
STRONG_SUPPORT = _rule(
    "strong_support",
    _PROBABLE,
    "Several details differ, but the contacts, orders or companions that they share outweigh that.",
    doubt=45,
)
SHIFTED_DATES = _rule(
    "shifted_dates",
    _PROBABLE,
    "The birth dates differ, but their companions' dates differ in just the same way, as when "
    "software moves all the dates on an order.",
    doubt=25,
)
SUSPECT_DATE = _rule(
    "suspect_birth_date",
    _PROBABLE,
    "One birth date looks copied from a fellow traveller or left at a form's default, and the "
    "name and what they share point to one person.",
    doubt=65,
)
STRAY_DATE = _rule(
    "stray_birth_date",
    _PROBABLE,
    "One order alone gives another birth date, to someone with the same name and the same company.",
    doubt=75,
)
# These take one of two birth dates for a mistake.
CORRECTING_A_DATE: Final = (SHIFTED_DATES, SUSPECT_DATE, STRAY_DATE)
TWO_LDE_IDS = _rule(
    "two_lde_ids", _PROBABLE, "The details match, but they have two LDE accounts.", doubt=60
)
FITS_TWO_PEOPLE = _rule(
    "fits_two_people", _PROBABLE, "This record fits another person just as well.", doubt=80
)
TWO_HOUSEHOLDS = _rule(
    "two_households",
    _PROBABLE,
    "The name is common, and its orders come from two households at once that share nothing.",
    doubt=35,
)

OPERATOR_DIFFERENT = _rule(
    "operator_different", _DIFFERENT, "An operator decided that these are two people."
)
TWO_IDENTIFIERS = _rule(
    "two_identifiers",
    _DIFFERENT,
    "They have two PESELs, or two other lifelong numbers.",
)
KEPT_APART = _rule(
    "kept_apart", _DIFFERENT, "They were two customers before someone else was erased."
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
DEFAULT_DATE = _rule(
    "default_birth_date",
    _DIFFERENT,
    "The name is common, 1 January is often a form's default, and their phones and addresses "
    "differ.",
)
NEVER_COMPARED = _rule(
    "never_compared",
    _DIFFERENT,
    "They are alike, but share none of the keys by which people are brought together to be "
    "compared.",
)
TOO_MANY_DISCREPANCIES = _rule(
    "too_many_discrepancies", _DIFFERENT, "Too many details differ for what connects them."
)

# Why two customers are suggested as one person, the likeliest first.
MAYBE_MISTYPED = _rule(
    "maybe_mistyped",
    _DIFFERENT,
    "They share a contact or a companion, but too many details differ to merge them unseen.",
)
MAYBE_MISDATED = _rule(
    "maybe_misdated",
    _DIFFERENT,
    "The name is the same, and one birth date may be a mistake.",
)
MAYBE_NICKNAME = _rule(
    "maybe_nickname",
    _DIFFERENT,
    "The surname and the birth date are the same, and one first name may be a nickname or a "
    "second name.",
)
MAYBE_SLIP = _rule(
    "maybe_slip",
    _DIFFERENT,
    "They differ only by what could be slips of the hand, but nothing else connects them.",
)
MAYBE_BLOCKED = _rule(
    "maybe_blocked",
    _DIFFERENT,
    "These two records match, but other records of their customers conflict, or a third person "
    "fits as well.",
)
MAYBE_MOVED = _rule(
    "maybe_moved",
    _DIFFERENT,
    "The name and the birth date are the same, but it is 1 January and their homes differ.",
)
MAYBE_COPIED_SURNAME = _rule(
    "maybe_copied_surname",
    _DIFFERENT,
    "The first name and the birth date are the same, and one surname may have been copied from "
    "the orderer.",
)
MAYBE_MARRIED = _rule(
    "maybe_married",
    _DIFFERENT,
    "The first name and the birth date are the same, and one surname ends before the other "
    "begins, as after a marriage.",
)

RANK: Final = {name: rank for rank, name in enumerate(RULES)}


# What a company may do with a rule that flags. The first is the default.
Policy: TypeAlias = Literal["flag", "accept", "suggest"]
# These two flag a customer that other rules have made, so they have no merge to hold back.
_ONLY_FLAGS = (TWO_LDE_IDS, TWO_HOUSEHOLDS)
# A guard's flag always stays.
_GUARDS = (FITS_TWO_PEOPLE, KEPT_IN_DOUBT)
POLICIES_OF: Final[dict[str, tuple[Policy, ...]]] = {
    name: ("flag", "accept") if rule in _ONLY_FLAGS else ("flag", "accept", "suggest")
    for name, rule in RULES.items()
    if rule.doubt and rule not in _GUARDS
}


def verdict_of(rule: Rule) -> Verdict:
    """Callers act on "certain" unchecked, so no rule that may flag is called that."""
    return Verdict.PROBABLE if rule.doubt else rule.verdict


def likelihood_rank(suggestion: Join) -> int:
    """Give a suggestion's place in the queue: the lower, the likelier."""
    return RANK[suggestion.rule] - RANK[MAYBE_MISTYPED.name]


def rule_of(decision: Decision) -> Rule:
    """Return the rule that a decision stands for: an operator's, or one that an erasure kept."""
    if not decision.kept_for:
        return OPERATOR_SAME if decision.same else OPERATOR_DIFFERENT
    if not decision.same:
        return KEPT_APART
    return KEPT_IN_DOUBT if decision.kept_in_doubt else KEPT_TOGETHER


def urgency_of(doubts: Iterable[Join]) -> int:
    """Say how soon an operator should look at a customer with these doubts; 0 for never."""
    return sum([RULES[join.rule].doubt for join in doubts])
