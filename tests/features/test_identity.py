from itertools import combinations

import pytest
from pytest_bdd import given, parsers, scenarios, then, when

from tests.features.tables import key_of, orders_of, rows_of
from tests.pesels import KEY

pytestmark = pytest.mark.usefixtures("arrival")

scenarios("identity.feature", "identifiers.feature", "rough_bookings.feature")

ARRIVALS = {
    "together": lambda orders: [orders],
    "in turn": lambda orders: [[order] for order in orders],
    "backwards": lambda orders: [[order] for order in orders[::-1]],
    "alternating": lambda orders: [[order] for order in orders[::2] + orders[1::2]],
}


@pytest.fixture(params=ARRIVALS)
def arrival(request):
    return ARRIVALS[request.param]


@pytest.fixture
def store_kind():
    return "memory"


@given("the identifier key is set")
def key_is_set(world):
    world.start(identifier_key=KEY)


@when("these people book:", target_fixture="rows")
def people_book(world, arrival, datatable):
    for batch in arrival(orders_of(datatable)):
        world.take(batch)
    return rows_of(datatable)


@then("each person is one customer of their own")
def each_person_is_one_customer(world, rows):
    labelled = [row for row in rows if row["who"] != "?"]
    for a, b in combinations(labelled, 2):
        ids = {world.dedup.customer_for(*key_of(row)).id for row in (a, b)}
        assert (len(ids) == 1) == (a["who"] == b["who"]), f"{key_of(a)} and {key_of(b)}"
    assert world.dedup.check() == []


@then("all of them are skipped")
def all_are_skipped(world, rows):
    assert [person.key for person in world.dedup.skipped()] == list(map(key_of, rows))
    assert list(world.dedup.customers()) == []


@then(parsers.re("(?P<which>every|no) customer is flagged"))
def flags_are(world, which):
    assert {customer.needs_review for customer in world.dedup.customers()} == {which == "every"}


@then(parsers.re("(?P<who>[A-Z]) is (?P<negated>not )?flagged"))
def flag_is(world, rows, who, negated):
    row = next(row for row in rows if row["who"] == who)
    assert world.dedup.customer_for(*key_of(row)).needs_review == (not negated)
