"""The work on one customer grows in step with their number of orders, whatever their shape."""

import sys
from datetime import UTC, datetime
from itertools import product

import pytest

from dedup import LinkKey
from dedup.domain.comparison.comparer import Comparer
from dedup.domain.lifecycle.following import follow_links
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.traces import Tracer, first_traces
from dedup.domain.matching import namesakes
from dedup.domain.matching.explanations import explain
from dedup.domain.matching.grouping import group_links
from dedup.domain.model.decisions import Decision, Docket, ordered
from tests.matchers import matcher_for
from tests.unit.domain.people import links_of, person


def decided(action, pairs):
    pairs = [ordered(LinkKey(str(a), "P0"), LinkKey(str(b), "P0")) for a, b in pairs]
    return [Decision(1, action, *pair, "Ewa", datetime(2026, 1, 1, tzinfo=UTC)) for pair in pairs]


def detached_guide(size):
    orders = [person("Ania" if n % 3 else "Anna", phone="601240118") for n in range(size)]
    return orders, decided("detach", [(0, n) for n in range(1, size)])


def parted_agent(size):
    return [person(email=f"k{n}@example.com") for n in range(size)], decided("different", [(0, 1)])


def many_accounts(size):
    return [person(lde_id=f"L{n}") for n in range(size)], []


def confirmed_accounts(size):
    return many_accounts(size)[0], decided("confirm", [(0, n) for n in range(1, size)])


def accounts_in_two_seats(size):
    return [[person(lde_id=f"L{n}"), person(lde_id=f"M{n}")] for n in range(size)], []


def homes_on_1_january(size):
    homes = [{"phone": f"601{n:06}", "street": f"Polna {n}", "city": "Radom"} for n in range(size)]
    names = ["Anna", "Ania"] * size
    return [
        person(name, "Nowak", "1990-01-01", **home)
        for name, home in zip(names, homes, strict=False)
    ], []


def many_spellings(size):
    endings = ["".join(letters) for letters in product("bcdfgkmptw", repeat=3)]
    return [person(last=f"Test{endings[n]}", lde_id="L1") for n in range(size)], []


# Each shape, its customers (None for one an order), and the most comparisons that an order takes.
SHAPES = [
    (detached_guide, 2, 3),
    (parted_agent, 2, 4),
    (many_accounts, 1, 0),
    (confirmed_accounts, 1, 0),
    (accounts_in_two_seats, 2, 6),
    (homes_on_1_january, None, 11),
    (many_spellings, 1, 50),
]


def lines_run(work):
    """Count the lines of Python that some work runs, which no busy machine can change."""
    count = 0

    def note(*_):
        nonlocal count
        count += 1
        return note

    before = sys.gettrace()
    sys.settrace(note)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(("shape", "customers", "most"), SHAPES)
def test_each_order_takes_a_few_comparisons(monkeypatch, shape, customers, most):
    made = []
    for owner, name in ((Comparer, "compare"), (namesakes, "conflicting")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *sides, real=real: made.append(1) or real(*sides))
    for size in (60, 600):
        orders, decisions = shape(size)
        links = links_of(orders)
        made.clear()
        groups = group_links(links, decisions, matcher_for()).groups
        assert len(made) <= most * size
        assert len(groups) == (customers or size)


@pytest.mark.parametrize("shape", [shape for shape, _, _ in SHAPES if shape is not many_spellings])
def test_four_times_the_orders_are_about_four_times_the_work(shape):
    def work_at(size):
        orders, decisions = shape(size)
        links = links_of(orders)
        group_links(links, decisions, matcher_for())

        def work():
            groups = group_links(links, decisions, matcher_for()).groups
            explain((links[1].key, links[-1].key), groups, Docket(decisions), matcher_for(), set())
            if decisions:
                records = {link.key: link for link in links}
                traces = first_traces(decisions, records, {None: links}, [], Tracer(matcher_for()))
                follow_links(
                    Docket(decisions, traces),
                    LinkChanges(links[-1:], links[:1]),
                    links,
                    matcher_for(),
                )

        return lines_run(work)

    assert work_at(400) < 5 * work_at(100)
