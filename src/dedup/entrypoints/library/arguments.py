"""What the library's calls have in common."""

from typing import Final, TypeAlias

from dedup.application.ports.store import ALL

# One person on one order: `(order id, order person id)`.
Link: TypeAlias = tuple[str, str]

NO_LIMIT: Final = ALL
# The operator on record when a caller names none.
LIBRARY: Final = "library"
