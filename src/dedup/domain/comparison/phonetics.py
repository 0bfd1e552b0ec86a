"""Sound keys made for Polish spelling and for the passports of Poland's neighbours.

They work on folded words, where ż is already z and ą is a. Capitals stand for sounds that
take several letters to write: S for sz, C for cz.
"""

import re
from collections.abc import Callable, Mapping


def _replacing(pairs: Mapping[str, str]) -> Callable[[str], str]:
    pattern = re.compile("|".join(sorted(pairs, key=len, reverse=True)))
    return lambda word: pattern.sub(lambda found: pairs[found[0]], word)


_ANY_LANGUAGE = {
    "v": "w",
    "x": "ks",
    "ph": "f",
    "th": "t",
    "qu": "kw",
    "q": "k",
    "y": "i",
    "j": "i",
}
_POLISH = {**_ANY_LANGUAGE, "sz": "S", "cz": "C", "rz": "z", "ch": "h", "kh": "h"}
_PASSPORT = {**_POLISH, "sh": "S", "ch": "C", "tch": "C", "sch": "SC", "zh": "z", "ts": "c"}
_GERMAN = {
    **_POLISH,
    **{"sch": "S", "tsch": "C", "tz": "c", "ck": "k", "dt": "t", "ue": "u", "oe": "o", "ae": "a"},
}
_as_polish = _replacing(_POLISH)
# Ukrainian г is h in its own passports and g through Russian.
_READINGS = (_as_polish, *map(_replacing, (_PASSPORT, {**_PASSPORT, "h": "g"}, _GERMAN)))

_DOUBLED = re.compile(r"(.)(?=\1)")
_HARD_C = re.compile(r"ck|c(?=[aoulrt])")
# Passports print Jürgen as Juergen.
_UMLAUT = re.compile(r"(?<=[^aeiou][aou])e(?=[^aeiouy])")
_NASAL = re.compile(r"o[mn](?=[bpdtgkcCszSw])|(?<=e)[mn](?=[bpdtgkcCszSw])")
# A voiced consonant loses its voice at the end of a word and beside a voiceless one.
_VOICED = re.compile(r"[bdgwz](?=[ptkfsScCh]|$)|(?<=[ptkfsScCh])[wz]")
_VOICELESS = {"b": "p", "d": "t", "g": "k", "w": "f", "z": "S"}
_SOFT_E = re.compile(r"(?<=[aeiou])ie|^ie")


def spelling_key(first_name: str) -> str:
    """Make a key that spellings of one name share: Wiktoria and Victoria, Ana and Anna."""
    return _DOUBLED.sub(
        "", _as_polish(_HARD_C.sub("k", _UMLAUT.sub("", first_name))).replace("sh", "S")
    )


def sound_keys(surname: str) -> frozenset[str]:
    """Make a key for each way to read a surname. Kowalski and Kovalsky share one."""
    return frozenset(map(_as_heard, {read(surname) for read in _READINGS}))


def _as_heard(word: str) -> str:
    word = _NASAL.sub(lambda found: "a" if found[0][0] == "o" else "", word)
    word = _VOICED.sub(lambda found: _VOICELESS[found[0]], _DOUBLED.sub("", word))
    return _SOFT_E.sub("e", word)
