"""A database that is frozen or locked is named as the cause, and the runner is not blamed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event, Thread

import psycopg
import pytest
from fastapi.testclient import TestClient

from dedup import Deduplicator, ScanPolicy, Settings, Unavailable
from dedup.adapters.sql import engines
from dedup.adapters.sql.database import Database
from dedup.application.stages import stage1
from dedup.entrypoints.web.app import create_app
from dedup.testing import MemorySource
from tests.integration.resilience.bookings import ANNA, JAN, order, strangers
from tests.integration.resilience.processes import eventually
from tests.integration.resilience.relay import Relay

BRISK = ScanPolicy(interval_seconds=0.05, unhealthy_after_seconds=2)
PATIENCE = 30


@contextmanager
def running(dedup):
    runner = dedup.runner()
    (thread := Thread(target=runner.run, daemon=True)).start()
    try:
        yield runner
    finally:
        runner.stop()
        thread.join(PATIENCE)


def alerts_on(dedup, job):
    return [(alert.kind, alert.message) for alert in dedup.status().alerts if alert.job == job]


def blamed(dedup, job, cause):
    """Wait until this cause is all that is said of the job."""

    def is_named():
        return [(kind, cause in said) for kind, said in alerts_on(dedup, job)] == [("down", True)]

    return eventually(is_named, f"{job} to be down for {cause!r}", PATIENCE)


def recovered(site):
    site.wait_for_amounts({"A": "100.00", "B": "100.00"})
    onlooker = site.connect()
    return eventually(lambda: not onlooker.status().alerts, "the alerts to end", PATIENCE)


@pytest.mark.parametrize("job", ["source", "analytics"])
def test_a_database_that_does_not_answer_is_named(site, job):
    relay = site.enter_context(Relay(getattr(site, job)))
    site.sell(order("A", JAN))
    with running(site.connect(scan=BRISK, **{f"{job}_db": relay.url})):
        site.wait_for_amounts({"A": "100.00"})
        relay.freeze()
        site.sell(order("B", ANNA))
        assert blamed(site.connect(), job, f"{job} database {relay.url}: it does not answer")
        relay.thaw()
        assert recovered(site)


def test_a_lock_on_analytics_is_named(any_site):
    any_site.sell(order("A", JAN))
    with running(any_site.connect(scan=BRISK)):
        any_site.wait_for_amounts({"A": "100.00"})
        database = any_site.enter_context(closing(Database(any_site.analytics, "analytics")))
        with database.writing("dedup analytics public"):
            any_site.sell(order("B", ANNA))
            cause = f"{database.name}: another transaction keeps it locked"
            assert blamed(any_site.connect(), "analytics", cause)
        assert recovered(any_site)


def test_a_lock_on_the_store_is_named_everywhere(any_site):
    any_site.sell(order("A", JAN))
    onlooker = any_site.connect()
    app = create_app(onlooker, onlooker.runner())
    with running(any_site.connect(scan=BRISK)), TestClient(app, "http://localhost") as console:
        any_site.wait_for_amounts({"A": "100.00"})
        with any_site.writer_held():
            any_site.sell(order("B", ANNA))
            assert blamed(onlooker, "source", "keeps it locked")
            for said in (console.get("/").text, any_site.cli("status").stdout):
                assert ("keeps it locked" in said, "no runner" in said) == (True, False)
            assert 'kind="down",task="source"' in console.get("/metrics").text
        assert recovered(any_site)


def test_a_lock_that_keeps_runners_from_reporting_is_named(site):
    site.sell(order("A", JAN))
    with running(site.connect(scan=BRISK)):
        site.wait_for_amounts({"A": "100.00"})
        with psycopg.connect(site.store) as careless:
            careless.execute("UPDATE dedup_state SET value = value")
            assert blamed(site.connect(), "source", "keeps it locked")
        site.sell(order("B", ANNA))
        assert recovered(site)


def test_a_store_that_does_not_answer_is_named_instead_of_waited_for(
    new_postgres_database, monkeypatch
):
    monkeypatch.setattr(engines, "ANSWER_SECONDS", 1)
    with (
        ThreadPoolExecutor() as apart,
        Relay(new_postgres_database()) as relay,
        Deduplicator.connect(f"{relay.url}?connect_timeout=2") as dedup,
    ):
        dedup.take([order("A", JAN)])
        relay.freeze()
        with pytest.raises(Unavailable, match=r"store database .* does not answer"):
            apart.submit(dedup.status).result(PATIENCE)
        assert dedup.runner().registry.get_sample_value("dedup_store_up") == 0
        relay.thaw()
        assert dedup.status().orders == 1


def test_a_slow_statement_is_waited_for_but_a_server_that_freezes_in_one_is_not(
    new_postgres_database, monkeypatch
):
    monkeypatch.setattr(engines, "ANSWER_SECONDS", 0.5)

    def work(database):
        with database.reading() as connection:
            answers.append(connection.exec_driver_sql("SELECT 1 FROM pg_sleep(1)").scalar())
            relay.freeze()
            connection.exec_driver_sql("SELECT 2")

    answers = []
    with (
        ThreadPoolExecutor() as apart,
        Relay(new_postgres_database()) as relay,
        closing(Database(relay.url, "analytics", timeout=2)) as database,
        pytest.raises(Unavailable, match="does not answer"),
    ):
        apart.submit(work, database).result(PATIENCE)
    assert answers == [1]


def test_a_companys_own_source_that_hangs_is_not_taken_for_a_missing_runner(tmp_path):
    class Hanging(MemorySource):
        def changes_since(self, moment):
            answering.wait()
            return super().changes_since(moment)

    (answering := Event()).set()
    given = {"source": Hanging(strangers(1)), "settings": Settings(scan=BRISK)}
    with Deduplicator.connect(tmp_path / "store.db", **given) as dedup, running(dedup):
        eventually(lambda: dedup.status().orders)
        answering.clear()
        assert blamed(dedup, "source", "may be frozen or locked")
        answering.set()
        eventually(lambda: not dedup.status().alerts)


def test_a_first_load_that_outlasts_its_report_is_still_loading(any_site, monkeypatch):
    def slowly(*arguments, **how):
        storing.set()
        finish.wait()
        return identify(*arguments, **how)

    storing, finish, identify = Event(), Event(), stage1.identify
    monkeypatch.setattr(stage1, "identify", slowly)
    any_site.sell(*strangers(3))
    onlooker = Deduplicator.connect(any_site.store)
    with onlooker, running(any_site.connect(scan=BRISK)):
        try:
            assert storing.wait(PATIENCE)
            for _ in range(3):
                finish.wait(BRISK.unhealthy_after_seconds)
                assert [kind for kind, _ in alerts_on(onlooker, "source")] == ["loading"]
        finally:
            finish.set()
        eventually(lambda: onlooker.status().orders == 3)
