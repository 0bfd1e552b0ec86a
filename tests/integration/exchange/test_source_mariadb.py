"""The habits of MariaDB and MySQL, and of the old schemas that live on them."""

from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from dedup.adapters.exchange.layout import OrdersTable, SourceLayout
from dedup.adapters.sql.database import Database
from dedup.domain.errors import BadInput, Unavailable, WrongAddress, WrongLayout
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import execute, query
from tests.integration.examples import NOON, changed_ids, order, read_by_id, walk_ids

TABLES = ("orders", "order_persons", "order_items")


@pytest.fixture
def shop(server_url):
    create_exchange(server_url)
    write_orders(server_url, [order("A"), order("B")])
    return server_url


def with_scheme(url, scheme):
    return f"{scheme}://{url.partition('://')[2]}"


@contextmanager
def set_globally(url, variable, value):
    [(usual,)] = query(url, f"SELECT @@global.{variable}")
    execute(url, f"SET GLOBAL {variable} = '{value}'")
    try:
        yield
    finally:
        execute(url, f"SET GLOBAL {variable} = '{usual}'")


def alter_each_table(url, change):
    execute(url, *(f"ALTER TABLE {t} {change}" for t in TABLES))


@pytest.mark.parametrize("scheme", ["mysql", "mariadb", "mysql+pymysql", "mariadb+pymysql"])
def test_each_usual_scheme_reaches_it(shop, open_source, scheme):
    assert open_source(with_scheme(shop, scheme)).read(["A"]) == [order()]


@pytest.mark.parametrize("role", ["store", "analytics"])
def test_it_is_only_ever_a_source(role):
    with pytest.raises(BadInput, match="for a source also mariadb"):
        Database("mariadb://reader@127.0.0.1/shop", role)


@pytest.mark.parametrize("charset", ["latin2", "cp1250", "utf8mb3"])
def test_polish_letters_arrive_from_a_table_in_any_charset(shop, open_source, charset):
    alter_each_table(shop, f"CONVERT TO CHARACTER SET {charset}")
    source = open_source(shop, page_size=1)
    assert read_by_id(source, *changed_ids(source), "a") == {"A": order("A"), "B": order("B")}


def test_a_person_filed_under_another_spelling_of_the_id_is_not_dropped(shop, open_source):
    alter_each_table(shop, "CONVERT TO CHARACTER SET latin2")
    execute(shop, "UPDATE order_persons SET order_id = 'a ' WHERE order_id = 'A'")
    found = read_by_id(open_source(shop), "A", "B")
    assert found["A"].cause.code == "source_other_spelling"
    assert found["B"] == order("B")


def test_a_timestamp_is_an_instant_whatever_the_servers_zone(shop, open_source):
    execute(shop, "ALTER TABLE orders MODIFY modified_at TIMESTAMP")
    source = open_source(shop, SourceLayout(time_zone="Asia/Tokyo"), page_size=1)
    assert list(source.changes_since(NOON)) == [[("A", NOON)], [("B", NOON)]]
    assert changed_ids(source, NOON.replace(second=1)) == []


@pytest.mark.parametrize("kind", ["DATETIME NOT NULL", "TIMESTAMP NULL"])
def test_a_zero_date_is_no_date_and_stops_no_paging(shop, open_source, kind):
    write_orders(shop, [order("C")])
    execute(
        shop,
        f"ALTER TABLE orders MODIFY modified_at {kind}",
        "UPDATE orders SET modified_at = 0, ordered_at = 0 WHERE order_id < 'C'",
        "UPDATE order_persons SET birth_date = 0",
    )
    source = open_source(shop, page_size=1)
    with set_globally(shop, "sql_mode", "TRADITIONAL"):
        assert set(changed_ids(source)) == {"A", "B", "C"}
    [found] = source.read(["A"])
    assert (found.modified_at, found.ordered_at, found.people[0].birth_date) == (None, None, None)


@pytest.mark.parametrize("day", ["2026-00-00", "2026-02-30"])
def test_a_day_that_does_not_exist_stops_no_paging(shop, open_source, day):
    execute(
        shop,
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        f"UPDATE orders SET modified_at = '{day}' WHERE order_id = 'A'",
    )
    assert changed_ids(open_source(shop, page_size=1)) == ["A", "B"]


def test_ids_are_escaped_as_the_servers_mode_requires(shop, open_source):
    ids = ["a\\b", "end\\", "o'k"]
    write_orders(shop, map(order, ids))
    with set_globally(shop, "sql_mode", "NO_BACKSLASH_ESCAPES"):
        source = open_source(shop, page_size=1)
        assert walk_ids(source, 1) == ["A", "B", *ids]
        assert sorted(read_by_id(source, *ids)) == ids


def test_an_invisible_column_is_read(shop, open_source):
    execute(shop, "ALTER TABLE orders MODIFY modified_at DATETIME(6) INVISIBLE")
    assert open_source(shop).read(["A"]) == [order()]


@pytest.mark.parametrize("explain_format", ["TREE", "JSON"])
def test_doctor_finds_a_missing_index_however_mysql_explains(
    mysql_url, open_source, explain_format
):
    create_exchange(mysql_url)
    execute(mysql_url, "DROP INDEX orders_by_change ON orders")
    with set_globally(mysql_url, "explain_format", explain_format):
        findings = open_source(mysql_url).examine()
    assert [f.subject for f in findings if "No index" in f.message] == ["source.orders.modified_at"]


def test_padded_and_unsigned_keys_are_numbers(server_url, open_source):
    ids = ["0", "7", str(2**64 - 1)]
    create_exchange(server_url)
    write_orders(server_url, map(order, ["0", "7", "8"]))
    alter_each_table(server_url, "MODIFY order_id BIGINT UNSIGNED ZEROFILL")
    execute(server_url, *(f"UPDATE {t} SET order_id = {ids[2]} WHERE order_id = 8" for t in TABLES))
    source = open_source(server_url, page_size=1)
    assert walk_ids(source, 1) == changed_ids(source) == ids
    assert read_by_id(source, *ids[1:], "A") == {key: order(key) for key in ids[1:]}


def test_its_own_types_are_copied(shop, open_source):
    columns = {
        "paid": ("BOOLEAN", "1", True),
        "insured": ("BIT(1)", "0", False),
        "rate": ("DOUBLE", "4.25", 4.25),
        "deposit": ("DECIMAL(8, 2)", "0.1", "0.10"),
        "season": ("YEAR", "2026", 2026),
        "board": ("ENUM('AI', 'HB')", "'HB'", "HB"),
        "leaves": ("DATE", "'2026-07-01'", "2026-07-01"),
        "starts": ("TIME", "'06:30'", "06:30:00"),
        "seen": (
            "TIMESTAMP",
            "'2026-03-01 12:00'",
            datetime(2026, 3, 1, 12, tzinfo=UTC).isoformat(),
        ),
    }
    added = (f"ADD {name} {kind} DEFAULT {value}" for name, (kind, value, _) in columns.items())
    execute(shop, f"ALTER TABLE orders {', '.join(added)}")
    details = open_source(shop).read(["A"])[0].details
    assert details == {"destination": "Kreta"} | {name: each[2] for name, each in columns.items()}
    assert (details["paid"] is True, details["insured"] is False) == (True, True)


def test_a_user_who_may_only_select_some_columns_is_enough(shop, open_source):
    url = sa.make_url(shop)
    user = f"'{url.database}'@'127.0.0.1'"
    execute(
        shop,
        f"CREATE USER {user} IDENTIFIED BY 'sekret'",
        f"GRANT SELECT (order_id, status, modified_at) ON orders TO {user}",
        f"GRANT SELECT ON order_persons TO {user}",
    )

    def signed_in(password):
        address = url.set(username=url.database, password=password)
        return open_source(address.render_as_string(hide_password=False))

    assert signed_in("sekret").read(["A"])[0].people == order().people
    assert {finding.level for finding in signed_in("sekret").examine()} == {"ok"}
    with pytest.raises(WrongAddress, match=f"source database {url.drivername}://") as caught:
        signed_in("niedobre").read(["A"])
    assert "niedobre" not in str(caught.value)


def test_doctor_warns_of_a_table_without_transactions(shop, open_source):
    execute(shop, "ALTER TABLE order_persons ENGINE MyISAM")
    [warning] = [f for f in open_source(shop).examine() if "InnoDB" in f.message]
    assert (warning.level, warning.subject) == ("warning", "source.persons.table")


def test_a_hosts_engine_keeps_its_own_settings(shop, open_source):
    engine = sa.create_engine(with_scheme(shop, "mysql+pymysql"))
    assert open_source(engine).read(["A"]) == [order()]
    with engine.connect() as connection:
        assert connection.scalar(sa.text("SELECT @@time_zone")) == "+05:30"
    engine.dispose()


def test_an_outage_blames_no_order_and_passes(server, shop, open_source):
    source = open_source(shop)
    source.read(["A"])
    server.stop()
    try:
        with pytest.raises(Unavailable, match="Cannot use the source database"):
            source.read(["A"])
    finally:
        server.start()
    assert source.read(["A"]) == [order()]


def test_a_broken_view_blames_no_order(shop, open_source):
    execute(shop, "CREATE VIEW shown AS SELECT * FROM orders", "ALTER TABLE orders DROP currency")
    with pytest.raises(WrongLayout):
        open_source(shop, SourceLayout(orders=OrdersTable("shown"))).read(["A"])
