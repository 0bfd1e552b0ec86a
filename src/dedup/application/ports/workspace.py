"""Where a large job is done: other processes to work in, and a disk to spill to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol, TypeAlias, TypeVar

T = TypeVar("T")


class Spool(Protocol):
    """Bytes under keys, out of memory. Nobody else can read them, and none outlives the process."""

    def put(self, items: Iterable[tuple[int | bytes, bytes]]) -> None: ...

    def get(self, key: int) -> list[bytes]:
        """Return all that was put under a key, in that order."""

    def in_order(self) -> Iterator[bytes]:
        """Yield everything, by key."""

    def close(self) -> None:
        """Give the disk space back before the job ends."""


class Workspace(Protocol):
    def spool(self) -> Spool: ...

    def would_share(self, tasks: int) -> bool:
        """Say whether this many tasks would go to other processes."""

    def run(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Yield the tasks' results in order, taking only a few tasks ahead.

        Tasks and results may be pickled. `tasks` is read in the caller's thread.
        """


OpenWorkspace: TypeAlias = Callable[[], AbstractContextManager[Workspace]]
