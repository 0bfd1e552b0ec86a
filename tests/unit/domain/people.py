"""Short ways to write people and compare them."""

from datetime import UTC, date, datetime, timedelta

import attrs

from dedup import LinkKey, Person
from dedup.domain.matching.grouping import group_links
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.links import OrderLink
from tests.matchers import matcher_for

NOW = datetime(2026, 1, 1, tzinfo=UTC)
FIRST_ORDER = datetime(2020, 9, 10, tzinfo=UTC)


def person(first="Anna", last="Lubańska", born="1985-03-15", gender="K", **more):
    return Person(more.pop("id", "P1"), first, last, gender, born, **more)


def identity(*fields, **more):
    normaliser = matcher_for().normaliser
    return normaliser.identity_from(normaliser.key_fields(person(*fields, **more)), "2026-01-01")


def contacts(**fields):
    return matcher_for().normaliser.contacts(person(**fields))


def compare(a, b):
    one_way = matcher_for().comparer.compare(a, b)
    assert one_way == matcher_for().comparer.compare(b, a)
    return one_way


def links_of(orders):
    """Each order is a person, or a list of people. They get the ids 0, 1, … and P0, P1, …

    The first order is placed on 10 September 2020, and each further one a month later.
    """
    identifier, links = SnapshotFactory(matcher_for(), date(2026, 1, 1)), []
    for number, people in enumerate(orders):
        people = [people] if isinstance(people, Person) else people
        people = [attrs.evolve(who, id=f"P{n}") for n, who in enumerate(people)]
        snapshots, skipped = identifier.identify(people, FIRST_ORDER + timedelta(30 * number))
        assert not skipped
        links += [OrderLink(LinkKey(str(number), s.person.id), s, NOW, NOW) for s in snapshots]
    return links


def group_of(orders, order=0, position=0):
    groups = group_links(links_of(orders), [], matcher_for()).groups
    key = (str(order), f"P{position}")
    return next(group for group in groups if key in [link.key for link in group.links])


def outcome(*orders):
    """What became of the first people of the first two orders."""
    group = group_of(orders)
    if ("1", "P0") not in [link.key for link in group.links]:
        return "apart"
    return "flagged" if group.doubts else "merged"
