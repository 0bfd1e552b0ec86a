"""What every `OrderSource` promises."""

from datetime import timedelta
from functools import partial
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from dedup.adapters.memory.source import MemorySource
from dedup.application.ports.source import Change
from dedup.domain.model.orders import Order
from tests.exchanges import create_exchange, delete_orders, write_orders
from tests.integration.examples import ANNA, NOON, changed_ids, order, read_by_id, walk_ids

MINUTE = timedelta(minutes=1)


@pytest.fixture(params=["memory", "sqlite", "postgres", "mariadb", "mysql"])
def shop(request, open_source):
    if request.param == "memory":
        source = MemorySource()
        return SimpleNamespace(source=source, put=source.put, remove=source.remove)
    url = request.getfixturevalue(f"{request.param}_url")
    create_exchange(url)
    return SimpleNamespace(
        source=open_source(url, page_size=1000),
        put=partial(write_orders, url),
        remove=partial(delete_orders, url),
    )


def test_an_empty_source_has_nothing_to_offer(shop):
    assert list(shop.source.changes_since(None)) == []
    assert shop.source.read(["A"]) == shop.source.read([]) == []
    assert shop.source.ids_after(None, 10) == []


def test_an_order_arrives_whole(shop):
    orders = [order("A"), order("B", status="cancelled"), Order("C", modified_at=NOON)]
    shop.put(orders)
    assert read_by_id(shop.source, "A", "B", "C", "A", "gone") == {o.id: o for o in orders}


def test_an_edit_replaces_the_people_and_items(shop):
    edited = order(people=[ANNA], items=[], modified_at=NOON + MINUTE)
    shop.put([order()])
    shop.put([edited])
    assert shop.source.read(["A"]) == [edited]


def test_a_deleted_order_is_absent(shop):
    shop.put([order("A"), order("B")])
    shop.remove(["A", "never there"])
    assert changed_ids(shop.source) == walk_ids(shop.source, 5) == ["B"]
    assert shop.source.read(["A"]) == []


def test_changes_come_oldest_first_from_the_moment_itself(shop):
    shop.put([order("new", NOON + MINUTE), order("old", NOON - MINUTE), order("on time", NOON)])
    pages = shop.source.changes_since(NOON.astimezone(ZoneInfo("Asia/Tokyo")))
    assert list(pages) == [[Change("on time", NOON), Change("new", NOON + MINUTE)]]


def test_2500_orders_with_one_timestamp_all_arrive_once(shop):
    ids = [str(number) for number in range(2500)]
    shop.put(Order(order_id, modified_at=NOON) for order_id in ids)
    assert [len(page) for page in shop.source.changes_since(NOON)] == [1000, 1000, 500]
    assert sorted(changed_ids(shop.source, NOON)) == sorted(ids)


def test_ids_are_opaque_text(shop):
    ids = ["007", "7", "a", "A", "Żółw/1", 'q"uo\\te', "{a,b}", "NULL", " x ", "50%", "o'k", "a\nb"]
    shop.put(order(order_id) for order_id in ids)
    assert sorted(walk_ids(shop.source, 5)) == sorted(ids)
    assert sorted(read_by_id(shop.source, *ids, "nul\x00", "\ud800")) == sorted(ids)
    assert list(read_by_id(shop.source, "7")) == ["7"]


def test_a_walk_over_the_ids_outlives_the_order_it_stopped_at(shop):
    shop.put(order(order_id) for order_id in "ABC")
    shop.remove(["B"])
    assert shop.source.ids_after("B", 5) == ["C"]
