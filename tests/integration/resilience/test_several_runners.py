"""Several runners on one store, with the databases doing all the coordinating."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from threading import Barrier

import attrs
import pytest

from dedup import Deduplicator
from dedup.adapters.store.store import SqlStore
from dedup.domain.model.orders import UnreadableOrder
from dedup.testing import MemorySink, MemorySource
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    PIOTR,
    customer_ids,
    order,
    stranger,
    strangers,
)
from tests.integration.resilience.installation import poll
from tests.integration.resilience.processes import PATIENCE_SECONDS
from tests.stores import on_postgresql


class SlowSource(MemorySource):
    """Something happens between the next read and the reader's turn to write."""

    meanwhile = None

    def read(self, order_ids):
        orders = super().read(order_ids)
        if order_ids and self.meanwhile:
            action, self.meanwhile = self.meanwhile, None
            action()
        return orders


class BusySink(MemorySink):
    """Something happens just before its n-th answer about the pairing."""

    def __init__(self):
        super().__init__()
        self.before_answers = []

    def pairing(self):
        actions, self.before_answers = self.before_answers, []
        if actions:
            actions[0]()
        self.before_answers = actions[1:]
        return super().pairing()


def test_a_new_person_arriving_twice_at_once_becomes_one_customer(any_site):
    any_site.cli("migrate")
    together = Barrier(2, timeout=PATIENCE_SECONDS)

    def take(side):
        source = SlowSource()
        with Deduplicator.connect(any_site.store, source=source) as dedup:
            for number in range(10):
                source.put([order(f"{side}{number}", stranger(number))])
                source.meanwhile = together.wait
                poll(dedup)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(take, "ab"))

    ids = customer_ids(any_site.connect())
    assert (len(ids), len(set(ids.values()))) == (20, 10)
    assert all(ids[f"a{n}", "P1"] == ids[f"b{n}", "P1"] for n in range(10))


@pytest.mark.parametrize("stale", ["readable", "unreadable"])
def test_a_stale_read_never_overwrites_a_newer_one(new_dedup, clock, stale):
    # One time for both, so that only the order of the reads can tell.
    at = clock()
    old = order("A", JAN, at=at) if stale == "readable" else UnreadableOrder("A", "Bad.", at)
    source = SlowSource([old])
    slow, quick = new_dedup(source=source), new_dedup(source=source)

    def overtake():
        source.put([order("A", PIOTR, at=at)])
        poll(quick)

    source.meanwhile = overtake
    poll(slow)

    assert slow.customer_for("A", "P1").first_name == "Piotr"
    assert slow.dead_letters.list() == []


def test_a_runner_skips_the_outbox_rows_that_another_holds(site):
    site.sell(order("A", JAN), order("B", ANNA), order("C", PIOTR))
    poll(dedup := site.connect())
    list(dedup._parts.pipeline().update_households())

    with closing(SqlStore(site.store)) as other, other.claiming(datetime.now(UTC), 1) as claim:
        assert [message.order_id for message in claim.messages] == ["A"]
        assert dedup.process().delivered == 2
        assert set(site.amounts()) == {"B", "C"}

    assert dedup.process().delivered == 1


def test_an_order_that_changes_while_it_is_being_sent_is_sent_again(new_dedup, clock):
    class Slow(MemorySink):
        def deliver(self, deliveries):
            while edits:
                other.submit([edits.pop()])
                other.process()
            super().deliver(deliveries)

    sink, edits, other = Slow(), [order("A", JAN, amount="2.00", at=clock())], new_dedup()
    dedup = new_dedup(analytics=sink)
    dedup.submit([attrs.evolve(edits[0], total_amount=1)])
    dedup.process()

    assert sink.read(["A"])["A"].total_amount == 2


@on_postgresql
def test_reconciling_beside_a_runner_that_is_delivering_renumbers_nobody(new_dedup):
    sink = BusySink()
    runner, operator = new_dedup(analytics=sink), new_dedup(analytics=sink)
    runner.submit([order("A", JAN)])
    runner.process()
    (quiet := new_dedup()).submit([order("B", ANNA)])
    quiet.process()
    before = customer_ids(operator)

    sink.before_answers = [runner.process]
    operator.reconcile()

    assert customer_ids(operator) == before


@pytest.mark.parametrize("accident", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_the_others_carry_on_when_a_runner_dies_or_hangs_in_its_turn(site, accident):
    impatient = {"DEDUP_STORE_TIMEOUT_SECONDS": "2"}
    site.run_once()
    with site.writer_held():
        site.sell(order("A", JAN, amount="1.00"))
        unlucky = site.start(**impatient)
        site.wait_until_queued_to_write(unlucky)
        other = site.start(**impatient)
        site.wait_until_queued_to_write(other)
        unlucky.send(accident)
        site.sell(order("A", JAN, amount="2.00"))

    site.wait_for_amounts({"A": "2.00"})
    assert other.terminate() == 0

    if accident == signal.SIGSTOP:
        unlucky.send(signal.SIGCONT)
        site.sell(order("B", JAN))
        site.wait_for_amounts({"A": "2.00", "B": "100.00"})
    assert site.json("status")["dead_letters"] == 0
    site.cli("check")


def test_processes_that_start_together_on_new_databases_share_them(any_site):
    any_site.sell(*strangers(600))
    runners = [any_site.start("--once") for _ in range(2)]

    assert [(runner.exit_status(), runner.stderr) for runner in runners] == [(0, "")] * 2
    assert any_site.json("status")["customers"] == len(any_site.amounts()) == 600
    any_site.cli("check")


def test_on_sqlite_a_second_process_waits_its_turn(small_site):
    small_site.run_once()
    with small_site.writer_held():
        runner = small_site.start()
        runner.wait_for_log("runner started")
        small_site.sell(order("A", JAN))
        assert small_site.json("status")["orders"] == 0

    small_site.wait_for_amounts({"A": "100.00"})
    assert {entry["level"] for entry in runner.logged()} == {"info"}
