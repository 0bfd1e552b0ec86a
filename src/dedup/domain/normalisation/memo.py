"""Works each distinct value out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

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


class lazy(Generic[V]):
    """`functools.cached_property`, without the lock that makes it slow in Python 3.11."""

    def __init__(self, work_out: Callable[[Any], V]) -> None:
        self._work_out, self._name = work_out, work_out.__name__

    def __get__(self, instance: object, owner: object) -> V:
        value = instance.__dict__[self._name] = self._work_out(instance)
        return value
