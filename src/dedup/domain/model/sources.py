"""The systems that orders come from. Order `17` of the source `old` is `old:17` everywhere."""

import re
from collections.abc import Container
from typing import Final

from dedup.domain.errors import BadInput
from dedup.domain.phrases import phrase

# The name of the source that has none. Its orders keep their bare ids, which may hold colons.
UNNAMED: Final = ""

_NAME = re.compile(r"\w[\w-]{0,39}")


def is_source_name(text: object) -> bool:
    return isinstance(text, str) and _NAME.fullmatch(text) is not None


def source_named(name: str | None) -> str:
    """Check a name that a caller gave. None means the unnamed source."""
    if name is not None and not is_source_name(name):
        raise BadInput(
            phrase(
                "bad_source_name",
                "A source's name is 1 to 40 letters, digits, hyphens or underscores, "
                "such as old-shop.",
            )
        )
    return name or UNNAMED


def id_prefix(source: str) -> str:
    """Return what the ids of a source's orders begin with."""
    return f"{source}:" if source else ""


def source_of(order_id: str, known: Container[str]) -> str:
    """Say which of the known sources an order belongs to."""
    name, colon, _ = order_id.partition(":")
    return name if colon and name in known else UNNAMED
