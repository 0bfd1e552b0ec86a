"""What the library's calls have in common."""

from typing import Final, TypeAlias

# One person on one order: `(order id, order person id)`.
Link: TypeAlias = tuple[str, str]

NO_LIMIT: Final = 2**31 - 1
# The operator on record when a caller names none.
LIBRARY: Final = "library"
