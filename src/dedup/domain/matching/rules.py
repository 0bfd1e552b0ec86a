"""The matching rules. The first that applies decides."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Final, NamedTuple

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.trust import Suspicion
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
STRONG_SUPPORT = _rule(
    "strong_support",
    _PROBABLE,
    "Several details differ, but they share several contacts or companions.",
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


class MatchContext(NamedTuple):
    """What is known of two people beyond their key fields."""

    same_lde_id: bool = False
    two_lde_ids: bool = False
    # On one order, and both as passengers.
    together: bool = False
    fellow_passengers: bool = False
    # By the kinds of identifier: a PESEL is exclusive, and a passport is personal.
    same_exclusive: bool = False
    two_exclusives: bool = False
    same_personal: bool = False
    # One for an order in common, one for each companion, and up to two for contacts.
    ties: int = 0
    companions: int = 0
    # The companions whose birth dates differ as these two people's do.
    moved_companions: int = 0
    common_name: bool = False
    # How many orders each is on, the fewer first.
    orders: tuple[int, int] = (1, 1)
    # Why one of the two birth dates may be a mistake.
    date_suspicion: Suspicion | None = None
    # Each has a phone and an address of their own, and they share nothing.
    two_homes: bool = False
    # The same, for a common name on 1 January.
    on_a_default_date: bool = False
    surname_copied: bool = False
    # One surname was last used before the other was first used.
    married: bool = False

    @property
    def support(self) -> bool:
        return self.ties > 0

    @property
    def strong_support(self) -> bool:
        return self.ties > 1

    @property
    def one_off(self) -> bool:
        """Whether one of the two is on a single order. A slip is seldom made twice."""
        return self.orders[0] == 1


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
        levels = [first, last, born]
        strangers = levels.count(Level.DIFFERENT) > 1 or (
            Level.DIFFERENT in (last, born) and Level.SAME not in (last, born)
        )
        return LDE_ID_ALONE if relatives or strangers else SAME_LDE_ID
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
    if known.on_a_default_date and Level.DIFFERENT not in (first, last):
        return DEFAULT_DATE
    if first is last is born is Level.SAME and not discrepancies:
        # In two seats, Ala and Alina are twins, and so are Muhammad and Muhammad Ali.
        twins = known.fellow_passengers and fields.first_name not in (like.EQUAL, like.DIMINUTIVE)
        return FELLOW_PASSENGERS if twins else SAME_KEY_FIELDS
    if known.fellow_passengers:
        return FELLOW_PASSENGERS
    if first is Level.DIFFERENT:
        return OTHER_FIRST_NAME
    if born is Level.DIFFERENT:
        return _judge_other_date(fields, known, discrepancies)
    if last is Level.DIFFERENT:
        return _judge_other_surname(fields, known, discrepancies)
    if discrepancies == 1 and (known.support or born is Level.SAME):
        return _judge_one_discrepancy(fields, known)
    if discrepancies == 1 and known.moved_companions > 1 and not fields.birth_date.doubtful:
        return SUPPORTED
    if discrepancies == 2 and known.support and not fields.birth_date.doubtful:
        return TWO_DISCREPANCIES
    if discrepancies <= 2 and known.moved_companions:
        return SHIFTED_DATES
    # Relatives share everything, so no support outweighs a first name that a sibling could have.
    siblings = fields.first_name.doubtful and born is not Level.SAME
    if discrepancies <= 3 and known.strong_support and not (siblings or known.two_lde_ids):
        return STRONG_SUPPORT
    if fields.birth_date.doubtful:
        rare = discrepancies == 1 and _rare_name_suffices(known)
        return SUSPECT_DATE if rare else OTHER_BIRTH_DATE
    if discrepancies > 1:
        return TOO_MANY_DISCREPANCIES
    lone = known.one_off and not (known.common_name or known.two_homes)
    return ONE_DISCREPANCY if lone else NAMESAKES


def _judge_one_discrepancy(fields: Comparison, known: MatchContext) -> Rule:
    if known.two_lde_ids:
        return TWO_LDE_IDS
    if fields.swapped:
        return SWAPPED_NAMES
    if known.support:
        return DOUBTFUL if fields.first_name.doubtful or fields.birth_date.doubtful else SUPPORTED
    # Kotkowski and Kotłowski are one letter apart too.
    strangers = known.two_homes and fields.last_name.level is Level.NEAR
    return OTHER_SURNAME if strangers else ONE_DISCREPANCY


def _judge_other_surname(fields: Comparison, known: MatchContext, discrepancies: int) -> Rule:
    if known.support and not discrepancies:
        return NEW_SURNAME
    ties = known.ties + known.moved_companions + (fields.last_name is like.RESEMBLING)
    # Strangers share a companion's mark by chance far more often than a phone or an address.
    ties += known.ties > known.companions
    # A twin who has married differs just so.
    twins = fields.first_name.doubtful and fields.last_name is not like.RESEMBLING
    doubtful = twins or fields.birth_date.doubtful or known.two_lde_ids
    return STRONG_SUPPORT if discrepancies == 1 and ties > 1 and not doubtful else OTHER_SURNAME


def _judge_other_date(fields: Comparison, known: MatchContext, discrepancies: int) -> Rule:
    """Weigh how little one date can be trusted against how much speaks for one person."""
    relatives = fields.first_name.doubtful or fields.last_name.level is Level.DIFFERENT
    if relatives or known.two_lde_ids:
        return OTHER_BIRTH_DATE
    # Each further discrepancy uses up one tie.
    spare_ties = known.ties - discrepancies
    if known.moved_companions and known.moved_companions + spare_ties > 1:
        return SHIFTED_DATES
    if known.date_suspicion and spare_ties + _rare_name_suffices(known) > 0:
        return SUSPECT_DATE
    # Cousins can share a name and their grandparents, so the other date must be well attested.
    stray = known.one_off and fields.birth_date is not like.GENERATION_APART and spare_ties > 1
    if stray and (known.orders[1] > 1 or fields.birth_date is like.RESEMBLING):
        return STRAY_DATE
    return OTHER_BIRTH_DATE


def _rare_name_suffices(known: MatchContext) -> bool:
    """Say whether the day and month are left to agree, and the name is rare enough to count."""
    return known.date_suspicion is Suspicion.BOOKING_YEAR and not known.common_name
