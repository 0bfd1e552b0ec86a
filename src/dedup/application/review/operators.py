"""Checks the text that operators put on record."""

from dedup.application.intake.screening import LONGEST_FIELD, LONGEST_ID, is_id
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.kept_decisions import ERASURE
from dedup.domain.normalisation.folding import squeeze
from dedup.domain.phrases import phrase


def require_operator(operator: str) -> None:
    if is_id(operator) and squeeze(operator) == ERASURE:
        raise BadInput(
            phrase(
                "reserved_operator",
                "The name “erasure” marks the decisions that an erasure keeps. Give your own name.",
            )
        )
    if not (is_id(operator) and operator.strip()):
        raise BadInput(
            phrase(
                "bad_operator",
                "Name the operator, in plain text of at most {limit} characters.",
                limit=LONGEST_ID,
            )
        )


def require_note(note: str) -> None:
    # Each character by itself, since a note may be longer than an id.
    if len(note) > LONGEST_FIELD or not all(map(is_id, note)):
        raise BadInput(
            phrase(
                "bad_note",
                "A note is plain text of at most {limit} characters. Correct it.",
                limit=LONGEST_FIELD,
            )
        )
