"""Sells, edits and cancels invented orders in an exchange database, until it is told to stop."""

import random
import time
from collections import deque
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from queue import SimpleQueue
from threading import Event

import attrs
import sqlalchemy as sa

from dedup.demo.bookings import invent_bookings
from dedup.demo.exchange import write_orders
from dedup.domain.errors import Unavailable
from tests.integration.resilience.processes import eventually

_TABLES = ("orders", "order_persons", "order_items")
# Each step is one transaction, and may be repeated after a crash.
_KEEP = [f"DROP TABLE IF EXISTS kept_{t}; CREATE TABLE kept_{t} AS TABLE {t}" for t in _TABLES]
_FILL = [f"TRUNCATE {table}; INSERT INTO {table} TABLE kept_{table}" for table in _TABLES]
_REFILLS = {
    "at once": [_KEEP, _FILL],
    "in steps": [_KEEP, [f"TRUNCATE {', '.join(_TABLES)}"], _FILL[:1], _FILL[1:]],
}


class Sales:
    """Invented orders, a quarter of them sold already, and random changes to them."""

    def __init__(self, seed, people):
        self._random = random.Random(seed)
        self._unsold = deque(booking.order for booking in invent_bookings(people, seed))
        opening = [self._unsold.popleft() for _ in range(len(self._unsold) // 4)]
        self.orders = {order.id: order for order in opening}

    def change(self):
        dice = self._random
        kind = dice.choice(["sell", "sell", "price", "typo", "swap", "remove", "cancel"])
        if kind == "sell" and self._unsold:
            return self._unsold.popleft()
        order, other = dice.choices(list(self.orders.values()), k=2)
        people = list(order.people)
        at = dice.randrange(len(people))
        if kind == "cancel":
            return attrs.evolve(order, status="cancelled")
        if kind == "typo":
            people[at] = attrs.evolve(people[at], last_name=f"{(people[at].last_name or '')[:-1]}o")
        elif kind == "swap":
            someone = dice.choice(other.people)
            people[at] = attrs.evolve(someone, id=people[at].id, role=people[at].role)
        elif kind == "remove" and len(people) > 1:
            del people[at]
        amount = Decimal(dice.randrange(1, 5_000_000)).scaleb(-2)
        return attrs.evolve(order, status="sold", people=people, total_amount=amount)


class BookingDesk(Sales):
    def __init__(self, source, seed, people):
        super().__init__(seed, people)
        url = sa.make_url(source).set(drivername="postgresql+psycopg")
        self._engine = sa.create_engine(url, poolclass=sa.NullPool)
        self.closing = Event()
        # Put "at once" or "in steps" here to have the tables emptied and refilled.
        self.refills = SimpleQueue()
        self.changes = 0
        write_orders(self._engine, list(self.orders.values()))

    def work(self):
        while not (self.closing.wait(0.1) and self.refills.empty()):
            if not self.refills.empty():
                self._refill(_REFILLS[self.refills.get()])
            changed = [self.change() for _ in range(self._random.randint(1, 8))]
            self._save(changed, late=timedelta(seconds=self._random.uniform(0, 3)))
            self.changes += len(changed)

    def _refill(self, steps):
        """Empty and refill the tables, with pauses in which the runners see each state."""
        for statements in steps:
            eventually(partial(self._committed, statements), "a step of the refill")
            time.sleep(0.3)

    def _committed(self, statements):
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql("; ".join(statements))
        except sa.exc.OperationalError:
            return False
        return True

    def _save(self, orders, late):
        """Stamped in the past, like a transaction that commits late."""
        while True:
            at = datetime.now(UTC) - late
            stamped = [attrs.evolve(order, modified_at=at) for order in orders]
            try:
                write_orders(self._engine, stamped)
            except Unavailable:
                if self.closing.wait(0.1):
                    raise
            else:
                self.orders.update((order.id, order) for order in stamped)
                return
