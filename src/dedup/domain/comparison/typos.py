"""Slips of the hand: one letter lost, added, wrong, or swapped with the next."""

from rapidfuzz.distance import OSA, Prefix

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PLACE = {key: (row, at) for row, keys in enumerate(_ROWS) for at, key in enumerate(keys)}
# One letter is too much of a shorter word: Lis and Lin, Ewa and Iwa.
_SHORTEST = 4


def one_typo_apart(a: str, b: str) -> bool:
    if max(len(a), len(b)) < _SHORTEST or OSA.distance(a, b, score_cutoff=1) != 1:
        return False
    # Numbers tell things apart on purpose.
    return a.isalpha() or b.isalpha()


def looks_mechanical(a: str, b: str) -> bool:
    """For words one slip apart: would fingers do this? Milena and Milana are more likely two."""
    at = Prefix.similarity(a, b)
    if len(a) != len(b):
        longer = max(a, b, key=len)
        # An ending makes another name: Kornel and Kornela.
        return 0 < at < len(longer) - 1 or (at > 0 and longer[at] == longer[at - 1])
    if a[at + 1 :] != b[at + 1 :]:
        return True
    (row_a, key_a), (row_b, key_b) = _PLACE.get(a[at], (9, 0)), _PLACE.get(b[at], (-9, 0))
    return at > 0 and abs(row_a - row_b) + abs(key_a - key_b) == 1
