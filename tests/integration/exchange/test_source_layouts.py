"""A source with its own names, codes and key types, and settings that do not fit it."""

import shutil
from datetime import UTC, date, datetime
from decimal import Decimal

import attrs
import pytest

from dedup.adapters.exchange.layout import (
    Genders,
    ItemsTable,
    OrdersTable,
    PersonsTable,
    Roles,
    SourceLayout,
    Statuses,
)
from dedup.domain.errors import BadInput, Unavailable, WrongLayout
from dedup.domain.model.orders import Item, Order, Person
from tests.exchanges import create_exchange, speaks_mysql, write_orders
from tests.integration.databases import (
    execute,
    is_sqlite,
    recorded_statements,
    selects_from_tables,
    uses_an_index,
)
from tests.integration.examples import changed_ids, order, walk_ids

POLISH = SourceLayout(
    schema="Wymiana 100%",
    time_zone="Europe/Warsaw",
    orders=OrdersTable(
        "Zamówienia", "Nr", "stan", "data zmiany", total_amount="kwota", leave_out=("uwagi",)
    ),
    persons=PersonsTable(
        "uczestnicy", "zamówienie", "lp", "imię", "nazwisko", "płeć", "urodzony", role="rola"
    ),
    items=ItemsTable("pozycje", "zamówienie", "lp", copy=("cena",)),
    statuses=Statuses(sold=("2",), cancelled=("9",)),
    roles=Roles(orderer=("Zamawiający",), passenger=("U",)),
    genders=Genders(male=("pan",), female=("pani",)),
)
UUIDS = [f"{n}0000000-0000-4000-8000-00000000000a" for n in range(3)]
KEYS = {
    "INTEGER": ["9", "10", "100"],
    "NUMERIC(10)": ["9", "10", "100"],
    "UUID": UUIDS,
    "CHAR(8)": list("ABC"),
}


def create_polish(url, key_type):
    schema = "" if is_sqlite(url) else '"Wymiana 100%".'
    local_time = "DATETIME" if speaks_mysql(url) else "TIMESTAMP"
    keys = KEYS[key_type]
    if key_type == "UUID" and url.startswith("mysql"):
        # MySQL has no such type.
        key_type = "CHAR(36)"
    if schema:
        cascade, options = ("", "CHARSET utf8mb4") if speaks_mysql(url) else ("CASCADE", "")
        execute(
            url,
            f"DROP SCHEMA IF EXISTS {schema[:-1]} {cascade}",
            f"CREATE SCHEMA {schema[:-1]} {options}",
        )
    execute(
        url,
        f'CREATE TABLE {schema}"Zamówienia" ("Nr" {key_type} PRIMARY KEY, stan SMALLINT,'
        f' "data zmiany" {local_time}, kwota NUMERIC(9, 2), "rabat (%)" INTEGER, uwagi TEXT)',
        f'CREATE INDEX zmiany ON {schema}"Zamówienia" ("data zmiany", "Nr")',
        f"CREATE TABLE {schema}osoby (zamówienie {key_type}, lp INTEGER, rola TEXT, imię TEXT,"
        " nazwisko TEXT, płeć TEXT, urodzony DATE, PRIMARY KEY (zamówienie, lp))",
        f"CREATE VIEW {schema}uczestnicy AS SELECT * FROM {schema}osoby",
        f"CREATE TABLE {schema}pozycje (zamówienie {key_type}, lp INTEGER, cena NUMERIC(9, 2),"
        " koszt NUMERIC(9, 2), PRIMARY KEY (zamówienie, lp))",
    )
    for key in keys:
        execute(
            url,
            f"""INSERT INTO {schema}"Zamówienia" """
            f"""VALUES ('{key}', 2, '2026-07-01 14:00', 10.5, 5, 'x')""",
            f"INSERT INTO {schema}osoby VALUES ('{key}', 10, 'u', 'Ewa', 'Żak', 'Pani', NULL),"
            f" ('{key}', 2, 'ZAMAWIAJĄCY', 'Łukasz', 'Żak', 'Pan', '1985-03-15')",
            f"INSERT INTO {schema}pozycje VALUES ('{key}', 1, 10.5, 8)",
        )


@pytest.mark.parametrize("key_type", KEYS)
def test_a_polish_source_is_read_through_its_own_keys_and_indexes(url, open_source, key_type):
    create_polish(url, key_type)
    source, ids = open_source(url, POLISH, page_size=2), KEYS[key_type]
    assert walk_ids(source, 2) == ids
    assert sorted(changed_ids(source)) == sorted(ids)
    from_files = ["ORD-1", "010", "9.0", " 9", "9" * 30, "", UUIDS[1].upper(), "B "]
    with recorded_statements() as statements:
        found = source.read([ids[0], *from_files])
    assert found == [
        Order(
            ids[0],
            [
                Person("2", "Łukasz", "Żak", "M", date(1985, 3, 15), "orderer"),
                Person("10", "Ewa", "Żak", "F"),
            ],
            modified_at=datetime(2026, 7, 1, 12, tzinfo=UTC),
            total_amount=Decimal("10.50"),
            details={"rabat (%)": 5},
            items=[Item("1", {"cena": "10.50"})],
        )
    ]
    assert [uses_an_index(url, *read) for read in selects_from_tables(statements)] == [True] * 3
    problems = [finding.message for finding in source.examine() if finding.level != "ok"]
    assert [problem for problem in problems if "can write" not in problem] == []


def test_a_walk_from_an_id_that_is_no_such_key_starts_over(postgres_url, open_source):
    create_polish(postgres_url, "INTEGER")
    assert open_source(postgres_url, POLISH).ids_after("ORD-1", 1) == ["9"]


@pytest.mark.parametrize("keys", ["(9), (10), ('A')", "('9'), ('10'), ('A')", "(9), ('10'), ('A')"])
def test_a_sqlite_key_without_a_type_may_hold_numbers_or_text(sqlite_url, open_source, keys):
    create_exchange(sqlite_url)
    execute(
        sqlite_url,
        "DROP TABLE orders",
        "CREATE TABLE orders (order_id PRIMARY KEY, status DEFAULT 'sold', modified_at)",
        f"INSERT INTO orders (order_id) VALUES {keys}",
    )
    source = open_source(sqlite_url)
    assert sorted(found.id for found in source.read(walk_ids(source, 1))) == ["10", "9", "A"]


def test_optional_columns_and_the_items_table_may_be_missing(exchange, open_source):
    write_orders(exchange, [order()])
    execute(
        exchange,
        "DROP TABLE order_items",
        "ALTER TABLE orders DROP COLUMN total_amount",
        "ALTER TABLE order_persons DROP COLUMN lde_id",
    )
    [found] = open_source(exchange, SourceLayout(persons=PersonsTable(email=""))).read(["A"])
    assert (found.items, found.total_amount) == ((), None)
    assert found.people[0] == attrs.evolve(order().people[0], lde_id=None, email=None)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"orders": OrdersTable(table="bookings")}, "bookings.*source.orders.table"),
        ({"items": ItemsTable(table="lines")}, "lines.*source.items.table"),
        (
            {"persons": PersonsTable(last_name="lastname")},
            "source.persons.last_name.*perhaps last_name",
        ),
        ({"persons": PersonsTable(email="poczta")}, "poczta.*source.persons.email"),
        ({"orders": OrdersTable(leave_out=("destinaton",))}, "source.orders.leave_out"),
    ],
)
def test_a_wrong_name_is_refused_with_the_setting_to_change(exchange, open_source, changes, said):
    with pytest.raises(WrongLayout, match=said):
        changed_ids(open_source(exchange, SourceLayout(**changes)))


def test_a_value_with_two_meanings_and_an_unknown_zone_are_refused():
    with pytest.raises(BadInput, match="both sold and cancelled"):
        SourceLayout(statuses=Statuses(sold=("x",), cancelled=("X",)))
    with pytest.raises(BadInput, match="time_zone"):
        SourceLayout(time_zone="Europe/Warszawa")


def test_a_missing_sqlite_file_is_awaited_and_never_created(tmp_path, open_source):
    path = tmp_path / "wymiana #1?.db"
    source = open_source(path)
    with pytest.raises(Unavailable, match="does not exist"):
        changed_ids(source)
    assert [finding.level for finding in source.examine()] == ["error"]
    assert list(tmp_path.iterdir()) == []
    create_exchange(path)
    assert changed_ids(source) == []
    assert list(tmp_path.iterdir()) == [path]


def test_a_sqlite_file_that_is_replaced_is_read_afresh(tmp_path, open_source):
    for name in ("old", "new"):
        create_exchange(tmp_path / name)
        write_orders(tmp_path / name, [order(name)])
    source = open_source(tmp_path / "old")
    assert changed_ids(source) == ["old"]
    shutil.move(tmp_path / "new", tmp_path / "old")
    assert changed_ids(source) == ["new"]


def test_a_role_that_can_only_select_is_enough(postgres_url, select_only, open_source):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order()])
    source = open_source(select_only())
    assert source.read(changed_ids(source)) == [order()]
    assert {finding.level for finding in source.examine()} == {"ok"}
    execute(
        postgres_url, "ALTER TABLE order_items RENAME TO old", "CREATE TABLE order_items (LIKE old)"
    )
    with pytest.raises(WrongLayout, match="permission denied for table order_items"):
        source.read(["A"])
