"""What every `AnalyticsSink` promises."""

import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from dedup.adapters.memory.sink import MemorySink
from dedup.application.ports.sink import AnalyticsOrder, AnalyticsPerson, Delivery, Pairing
from tests.integration.examples import analytics_order, walk_ids


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def sink(request, open_sink):
    if request.param == "memory":
        return MemorySink()
    return open_sink(request.getfixturevalue(f"{request.param}_url"))


def test_a_new_sink_is_unpaired_and_empty(sink):
    assert sink.pairing() is None
    assert sink.read(["A"]) == sink.read([]) == {}
    assert sink.ids_after(None, 10) == []


def test_a_pairing_replaces_the_earlier_one(sink):
    sink.pair(Pairing("first", "x", 9, 9))
    sink.pair(Pairing("second", "y", 2, 3))
    assert sink.pairing() == Pairing("second", "y", 2, 3)


def test_what_was_delivered_reads_back_equal(sink):
    orders = {
        "A": analytics_order(7, retired_ids=((2, 7), (10, 7))),
        'ż"\\{,}': analytics_order(total_amount=Decimal("12345678901234567.891")),
        "bare": AnalyticsOrder(None, None, None, None, {}, (), (), ()),
    }
    sink.deliver([Delivery(key, 1, order) for key, order in orders.items()])
    assert sink.read([*orders, "gone"]) == orders
    assert walk_ids(sink, 2) == sorted(orders)


def test_a_newer_delivery_replaces_all_of_the_orders_rows(sink):
    newer = analytics_order(2, people=(AnalyticsPerson("P9", "payer", 2),), items=())
    sink.deliver([Delivery("A", 1, analytics_order(3, retired_ids=((1, 3),)))])
    sink.deliver([Delivery("A", 2, newer)])
    assert sink.read(["A"]) == {"A": newer}


def test_a_late_delivery_is_ignored_but_the_rest_of_its_batch_is_not(sink):
    sink.deliver([Delivery("A", 5, analytics_order(5))])
    sink.deliver([Delivery("A", 4, None), Delivery("B", 3, analytics_order(3))])
    assert sink.read(["A", "B"]) == {"A": analytics_order(5), "B": analytics_order(3)}


def test_a_late_delivery_never_revives_a_cancelled_order(sink):
    sink.deliver([Delivery("A", 2, None)])
    sink.deliver([Delivery("A", 1, analytics_order())])
    assert sink.read(["A"]) == {}
    assert sink.ids_after(None, 5) == []


def test_an_order_sold_again_comes_back(sink):
    for version, state in enumerate([analytics_order(1), None, analytics_order(2)], 1):
        sink.deliver([Delivery("A", version, state)])
    assert sink.read(["A"]) == {"A": analytics_order(2)}


@pytest.mark.parametrize("batches", [["A", "B"], ["B", "A"], ["AB"], ["BA"], ["A", "B", "A"]])
def test_a_retired_id_belongs_to_the_highest_version(sink, batches):
    deliveries = {
        "A": Delivery("A", 1, analytics_order(5, retired_ids=((1, 5),))),
        "B": Delivery("B", 2, analytics_order(6, retired_ids=((1, 6),))),
    }
    for batch in batches:
        sink.deliver([deliveries[key] for key in batch])
    assert sink.read(["A"])["A"].retired_ids == ()
    sink.deliver([Delivery("A", 3, None)])
    assert sink.read(["B"])["B"].retired_ids == ((1, 6),)


def test_the_pairing_remembers_the_highest_version_and_customer_id(sink):
    sink.pair(Pairing("store", "sink"))
    sink.deliver([Delivery("A", 4, analytics_order(1, people=(AnalyticsPerson("P", "payer", 8),)))])
    assert sink.pairing() == Pairing("store", "sink", 4, 8)
    sink.deliver([Delivery("B", 2, analytics_order(3, retired_ids=((2**40, 3),)))])
    sink.deliver([Delivery("B", 9, None)])
    assert sink.pairing() == Pairing("store", "sink", 9, 2**40)


def test_late_repeated_and_concurrent_deliveries_end_at_the_newest_state(sink):
    chance = random.Random(1)
    history = [
        Delivery(
            f"O{version % 15}", version, None if chance.random() < 0.3 else analytics_order(version)
        )
        for version in range(1, 91)
    ]
    newest = {delivery.order_id: delivery.order for delivery in history}
    batches = [history[start : start + 10] for start in range(0, 90, 10)] * 2
    batches = [chance.sample(batch, 10) for batch in chance.sample(batches, len(batches))]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sink.deliver, batches))
    assert sink.read(newest) == {key: order for key, order in newest.items() if order}
