"""A wrong address or layout gives one clear line, and leaves nothing behind."""

import pytest
import sqlalchemy as sa

from tests.integration.resilience.bookings import JAN, order
from tests.integration.resilience.installation import sql
from tests.integration.resilience.processes import free_port

PASSWORD = "tajne-haslo"
VARIABLE = {"source": "DEDUP_SOURCE", "store": "DEDUP_DB", "analytics": "DEDUP_ANALYTICS"}


def one_line(stderr):
    (line,) = stderr.splitlines()
    assert line.startswith("Error: ")
    assert PASSWORD not in line
    return line


def tables(database):
    return sql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")


def altered(url, **parts):
    return sa.make_url(url).set(password=PASSWORD, **parts).render_as_string(hide_password=False)


@pytest.mark.parametrize("role", ["source", "store"])
def test_a_wrong_url_is_named_without_its_password(site, role):
    site.sell(order("A", JAN))
    right = getattr(site, role)
    for url, status in (
        (altered(right, database="misspelt"), 1),
        (altered(right, username="nobody_at_all"), 1),
        (altered(right, host="127.0.0.1", port=free_port()), 1),
        (altered(right, query={"no_such_option": "1"}), 1),
        (altered(right, drivername="mssql"), 2),
        (f"dedup:{PASSWORD}@127.0.0.1/dedup", 2),
        (str(site.folder / "no such folder" / "file.db"), 1),
    ):
        for command in (("run", "--once"), ("reconcile",)):
            result = site.cli(*command, status=status, **{VARIABLE[role]: url})
            assert f"{role} database" in one_line(result.stderr)
            assert tables(site.store) == tables(site.analytics) == [], (url, command)


def test_a_wrong_analytics_url_is_named_without_its_password(site):
    result = site.run_once(status=1, DEDUP_ANALYTICS=altered(site.analytics, database="misspelt"))

    assert "misspelt" in one_line(result.stderr)


@pytest.mark.parametrize("role", ["source", "store"])
def test_the_polling_runner_does_not_wait_for_a_database_that_does_not_exist(site, role):
    runner = site.start(**{VARIABLE[role]: altered(getattr(site, role), database="misspelt")})

    assert runner.exit_status() == 1
    assert "misspelt" in one_line(runner.stderr)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("DROP TABLE orders", "orders"),
        ("DROP TABLE order_persons", "order_persons"),
        ("ALTER TABLE orders RENAME modified_at TO changed", "modified_at"),
        ("ALTER TABLE order_persons DROP birth_date", "birth_date"),
    ],
)
def test_a_missing_table_or_column_is_named_even_in_an_empty_source(small_site, change, named):
    sql(small_site.source, change)

    assert named in one_line(small_site.run_once(status=1).stderr)
    assert {path.name for path in small_site.folder.glob("*.db")} == {"source.db"}


def test_the_polling_runner_refuses_analytics_without_a_column_before_taking_orders(site):
    site.run_once()
    sql(site.analytics, "ALTER TABLE analytics_order_items DROP details CASCADE")
    site.sell(order("A", JAN))
    runner = site.start()

    assert runner.exit_status() == 1
    assert "details" in one_line(runner.stderr)
    assert site.json("status")["orders"] == 0


def test_a_store_without_a_table_takes_nothing_and_blames_no_order(any_site):
    any_site.run_once()
    any_site.sell(order("A", JAN))
    sql(any_site.store, "DROP TABLE dedup_customers")

    assert "dedup_customers" in one_line(any_site.run_once(status=1).stderr)
    for table in ("dedup_orders", "dedup_links", "dedup_messages"):
        assert sql(any_site.store, f"SELECT * FROM {table}") == []


def test_reconciling_with_a_mistyped_store_does_not_empty_analytics(small_site):
    small_site.sell(order("A", JAN))
    small_site.run_once()
    result = small_site.cli("reconcile", status=1, DEDUP_DB="misspelt.db", DEDUP_SOURCE="")

    assert "holds no store" in one_line(result.stderr)
    assert set(small_site.amounts()) == {"A"}


def test_migrate_creates_the_store_once(any_site):
    assert "from nothing to schema" in any_site.cli("migrate").stdout
    assert "already at schema" in any_site.cli("migrate").stdout
    assert any_site.json("status")["orders"] == 0


def test_a_store_written_by_a_newer_release_is_refused_untouched(any_site):
    any_site.run_once()
    any_site.sell(order("A", JAN))
    sql(any_site.store, "UPDATE dedup_schema_version SET version_num = '9999'")

    for command in (("migrate",), ("run", "--once"), ("status",), ("check",), ("reconcile",)):
        assert "newer release" in one_line(any_site.cli(*command, status=1).stderr)
    assert sql(any_site.store, "SELECT * FROM dedup_orders") == []
