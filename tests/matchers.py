"""Reading the word lists takes longer than most tests do, so tests share their matchers."""

from dedup.domain.matching.matcher import Matcher
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.vocabulary import ExtraWords

_made = {}


def matcher_for(words=None, phone_region="PL", identifiers=None):
    identifiers = identifiers or Identifiers()
    key = repr((words or ExtraWords(), phone_region, identifiers.by_name, identifiers.key_check))
    if key not in _made:
        _made[key] = Matcher(words, phone_region, identifiers)
    return _made[key]
