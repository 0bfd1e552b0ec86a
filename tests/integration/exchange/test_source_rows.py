"""What becomes of the values in the source's rows, good and bad."""

import re
from datetime import date
from decimal import Decimal

import pytest

from dedup.adapters.exchange.layout import OrdersTable, SourceLayout
from dedup.domain.model.orders import Person, UnreadableOrder
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import (
    before_each_statement,
    execute,
    recorded_statements,
)
from tests.integration.examples import NOON, order, read_by_id

# MariaDB's columns can hold neither infinity nor NaN.
WITH_INFINITY = pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def source(exchange, open_source):
    write_orders(exchange, [order("A"), order("B")])
    return open_source(exchange)


def set_in_a(url, column, value):
    table, name = column.split(".")
    execute(url, f"UPDATE {table} SET {name} = {value} WHERE order_id = 'A'")


@pytest.mark.parametrize(
    ("url", "column", "value"),
    [
        *(
            (engine, *fault)
            for engine in ("sqlite", "postgres", "mariadb")
            for fault in [
                ("orders.status", "'refunded'"),
                ("orders.ordered_at", "'9999-12-31'"),
                ("order_persons.role", "'pilot'"),
            ]
        ),
        *(
            (engine, *fault)
            for engine in ("sqlite", "postgres")
            for fault in [
                ("orders.ordered_at", "'infinity'"),
                ("orders.ordered_at", "'20000-01-01'"),
                ("orders.total_amount", "'NaN'"),
                ("order_items.amount", "'NaN'"),
            ]
        ),
    ],
    indirect=["url"],
)
def test_a_bad_value_spoils_only_its_own_order(exchange, source, column, value):
    set_in_a(exchange, column, value)
    found = read_by_id(source, "A", "B")
    assert found["B"] == order("B")
    assert found["A"] == UnreadableOrder("A", found["A"].cause, NOON)
    assert found["A"].cause.startswith(column)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("orders.ordered_at", "'0000-00-00 00:00:00'"),
        ("orders.ordered_at", "'Kowalski'"),
        ("orders.modified_at", "1772366400"),
        ("orders.total_amount", "9e999"),
        ("orders.total_amount", "'1,234'"),
        ("orders.total_amount", "x'ff00'"),
    ],
)
def test_what_only_sqlite_can_hold_is_unreadable_too(sqlite_url, open_source, column, value):
    create_exchange(sqlite_url)
    write_orders(sqlite_url, [order()])
    set_in_a(sqlite_url, column, value)
    [found] = open_source(sqlite_url).read(["A"])
    assert found.cause.startswith(column)
    assert "Kowalski" not in found.cause


@WITH_INFINITY
def test_a_bad_amount_does_not_stop_a_cancellation(exchange, source):
    set_in_a(exchange, "orders.total_amount", "'NaN'")
    set_in_a(exchange, "orders.status", "' Cancelled '")
    assert source.read(["A"])[0].status == "cancelled"


@WITH_INFINITY
def test_an_unreadable_birth_date_is_passed_on_as_text(exchange, source):
    set_in_a(exchange, "order_persons.birth_date", "'infinity'")
    assert source.read(["A"])[0].people[0].birth_date == "infinity"


def test_loosely_typed_values_in_sqlite_are_read_as_meant(sqlite_url, open_source):
    create_exchange(sqlite_url)
    days = ["15.03.1985", "1985-03-15 00:00:00", "1985-03-14T23:00:00Z", "1985-03-15T00:00+09:00"]
    write_orders(
        sqlite_url, [order(people=[Person(f"P{n}", birth_date=day) for n, day in enumerate(days)])]
    )
    set_in_a(sqlite_url, "orders.total_amount", "'1 234,5'")
    set_in_a(sqlite_url, "order_persons.role", "NULL")
    [found] = open_source(sqlite_url, SourceLayout(time_zone="Europe/Warsaw")).read(["A"])
    assert str(found.total_amount) == "1234.50"
    assert {(p.birth_date, p.role) for p in found.people} == {(date(1985, 3, 15), "passenger")}


def test_amounts_keep_their_decimal_places(exchange, source):
    set_in_a(exchange, "orders.total_amount", "9999999999.9")
    set_in_a(exchange, "order_items.amount", "100")
    [found] = source.read(["A"])
    assert str(found.total_amount) == "9999999999.90"
    assert found.items[0].details["amount"] == "100.00"


@WITH_INFINITY
def test_a_column_added_later_is_copied_as_a_json_value(exchange, source):
    source.read(["A"])
    columns = {
        "nights": ("INTEGER", "7", 7),
        "rate": ("DOUBLE PRECISION", "4.25", 4.25),
        "paid": ("BOOLEAN", "TRUE", True),
        "deposit": ("NUMERIC(8, 2)", "0.1", "0.10"),
        "leaves": ("DATE", "'2026-07-01'", "2026-07-01"),
        "valid": ("TIMESTAMP", "'infinity'", "infinity"),
        "seen": ("TIMESTAMPTZ", "'2026-03-01 13:00+01'", "2026-03-01T12:00:00+00:00"),
        "extras": ("JSON", """'{"bags": [1, 2]}'""", {"bags": [1, 2]}),
    }
    execute(
        exchange, *(f"ALTER TABLE orders ADD {name} {kind}" for name, (kind, *_) in columns.items())
    )
    execute(
        exchange,
        *(f"UPDATE orders SET {name} = {value}" for name, (_, value, _) in columns.items()),
    )
    details = source.read(["A"])[0].details
    assert details == {"destination": "Kreta"} | {name: each[2] for name, each in columns.items()}
    assert details["paid"] is True


def test_postgresqls_own_types_are_copied_too(postgres_url, open_source):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order()])
    execute(
        postgres_url,
        "CREATE TYPE state AS ENUM ('sold')",
        "ALTER TABLE orders ALTER status TYPE state USING status::state,"
        " ALTER total_amount TYPE money, ADD tags text[] DEFAULT '{a,b}',"
        " ADD stay interval DEFAULT '7 days', ADD score real DEFAULT 'NaN'",
    )
    [found] = open_source(postgres_url).read(["A"])
    assert found.total_amount == Decimal("8999.90")
    assert found.details == {
        "destination": "Kreta",
        "tags": ["a", "b"],
        "stay": "7 days",
        "score": "nan",
    }


def test_people_come_in_the_natural_order_of_their_ids(exchange, source):
    write_orders(exchange, [order(people=map(Person, ["P10", "P2", "10", "P02", "9", "P1"]))])
    assert [p.id for p in source.read(["A"])[0].people] == ["9", "10", "P1", "P02", "P2", "P10"]


@pytest.mark.parametrize("table", ["orders", "order_persons", "order_items"])
def test_a_view_that_doubles_rows_makes_the_order_unreadable(exchange, source, table):
    execute(
        exchange,
        f"ALTER TABLE {table} RENAME TO once",
        f"CREATE VIEW {table} AS SELECT * FROM once"
        " UNION ALL SELECT * FROM once WHERE order_id = 'A'",
    )
    found = read_by_id(source, "A", "B")
    assert found["A"].cause.startswith(table)
    assert found["B"] == order("B")


def test_a_row_on_which_a_view_fails_spoils_only_its_own_order(postgres_url, open_source):
    create_exchange(postgres_url)
    write_orders(
        postgres_url,
        [
            order(key, details={"destination": text})
            for key, text in zip("ABC", ["1", "Kowalski", "3"], strict=True)
        ],
    )
    execute(
        postgres_url,
        "ALTER TABLE orders RENAME TO raw",
        "CREATE VIEW orders AS SELECT order_id, status, modified_at, destination::int FROM raw",
    )
    found = read_by_id(open_source(postgres_url), *"ABC")
    assert [key for key in found if isinstance(found[key], UnreadableOrder)] == ["B"]
    assert "Kowalski" not in found["B"].cause
    assert found["C"].details == {"destination": 3}


def test_an_order_and_its_people_are_read_at_one_instant(exchange, source):
    def edit_midway(statement, _):
        if re.search("FROM .order_persons. \nWHERE", statement):
            execute(exchange, "DELETE FROM order_persons", "DELETE FROM order_items")

    with before_each_statement(edit_midway):
        assert source.read(["A"]) == [order("A")]
    assert source.read(["A"])[0].people == ()


def test_a_large_batch_takes_no_more_statements_than_a_small_one(source):
    with recorded_statements() as small:
        source.read(["A"])
    with recorded_statements() as large:
        assert len(source.read(["A", "B", *map(str, range(40_000))])) == 2
    assert len(large) == len(small)


def test_free_text_stays_in_the_source_unless_a_setting_names_its_column(exchange, open_source):
    source = open_source(exchange)
    write_orders(exchange, [order()])
    added = {"uwagi": "Kasia jest w ciąży", "pole7": "woli parter", "ref": "https://a.example/r"}
    added |= {"x_forwarded_for": "2001:db8::77", "zwrot": "27114020040000300201355387"}
    catalogue = {"hotel": "Aegean Blue", "kanal": "www", "doplata": "120,00 zł"}
    source.read(["A"])
    for name, value in (added | catalogue).items():
        execute(exchange, f"ALTER TABLE orders ADD {name} TEXT")
        execute(exchange, f"UPDATE orders SET {name} = '{value}'")
    assert source.read(["A"])[0].details == catalogue | {"destination": "Kreta"}
    naming = open_source(exchange, SourceLayout(orders=OrdersTable(copy=("uwagi",))))
    assert naming.read(["A"])[0].details == {"uwagi": added["uwagi"]}
