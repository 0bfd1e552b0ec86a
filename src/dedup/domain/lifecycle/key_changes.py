"""What some changes to links do to the match keys that their identities hold."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import MatchKeys
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.links import Identity, OrderLink

_NO_KEYS: Set[str] = frozenset()


class KeyChanges(NamedTuple):
    """The keys of each identity that gains or loses a link."""

    before: Mapping[Identity, Set[str]]
    after: Mapping[Identity, Set[str]]

    def gained(self) -> Iterator[tuple[Identity, Set[str]]]:
        return _difference(self.after, self.before)

    def lost(self) -> Iterator[tuple[Identity, Set[str]]]:
        return _difference(self.before, self.after)


def key_changes(
    changes: LinkChanges, staying: Iterable[OrderLink], match_keys: MatchKeys
) -> KeyChanges:
    """`staying` must include the unchanged links of every identity that the changes touch."""
    before = keys_of(changes.outdated(), match_keys)
    after = keys_of(changes.arrived, match_keys)
    touched = before.keys() | after.keys()
    kept = keys_of((link for link in staying if link.snapshot.identity in touched), match_keys)
    for identity, keys in kept.items():
        before[identity] = keys.union(before.get(identity, _NO_KEYS))
        after[identity] = keys.union(after.get(identity, _NO_KEYS))
    return KeyChanges(before, after)


def keys_of(links: Iterable[OrderLink], match_keys: MatchKeys) -> dict[Identity, set[str]]:
    """Return the keys that these links give each of their identities."""
    return {who: match_keys.of(who, own) for who, own in by_identity(links).items()}


def _difference(
    these: Mapping[Identity, Set[str]], those: Mapping[Identity, Set[str]]
) -> Iterator[tuple[Identity, Set[str]]]:
    for identity, keys in these.items():
        if only_here := keys - those[identity] if identity in those else keys:
            yield identity, only_here
