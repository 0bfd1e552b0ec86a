"""Orders arriving, through the library or the exchange database."""

import attrs
from pytest_bdd import given, parsers, step, then, when

from dedup import Order
from tests.features.tables import link_of, orders_of


@given(parsers.parse('the setting merge_ids is "{policy}"'))
def set_merge_ids(world, policy):
    world.start(merge_ids=policy)


@when("the system restarts")
def restart(world):
    world.start()


@step("these orders arrive:")
def orders_arrive(world, datatable):
    world.take(orders_of(datatable))


@step("these orders arrive one by one:")
def orders_arrive_one_by_one(world, datatable):
    for order in orders_of(datatable):
        world.take([order])


@when(parsers.parse('order "{order_id}" is cancelled'))
def cancel(world, order_id):
    world.take([Order(order_id, status="cancelled")])


@when(parsers.parse('order "{order_id}" arrives with nobody on it'))
def empty(world, order_id):
    world.take([Order(order_id)])


@when(parsers.parse('order "{order_id}" arrives with only person "{person_id}" left on it'))
def shrink(world, order_id, person_id):
    world.take([Order(order_id, [p for p in world.orders[order_id].people if p.id == person_id])])


@step("the shop writes:")
def shop_writes(world, datatable):
    world.source.put(
        attrs.evolve(order, modified_at=world.clock()) for order in orders_of(datatable)
    )


@when(parsers.parse('the shop purges order "{order_id}"'))
def shop_purges(world, order_id):
    world.source.remove([order_id])


@step("the runner polls")
def poll(world):
    world.summary = world.dedup.runner().run_once()


@when("the store is reconciled")
def reconcile(world):
    world.summary = world.dedup.reconcile()


@when(parsers.parse("the operator decides that {a} and {b} are two people"))
def decide_different(world, a, b):
    world.dedup.review.different(link_of(a), link_of(b))
    world.dedup.process()


@then(parsers.parse('the summary counts {count:d} under "{name}"'))
def summary_counts(world, count, name):
    assert getattr(world.summary, name) == count
