"""Any process can say which part is down, since when, and what to do."""

import socket
from contextlib import closing
from datetime import timedelta
from http.client import HTTPConnection
from threading import Event, Thread

import pytest
from fastapi.testclient import TestClient

from dedup import Deduplicator, ScanPolicy, Settings, Unavailable
from dedup.entrypoints.runner import liveness
from dedup.entrypoints.runner.monitoring import monitoring
from dedup.entrypoints.web.app import create_app
from dedup.testing import MemorySink, MemorySource
from tests.integration.resilience.bookings import JAN, LONG_AGO, order, strangers
from tests.integration.resilience.installation import poll
from tests.integration.resilience.processes import eventually, free_port

CALM = "Nothing needs attention"


class Switchable:
    """A source or a sink that can be turned off."""

    def __init__(self, adapter):
        self._adapter, self.up = adapter, True

    def __getattr__(self, name):
        method = getattr(self._adapter, name)

        def call(*arguments):
            if not self.up:
                raise Unavailable("It does not answer. Start it.")
            return method(*arguments)

        return call


@pytest.fixture
def onlooker(new_dedup):
    """A process with no source, no analytics and no runner."""
    return new_dedup()


@pytest.fixture
def console(onlooker):
    with TestClient(create_app(onlooker, onlooker.runner()), base_url="http://localhost") as client:
        yield client


def alerts(dedup):
    return [(alert.job, alert.kind) for alert in dedup.status().alerts]


def metric(dedup, name, **labels):
    return dedup.runner().registry.get_sample_value(name, labels)


@pytest.mark.parametrize(
    ("job", "named"), [("source", "The exchange database"), ("analytics", "Analytics")]
)
def test_an_outage_on_a_quiet_night_is_named_everywhere(new_dedup, onlooker, console, job, named):
    parts = {
        "source": Switchable(MemorySource(strangers(2))),
        "analytics": Switchable(MemorySink()),
    }
    runner = new_dedup(**parts).runner()
    runner.run_once()
    assert CALM in console.get("/").text

    parts[job].up = False
    began = set()
    for _ in range(2):
        with pytest.raises(Unavailable):
            runner.run_once()
        (alert,) = onlooker.status().alerts
        began.add(alert.since)

    assert (alert.job, alert.kind, len(began)) == (job, "down", 1)
    assert alert.message.startswith(f"{named} has not worked since 2026-01-01")
    assert alert.message.endswith("Start it.")
    page = console.get("/").text
    assert (alert.message in page, CALM in page) == (True, False)
    assert console.get("/api/status").json()["alerts"][0]["job"] == job
    assert metric(onlooker, "dedup_job_up", task=job) == 0
    assert metric(onlooker, "dedup_last_success_timestamp_seconds", task=job) > 0

    parts[job].up = True
    runner.run_once()
    assert (alerts(onlooker), metric(onlooker, "dedup_job_up", task=job)) == ([], 1)


@pytest.mark.parametrize("minutes", [3, -600])
def test_a_source_that_nobody_polls_is_named_until_it_is_forgotten(
    new_dedup, onlooker, clock, minutes
):
    polling = new_dedup(source=MemorySource(strangers(1)))
    assert alerts(polling) == [("source", "stopped")]
    polling.runner().run_once()
    assert alerts(onlooker) == []

    clock.advance(minutes=minutes)
    assert alerts(onlooker) == [("source", "stopped")]
    onlooker.forget_job("source")
    assert alerts(onlooker) == []


def test_whoever_only_imports_needs_no_runner(new_dedup, clock):
    dedup = new_dedup(analytics=MemorySink())
    dedup.take(strangers(2))
    dedup.process()
    clock.advance(days=1)
    assert alerts(dedup) == []

    dedup.take([order("A", JAN, at=LONG_AGO)])
    assert alerts(dedup) == [("analytics", "stopped")]


def test_one_runners_outage_is_no_alert_while_another_does_the_job(new_dedup, onlooker, clock):
    cut_off = Switchable(source := MemorySource(strangers(1)))
    cut_off.up = False
    failing, working = new_dedup(source=cut_off), new_dedup(source=source)

    def fail():
        with pytest.raises(Unavailable):
            poll(failing)
        return alerts(onlooker)

    assert fail() == [("source", "down")]
    poll(working)
    assert fail() == []
    clock.advance(minutes=3)
    assert fail() == [("source", "down")]


def test_a_half_restored_source_is_named_until_it_is_whole(new_dedup, onlooker):
    source = MemorySource(whole := strangers(20))
    runner = new_dedup(source=source).runner()
    runner.run_once()
    source.put(order(sale.id, at=LONG_AGO) for sale in whole)
    for _ in range(2):
        runner.run_once()
        assert alerts(onlooker) == [("source", "held_back")]

    source.put(whole)
    runner.run_once()
    assert alerts(onlooker) == []


def test_a_source_that_lost_many_orders_is_named_until_the_loss_is_accepted(new_dedup, onlooker):
    source = MemorySource(whole := strangers(60))
    (dedup := new_dedup(source=source, scan=ScanPolicy(batch_orders=20))).reconcile()
    source.remove(sale.id for sale in whole[:15])
    dedup.runner().run_once()
    assert alerts(onlooker) == [("source", "held_back")]

    dedup.reconcile(allow_loss=True)
    dedup.reconcile()
    assert (alerts(onlooker), onlooker.status().orders) == ([], 60)
    source.remove(sale.id for sale in whole[:30])
    dedup.reconcile()
    assert alerts(onlooker) == [("source", "held_back")]


def test_orders_read_in_the_middle_of_a_refill_are_read_again(new_dedup, clock):
    source = MemorySource([*strangers(150, at=clock() + timedelta(seconds=1), first=1)])
    source.put([order("A", at=(edited := clock.now))])
    clock.advance(seconds=5)
    poll(dedup := new_dedup(source=source))
    source.put([order("A", JAN, at=edited)])
    poll(dedup)

    assert dedup.customer_for("A", "P1")


def test_a_source_is_loading_until_a_poll_has_run_to_its_end(new_dedup, onlooker):
    onlooker.take([order("A", JAN, at=LONG_AGO)])
    dedup = new_dedup(source=MemorySource(strangers(9)), scan=ScanPolicy(batch_orders=3))
    next(batches := dedup._parts.pipeline().poll("", reconciling=False))
    assert alerts(onlooker) == [("source", "loading")]
    list(batches)
    assert alerts(onlooker) == []


def test_retried_orders_stay_in_sight_until_a_runner_tries_them(
    new_dedup, onlooker, console, clock
):
    poll(new_dedup(source=MemorySource([order(f"Z{n}", JAN, status="?") for n in range(5)])))
    console.post("/dead-letters/retry", headers={"Origin": "http://localhost"})

    assert (onlooker.status().dead_letters, onlooker.status().retrying_orders) == (0, 5)
    assert CALM not in console.get("/").text
    assert "not been tried again yet" in console.get("/dead-letters").text
    assert "Z4" in console.get("/dead-letters/retrying").text
    clock.advance(minutes=10)
    assert "queued for one: 5" in onlooker.status().alerts[0].message
    assert metric(onlooker, "dedup_lag_seconds") > 600


def test_vanished_and_discarded_orders_are_listed(new_dedup, onlooker, console):
    dedup = new_dedup(source=(source := MemorySource([*strangers(2), order("bad", status="?")])))
    dedup.reconcile()
    source.remove(["S0001"])
    dedup.reconcile()
    dedup.take([sent := order("sent", status="?")])
    dedup.dead_letters.discard([letter.id for letter in dedup.dead_letters.list()])

    assert [gone.order_id for gone in onlooker.vanished_orders()] == ["S0001"]
    assert [letter.order_id for letter in onlooker.dead_letters.discarded()] == ["bad", "sent"]
    assert "S0001" in console.get("/vanished").text
    assert "sent" in console.get("/dead-letters/discarded").text
    assert console.get("/api/vanished-orders").json()[0]["order_id"] == "S0001"
    assert len(console.get("/api/dead-letters?state=discarded").json()) == 2

    dedup.take([sent])
    assert [letter.order_id for letter in dedup.dead_letters.list()] == ["sent"]
    assert [letter.order_id for letter in dedup.dead_letters.discarded()] == ["bad"]


def test_the_api_takes_a_source_name_and_reports_an_ignored_version(console):
    def send(modified_at):
        body = {"source_name": "desk", "orders": [{"id": "17", "modified_at": modified_at}]}
        reply = console.post("/api/orders", json=body, headers={"Origin": "http://localhost"})
        return [(receipt["order_id"], receipt["state"]) for receipt in reply.json()["orders"]]

    assert send("2025-02-01T00:00Z") == [("desk:17", "processed")]
    assert send("2025-01-01T00:00Z") == [("desk:17", "ignored")]


def test_a_long_first_load_is_healthy_but_not_for_ever(monkeypatch):
    reading, finish, now = Event(), Event(), [0]
    monkeypatch.setattr(liveness, "monotonic", lambda: now[0])

    class Slow(MemorySource):
        def changes_since(self, moment):
            yield from super().changes_since(moment)
            if moment is None:
                reading.set()
                finish.wait()

    with Deduplicator.in_memory(source=Slow(strangers(3)), settings=Settings()) as dedup:
        monkeypatch.setattr("dedup.application.scanner.scanner._FIRST_LOAD_READ", 2)
        runner = dedup.runner()
        (running := Thread(target=runner.run)).start()
        try:
            eventually(reading.is_set)
            now[0] = 600
            assert (runner.healthy(), alerts(dedup)) == (True, [("source", "loading")])
            now[0] = 3600
            assert not runner.healthy()
            finish.set()
            eventually(runner.healthy)
        finally:
            finish.set()
            runner.stop()
            running.join()


def test_metrics_are_served_on_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This host has no IPv6 loopback.")
    with (
        Deduplicator.in_memory() as dedup,
        monitoring(dedup.runner(), "::1", port := free_port()),
        closing(HTTPConnection("::1", port)) as connection,
    ):
        connection.request("GET", "/metrics")
        assert b"dedup_store_up 1.0" in connection.getresponse().read()


def test_a_first_load_that_keeps_advancing_is_healthy_for_hours(monkeypatch):
    now, healthy = [0], []
    monkeypatch.setattr(liveness, "monotonic", lambda: now[0])
    monkeypatch.setattr("dedup.application.scanner.scanner._FIRST_LOAD_READ", 1)

    class Slow(MemorySource):
        def changes_since(self, moment):
            for page in super().changes_since(moment):
                for change in page if moment is None else ():
                    now[0] += 1500 * bool(healthy)
                    healthy.append(runner.healthy())
                    yield [change]
                runner.stop()

    with Deduplicator.in_memory(source=Slow(strangers(8)), settings=Settings()) as dedup:
        runner = dedup.runner()
        runner.run()
    assert healthy == [True] * 8


def test_a_healthy_sources_last_success_keeps_advancing(new_dedup, onlooker, clock):
    dedup = new_dedup(source=MemorySource([order("A", JAN, at=clock())]))
    for _ in range(5):
        began = clock.now
        poll(dedup)
        assert onlooker.status().jobs[0].worked_at > began
        clock.advance(minutes=1)


def test_a_runner_killed_in_a_first_load_is_soon_missed(new_dedup, onlooker, clock):
    onlooker.take([order("A", JAN)])
    new_dedup()._parts.job_log().first_load("source")
    assert alerts(onlooker) == [("source", "loading")]
    clock.advance(minutes=3)
    assert alerts(onlooker) == [("source", "stopped")]
