"""A shop that replaces a whole table in one step is never seen with that table empty."""

from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from dedup.adapters.exchange.layout import PersonsTable, SourceLayout
from dedup.domain.errors import Unavailable
from tests.exchanges import create_exchange, speaks_mysql, write_orders
from tests.integration.databases import before_each_statement, connect, execute, query
from tests.integration.examples import changed_ids, order, walk_ids

REFILLS = {
    "truncate": "CREATE TEMP TABLE kept AS TABLE {0}; TRUNCATE {0}; INSERT INTO {0} TABLE kept",
    "recreate": "CREATE TABLE new AS TABLE {0}; DROP TABLE {0}; ALTER TABLE new RENAME TO {0}",
    "swap": "INSERT INTO spare_{0} TABLE {0}; ALTER TABLE {0} RENAME TO old;"
    " ALTER TABLE spare_{0} RENAME TO {0}",
}
TABLES = ("orders", "order_persons", "order_items")
BEHIND = {
    "view": PersonsTable(table="people"),
    "query": PersonsTable(query="SELECT * FROM order_persons"),
    "function": PersonsTable(query="SELECT * FROM all_people()"),
}


@pytest.fixture
def shop(postgres_url):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order()])
    execute(postgres_url, *(f"CREATE TABLE spare_{name} (LIKE {name})" for name in TABLES))
    return postgres_url


def once_the_snapshot_is_taken(url, change):
    pending = [change]

    def run(statement, _):
        if "lock_timeout" in statement and pending:
            execute(url, pending.pop())

    return before_each_statement(run)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("refill", REFILLS)
def test_a_table_refilled_during_a_read_is_read_again(shop, open_source, refill, table):
    source = open_source(shop)
    with once_the_snapshot_is_taken(shop, REFILLS[refill].format(table)):
        assert source.read(["A"]) == [order()]


@pytest.mark.parametrize("behind", BEHIND)
def test_a_refill_is_noticed_behind_a_view_a_query_or_a_function(
    shop, select_only, open_source, behind
):
    execute(
        shop,
        "CREATE VIEW people AS TABLE order_persons",
        "CREATE FUNCTION all_people() RETURNS SETOF order_persons STABLE LANGUAGE plpgsql"
        " AS 'BEGIN RETURN QUERY TABLE order_persons; END'",
    )
    source = open_source(select_only(), SourceLayout(persons=BEHIND[behind]))
    with once_the_snapshot_is_taken(shop, REFILLS["truncate"].format("order_persons")):
        assert source.read(["A"]) == [order()]


def test_a_refill_of_the_orders_hides_none_from_a_poll_or_a_walk(shop, open_source):
    source, refill = open_source(shop), REFILLS["truncate"].format("orders")
    assert changed_ids(source) == ["A"]
    with once_the_snapshot_is_taken(shop, refill):
        assert changed_ids(source) == ["A"]
    with once_the_snapshot_is_taken(shop, refill):
        assert walk_ids(source, 5) == ["A"]


def test_a_read_waits_for_a_refill_and_lets_it_take_the_other_tables(shop, open_source):
    with ThreadPoolExecutor(1) as reader, connect(shop) as refill:
        refill.execute("BEGIN")
        refill.execute(REFILLS["truncate"].format("order_persons"))
        read = reader.submit(open_source(shop).read, ["A"])
        while not query(shop, "SELECT 1 FROM pg_locks WHERE NOT granted"):
            sleep(0.01)
        refill.execute("DROP TABLE kept; " + REFILLS["truncate"].format("orders"))
        refill.execute("COMMIT")
        assert read.result() == [order()]


@pytest.mark.parametrize("url", ["postgres", "mariadb", "mysql"], indirect=True)
def test_a_table_that_stays_locked_is_an_outage_after_the_sources_time_out(exchange, open_source):
    with connect(exchange) as holder:
        holder.execute("BEGIN")
        holder.execute("LOCK TABLE orders" + " WRITE" * speaks_mysql(exchange))
        with pytest.raises(Unavailable, match=r"keeps it locked|time-out"):
            open_source(exchange, SourceLayout(timeout_seconds=1)).read(["A"])


@pytest.mark.parametrize("moment", range(3, 19))
def test_on_mariadb_and_mysql_a_swap_at_any_moment_hides_nobody(server_url, open_source, moment):
    create_exchange(server_url)
    write_orders(server_url, [order()])
    execute(server_url, "CREATE TABLE spare LIKE order_persons")
    statements, swaps = iter(range(100)), []

    def swap_in_turn(*_):
        if next(statements) == moment:
            execute(server_url, "INSERT INTO spare SELECT * FROM order_persons")
            rename = "RENAME TABLE order_persons TO old, spare TO order_persons"
            swaps.append(shop.submit(execute, server_url, rename))
            waiting = (
                "SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock'"
            )
            while not (swaps[0].done() or query(server_url, waiting)):
                sleep(0.01)

    with ThreadPoolExecutor(1) as shop, before_each_statement(swap_in_turn):
        assert open_source(server_url).read(["A"]) == [order()]
    for swap in swaps:
        swap.result()
