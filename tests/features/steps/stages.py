"""Runs Stage1 and Stage2 one at a time."""

from pytest_bdd import parsers, then, when

from dedup.application.intake.screening import screen
from dedup.application.stages.stage1 import LinkChanges
from tests.features.tables import link_of, orders_of


@when("Stage1 takes:")
def run_stage1(world, datatable):
    order = screen(*orders_of(datatable)).order
    world.turn = turn = world.transaction.enter_context(world.writer.turn())
    customers = list(turn.uow.customers.all())
    stage1 = turn.stage1([order.id])
    stage1.take(order.id, order.people, {}, None)
    world.changes = stage1.finish()
    assert list(turn.uow.customers.all()) == customers, "Stage1 never merges"


@when("Stage2 works off its queue")
def run_stage2(world):
    assert world.changes
    world.turn.stage2.regroup_around(world.changes)
    world.transaction.close()


@when(parsers.parse("Stage2 processes customer {customer_id:d}"))
def run_stage2_on_customer(world, customer_id):
    links = set(world.dedup.customer(customer_id).links)
    with world.writer.turn() as turn:
        turn.stage2.regroup_around(LinkChanges(revisit=links))


@then(parsers.parse('Stage1 decides "{decision}"'))
def stage1_decides(world, decision):
    done = world.turn.summary
    counts = {"New": done.new, "Changed": done.changed, "AlreadyProcessed": done.already_processed}
    assert {name: count for name, count in counts.items() if count} == {decision: 1}


@then("Stage2's queue is empty")
def queue_is_empty(world):
    assert world.changes == LinkChanges()


@then(parsers.re(r"Stage2's queue holds (?P<link>\S+) with (no customer|customer (?P<own>\d+))"))
def queue_holds(world, link, own):
    queued = [(one.key, one.customer_id) for one in world.changes.arrived]
    assert queued == [(link_of(link), int(own) if own else None)]
