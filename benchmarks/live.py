"""What happens after the first load, on PostgreSQL."""

import random
import statistics
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import attrs
import psycopg

from dedup import Deduplicator
from dedup.demo.exchange import write_orders

POLL_SECONDS = 1
# Durable, and sized as for a small production server.
POSTGRES_SETTINGS = ("shared_buffers=1GB", "max_wal_size=8GB")


class Databases(NamedTuple):
    store: str
    source: str
    analytics: str

    @property
    def flags(self):
        return ["--db", self.store, "--source", self.source, "--analytics", self.analytics]


def changes(orders, count, name):
    """Of every ten: four repeat orders, three of strangers, two edits and a cancellation."""
    now = datetime.now(UTC)
    sample = random.Random(name).sample(orders, min(count, len(orders)))
    for n, order in enumerate(attrs.evolve(one, modified_at=now) for one in sample):
        if n % 10 < 4:
            yield attrs.evolve(order, id=f"{name}-{n}")
        elif n % 10 < 7:
            yield attrs.evolve(
                order, id=f"{name}-{n}", people=[_stranger(p, n) for p in order.people]
            )
        elif n % 10 < 9:
            people = [attrs.evolve(one, phone=f"5{n:08}") for one in order.people[:1]]
            yield attrs.evolve(order, people=[*people, *order.people[1:]])
        else:
            yield attrs.evolve(order, status="cancelled")


def _stranger(person, n):
    born = person.birth_date
    born = born - timedelta(days=500 + n % 300) if isinstance(born, date) else born
    email = person.email and f"{n}.{person.email}"
    return attrs.evolve(person, birth_date=born, email=email, phone=None, lde_id=None)


def persons_a_second(databases, orders):
    """From the source to the store, and then on to analytics."""
    changed = list(changes(orders, 7000, "live"))
    write_orders(databases.source, changed)
    with Deduplicator.connect(databases.store, source=databases.source) as dedup:
        stored = _seconds(dedup.runner().run_once)
    with Deduplicator.connect(databases.store, analytics=databases.analytics) as dedup:
        sent = _seconds(dedup.process)
    persons = sum(len(order.people) for order in changed)
    return persons / stored, persons / (stored + sent)


def one_order_p95(databases, orders):
    """Submit, process and ask for the customer, in milliseconds."""
    with Deduplicator.connect(databases.store) as dedup:

        def answer(order):
            dedup.submit([order])
            dedup.process()
            dedup.customer_for(order.id, order.people[0].id)

        new = [
            one for one in changes(orders, 400, "one") if one.id.startswith("one") and one.people
        ]
        times = [_seconds(answer, order) for order in new]
    return 1000 * statistics.quantiles(times, n=20)[-1]


def idle_poll(databases):
    """In milliseconds. It reads the newest orders again, in case one changed within a tick."""
    with Deduplicator.connect(databases.store, source=databases.source) as dedup:
        scanner = dedup._parts.pipeline().scanners[""]
        return 1000 * statistics.median(_seconds(list, scanner.poll()) for _ in range(21))


def commit_to_analytics(databases, orders):
    """The longest of 20, in seconds, with a real runner."""
    command = [sys.executable, "-m", "dedup", "run", *databases.flags, f"--interval={POLL_SECONDS}"]
    query = "SELECT 1 FROM analytics_orders WHERE order_id = %s"
    runner = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        with psycopg.connect(databases.analytics, autocommit=True) as analytics:

            def arrival(order):
                while not analytics.execute(query, [order.id]).fetchone():
                    if runner.poll() is not None:
                        sys.exit("The runner stopped.")
                    time.sleep(0.005)

            times = []
            for n, order in enumerate(random.Random(1).sample(orders, 21)):
                order = attrs.evolve(order, id=f"timed-{n}", modified_at=datetime.now(UTC))
                write_orders(databases.source, [order])
                times.append(_seconds(arrival, order))
    finally:
        runner.terminate()
        runner.wait()
    # The first waited for the runner to start.
    return max(times[1:])


def _seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started
