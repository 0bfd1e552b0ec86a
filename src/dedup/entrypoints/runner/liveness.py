"""What `/healthz` answers. It is worked out in memory, so no database can delay it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic

# A first load or a rebuild is one transaction, which is given this long.
_LONG_WORK_SECONDS = 1800


class Liveness:
    def __init__(self, watched_jobs: Iterable[str], patience_seconds: float) -> None:
        self._advanced_at = dict.fromkeys(watched_jobs, monotonic())
        self._patience_seconds = patience_seconds
        # When each piece of long work that is under way last showed progress.
        self._long_work: dict[object, float] = {}

    def healthy(self) -> bool:
        now = monotonic()
        if any(now - at <= _LONG_WORK_SECONDS for at in list(self._long_work.values())):
            return True
        return now - min(self._advanced_at.values()) <= self._patience_seconds

    def advanced(self, job: str) -> None:
        if job in self._advanced_at:
            self._advanced_at[job] = monotonic()

    @contextmanager
    def excusing(self) -> Iterator[Callable[..., None]]:
        """Give a function to call at each step of long work. For a while after each, all is well.

        A first load or a rebuild holds the store's one lock, so every job waits for it.
        """
        work = object()

        def goes_on(*_: object) -> None:
            self._long_work[work] = monotonic()

        try:
            yield goes_on
            if work in self._long_work:
                self._advanced_at = dict.fromkeys(self._advanced_at, monotonic())
        finally:
            self._long_work.pop(work, None)
