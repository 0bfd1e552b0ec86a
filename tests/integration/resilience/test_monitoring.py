"""What production sees of a runner: its logs, metrics and health."""

import socket

import attrs

from tests.integration.resilience.bookings import ANNA, JAN, order
from tests.integration.resilience.installation import sql
from tests.integration.resilience.processes import eventually

PERSONAL = ("Jan", "Kowal", "Anna", "blewska", "1985-03", "jan.k@", "601234987", "Sekretna")


def test_logs_and_metrics_tell_what_happened_and_name_nobody(site):
    site.run_once()
    sql(site.store, "ALTER TABLE dedup_links ADD CHECK (order_id <> 'refused')")
    sql(site.analytics, "ALTER TABLE analytics_orders ADD CHECK (total_amount > 0)")
    site.sell(
        order("A", attrs.evolve(JAN, street="Sekretna 1"), ANNA),
        order("B", JAN),
        order("refused", JAN),
        order("negative", attrs.evolve(ANNA, last_name="Wróblevska"), amount="-1.00"),
        order("unknown", JAN, status="opcja"),
    )
    runner = site.start(monitored=True)
    runner.wait_for_log("runner started")
    eventually(lambda: runner.metric("dedup_events_total", kind="dead_letters") == 3)

    assert runner.get("/healthz") == (200, "ok\n")
    assert runner.get("/other")[0] == 404
    assert runner.metric("dedup_dead_letters") == 3
    assert runner.metric("dedup_orders_total", outcome="added") == 3
    assert runner.metric("dedup_merges_total", verdict="certain") == 1
    assert runner.metric("dedup_merges_total", verdict="probable") == 1
    assert runner.metric("dedup_cursor_timestamp_seconds") > 0
    shown = runner.get("/metrics")[1]
    assert runner.terminate() == 0
    failed = {line["order_id"] for line in runner.logged("order moved to the dead letters")}
    assert failed == {"refused", "negative", "unknown"}
    assert all(entry.keys() >= {"timestamp", "level"} for entry in runner.logged())
    assert [secret for secret in PERSONAL if secret in runner.stderr + shown] == []


def test_health_fails_while_polls_fail_and_metrics_show_the_backlog(small_site):
    small_site.sell(order("A", JAN))
    runner = small_site.start(
        monitored=True, DEDUP_ANALYTICS="", DEDUP_SCAN__UNHEALTHY_AFTER_SECONDS="1"
    )
    runner.wait_for_log("batch done")
    assert runner.metric("dedup_queue_depth", queue="outbox") == 1
    assert runner.metric("dedup_queue_depth", queue="inbox") == 0
    assert runner.metric("dedup_lag_seconds") > 0

    sql(small_site.source, "ALTER TABLE orders RENAME TO away")
    eventually(lambda: runner.get("/healthz")[0] == 503)
    sql(small_site.source, "ALTER TABLE away RENAME TO orders")
    eventually(lambda: runner.get("/healthz")[0] == 200)


def test_a_port_in_use_is_refused_in_one_line(small_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = small_site.cli("run", "--metrics-port", port, status=2)

    assert result.stderr.startswith(f"Error: Cannot listen on 127.0.0.1:{port}")


def test_finished_queue_rows_are_removed(any_site):
    any_site.sell(order("A", JAN))
    any_site.connect().submit([order("B", JAN), order("C", ANNA), order("C", status="cancelled")])
    assert len(sql(any_site.store, "SELECT id FROM dedup_messages")) == 3
    any_site.run_once()

    assert set(any_site.amounts()) == {"A", "B"}
    assert sql(any_site.store, "SELECT id FROM dedup_messages") == []
