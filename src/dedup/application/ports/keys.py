"""The parts of the store that are looked up by match key. It keeps a key only as its hash."""

from collections.abc import Collection, Iterable, Mapping
from typing import Final, Protocol, TypeAlias

from xxhash import xxh3_64_intdigest

from dedup.domain.model.links import Identity

# A key's hash, and the text of an identity that holds it.
KeyRow: TypeAlias = tuple[int, str]
HASHES: Final = range(2**63)


def key_hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode()) >> 1


def key_rows(keys_of: Mapping[Identity, Iterable[str]]) -> list[KeyRow]:
    """Return the rows for some identities' keys, in the order of the index."""
    return sorted([(key_hash(key), who.text) for who, keys in keys_of.items() for key in keys])


class KeyIndex(Protocol):
    """Which identities hold each match key."""

    def holders(self, keys: Collection[str], limit: int) -> dict[str, list[Identity]]:
        """Return up to `limit` holders of each key. Keys that nobody holds are left out."""

    def rows_in(self, hashes: range) -> list[KeyRow]: ...

    def add_many(self, rows: Iterable[KeyRow]) -> None: ...

    def remove_many(self, rows: Collection[KeyRow]) -> None: ...


class WatchedKeys(Protocol):
    """For each order with incomplete people, the match keys that their attachment depends on."""

    def orders_watching(self, keys: Collection[str]) -> set[str]: ...

    def replace(self, keys_of: Mapping[str, Collection[str]]) -> None:
        """Give each of these orders exactly these keys."""

    def clear(self) -> None: ...
