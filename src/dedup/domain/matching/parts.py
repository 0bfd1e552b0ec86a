"""Says which holders of a key must be grouped together.

Joining them, key after key, gives the parts from which no match leads further. Each part can then
be grouped by itself, with the same result as grouping everything at once.
"""

from collections.abc import Callable, Iterator, Set

from dedup.domain.comparison.comparer import Comparer
from dedup.domain.matching.blocking import goes_by_surname, is_crowded, is_of_key_fields, pairs_in
from dedup.domain.matching.evidence import are_connected
from dedup.domain.matching.near_misses import Prospect, prospect_of
from dedup.domain.matching.spellings import Outline
from dedup.domain.model.identifiers import NAMING
from dedup.domain.model.links import Identity


def edges_under(
    key: str,
    holders: list[Identity],
    comparer: Comparer,
    outline_of: Callable[[Identity], Outline],
    overused_keys: Set[str],
) -> Iterator[tuple[Identity, Identity]]:
    """Yield the pairs that a key, which finds candidates, puts into one part.

    A pair too many only makes a part larger. So outlines are asked for only under a key of key
    fields, whose strangers would otherwise chain everyone together.
    """
    capped = is_crowded(key, overused_keys) and not goes_by_surname(key, overused_keys)
    if key.startswith(NAMING) or capped:
        yield from ((holders[0], other) for other in holders[1:])
        return
    for a, b in pairs_in(key, holders, overused_keys):
        fields = comparer.compare(a, b)
        prospect = prospect_of(fields)
        if prospect is Prospect.IF_CONNECTED and is_of_key_fields(key):
            outlines = outline_of(a), outline_of(b)
            if are_connected(*outlines, fields, overused_keys, by_chance=key in overused_keys):
                yield a, b
        elif prospect is not Prospect.NONE:
            yield a, b
