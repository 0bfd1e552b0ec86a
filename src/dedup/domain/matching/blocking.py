"""Narrow keys that bring together the people worth comparing.

| key                        | finds                                                |
| birth date and either name | an error in the other name; swapped names; a marriage |
| both names                 | an error in the birth date                           |
| a contact                  | two errors at once                                   |
| the eldest companion       | two errors at once; a wrong date on a common name    |
| an identifier              | anything                                             |
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import combinations
from typing import Final

from rapidfuzz import fuzz, process

from dedup.domain.comparison.comparer import Comparer
from dedup.domain.comparison.phonetics import spelling_key
from dedup.domain.matching.companions import mark_of
from dedup.domain.matching.contact_keys import contact_keys
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.identifiers import NAMING
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.normalisation.memo import Memo

# A key with more holders is crowded, and not all of them are compared.
MOST_CANDIDATES: Final = 50
# A contact or an identifier seen with more birth dates is an agency's; a name is a common one.
MOST_BIRTH_DATES: Final = 10
# No household has this many spellings of its people, even if they are all on one default date.
MOST_HOLDERS: Final = 200
# Where more surnames share a birth date and a first name, two of them doing so is mere chance.
MOST_SURNAMES: Final = 3

_BORN = "d:"
_NAMED = "n:"
_ACCOMPANIED = "w:"
_CROWDED = "crowded "
_ALIKE_SURNAMES = 70
_BEGINNING = 4


class MatchKeys:
    def __init__(self, comparer: Comparer) -> None:
        self._comparer = comparer
        self._of_first_name = Memo(self._first_name_keys)
        self._of_last_name = Memo(self._last_name_keys, 300_000)

    def of(self, identity: Identity, links: Iterable[OrderLink]) -> set[str]:
        """Return all the keys of the links that have this identity."""
        first_name, last_name, gender, born = identity
        beginnings, names, known = self._of_first_name[first_name, gender]
        more_beginnings, surname = self._of_last_name[last_name]
        keys = set(map((_BORN + born).__add__, beginnings + more_beginnings))
        for name in names:
            keys.add(name + surname)
        initials = first_name[:2]
        if not known and self._comparer.looks_swapped(identity):
            keys |= self.of_name(identity._replace(first_name=last_name, last_name=first_name))
            initials = last_name[:2]
        own = mark_of(identity)
        for link in links:
            snapshot = link.snapshot
            if snapshot.contacts:
                keys |= contact_keys(snapshot.contacts)
            keys.update(snapshot.identifier_keys)
            # One companion an order keeps the index small, and the eldest is the likeliest again.
            for mark in snapshot.party:
                if mark != own:
                    keys.add(f"{_ACCOMPANIED}{mark}{initials}")
                    break
        return keys

    def of_each(self, links: Iterable[OrderLink]) -> dict[Identity, set[str]]:
        """Return the keys that these links give each of their identities."""
        return {identity: self.of(identity, own) for identity, own in by_identity(links).items()}

    def of_name(self, identity: Identity) -> set[str]:
        """Return only the keys that both names make."""
        names = self._of_first_name[identity.first_name, identity.gender][1]
        return {name + self._of_last_name[identity.last_name][1] for name in names}

    def _first_name_keys(
        self, name: tuple[str, str]
    ) -> tuple[tuple[str, ...], tuple[str, ...], bool]:
        reading = self._comparer.first_names.read(*name)[0]
        # As written too, since it may be a surname in the wrong field.
        beginnings = {word[:_BEGINNING] for word in (*reading.names, spelling_key(reading.word))}
        return (
            tuple(beginnings),
            tuple(f"{_NAMED}{formal}|" for formal in reading.names),
            reading.known,
        )

    def _last_name_keys(self, name: str) -> tuple[tuple[str, ...], str]:
        parts = self._comparer.surnames.parts[name]
        words = {*parts, name.replace(" ", "")} if len(parts) > 1 else parts
        return tuple({spelling_key(word)[:_BEGINNING] for word in words}), " ".join(parts)


class Blocks:
    """Some links by identity, and the identities under each key that several of them hold."""

    def __init__(self, links: Iterable[OrderLink], keys: Mapping[Identity, Set[str]]) -> None:
        """`keys` may leave out an identity that can match no other."""
        self.links_of = by_identity(links)
        self.shared: dict[str, list[Identity]] = {}
        first: dict[str, Identity] = {}
        for identity in self.links_of:
            for key in keys.get(identity, ()):
                earlier = first.setdefault(key, identity)
                if earlier is not identity:
                    self.shared.setdefault(key, [earlier]).append(identity)


def is_overused(holders: Collection[Identity]) -> bool:
    """Say whether a key is too widely held to find candidates or to support a match."""
    return len(holders) >= MOST_HOLDERS or (
        len(holders) > MOST_BIRTH_DATES
        and len({identity.birth_date for identity in holders}) > MOST_BIRTH_DATES
    )


def overuse_of(key: str, holders: Collection[Identity]) -> tuple[str, ...]:
    """Return what belongs among the overused keys: the key, a mark that it is crowded, or both."""
    crowded = (_CROWDED + key,) if len(holders) > MOST_CANDIDATES else ()
    if not key.startswith(_BORN):
        return (key,) if is_overused(holders) else crowded
    # By their beginnings, so that one person's misspellings count once.
    by_chance = len(holders) > MOST_SURNAMES and (
        len({identity.last_name[:2] for identity in holders}) > MOST_SURNAMES
    )
    return (key, *crowded) if by_chance else crowded


def finds_candidates(key: str, overused_keys: Collection[str]) -> bool:
    """Say whether a key's holders are compared. Those of a birth date always are."""
    return key not in overused_keys or key.startswith(_BORN)


def is_crowded(key: str, overused_keys: Set[str]) -> bool:
    return _CROWDED + key in overused_keys


def goes_by_surname(key: str, overused_keys: Set[str]) -> bool:
    """Say whether a key's holders are a crowd of strangers, as on a form's default birth date.

    Only those with like surnames are compared, so a newcomer changes nobody else's candidates.
    """
    return key in overused_keys and is_crowded(key, overused_keys)


def with_like_surnames(identity: Identity, holders: Sequence[Identity]) -> list[Identity]:
    surnames = [holder.last_name for holder in holders]
    found = process.extract(
        identity.last_name, surnames, scorer=fuzz.ratio, score_cutoff=_ALIKE_SURNAMES, limit=None
    )
    return [holders[at] for *_, at in found]


def count_crowded(overused_keys: Iterable[str]) -> int:
    return sum(key.startswith(_CROWDED) for key in overused_keys)


def worth_comparing(a: Identity, b: Identity) -> bool:
    """Sieve out, cheaply, the members of a household who share only its contacts."""
    x, y = a.birth_date, b.birth_date
    return x.startswith(y[:4]) or x.endswith(y[5:]) or a.first_name[:2] == b.first_name[:2]


def is_of_key_fields(key: str) -> bool:
    """Say whether a key is made of names and birth date alone, so that strangers share it."""
    return key.startswith((_BORN, _NAMED))


def is_sieved(key: str) -> bool:
    """Say whether a key's holders must also be `worth_comparing`."""
    return not key.startswith((_BORN, _NAMED, *NAMING))


def pairs_in(
    key: str, holders: list[Identity], overused_keys: Set[str]
) -> list[tuple[Identity, Identity]]:
    """List the pairs to compare among the holders of a key, the lesser first."""
    pairs: Iterable[tuple[Identity, Identity]]
    if goes_by_surname(key, overused_keys):
        pairs = ((a, b) for a in holders for b in with_like_surnames(a, holders) if a < b)
    elif len(holders) > MOST_CANDIDATES:
        pairs = _closest(sorted(holders))
    else:
        pairs = combinations(holders, 2)
    anyway = not is_sieved(key)
    return [(a, b) if a < b else (b, a) for a, b in pairs if anyway or worth_comparing(a, b)]


def _closest(holders: Sequence[Identity]) -> Iterator[tuple[Identity, Identity]]:
    """Pair each holder with its most similar. RapidFuzz breaks ties by position."""
    texts = [" ".join(identity) for identity in holders]
    for at, text in enumerate(texts):
        for *_, other in process.extract(text, texts, scorer=fuzz.ratio, limit=MOST_CANDIDATES + 1):
            if other != at:
                yield holders[at], holders[other]
