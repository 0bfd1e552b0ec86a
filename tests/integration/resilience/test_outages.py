"""A database goes away and comes back, or the runner is told to stop."""

import signal
from threading import Event, current_thread

import pytest

from dedup import Deduplicator
from dedup.domain.errors import Refused, Unavailable
from dedup.entrypoints.runner import runner as runner_module
from dedup.testing import MemorySource
from tests.integration.resilience.bookings import ANNA, JAN, order, order_ids
from tests.integration.resilience.processes import eventually

# A spent attempt would show as a dead letter.
ONE_ATTEMPT = {"DEDUP_RETRIES__ATTEMPTS": "1"}


@pytest.mark.parametrize(
    ("down", "jobs"),
    [
        ("source", ["source"]),
        ("store", ["analytics", "inbox", "source"]),
        ("analytics", ["analytics"]),
    ],
)
def test_the_runner_logs_an_outage_once_and_recovers(
    new_postgres_database, stoppable, install, down, jobs
):
    site = install(new_postgres_database, **{down: stoppable.create_database()})
    site.sell(order("A", JAN))
    runner = site.start(monitored=True, **ONE_ATTEMPT)
    site.wait_for_amounts({"A": "100.00"})

    stoppable.stop()
    if down != "source":
        site.sell(order("B", ANNA))
    if down == "analytics":
        dedup = site.connect()
        eventually(lambda: order_ids(dedup) == {"A", "B"}, "deduplication to carry on")
    eventually(lambda: all(runner.metric("dedup_job_failures_total", task=j) >= 3 for j in jobs))
    assert runner.metric("dedup_store_up") == (down != "store")
    stoppable.start()
    if down == "source":
        site.sell(order("B", ANNA))

    site.wait_for_amounts({"A": "100.00", "B": "100.00"})
    eventually(lambda: len(runner.logged("job recovered")) == len(jobs))
    errors = [entry for entry in runner.logged() if entry["level"] != "info"]
    assert sorted(entry["job"] for entry in errors) == jobs
    assert all(f"{down} database" in entry["cause"] for entry in errors)
    assert runner.terminate() == 0
    assert site.json("status")["dead_letters"] == 0


def test_the_runner_starts_while_all_its_databases_are_down(stoppable, install):
    site = install(stoppable.create_database)
    site.sell(order("A", JAN))
    stoppable.stop()
    runner = site.start(monitored=True)
    runner.wait_for_log("job is waiting")
    assert runner.metric("dedup_last_success_timestamp_seconds", task="analytics") == 0
    stoppable.start()

    site.wait_for_amounts({"A": "100.00"})


def test_once_deduplicates_without_analytics_and_exits_1(new_postgres_database, stoppable, install):
    site = install(new_postgres_database, analytics=stoppable.create_database())
    site.sell(order("A", JAN))
    stoppable.stop()

    assert "analytics database" in site.run_once(status=1, **ONE_ATTEMPT).stderr
    status = site.json("status")
    assert (status["customers"], status["pending"], status["dead_letters"]) == (1, 1, 0)

    stoppable.start()
    site.run_once()
    assert site.amounts() == {"A": "100.00"}


def test_waits_double_up_to_a_limit_and_a_new_kind_of_fault_is_logged(monkeypatch, caplog):
    faults = [Unavailable("Down.")] * 7 + [Refused("Up, but wrong.")] * 2
    waits = []

    class Failing(MemorySource):
        def changes_since(self, moment):
            if moment is None:
                raise faults[len(waits)]
            return super().changes_since(moment)

    class Unhurried(Event):
        def wait(self, timeout=None):
            if current_thread().name != "dedup-source":
                return super().wait(timeout)
            waits.append(timeout)
            if len(waits) == len(faults):
                runner.stop()
            return self.is_set()

    monkeypatch.setattr(runner_module, "Event", Unhurried)
    with Deduplicator.in_memory(source=Failing()) as dedup:
        runner = dedup.runner()
        runner.run()

    assert waits == [0.25, 0.5, 1, 2, 4, 8, 8, 8, 8]
    assert [record.cause for record in caplog.records if record.levelname == "ERROR"] == [
        "Down.",
        "Up, but wrong.",
    ]


@pytest.mark.parametrize("mode", [(), ("--once",)], ids=["polling", "once"])
def test_sigterm_finishes_the_batch_and_exits_0(site, mode):
    site.run_once()
    with site.writer_held():
        site.sell(order("A", JAN), order("B", ANNA))
        runner = site.start(*mode)
        site.wait_until_queued_to_write(runner)
        runner.send(signal.SIGTERM)

    assert runner.exit_status() == 0
    assert order_ids(site.connect()) == {"A", "B"}
