"""What happens after the first load, on PostgreSQL, beside the earlier revision."""

import json
import random
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import attrs
import psycopg

from benchmarks import search
from benchmarks.setting import print_row
from dedup.adapters.files.orders.reader import read_orders
from dedup.demo.exchange import create_exchange, write_orders
from tests.postgres import Server

POLL_SECONDS = 1
_ROUNDS, _ORDERS_A_ROUND = 3, 7_000
_TAKEN, _TAKEN_TO_WARM_UP = 1_000, 50


class Databases(NamedTuple):
    store: str
    source: str
    analytics: str

    @property
    def flags(self):
        return ["--db", self.store, "--source", self.source, "--analytics", self.analytics]


def live_jobs(setting):
    """Give each revision its own store and analytics, and let both follow one source."""
    create_exchange(source := setting.new_database())
    write_orders(source, orders := read_orders([setting.orders]))
    sides = {
        revision: Databases(setting.new_database(), source, setting.new_database())
        for revision in setting.revisions
    }
    theirs, ours = (code.dedup("run", "--once", *own.flags) for code, own in sides.items())
    print_row("first run with analytics", ours, f"{setting.earlier.name}: {theirs}")
    # Or autovacuum would do it in the middle of a measurement.
    for url in {url for own in sides.values() for url in own}:
        Server(url).execute("VACUUM ANALYZE")
    setting.server.execute("CHECKPOINT")

    def compare(job, figures, shown, at_least=None, at_most=None):
        ratio, target = figures[1] / figures[0], at_least or at_most
        print_row(
            job,
            shown.format(figures[1]),
            f"{ratio:.2f} × {setting.earlier.name}'s {shown.format(figures[0])}",
            f"{target} ×" if target else "",
            target and (ratio >= target if at_least else ratio <= target),
        )

    reports = [code.dedup("report", "--analytics", own.analytics) for code, own in sides.items()]
    compare("the report", [run.seconds for run in reports], "{:.1f} s", at_most=0.2)
    earlier, checkout = sides.items()
    with _timekeeper(*earlier) as theirs, _timekeeper(*checkout) as ours:
        stored, sent = _persons_a_second([theirs, ours], source, orders)
        compare("live changes in batches, persons a second", stored, "{:,.0f}", at_least=2)
        compare("the same, with analytics", sent, "{:,.0f}")
        medians, p95s = _single_orders([theirs, ours], orders)
        compare("one order through `take`, p95", p95s, "{:.1f} ms", at_most=0.7)
        compare("the same, median", medians, "{:.1f} ms")
    _searches(checkout[1].store)
    print_row(
        f"commit to analytics, polling every {POLL_SECONDS} s, slowest of 20",
        f"{(lag := _commit_to_analytics(checkout[1], orders)):.2f} s",
        target="the interval and 1 s",
        met=lag < POLL_SECONDS + 1,
    )


def changes(orders, count, name):
    """Of every ten: four repeat orders, three of strangers, two edits and a cancellation."""
    now = datetime.now(UTC)
    sample = random.Random(name).sample(orders, min(count, len(orders)))
    for n, order in enumerate(attrs.evolve(one, modified_at=now) for one in sample):
        if n % 10 < 4:
            yield attrs.evolve(order, id=f"{name}-{n}")
        elif n % 10 < 7:
            people = [_stranger(one, n, seat) for seat, one in enumerate(order.people)]
            yield attrs.evolve(order, id=f"{name}-{n}", people=people)
        elif n % 10 < 9:
            people = [attrs.evolve(one, phone=f"5{n:08}") for one in order.people[:1]]
            yield attrs.evolve(order, people=[*people, *order.people[1:]])
        else:
            yield attrs.evolve(order, status="cancelled")


def _stranger(person, n, seat):
    """A namesake. At one address, a family whose dates all moved alike would be the same people."""
    born, days = person.birth_date, 500 + (n + 47 * seat) % 300
    return attrs.evolve(
        person,
        birth_date=born - timedelta(days) if isinstance(born, date) else born,
        email=person.email and f"{n}.{person.email}",
        street=person.street and f"Obca {n}",
        phone=None,
        lde_id=None,
    )


@contextmanager
def _timekeeper(revision, databases):
    """Yield a function that does a live job under a revision, and returns its seconds."""
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("timekeeper.py"), *databases],
        env=revision.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def seconds(job, order=None):
            print(json.dumps([job, order], default=str), file=process.stdin, flush=True)
            return float(process.stdout.readline() or sys.exit(1))

        yield seconds


def _persons_a_second(timekeepers, source, orders):
    """Return each side's rate from the source to the store, and each side's on to analytics."""
    # A restart reads the newest orders again.
    _in_turns(timekeepers, 0, "poll")
    persons, polls, sends = 0, [], []
    for turn in range(_ROUNDS):
        changed = list(changes(orders, _ORDERS_A_ROUND, f"live{turn}"))
        write_orders(source, changed)
        persons += sum(len(order.people) for order in changed)
        polls.append(_in_turns(timekeepers, turn, "poll"))
        sends.append(_in_turns(timekeepers, turn, "send"))
    return (
        [persons / sum(own) for own in zip(*times, strict=True)] for times in (polls, polls + sends)
    )


def _single_orders(timekeepers, orders):
    """Return each side's median, and each side's 95th percentile, in milliseconds."""
    changed = changes(orders, 2 * _TAKEN, "taken")
    new = [order for order in changed if order.id.startswith("taken") and order.people]
    times = [
        _in_turns(timekeepers, turn, "take", _plain(order))
        for turn, order in enumerate(new[: _TAKEN_TO_WARM_UP + _TAKEN])
    ][_TAKEN_TO_WARM_UP:]
    cuts = [statistics.quantiles(own, n=100) for own in zip(*times, strict=True)]
    return ([1000 * own[percent - 1] for own in cuts] for percent in (50, 95))


def _in_turns(timekeepers, turn, *job):
    """Time a job on both sides, which take turns at going first."""
    step = -1 if turn % 2 else 1
    return [seconds(*job) for seconds in timekeepers[::step]][::step]


def _plain(order):
    people = [attrs.asdict(who, filter=lambda _, value: bool(value)) for who in order.people]
    return {"id": order.id, "people": people}


def _searches(store):
    times = [ms for some in search.milliseconds_by_kind(store).values() for ms in some]
    median, p95, slowest = search.summary(times)
    measured = f"{p95:.0f} ms; median {median:.0f}, slowest {slowest:.0f}"
    print_row("a search, p95", measured, target="100 ms", met=p95 < 100)


def _commit_to_analytics(databases, orders):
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
