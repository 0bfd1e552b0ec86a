"""What analytics has been told, or is about to be."""

from pytest_bdd import parsers, step, then

from dedup.testing import MemorySink
from tests.features.tables import as_cell


def _held(sink):
    return sink.read(sink.ids_after(None, 100))


@step("analytics holds:")
def analytics_holds(world, datatable):
    header, *rows = datatable
    assert rows == [
        [
            order_id,
            as_cell(order.customer_id),
            *(as_cell(getattr(order, name)) for name in header[2:]),
        ]
        for order_id, order in _held(world.analytics).items()
    ]


@then("analytics is empty")
def analytics_is_empty(world):
    assert _held(world.analytics) == {}


@then(parsers.parse("analytics leads id {retired:d} to customer {customer_id:d}"))
def analytics_leads(world, retired, customer_id):
    pairs = [pair for order in _held(world.analytics).values() for pair in order.retired_ids]
    assert [today for old, today in pairs if old == retired] == [customer_id]


class _RecordingSink(MemorySink):
    sent = ()

    def deliver(self, deliveries):
        self.sent += tuple((delivery.order_id, delivery.order) for delivery in deliveries)


@then(parsers.parse('the removal of order "{order_id}" waits in the outbox'))
def removal_waits(world, order_id):
    with world.store.reading() as uow:
        assert [message.state for message in uow.queues.of_orders("outbox", [order_id])] == [
            "waiting"
        ]
    # The outbox only marks an order; that it is a removal shows when it is sent.
    world.analytics = _RecordingSink()
    world.start()
    world.dedup.process()
    assert world.analytics.sent == ((order_id, None),)
