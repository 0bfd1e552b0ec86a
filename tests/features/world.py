"""The running system that a scenario's steps share."""

from contextlib import ExitStack

from dedup import Unavailable
from dedup.application.rulebook import Rulebook
from dedup.application.transaction import Writer
from dedup.testing import MemorySink, MemorySource
from tests.matchers import matcher_for


class FaultySink(MemorySink):
    rejected = None
    down = False

    def deliver(self, deliveries):
        if self.down:
            raise Unavailable("Analytics is down.")
        if any(delivery.order_id == self.rejected for delivery in deliveries):
            raise ValueError("rejected")
        super().deliver(deliveries)


class World:
    def __init__(self, store, clock, new_dedup, analytics):
        self.store, self.clock, self._new_dedup = store, clock, new_dedup
        self.source, self.analytics = MemorySource(), analytics
        self.matcher = matcher_for()
        self.writer = Writer(store, Rulebook(store, {}, None, matcher_for), clock)
        # What "the store holds" put in place.
        self.orders, self.customer_ids = {}, set()
        # Stage1 and Stage2 share a transaction, which stays open between their steps.
        self.transaction = ExitStack()
        self.tx = self.changes = self.summary = None
        self.start()

    def start(self, **settings):
        self.dedup = self._new_dedup(source=self.source, analytics=self.analytics, **settings)

    def take(self, orders):
        self.dedup.submit(orders)
        self.summary = self.dedup.process()
