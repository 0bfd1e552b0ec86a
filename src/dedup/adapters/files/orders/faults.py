"""Says where in a file the cell is that makes an order a dead letter."""

from dedup.domain.phrases import Phrase, phrase


def fault_at(row: int, column: str, cause: str) -> Phrase:
    # As text, so that no language groups the row's digits.
    return phrase(
        "fault_in_cell", "row {row}, {column}: {cause}", row=str(row), column=column, cause=cause
    )


def fault_in(file: str, cause: str) -> Phrase:
    return phrase("fault_in_file", "{file}: {cause}", file=file, cause=cause)
