"""The part of the store that says which attachments a change could affect."""

from collections.abc import Collection, Mapping
from typing import Protocol


class WatchedKeys(Protocol):
    """For each order with incomplete people, the match keys that their attachment depends on."""

    def orders_watching(self, keys: Collection[str]) -> set[str]: ...

    def replace(self, keys_of: Mapping[str, Collection[str]]) -> None:
        """Give each of these orders exactly these keys."""

    def clear(self) -> None: ...
