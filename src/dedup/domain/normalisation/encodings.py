"""Undoes what a wrong encoding or an escape did to a name."""

import html
import re
from urllib.parse import unquote

# Polish first: where a byte was lost and two letters look alike, the earlier one is meant.
_LETTERS = "łąćęńóśźżáäčďéěíľňöřšťúůüýžßàâçèêëîïôõøåæñőűășțşğėįųūāēīļņ"
_CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяєіїґ"
_MISTAKEN_FOR_UTF8 = ("cp1250", "cp1252", "latin-1", "iso-8859-2", "cp1257")
_POLISH = "łąćęńóśźżŁĄĆĘŃÓŚŹŻ"
# How a one-byte encoding of Polish was written, and how it was read.
_ONE_BYTE_MISTAKES = (
    ("cp1250", "latin-1"),
    ("cp1250", "cp1252"),
    ("iso-8859-2", "latin-1"),
    ("iso-8859-2", "cp1250"),
)
# What is left of a letter that could not be restored.
LOST = "?"

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# Neither a letter, an accent, a space, nor punctuation that people type in a name.
_DEBRIS = re.compile(r"[^\w\s\x00-\x7f\u0300-\u1fff\u200b-\u201f\u2060\u3000-\ufeff\xad\xb4\xb7«»]")


def _garbled_letters() -> dict[str, str]:
    """Map what each letter turns into, such as 'Ĺ‚' or '³', back to the letter."""
    meant: dict[str, str] = {}
    for letter in _LETTERS + _CYRILLIC:
        for cased in (letter, letter.upper()):
            for encoding in _MISTAKEN_FOR_UTF8:
                meant.setdefault(cased.encode().decode(encoding, "replace"), cased)
    for written, read in _ONE_BYTE_MISTAKES:
        for letter in _POLISH:
            garbled = letter.encode(written).decode(read, "replace")
            # A real letter stays what it is: æ is Danish more often than it is a misread ć.
            if not garbled.isalpha():
                meant.setdefault(garbled, letter)
    # By itself, the replacement character could be any letter.
    return {garbled: letter for garbled, letter in meant.items() if garbled.strip("\ufffd")}


_MEANT = _garbled_letters()
_GARBLED = re.compile("|".join(map(re.escape, sorted(_MEANT, key=len, reverse=True))))


def repaired(text: str) -> str:
    """'MichaĹ‚', 'Micha³' and 'Micha&#322;' give 'Michał'; other debris becomes `LOST`."""
    if "&" in text or "%" in text or "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), unquote(html.unescape(text)))
    if text.isascii():
        return text
    return _DEBRIS.sub(LOST, _GARBLED.sub(lambda found: _MEANT[found[0]], text))
