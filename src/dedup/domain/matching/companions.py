"""Who travels with whom. Two records that travel with the same person support each other."""

from collections.abc import Sequence
from zlib import crc32

from dedup.domain.model.links import Identity
from dedup.domain.model.orders import PASSENGER, Person

# On a coach or a charter, fellow passengers are strangers and the guide travels with everyone.
_LARGEST_PARTY = 8


def companion_hash(identity: Identity) -> int:
    """Stays the same through a marriage and most misspellings."""
    return crc32((identity.birth_date + identity.first_name[:2]).encode())


def party_of(people: Sequence[tuple[Person, Identity]]) -> tuple[int, ...]:
    """The marks of an order's people."""
    if not 1 < len(people) <= _LARGEST_PARTY:
        return ()
    families = [identity.last_name[:4] for one, identity in people if one.role == PASSENGER]
    # An orderer of another name may be an agent, who books for hundreds.
    return tuple(
        sorted(
            {
                companion_hash(identity)
                for _, identity in people
                if identity.last_name[:4] in families
            }
        )
    )
