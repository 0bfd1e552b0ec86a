"""Explains why two links are, or are not, one customer. Nothing is stored."""

import attrs

from dedup.application.queries.by_id import require_links
from dedup.application.reader import Reader
from dedup.application.stages.neighbourhood import neighbourhood_of
from dedup.domain.matching.explanations import Explanation, explain
from dedup.domain.model.orders import LinkKey


def why(reader: Reader, a: LinkKey, b: LinkKey) -> Explanation:
    with reader.reading() as uow:
        require_links(uow, [a, b])
        near = neighbourhood_of(uow, reader.matcher, [a, b])
    groups = near.group(reader.matcher).groups
    found = explain((a, b), groups, near.docket, reader.matcher, near.overused_keys)
    # They differ from a fresh grouping only while a rebuild is due.
    stored = {link.customer_id for link in near.links if link.key in (a, b)}
    return attrs.evolve(found, same_customer=len(stored) == 1)
