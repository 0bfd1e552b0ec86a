"""Keeps a report that was slow to compute, so that each visit does not read all of analytics."""

import time
from collections.abc import Callable
from threading import Lock

from dedup.application.ports.reporting import ReturningReport

_SLOW_SECONDS = 1
_KEPT_SECONDS = 600


class RecentReport:
    def __init__(
        self, compute: Callable[[], ReturningReport], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._compute, self._clock, self._lock = compute, clock, Lock()
        self._kept: tuple[float, ReturningReport] | None = None

    def __call__(self) -> ReturningReport:
        with self._lock:
            started = self._clock()
            if self._kept and started - self._kept[0] < _KEPT_SECONDS:
                return self._kept[1]
            report = self._compute()
            self._kept = (started, report) if self._clock() - started > _SLOW_SECONDS else None
            return report
