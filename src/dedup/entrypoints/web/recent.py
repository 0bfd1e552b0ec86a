"""Keeps reports that were slow to compute, so that each visit does not read everything."""

import time
from collections.abc import Callable
from threading import Lock
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Depends, Request

from dedup.application.ports.reporting import ReturningReport

_SLOW_SECONDS = 1
_KEPT_SECONDS = 600
_MOST_KEPT = 8


T = TypeVar("T")


class Aged(NamedTuple, Generic[T]):
    report: T
    seconds: float


class Recent(Generic[T]):
    """One report is computed at a time. Those who wait for the same one share it."""

    def __init__(
        self, compute: Callable[..., T], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._compute, self._clock, self._lock = compute, clock, Lock()
        # By breakdown: when the reading began, and the report.
        self._kept: dict[str | None, tuple[float, T]] = {}
        self._refreshed = float("-inf")

    def get(self, by: str | None = None) -> Aged[T]:
        if kept := self._still_good(by):
            return kept
        with self._lock:
            return self._still_good(by) or self._computed(by)

    def refresh(self) -> None:
        """Stop giving out any report that was begun before now, even one still being computed."""
        self._refreshed = self._clock()

    def _still_good(self, by: str | None) -> Aged[T] | None:
        if (kept := self._kept.get(by)) and self._is_good(kept[0]):
            return Aged(kept[1], self._clock() - kept[0])
        return None

    def _is_good(self, started: float) -> bool:
        return started >= self._refreshed and self._clock() - started < _KEPT_SECONDS

    def _computed(self, by: str | None) -> Aged[T]:
        started = self._clock()
        report = self._compute(by=by)
        seconds = self._clock() - started
        good = [(key, kept) for key, kept in self._kept.items() if self._is_good(kept[0])]
        if seconds > _SLOW_SECONDS:
            good.append((by, (started, report)))
        self._kept = dict(good[-_MOST_KEPT:])
        return Aged(report, seconds)


def _of_app(request: Request) -> Recent[ReturningReport]:
    reports: Recent[ReturningReport] = request.app.state.reports
    return reports


Reports = Annotated[Recent[ReturningReport], Depends(_of_app)]
