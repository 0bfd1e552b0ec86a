"""Lists the possible duplicates: pairs of customers that the rules did not dare to merge."""

import attrs

from dedup.application.reader import Reader
from dedup.domain.matching.rules import RULES
from dedup.domain.model.customers import Customer
from dedup.domain.model.orders import LinkKey


@attrs.frozen
class Suggestion:
    """Two customers who may be one person. Decide with `same(a, b)` or `different(a, b)`."""

    # A link of either customer.
    a: LinkKey
    b: LinkKey
    rule: str
    reason: str
    customer_a: Customer
    customer_b: Customer


def suggestions(reader: Reader, offset: int, limit: int) -> list[Suggestion]:
    """Return a page of them, the likeliest first."""
    with reader.reading() as uow:
        pairs = uow.suggestions.likeliest(offset, limit)
        links = uow.links.get_many({key for pair in pairs for key in (pair.a, pair.b)})
        customers = uow.customers.get_many({link.customer_id or 0 for link in links.values()})
    customer_of = {key: customers[link.customer_id or 0] for key, link in links.items()}
    return [
        Suggestion(a, b, rule, RULES[rule].sentence, customer_of[a], customer_of[b])
        for a, b, rule in pairs
    ]
