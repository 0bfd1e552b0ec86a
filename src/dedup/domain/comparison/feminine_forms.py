"""The forms that a surname takes for a woman. Every function takes one folded word."""

import re

# Kowalska, Kovalskaya, Ivanova, Pushkina and Konieczna, and how each man's form ends.
_FEMININE = re.compile(r"(?<=[scz]k)a(?:[yij]a)?$|(?<=..[oe][vw])a$|(?<=....in)a$|(?<=..[nlthr])y$")
_CZECH = re.compile(r"(...+)o[vw]a")
_LITHUANIAN = re.compile(r"(...+?)(?:uviene|iene|aite|yte|iute|ute)")
_LITHUANIAN_ENDINGS = ("as", "is", "ys", "us", "ius", "a", "e")


def shared_form(word: str) -> str:
    """Give the form in which a man's and a woman's surname meet: Kowalska gives 'kowalski'."""
    found = _FEMININE.search(word)
    if found is None:
        return word
    stem = word[: found.start()]
    # Biały and Biała meet in the woman's form, since most names in -a have no other.
    return stem + ("i" if stem[-1] == "k" else "a" if found[0] == "y" else "")


def mens_forms(word: str) -> frozenset[str]:
    """List what a Czech, Slovak or Lithuanian woman's surname may have been made from.

    The ending hides the man's: Svobodová is from Svoboda, Hájková from Hájek, and Kazlauskienė
    from Kazlauskas.
    """
    if found := _CZECH.fullmatch(word):
        stem = found[1]
        return frozenset({stem, stem + "a", stem + "o", stem + "e", f"{stem[:-1]}e{stem[-1]}"})
    if found := _LITHUANIAN.fullmatch(word):
        return frozenset(found[1] + ending for ending in _LITHUANIAN_ENDINGS)
    return frozenset()
