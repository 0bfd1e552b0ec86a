"""What some changes to links do to the match keys that their identities hold."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import MatchKeys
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
    before = match_keys.of_each(changes.outdated())
    after = match_keys.of_each(changes.arrived)
    touched = before.keys() | after.keys()
    kept = match_keys.of_each(link for link in staying if link.snapshot.identity in touched)
    for identity, keys in kept.items():
        before[identity] = keys.union(before.get(identity, _NO_KEYS))
        after[identity] = keys.union(after.get(identity, _NO_KEYS))
    return KeyChanges(before, after)


def _difference(
    these: Mapping[Identity, Set[str]], those: Mapping[Identity, Set[str]]
) -> Iterator[tuple[Identity, Set[str]]]:
    for identity, keys in these.items():
        if only_here := keys - those[identity] if identity in those else keys:
            yield identity, only_here
