"""Slips of the hand: one letter lost, added, wrong, or swapped with the next."""

from rapidfuzz.distance import OSA, Indel, Prefix

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PLACE = {key: (row, at) for row, keys in enumerate(_ROWS) for at, key in enumerate(keys)}
# One letter is too much of a shorter word: Lis and Lin, Ewa and Iwa.
_SHORTEST = 4
_MOST_LOST = 3
# Leaves only the letters that Polish never writes with an accent.
_NEVER_ACCENTED = str.maketrans("", "", "acelnosz")


def one_typo_apart(a: str, b: str) -> bool:
    """Say whether one slip turns one word into the other."""
    if max(len(a), len(b)) < _SHORTEST or OSA.distance(a, b, score_cutoff=1) != 1:
        return False
    # Numbers tell things apart on purpose.
    return a.isalpha() or b.isalpha()


def letters_lost(shorter: str, longer: str) -> bool:
    """Say whether dropping a few accented letters could give this: Żółtowska gives 'towska'."""
    lost = len(longer) - len(shorter)
    if not 0 < lost <= _MOST_LOST or Indel.distance(shorter, longer) != lost:
        return False
    return shorter.translate(_NEVER_ACCENTED) == longer.translate(_NEVER_ACCENTED)


def looks_mechanical(a: str, b: str) -> bool:
    """Say whether fingers would make this one slip. Milena and Milana are more likely two."""
    at = Prefix.similarity(a, b)
    if len(a) != len(b):
        longer = max(a, b, key=len)
        # An ending makes another name: Kornel and Kornela.
        return 0 < at < len(longer) - 1 or (at > 0 and longer[at] == longer[at - 1])
    if a[at + 1 :] != b[at + 1 :]:
        return True
    (row_a, key_a), (row_b, key_b) = _PLACE.get(a[at], (9, 0)), _PLACE.get(b[at], (-9, 0))
    return at > 0 and abs(row_a - row_b) + abs(key_a - key_b) == 1
