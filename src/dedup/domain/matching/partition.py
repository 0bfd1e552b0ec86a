"""Disjoint sets, for the places that work out what is connected to what."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Partition(Generic[T]):
    """Every item is alone until it is joined."""

    def __init__(self) -> None:
        self._parent: dict[T, T] = {}

    def root(self, item: T) -> T:
        """Return the item that stands for this one's set."""
        root, parent = item, self._parent
        while root in parent:
            root = parent[root]
        while item != root:
            parent[item], item = root, parent[item]
        return root

    def join(self, item: T, others: Iterable[T]) -> None:
        """Put the others into the item's set."""
        root = self.root(item)
        for other in others:
            if (other_root := self.root(other)) != root:
                self._parent[other_root] = root
