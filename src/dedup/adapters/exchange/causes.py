"""Why an order in the source cannot be read. Each cause names the column, and quotes no person."""

import re

from dedup.domain.phrases import Phrase, phrase

_CODE = re.compile(r"[\w -]{1,24}")


def repeated_order(column: str) -> Phrase:
    return phrase(
        "source_repeated_order", "{column} holds this id twice. Keep one row.", column=column
    )


def repeated_id(column: str) -> Phrase:
    return phrase(
        "source_repeated_id",
        "{column} is empty or repeats within the order. Give each row its own id.",
        column=column,
    )


def other_spelling(column: str) -> Phrase:
    return phrase(
        "source_other_spelling",
        "{column} holds this order's id in another case or with spaces. "
        "Write it as the order does.",
        column=column,
    )


def unknown_status(column: str, written: str | None, source: str) -> Phrase:
    """Show the status only if it looks like a code: a wrong mapping may point at anything."""
    return phrase(
        "source_unknown_status",
        "{column} holds an unknown status{shown}. Add it to {source}.statuses, or correct the row.",
        column=column,
        shown=f" ({written})" if _CODE.fullmatch(written or "") else "",
        source=source,
    )


def unknown_role(column: str, source: str) -> Phrase:
    return phrase(
        "source_unknown_role",
        "{column} holds an unknown role. "
        "Add it to {source}.roles; `dedup doctor` lists such values.",
        column=column,
        source=source,
    )


def birth_date_without_zone(column: str, source: str) -> Phrase:
    return phrase(
        "source_birth_date_without_zone",
        "{column} holds a late hour, which may be midnight of the next day where it was entered. "
        "Set {source}.time_zone to that place's zone.",
        column=column,
        source=source,
    )


def unreadable_amount(column: str) -> Phrase:
    return phrase(
        "source_unreadable_amount",
        "{column} is not a readable amount. Correct it in the source.",
        column=column,
    )


def unreadable_time(column: str) -> Phrase:
    return phrase(
        "source_unreadable_time",
        "{column} is not a readable date and time. Correct it in the source.",
        column=column,
    )


def not_utf8(column: str) -> Phrase:
    return phrase(
        "source_not_utf8",
        "{column} holds bytes that are not UTF-8, perhaps text in Windows-1250. "
        "Convert it to UTF-8 in the source.",
        column=column,
    )
