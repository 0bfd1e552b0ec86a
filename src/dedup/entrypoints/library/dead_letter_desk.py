"""`Deduplicator.dead_letters`: the orders that failed for good."""

from collections.abc import Collection, Sequence

import attrs

from dedup.application.maintenance.dead_letters import DeadLetter, DeadLetters
from dedup.entrypoints.library.arguments import NO_LIMIT


@attrs.frozen
class DeadLetterDesk:
    _letters: DeadLetters

    def list(self, offset: int = 0, limit: int = NO_LIMIT) -> list[DeadLetter]:
        return self._letters.list("dead", offset, limit)

    def retrying(self, offset: int = 0, limit: int = NO_LIMIT) -> Sequence[DeadLetter]:
        """List the failed orders that wait for a runner to try them again."""
        return self._letters.list("waiting", offset, limit)

    def discarded(self, offset: int = 0, limit: int = NO_LIMIT) -> Sequence[DeadLetter]:
        """List the versions that were given up, and that no later version has replaced."""
        return self._letters.list("discarded", offset, limit)

    def retry(self, ids: Collection[int] | None = None) -> int:
        """Queue them again, or all of them. One from the source is read anew by the runner.

        One that has `advice` stays as it is, and is not counted. An id may also be that of an
        order that was discarded at the analytics step.
        """
        return self._letters.retry(ids)

    def discard(self, ids: Collection[int]) -> int:
        return self._letters.discard(ids)
