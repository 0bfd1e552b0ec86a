"""Picks out, among the pairs that the rules keep apart, those worth an operator's look."""

from enum import Enum, auto

from dedup.domain.comparison import likeness as like
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching import rules
from dedup.domain.matching.facts import MatchContext
from dedup.domain.matching.rules import Rule
from dedup.domain.matching.trust import Suspicion

_DIFFERENT = Level.DIFFERENT


class Prospect(Enum):
    """Whether the key fields leave room for a match or a near miss."""

    NONE = auto()
    # Only with something else in common: otherwise every namesake would have to be loaded.
    IF_CONNECTED = auto()
    ANYWAY = auto()


def prospect_of(fields: Comparison) -> Prospect:
    """Say, from the key fields alone, whether two people are worth judging."""
    first, last, born = fields.first_name.level, fields.last_name.level, fields.birth_date.level
    if first is _DIFFERENT:
        if born is not Level.SAME or last is _DIFFERENT:
            return Prospect.NONE
        unlisted = last is Level.SAME and fields.first_name is not like.KNOWN_NAMES
        return Prospect.ANYWAY if unlisted else Prospect.IF_CONNECTED
    if born is _DIFFERENT:
        return Prospect.NONE if last is _DIFFERENT else Prospect.IF_CONNECTED
    if last is _DIFFERENT:
        alike = fields.last_name is like.RESEMBLING and not fields.discrepancies
    else:
        alike = fields.discrepancies <= 2
    return Prospect.ANYWAY if alike else Prospect.IF_CONNECTED


def near_miss(fields: Comparison, known: MatchContext, verdict: Rule) -> Rule | None:
    """Give the reason for suggesting two people whom the rule `verdict` keeps apart, if any."""
    if verdict in (rules.TWO_IDENTIFIERS, rules.FELLOW_PASSENGERS):
        return None
    if verdict is rules.DEFAULT_DATE:
        return rules.MAYBE_MOVED
    if fields.first_name.level is _DIFFERENT:
        return _with_another_first_name(fields, known)
    if fields.birth_date.level is _DIFFERENT:
        return _with_another_date(fields, known)
    if known.support:
        return rules.MAYBE_MISTYPED
    if known.two_lde_ids:
        return None
    if fields.last_name.level is _DIFFERENT:
        return _with_another_surname(fields, known)
    # A slip is seldom made twice, and a common name has namesakes with any slip.
    if known.one_off and (fields.discrepancies == 1 or not known.common_name):
        return rules.MAYBE_SLIP
    return None


def _with_another_date(fields: Comparison, known: MatchContext) -> Rule | None:
    if fields.last_name.level is _DIFFERENT:
        return None
    if known.date_suspicion:
        # Many a real date is a twin's, or 1 January.
        telling = known.date_suspicion not in (Suspicion.FELLOW_TRAVELLERS, Suspicion.DEFAULT)
        odd = known.support or telling or not (known.common_name or fields.discrepancies)
    elif fields.birth_date is like.GENERATION_APART or fields.first_name.doubtful:
        odd = _stands_in_once(known) and not known.together
    else:
        odd = known.support
    return rules.MAYBE_MISDATED if odd else None


def _with_another_first_name(fields: Comparison, known: MatchContext) -> Rule | None:
    if fields.gender is not like.EQUAL or not known.one_off:
        return None
    if fields.first_name is like.KNOWN_NAMES:
        odd = _stands_in_once(known)
    else:
        odd = known.support or not known.common_name
    return rules.MAYBE_NICKNAME if odd else None


def _stands_in_once(known: MatchContext) -> bool:
    """Say whether a seeming relative appears once, in the very company that the other keeps."""
    return known.one_off and known.orders[1] > 1 and known.strong_support


def _with_another_surname(fields: Comparison, known: MatchContext) -> Rule | None:
    if fields.discrepancies:
        return None
    if fields.last_name is like.RESEMBLING:
        return rules.MAYBE_SLIP
    if known.surname_copied:
        return rules.MAYBE_COPIED_SURNAME
    return rules.MAYBE_MARRIED if known.married else None
