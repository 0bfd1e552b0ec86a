"""Works each distinct value out once."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """`memo[key]`. On a million people, `lru_cache` spends seconds on keeping its order."""

    def __init__(self, work_out: Callable[[K], V], most: int = 200_000) -> None:
        self._work_out, self._most = work_out, most

    def __missing__(self, key: K) -> V:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._work_out(key)
        return value
