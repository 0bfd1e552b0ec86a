"""A query in place of a table, and the manual's worked example of it."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import attrs
import pytest

from dedup import Deduplicator, Settings
from dedup.adapters.exchange.layout import ItemsTable, OrdersTable, PersonsTable, SourceLayout
from dedup.adapters.memory.store import MemoryStore
from dedup.domain.errors import BadInput, Unavailable, WrongLayout
from tests.exchanges import speaks_mysql, write_orders
from tests.integration.databases import (
    connect,
    execute,
    query,
    recorded_statements,
    selects_from_tables,
    uses_an_index,
)
from tests.integration.examples import NOON, changed_ids, order, read_by_id, walk_ids

PROJECT = Path(__file__).parents[3]
MANUAL = (PROJECT / "docs/source-queries.md").read_text("utf-8")
ON_A_SERVER = pytest.mark.parametrize("url", ["postgres", "mariadb", "mysql"], indirect=True)
QUERIES = SourceLayout(
    orders=OrdersTable(query="SELECT * FROM orders WHERE order_id NOT LIKE 'test:%';\n"),
    persons=PersonsTable(query="SELECT * FROM order_persons WHERE role <> ':x' -- all of them"),
    items=ItemsTable(query="WITH kept AS (SELECT * FROM order_items) SELECT * FROM kept"),
)


def test_queries_give_what_tables_give_paged_through_the_indexes(exchange, open_source):
    ids = [f"{n:02}" for n in range(40)]
    write_orders(exchange, map(order, [*ids, "test:1"]))
    source = open_source(exchange, QUERIES, page_size=15)
    assert [len(page) for page in source.changes_since(NOON)] == [15, 15, 10]
    assert changed_ids(source) == walk_ids(source, 7) == ids
    with recorded_statements() as statements:
        [found] = source.read(["07", "test:1"])
    assert (found, str(found.total_amount)) == (order("07"), "8999.90")
    # The further columns are judged by a sample of the first rows, which has a limit.
    reads = [read for read in selects_from_tables(statements) if "LIMIT" not in read[0]]
    assert [uses_an_index(exchange, *read) for read in reads] == [True] * 3
    assert [finding.message for finding in source.examine() if finding.level != "ok"] == []


@pytest.mark.parametrize(
    "wrong",
    [
        "SELEKT * FROM orders",
        "SELECT * FROM bookings",
        "SELECT price FROM orders",
        "DELETE FROM orders",
        "SELECT * FROM orders; DELETE FROM orders",
    ],
)
def test_a_query_that_cannot_run_names_its_setting_and_changes_nothing(
    exchange, open_source, wrong
):
    write_orders(exchange, [order()])
    source = open_source(
        exchange, SourceLayout(orders=OrdersTable(query=wrong)), setting="sources.old"
    )
    with pytest.raises(WrongLayout, match=r"query in sources\.old\.orders\.query cannot be run"):
        source.read(["A"])
    assert query(exchange, "SELECT order_id FROM orders") == [("A",)]


def test_a_query_that_lacks_a_column_names_the_setting(exchange, open_source):
    layout = SourceLayout(orders=OrdersTable(query="SELECT order_id, status FROM orders"))
    with pytest.raises(WrongLayout, match=r"source\.orders\.modified_at"):
        changed_ids(open_source(exchange, layout))


@pytest.mark.parametrize("given", [{"table": "bookings", "query": "SELECT 1"}, {"query": " "}])
def test_a_query_beside_a_table_or_an_empty_one_is_refused(given):
    with pytest.raises(BadInput, match="query"):
        OrdersTable(**given)


@ON_A_SERVER
def test_a_row_on_which_a_query_fails_spoils_only_its_own_order(exchange, open_source):
    write_orders(exchange, [order("A"), order("B", people=order().people[:1])])
    the_person = "SELECT role FROM order_persons p WHERE p.order_id = o.order_id"
    layout = SourceLayout(
        orders=OrdersTable(query=f"SELECT o.*, ({the_person}) AS who FROM orders o", copy=("who",))
    )
    found = read_by_id(open_source(exchange, layout), "A", "B")
    assert found["A"].cause.code == "source_fails_on_order"
    assert found["B"].details["who"] == "orderer"
    # Nor does it spoil the sample by which a column that no setting names is judged.
    layout = SourceLayout(orders=OrdersTable(query=layout.orders.query))
    assert read_by_id(open_source(exchange, layout), "B")["B"].details == {"destination": "Kreta"}


@ON_A_SERVER
def test_a_query_slower_than_the_sources_time_out_is_an_outage(exchange, open_source):
    # MySQL's sleep() ends quietly at the time-out, which only the next row notices.
    write_orders(exchange, [order("A"), order("B")])
    nap = "sleep(30)" if speaks_mysql(exchange) else "pg_sleep(30)"
    slow = OrdersTable(query=f"SELECT o.*, {nap} AS nap FROM orders o")
    with pytest.raises(Unavailable, match="raise the time-out"):
        open_source(exchange, SourceLayout(orders=slow, timeout_seconds=1)).read(["A", "B"])


@pytest.fixture
def shop(url):
    """The example's tables, with 2,000 bookings by strangers and two by Anna Żak."""
    schema = re.sub("--.*", "", (PROJECT / "examples/shop.sql").read_text("utf-8"))
    numbers, drop = "generate_series(100, 2099) AS seq", "DROP SCHEMA IF EXISTS sklep CASCADE"
    if speaks_mysql(url):
        listed = json.dumps(list(range(100, 2100)))
        numbers = f"JSON_TABLE('{listed}', '$[*]' COLUMNS (seq INT PATH '$')) AS numbers"
        drop = "DROP SCHEMA IF EXISTS sklep"
        schema = schema.replace("SET search_path =", "USE").replace("timestamp", "datetime")
        schema = schema.replace("SCHEMA sklep", "SCHEMA sklep CHARSET latin2")
    person = "(id, rezerwacja_id, imie, nazwisko, plec, data_ur, usunieto)"
    execute(
        url,
        drop,
        *schema.split(";")[:-1],
        "INSERT INTO rezerwacje (id, status_id, data_modyfikacji, wartosc, kierunek, uwagi) VALUES"
        " (1, 2, '2026-03-01 13:00', 100.5, 'Kreta', 'alergia'),"
        " (2, 3, '2026-03-01 13:01', 200, 'Rodos', NULL)",
        f"INSERT INTO platnicy {person} VALUES (1, 1, 'Anna', 'Żak', 2, '1987-07-01', NULL)",
        "UPDATE platnicy SET ulica = 'Długa', nr_domu = '5'",
        f"INSERT INTO uczestnicy {person} VALUES (1, 2, 'Anna', 'Żak', 2, '1987-07-01', NULL),"
        " (2, 1, 'Jan', 'Żak', 1, '1985-03-15', '2026-01-01')",
        "INSERT INTO kontakty (osoba_typ, osoba_id, rodzaj, wartosc, usunieto) VALUES"
        " ('P', 1, 1, 'stary@example.com', NULL), ('P', 1, 1, 'anna@example.com', NULL),"
        " ('P', 1, 1, 'zly@example.com', '2026-01-01'), ('U', 1, 2, '501234567', NULL)",
        "INSERT INTO pozycje (rezerwacja_id, hotel, cena) VALUES (1, 'Minos', 100.5)",
        "INSERT INTO rezerwacje (id, status_id, data_modyfikacji)"
        f" SELECT seq, 1, '2025-01-01' FROM {numbers}",
        *(
            f"INSERT INTO {table} (id, rezerwacja_id) SELECT seq, seq FROM {numbers}"
            for table in ("platnicy", "uczestnicy", "pozycje")
        ),
        f"INSERT INTO kontakty (id, osoba_typ, osoba_id) SELECT seq, 'U', seq FROM {numbers}",
        "ANALYZE"
        + " TABLE rezerwacje, platnicy, uczestnicy, kontakty, pozycje" * speaks_mysql(url),
    )
    return url


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "dedup.toml").write_text(re.search("```toml\n(.*?)```", MANUAL, re.S)[1], "utf-8")
    return Settings.load(tmp_path / "dedup.toml", {})


@ON_A_SERVER
def test_the_manuals_shop_is_read_as_it_says(shop, settings, open_source):
    source = open_source(shop, settings.source)
    assert changed_ids(source, NOON) == ["1", "2"]
    [found] = source.read(["1"])
    [anna] = found.people
    assert (anna.id, anna.role, anna.gender, anna.birth_date) == (
        "P1",
        "payer",
        "F",
        date(1987, 7, 1),
    )
    assert (anna.email, anna.phone, anna.street) == ("anna@example.com", None, "Długa 5")
    assert (found.modified_at, found.total_amount) == (NOON, Decimal("100.50"))
    assert found.details == {"kierunek": "Kreta"}
    assert found.items[0].details == {"hotel": "Minos", "cena": "100.50"}
    assert [finding.message for finding in source.examine() if finding.level != "ok"] == []


@ON_A_SERVER
def test_the_manuals_shop_gives_one_customer_and_a_soft_delete_cancels(shop, settings):
    with Deduplicator(MemoryStore(), settings, shop, None, None) as dedup:
        dedup.runner().run_once()
        assert dedup.customer_for("1", "P1") == dedup.customer_for("2", "U1") is not None
        execute(
            shop,
            "UPDATE sklep.rezerwacje SET usunieto = now(), data_modyfikacji = '2026-03-02'"
            " WHERE id = 1",
        )
        dedup.runner().run_once()
        assert dedup.customer_for("1", "P1") is None
        assert (dedup.status().customers, dedup.dead_letters.list()) == (1, [])


def rows_touched(url, work):
    """How many rows the server read for the statements that `work` sent."""
    if speaks_mysql(url):

        def so_far():
            return sum(int(n) for _, n in query(url, "SHOW GLOBAL STATUS LIKE 'Handler_read%'"))

        before = so_far()
        work()
        return so_far() - before
    with recorded_statements() as statements:
        work()
    with connect(url) as connection:
        connection.execute("SET search_path = sklep")
        steps = [
            connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", values).fetchone()[0][0][
                "Plan"
            ]
            for sql, values in selects_from_tables(statements)
        ]
    for step in steps:
        steps += step.get("Plans", ())
    return sum(
        (step["Actual Rows"] + step.get("Rows Removed by Filter", 0)) * step["Actual Loops"]
        for step in steps
    )


@ON_A_SERVER
def test_the_manuals_queries_touch_only_the_rows_that_are_asked_for(shop, settings, open_source):
    source = open_source(shop, settings.source)

    def work():
        changed_ids(source, NOON)
        source.read(["1", "2"])
        source.ids_after("1000", 5)

    # The first read also samples the further columns.
    work()
    assert 10 < rows_touched(shop, work) < 500


@ON_A_SERVER
def test_a_page_starts_where_the_last_ended_though_all_share_one_time(shop, settings, open_source):
    source = open_source(shop, settings.source, page_size=50)
    # Starting at the first of that time would touch 40,000.
    assert rows_touched(shop, lambda: changed_ids(source)) < 15_000


@ON_A_SERVER
def test_doctor_points_out_a_subquery_that_no_index_serves(shop, settings, open_source):
    index = "kontakty_osoby ON sklep.kontakty" if speaks_mysql(shop) else "sklep.kontakty_osoby"
    execute(shop, "DELETE FROM sklep.kontakty WHERE id > 99", f"DROP INDEX {index}")
    [warning] = [f for f in open_source(shop, settings.source).examine() if f.level != "ok"]
    assert (warning.subject, "subqueries" in warning.message) == ("source.persons.order_id", True)


@ON_A_SERVER
def test_the_manuals_other_time_of_change_notices_an_edited_passenger(shop, settings, open_source):
    latest = re.search("```sql\n(.*?)```", MANUAL, re.S)[1]
    orders = settings.source.orders.query.replace("data_modyfikacji AS modified_at", latest)
    layout = attrs.evolve(settings.source, orders=OrdersTable(query=orders))
    execute(shop, "UPDATE sklep.uczestnicy SET zmieniono = '2026-04-02 12:00' WHERE id = 1")
    assert changed_ids(open_source(shop, layout), datetime(2026, 4, 1, tzinfo=UTC)) == ["2"]


@ON_A_SERVER
@pytest.mark.parametrize("zone", ["Europe/Warsaw", "America/Sao_Paulo"])
def test_it_also_does_where_one_time_is_local_and_the_other_an_instant(exchange, open_source, zone):
    edited = datetime.now(UTC).replace(microsecond=0)
    booked = (edited - timedelta(minutes=10)).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
    local, instant = (
        ("DATETIME", "TIMESTAMP") if speaks_mysql(exchange) else ("timestamp", "timestamptz")
    )
    written = edited.replace(tzinfo=None) if speaks_mysql(exchange) else edited
    execute(
        exchange,
        f"CREATE TABLE rezerwacje (id INT, data_modyfikacji {local})",
        f"CREATE TABLE uczestnicy (rezerwacja_id INT, zmieniono {instant})",
        f"INSERT INTO rezerwacje VALUES (1, '{booked}')",
        f"INSERT INTO uczestnicy VALUES (1, '{written}')",
    )
    latest = re.search("```sql\n(.*?)```", MANUAL, re.S)[1]
    orders = OrdersTable(
        query=f"SELECT id AS order_id, 'sold' AS status, {latest} FROM rezerwacje r"
    )
    source = open_source(exchange, SourceLayout(time_zone=zone, orders=orders))
    assert list(source.changes_since(edited - timedelta(minutes=5))) == [[("1", edited)]]
