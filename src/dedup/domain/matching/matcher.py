"""The one matcher: word lists, normalisation, keys and rules, under one fingerprint."""

from collections.abc import Set
from hashlib import sha256

from dedup.domain.comparison.comparer import Comparer, Comparison
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.blocking import MatchKeys
from dedup.domain.matching.identifiers import same_of, two_of
from dedup.domain.matching.rules import MatchContext, Rule, Verdict, judge
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.identifiers import ACCOUNT, EXCLUSIVE, PERSONAL
from dedup.domain.model.links import Identity
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.normaliser import Normaliser
from dedup.domain.vocabulary import ExtraWords, vocabulary_with

# Raise it with any change to the domain that could move a link or a key: stores then regroup.
RULES_VERSION = 1

_SUPPORTED = MatchContext(support=True)


class Matcher:
    def __init__(
        self,
        extra_words: ExtraWords | None = None,
        phone_region: str = "PL",
        identifiers: Identifiers | None = None,
    ) -> None:
        self.identifiers = identifiers or Identifiers()
        words = vocabulary_with(extra_words or ExtraWords())
        self.normaliser = Normaliser(words, phone_region)
        self.comparer = Comparer(words)
        self.keys = MatchKeys(self.comparer)
        digest = sha256(repr((words, phone_region, self.identifiers.rules)).encode()).hexdigest()
        self.fingerprint = f"{RULES_VERSION}-{digest[:12]}"

    def could_match(self, a: Identity, b: Identity) -> bool:
        """Whether any support could make them one person, short of an identifier or a decision."""
        return could_match(self.comparer.compare(a, b))

    def judge(self, a: Spelling, b: Spelling, overused_keys: Set[str]) -> Rule:
        fields = self.comparer.compare(a.identity, b.identity)
        return judge(fields, self.context_of(a, b, fields, overused_keys))

    def context_of(
        self, a: Spelling, b: Spelling, fields: Comparison, overused_keys: Set[str]
    ) -> MatchContext:
        ids_a = a.identifiers(overused_keys)
        ids_b = b.identifiers(overused_keys) if ids_a else ids_a
        orders_a, orders_b = a.orders(), b.orders()
        together = not orders_a.isdisjoint(orders_b)
        support = together or a.shares_a_contact(b, overused_keys) or a.shares_a_companion(b)
        namesakes_likely = fields.birth_date.level is Level.NEAR and (
            # A slip is seldom made twice.
            min(len(orders_a), len(orders_b)) > 1 or self._is_common(a, b, overused_keys)
        )
        return MatchContext(
            same_lde_id=same_of(ACCOUNT, ids_a, ids_b),
            two_lde_ids=two_of(ACCOUNT, ids_a, ids_b),
            fellow_passengers=together and not a.seats().isdisjoint(b.seats()),
            support=support,
            namesakes_likely=namesakes_likely,
            same_exclusive=same_of(EXCLUSIVE, ids_a, ids_b),
            two_exclusives=two_of(EXCLUSIVE, ids_a, ids_b),
            same_personal=same_of(PERSONAL, ids_a, ids_b),
        )

    def _is_common(self, a: Spelling, b: Spelling, overused_keys: Set[str]) -> bool:
        shared = self.keys.of_name(a.identity) & self.keys.of_name(b.identity)
        listed = self.comparer.is_common(a.identity) or self.comparer.is_common(b.identity)
        return listed or all(key in overused_keys for key in shared)


def could_match(fields: Comparison) -> bool:
    return not fields.other_person and judge(fields, _SUPPORTED).verdict is not Verdict.DIFFERENT
