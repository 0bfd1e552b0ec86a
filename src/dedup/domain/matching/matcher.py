"""The one matcher: word lists, normalisation, keys and rules, under one fingerprint."""

import pickle
from collections.abc import Mapping, Set
from functools import lru_cache
from hashlib import sha256

from dedup.domain.comparison.comparer import Comparer, Comparison
from dedup.domain.matching.blocking import MatchKeys
from dedup.domain.matching.evidence import context_of
from dedup.domain.matching.facts import MatchContext
from dedup.domain.matching.judging import judge
from dedup.domain.matching.libraries import library_behaviour
from dedup.domain.matching.near_misses import Prospect, prospect_of
from dedup.domain.matching.rules import Policy, Rule
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.links import Identity
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.normaliser import Normaliser
from dedup.domain.vocabulary import ExtraWords, built_in_lists, vocabulary_with

# Raise it with any change to the domain that could move a link or a key: stores then regroup.
RULES_VERSION = 3


class Matcher:
    def __init__(
        self,
        extra_words: ExtraWords | None = None,
        phone_region: str = "PL",
        identifiers: Identifiers | None = None,
    ) -> None:
        self.identifiers = identifiers or Identifiers()
        self._recipe = pickle.dumps((extra_words, phone_region, identifiers))
        words = vocabulary_with(extra_words or ExtraWords())
        self.normaliser = Normaliser(words, phone_region)
        self.comparer = Comparer(words)
        self.keys = MatchKeys(self.comparer)
        # By the rule's name. One that is not here flags.
        self.policies: Mapping[str, Policy] = {}
        inputs = built_in_lists(), library_behaviour(phone_region)
        digest = sha256(repr(inputs).encode()).hexdigest()
        # Of the product itself: its code, its own word lists and its libraries.
        self.fingerprint = f"{RULES_VERSION}-{digest[:12]}"

    def __reduce__(self) -> tuple[object, ...]:
        """Let another process make its own, once, and keep what that has worked out."""
        return _remade, (self._recipe, self.policies)

    def with_policies(self, policies: Mapping[str, Policy]) -> "Matcher":
        changed = object.__new__(Matcher)
        vars(changed).update(vars(self), policies=policies)
        return changed

    def flags(self, rule: Rule) -> bool:
        """Say whether a merge by this rule goes to the review queue."""
        return bool(rule.doubt) and self.policies.get(rule.name) != "accept"

    def only_suggests(self, rule: Rule) -> bool:
        return self.policies.get(rule.name) == "suggest"

    def could_match(self, a: Identity, b: Identity) -> bool:
        """Say whether the key fields are near enough for a shared contact to make one person."""
        fields = self.comparer.compare(a, b)
        near = not fields.other_person and prospect_of(fields) is Prospect.ANYWAY
        return near or fields.only_another_surname

    def judge(self, a: Spelling, b: Spelling, overused_keys: Set[str]) -> Rule:
        """Return the first rule that applies to two spellings."""
        fields = self.comparer.compare(a.identity, b.identity)
        return judge(fields, self.context_of(a, b, fields, overused_keys))

    def context_of(
        self, a: Spelling, b: Spelling, fields: Comparison, overused_keys: Set[str]
    ) -> MatchContext:
        """Gather what is known of two spellings beyond their key fields."""
        common_name = self.is_common(a.identity, b.identity, overused_keys)
        return context_of(a, b, fields, overused_keys, common_name=common_name)

    def is_common(self, a: Identity, b: Identity, overused_keys: Set[str]) -> bool:
        """Say whether namesakes are to be expected: by the word lists, or by the store's own."""
        return any(
            self.comparer.is_common(identity) or self.is_crowded(identity, overused_keys)
            for identity in (a, b)
        )

    def is_crowded(self, identity: Identity, overused_keys: Set[str]) -> bool:
        """Say whether the store holds this name with more than ten birth dates."""
        return not overused_keys.isdisjoint(self.keys.of_name(identity))


def _remade(recipe: bytes, policies: Mapping[str, Policy]) -> Matcher:
    return _made_from(recipe).with_policies(policies)


@lru_cache(1)
def _made_from(recipe: bytes) -> Matcher:
    return Matcher(*pickle.loads(recipe))
