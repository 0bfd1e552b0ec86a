"""Text as it is compared: lower-case Latin letters and digits, in words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii

_WORD = re.compile(r"[a-z0-9]+")
# Inside a word: O'Brien, the soft sign of Ольга, and the ? that a wrong encoding leaves for ł.
_SILENT = re.compile("['`\"?]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_in_ascii = lru_cache(1_000)(anyascii)


def words_of(text: str) -> list[str]:
    """'Nowicka - Jeż' gives ['nowicka', 'jez'], and 'ШЕВЧЕНКО' gives ['shevchenko']."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).lower()
        text = _NOT_ASCII.sub(lambda found: _in_ascii(found[0]), text)
    return _WORD.findall(_SILENT.sub("", text.lower()))


def fold(text: str) -> str:
    return " ".join(words_of(text))


def squeeze(text: str) -> str:
    """Folded and without spaces, so that 'N.N.' is 'NN'."""
    return "".join(words_of(text))


def squeezed(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(map(squeeze, texts))
