"""Runs Stage1 and Stage2 one at a time."""

from pytest_bdd import parsers, then, when

from dedup.application.intake.screening import screen
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import regroup
from dedup.domain.lifecycle.link_changes import LinkChanges
from tests.features.tables import link_of, orders_of


def run_stage2_and_commit(tx, changes):
    tx.enqueue_for_analytics(regroup(tx, changes))
    tx.commit()


@when("Stage1 takes:")
def run_stage1(world, datatable):
    order = screen(*orders_of(datatable), world.writer.matcher.identifiers).order
    world.tx = tx = world.transaction.enter_context(world.writer.transaction())
    customers = list(tx.uow.customers.all())
    stage1 = Stage1.on_stored(tx, [order.id])
    stage1.replace_people(order.id, order.people, {}, None)
    stage1.found.store(tx)
    world.changes = stage1.found.links
    assert list(tx.uow.customers.all()) == customers, "Stage1 never merges"


@when("Stage2 works off its queue")
def run_stage2(world):
    assert world.changes
    run_stage2_and_commit(world.tx, world.changes)
    world.transaction.close()


@when(parsers.parse("Stage2 processes customer {customer_id:d}"))
def run_stage2_on_customer(world, customer_id):
    links = set(world.dedup.customer(customer_id).links)
    with world.writer.transaction() as tx:
        run_stage2_and_commit(tx, LinkChanges(revisit=links))


@then(parsers.parse('Stage1 decides "{decision}"'))
def stage1_decides(world, decision):
    done = world.tx.summary
    counts = {"New": done.new, "Changed": done.changed, "AlreadyProcessed": done.already_processed}
    assert {name: count for name, count in counts.items() if count} == {decision: 1}


@then("Stage2's queue is empty")
def queue_is_empty(world):
    assert world.changes == LinkChanges()


@then(parsers.re(r"Stage2's queue holds (?P<link>\S+) with (no customer|customer (?P<own>\d+))"))
def queue_holds(world, link, own):
    queued = [(link.key, link.customer_id) for link in world.changes.arrived]
    assert queued == [(link_of(link), int(own) if own else None)]
