"""Catches a runner at work, and what else goes on while runners are killed."""

import random
import signal
import time
from collections import Counter
from contextlib import suppress
from threading import Event

import psycopg

from dedup import NotFound, Refused, Unavailable
from tests.integration.resilience.processes import PATIENCE_SECONDS

# What a runner is doing, as PostgreSQL sees it. A transaction gets its id at its first write.
_DOING = """
SELECT CASE WHEN backend_xid IS NULL THEN 'reading or waiting'
    WHEN datname = %(analytics)s THEN 'writing to analytics'
    WHEN pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted)
        THEN 'writing to the store'
    ELSE 'holding outbox rows' END
FROM pg_stat_activity WHERE application_name = %(name)s AND xact_start IS NOT NULL
"""
MOMENTS = (
    "writing to the store",
    "writing to analytics",
    "holding outbox rows",
    "writing to the store",
    "reading or waiting",
)


def freeze_while(moment, runners, site, dice):
    """Look in on the runners at random until one is caught at it, and leave that one frozen."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    analytics = site.analytics.rpartition("/")[2]
    with psycopg.connect(site.store, autocommit=True) as onlooker:
        while time.monotonic() < deadline:
            time.sleep(dice.uniform(0, 0.02))
            runner = dice.choice(runners)
            assert runner.alive, runner.stderr
            # Frozen for the look, so that the accident finds it in the state that was seen.
            runner.send(signal.SIGSTOP)
            doing = onlooker.execute(_DOING, {"name": runner.name, "analytics": analytics})
            if (moment,) in doing.fetchall():
                return runner
            runner.send(signal.SIGCONT)
    raise AssertionError(f"No runner was ever {moment}.")


class Operator:
    """Erases and decides until told to stop, and remembers what was acknowledged."""

    def __init__(self, dedup, desk, seed):
        self._dedup, self._desk, self._dice = dedup, desk, random.Random(seed)
        self.closing = Event()
        self.erased, self.decided, self.done = set(), set(), Counter()

    def work(self):
        while not self.closing.wait(0.2):
            self.try_the_next_action()

    def try_the_next_action(self):
        action = ("erase", "different", "same")[self.done.total() % 3]
        # The data changes under the operator's hands, and the store goes down.
        with suppress(NotFound, Refused, Unavailable):
            if (customer := self._someone()) and self._act(action, customer):
                self.done[action] += 1

    def _someone(self):
        order = self._dice.choice(list(self._desk.orders.values()))
        return self._dedup.customer_for(order.id, self._dice.choice(order.people).id)

    def _act(self, action, customer):
        if action == "erase":
            self.erased.update(self._dedup.privacy.erase(customer.id).erased)
            return True
        other = customer if action == "different" else self._someone()
        if other is None or (pair := {customer.links[0], other.links[-1]}) == {customer.links[0]}:
            return False
        getattr(self._dedup.review, action)(*sorted(pair))
        self.decided.add(frozenset(pair))
        return True
