"""Two records field by field, with the letters that differ marked."""

from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from dedup.application.privacy.dossiers import Booking
from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.explanations import Evidence, Explanation
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.folding import squeeze

_KEY_FIELDS = ("first_name", "last_name", "gender", "birth_date")


class Piece(NamedTuple):
    text: str
    differs: bool


class FieldRow(NamedTuple):
    field: str
    level: Level
    how: str
    left: list[Piece]
    right: list[Piece]


def rows_of(explanation: Explanation, left: Booking, right: Booking) -> list[FieldRow]:
    return [
        _row(evidence, left.person, right.person)
        for evidence in explanation.evidence
        if evidence.left or evidence.right or evidence.level is not Level.MISSING
    ]


def marked(left: str, right: str) -> tuple[list[Piece], list[Piece]]:
    """Case and diacritics are no difference."""
    ours, theirs = ([squeeze(letter) or letter for letter in text] for text in (left, right))
    same_left, same_right = set[int](), set[int]()
    for a, b, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        same_left.update(range(a, a + size))
        same_right.update(range(b, b + size))
    return _pieces(left, same_left), _pieces(right, same_right)


def postal_address(person: Person) -> str:
    town = " ".join(filter(None, (person.postal_code, person.city)))
    return ", ".join(filter(None, (person.street, town)))


def _row(evidence: Evidence, a: Person, b: Person) -> FieldRow:
    field, level, left, right = evidence.field, evidence.level, evidence.left, evidence.right
    if field == "address":
        left, right = _readable(left, a), _readable(right, b)
    if level is Level.NEAR and field == "birth_date" and len(left) == len(right):
        # Digits stand in fixed places, so a shifted run of them is no likeness.
        same = {at for at in range(len(left)) if left[at] == right[at]}
        sides = _pieces(left, same), _pieces(right, same)
    elif level is Level.NEAR and field != "gender":
        sides = marked(left, right)
    else:
        # People have several contacts, so other ones are no sign of another person.
        differs = level is not Level.SAME and field in _KEY_FIELDS
        sides = [Piece(left, differs)], [Piece(right, differs)]
    return FieldRow(field, level, evidence.how, *sides)


def _readable(compared: str, person: Person) -> str:
    """As written, unless what was compared came from the person's other orders."""
    # One address is compared in two forms: with its postal code, and with its town.
    forms = [form for form in compared.split("; ") if form]
    if person.street and len(forms) <= 2:
        return postal_address(person)
    return "; ".join([form for form in forms if not form[-1].isdigit()] or forms).title()


def _pieces(text: str, same: set[int]) -> list[Piece]:
    runs = groupby(enumerate(text), lambda letter: letter[0] not in same)
    return [Piece("".join(letter for _, letter in run), differs) for differs, run in runs]
