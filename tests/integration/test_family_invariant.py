"""The invariant, on families whose orders damage their birth dates and surnames."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dedup import DedupError, Deduplicator, Order, Person
from dedup.application.ports.store import ALL
from dedup.application.stages import neighbourhood
from dedup.domain.matching import blocking
from tests.integration.test_invariant import groups, seeded

# A son with his father's name, twins, and a namesake of the mother's on a form's default date.
FAMILY = [
    Person("", "Anna", "Nowak", "K", date(1979, 4, 11)),
    Person("", "Anna", "Nowak", "K", date(1980, 1, 1)),
    Person("", "Ania", "Szeląg", "K", date(1979, 4, 11)),
    Person("", "Roman", "Nowak", "M", date(1976, 3, 2)),
    Person("", "Roman", "Nowak", "M", date(2008, 3, 2)),
    Person("", "Igor", "Szeląg", "M", date(2011, 5, 6)),
    Person("", "Lena", "Szeląg", "K", date(2011, 5, 6)),
]
HOMES = [
    {},
    {},
    {"phone": "609823471", "street": "Polna 3", "city": "Olsztyn"},
    {"phone": "661504928", "street": "Leśna 14", "city": "Opole"},
    {"email": "anna.szelag@example.com"},
]
ORDER_IDS = st.sampled_from("ABCDEFG")
LINKS = st.tuples(ORDER_IDS, st.sampled_from(["P0", "P1"]))


@st.composite
def orders(draw):
    ordered_at = datetime(draw(st.integers(2010, 2013)), 9, 10, tzinfo=UTC)
    party = draw(st.lists(st.sampled_from(FAMILY), max_size=4, unique=True))
    shift, people = timedelta(draw(st.sampled_from([0, 0, 0, -1, 100]))), []
    for seat, who in enumerate(party):
        wrong = [
            party[0].birth_date,
            who.birth_date.replace(year=ordered_at.year),
            date(1980, 1, 1),
        ]
        written = {
            "id": f"P{seat}",
            "role": "passenger" if seat else "orderer",
            "birth_date": draw(st.sampled_from([who.birth_date + shift] * 6 + wrong)),
            "last_name": draw(st.sampled_from([who.last_name] * 6 + [party[0].last_name, "Nowka"])),
        }
        people.append(attrs.evolve(who, **written, **draw(st.sampled_from(HOMES))))
    status = draw(st.sampled_from(["sold"] * 6 + ["cancelled"]))
    return Order(draw(ORDER_IDS), people, status, ordered_at=ordered_at)


@pytest.fixture(params=[4, 10], ids=["crowded names", "usual limits"])
def _limits(request, monkeypatch):
    monkeypatch.setattr(blocking, "MOST_BIRTH_DATES", request.param)
    monkeypatch.setattr(blocking, "MOST_SURNAMES", request.param // 3)
    monkeypatch.setattr(neighbourhood, "_HOLDER_LIMITS", (2 * request.param, ALL))


def suggested(dedup):
    return [(pair.a, pair.b, pair.rule) for pair in dedup.review.suggestions()]


def assert_a_match_is_merged_or_suggested(dedup, a, b):
    customers = {dedup.customer_for(*a), dedup.customer_for(*b)}
    if None not in customers and len(customers) == 2 and dedup.why(a, b).verdict != "different":
        pairs = [{pair.customer_a, pair.customer_b} for pair in dedup.review.suggestions()]
        assert customers in pairs


@pytest.mark.usefixtures("_limits")
def test_any_history_ends_in_the_groups_and_the_suggestions_of_one_load():
    decisions = st.lists(
        st.tuples(st.sampled_from(["same", "different"]), LINKS, LINKS), max_size=3
    )

    @seeded("memory")
    @given(st.lists(orders(), min_size=5, max_size=14), decisions, st.lists(orders(), max_size=3))
    def holds(history, decided, later):
        with Deduplicator.in_memory() as dedup, Deduplicator.in_memory() as fresh:
            for order in history:
                dedup.take([order])
            fresh.take({order.id: order for order in history}.values())
            assert (groups(dedup), suggested(dedup)) == (groups(fresh), suggested(fresh))
            for _, a, b in decided:
                assert_a_match_is_merged_or_suggested(dedup, a, b)
            for action, a, b in decided:
                with suppress(DedupError):
                    getattr(dedup.review, action)(a, b)
            dedup.take(later)
            assert dedup.check() == []

    holds()
