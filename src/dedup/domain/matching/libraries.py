"""What other people's libraries contribute to the rules, so that the fingerprint covers it.

Their data is taken rather than their versions where that is cheap: phonenumbers comes out every
fortnight, and most releases change nothing that a store depends on.
"""

from functools import cache

import anyascii
import phonenumbers
from rapidfuzz import fuzz, process

from dedup.domain.comparison.name_lexicon import english_nicknames

# Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic. The version stands for the other scripts.
_ALPHABETS = "".join(map(chr, (*range(0x80, 0x700), *range(0x1E00, 0x2000))))


@cache
def library_behaviour(phone_region: str) -> tuple[object, ...]:
    """Describe all that a newer library could do differently to a name or a phone number."""
    nicknames = sorted((name, sorted(forms)) for name, forms in english_nicknames().items())
    transliteration = anyascii.__version__, anyascii.anyascii(_ALPHABETS)
    # Which of two equally similar names is taken decides the candidates in a capped block.
    tie_break = process.extract("ab", ["ax", "xb", "abc", "ay"], scorer=fuzz.ratio, limit=3)
    return nicknames, transliteration, _numbering_plan(phone_region), [hit[2] for hit in tie_break]


def _numbering_plan(region: str) -> object:
    """Return what decides how a number without a country code is read."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    if plan is None or plan.general_desc is None:
        return None
    prefixes = plan.country_code, plan.international_prefix, plan.national_prefix_for_parsing
    return prefixes, plan.general_desc.possible_length
