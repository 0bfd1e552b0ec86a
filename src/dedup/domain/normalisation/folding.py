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
# Control characters but for white space, Unicode's default ignorables, and the blank Braille cell.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc"
    r"\U000e0000-\U000e0fff]"
)
_in_ascii = lru_cache(1_000)(anyascii)


def visible(text: str) -> str:
    """Drop the characters that show nothing, such as the direction marks of a copied e-mail."""
    return text if text.isascii() and text.isprintable() else _INVISIBLE.sub("", text)


def words_of(text: str) -> list[str]:
    """'Nowicka - Jeż' gives ['nowicka', 'jez'], and 'ШЕВЧЕНКО' gives ['shevchenko']."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", visible(text)).lower()
        text = _NOT_ASCII.sub(lambda found: _in_ascii(found[0]), text)
    return _WORD.findall(_SILENT.sub("", text.lower()))


def fold(text: str) -> str:
    return " ".join(words_of(text))


def squeeze(text: str) -> str:
    """Folded and without spaces, so that 'N.N.' is 'NN'."""
    return "".join(words_of(text))


def squeezed(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(map(squeeze, texts))
