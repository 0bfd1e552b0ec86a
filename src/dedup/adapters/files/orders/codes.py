"""Reads a file's statuses, roles and genders: by the user's codes, or else by the usual words."""

from dedup.adapters.files import cells
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.words import meaning
from dedup.domain.codes import folded, meanings
from dedup.domain.normalisation.normaliser import read_gender


class FileCodes:
    """Each method takes a filled cell, and returns None for a word that it does not know."""

    def __init__(self, options: FileOptions) -> None:
        self._statuses, self._roles = meanings(options.statuses), meanings(options.roles)
        self._genders = meanings(options.genders)

    def status(self, word: str) -> str | None:
        return self._statuses.get(_code(word)) or meaning("statuses", word)

    def role(self, word: str) -> str | None:
        return self._roles.get(_code(word)) or meaning("roles", word)

    def gender(self, word: str) -> str | None:
        """A word that means what it usually does stays as it is written."""
        usual = read_gender(word)
        gender = self._genders.get(_code(word), usual)[:1].upper()
        return (word if gender == usual else gender) if gender else None


def says_cancelled(cell: str) -> bool | None:
    """Read a column that holds a yes or a date where the order is cancelled."""
    word = cells.filled(cell) or ""
    if answer := meaning("answers", _code(word)):
        return answer == "yes"
    if not cells.keyword(word):
        return False
    if status := meaning("statuses", word):
        return status == "cancelled"
    return sum(map(str.isdigit, word)) >= 4 or None


def _code(word: str) -> str:
    """A table with empty cells is often exported with 2.0 for 2."""
    return folded(word).removesuffix(".0")
