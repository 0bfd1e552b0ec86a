"""Names the columns of order data in which redaction may miss a person."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from dedup.application.intake.redaction import WITHHELD, without_its_people
from dedup.domain.model.orders import IncomingOrder, Order
from dedup.domain.phrases import Phrase, phrase
from dedup.domain.privacy.columns import is_about_someone

SAMPLE_ORDERS = 2_000
# The name of a hotel or a trip is shorter; a sentence seldom is.
_WORDS_OF_A_SENTENCE = 8


def free_text_columns(orders: Iterable[IncomingOrder]) -> list[str]:
    """Find, in the first orders, the columns that hold sentences or mention people."""
    found = set[str]()
    for order in islice(orders, SAMPLE_ORDERS):
        if isinstance(order, Order) and (order.details or order.items):
            redacted = without_its_people(order)
            for details in (redacted.details, *(item.details for item in redacted.items)):
                found.update(name for name, value in details.items() if _is_free(name, value))
    return sorted(found)


def warning_about(columns: Iterable[str]) -> Phrase:
    """Say what such columns can hide, and what to do about it."""
    return phrase(
        "free_text_columns",
        "These columns of order data hold free text, or mention people: {columns}. Names, e-mails "
        "and phones are withheld where they are recognised, but a misspelt name or a remark about "
        "someone reaches analytics. Leave the columns out unless you need them.",
        columns=", ".join(columns),
    )


def _is_free(column: str, value: object) -> bool:
    return any(
        WITHHELD in text
        or len(text.split(maxsplit=_WORDS_OF_A_SENTENCE)) >= _WORDS_OF_A_SENTENCE
        or (is_about_someone(column) and not text.isdecimal())
        for text in _texts_in(value)
    )


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(inner)
