"""Turns an operator's groups of links, one for each person, into verdicts on pairs."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from dedup.domain.model.decisions import Action, ordered
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey

Verdicts = dict[tuple[LinkKey, LinkKey], Action]


def record_groups(links: Iterable[OrderLink]) -> list[list[OrderLink]]:
    """Put together the links that have the same key fields and LDE account, in key order."""
    alike: dict[object, list[OrderLink]] = {}
    for link in sorted(links, key=lambda link: link.key):
        alike.setdefault((link.snapshot.identity, link.snapshot.lde_id), []).append(link)
    return list(alike.values())


def verdicts_for(people: Sequence[Collection[OrderLink]], *, name_every_link: bool) -> Verdicts:
    """Say of the record groups, two by two, whether they are one person.

    Every two get a verdict, so that cancelling one order does not loosen the others. A group's
    first link stands for the rest, which the rules keep with it unless `name_every_link`.
    """
    groups = [(person, group) for person, own in enumerate(people) for group in record_groups(own)]
    verdicts: Verdicts = {
        ordered(left[0].key, right[0].key): "same" if person == other else "different"
        for (person, left), (other, right) in combinations(groups, 2)
    }
    if name_every_link:
        verdicts |= {(group[0].key, link.key): "same" for _, group in groups for link in group[1:]}
    return verdicts


def is_sorted_as(
    people: Sequence[Collection[OrderLink]], customers: Iterable[Iterable[OrderLink]]
) -> bool:
    """Whether each person's links share a customer, and no two people do."""
    customer_of = {link.key: number for number, links in enumerate(customers) for link in links}
    placed = [{customer_of[link.key] for link in links} for links in people]
    return all(len(own) == 1 for own in placed) and len(set[int]().union(*placed)) == len(people)
