"""Tries an operator's groups of links against the rules, without storing anything."""

from collections.abc import Sequence
from datetime import datetime
from typing import Final, NamedTuple

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_links
from dedup.application.review.cases import (
    CaseCustomer,
    customers_from,
    groups_with,
)
from dedup.application.stages.neighbourhood import neighbourhood_of
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.sorting import Verdicts, is_sorted_as, record_groups, verdicts_for
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase

# Every two of them get a verdict.
MOST_RECORD_GROUPS: Final = 50
MOST_LINKS: Final = 1_000

Groups = Sequence[Sequence[LinkKey]]


class Trial(NamedTuple):
    verdicts: Verdicts
    # What would become of the links' customers, those of the first group first.
    outcome: tuple[CaseCustomer, ...]


def links_in(groups: Groups) -> list[LinkKey]:
    """Return all the links, or raise `BadInput` for groups that make no sense."""
    keys = [key for group in groups for key in group]
    if not (all(groups) and 2 <= len(set(keys)) == len(keys) <= MOST_LINKS):
        raise BadInput(
            phrase(
                "bad_groups",
                "Name 2 to {most} links, each once, and leave no group empty.",
                most=MOST_LINKS,
            )
        )
    return keys


def try_sorting(uow: UnitOfWork, matcher: Matcher, groups: Groups, now: datetime) -> Trial:
    """Find the verdicts that make each group one person, and the customers that would follow."""
    keys = links_in(groups)
    links = dict(zip(keys, require_links(uow, keys), strict=True))
    people = [[links[key] for key in group] for group in groups]
    if sum(len(record_groups(person)) for person in people) > MOST_RECORD_GROUPS:
        raise BadInput(
            phrase(
                "too_many_spellings",
                "One decision sorts at most {most} spellings. Sort some of them first.",
                most=MOST_RECORD_GROUPS,
            )
        )
    near = neighbourhood_of(uow, matcher, keys)
    before = groups_with(near.group(matcher).groups, keys)
    touched = [link.key for group in before for link in group.links]
    # Each link that a decision names is compared by itself from then on, so name few if that does.
    for name_every_link in (False, True):
        verdicts = verdicts_for(people, name_every_link=name_every_link)
        wanted = [Decision(0, action, *pair, "", now) for pair, action in verdicts.items()]
        after = near.group(matcher, wanted).groups
        tied = any(group.rivals for group in groups_with(after, keys))
        if verdicts and not tied and is_sorted_as(people, (group.links for group in after)):
            break
    return Trial(verdicts, customers_from(groups_with(after, [*keys, *touched])))
