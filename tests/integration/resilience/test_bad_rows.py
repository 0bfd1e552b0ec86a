"""A bad row is cleaned, skipped or dead-lettered in plain sight, and holds up no other."""

import csv
from datetime import date

import attrs
import pytest

from dedup import Order
from dedup.application.intake.screening import (
    LARGEST_DETAILS,
    LONGEST_FIELD,
    LONGEST_ID,
    MOST_PEOPLE,
)
from dedup.domain.normalisation.normaliser import LONGEST_NAME
from dedup.testing import MemorySink
from tests.integration.resilience.bookings import ANNA, JAN, order, stranger
from tests.integration.resilience.installation import sql
from tests.stores import in_memory

HUGE = "x" * 10_000_000


@pytest.fixture
def dedup(new_dedup):
    return new_dedup(analytics=MemorySink())


def jan(**changes):
    return attrs.evolve(JAN, **changes)


def fates(dedup):
    found = {row.order_id: row.skip_reason or "customer" for row in dedup.export()}
    return found | {
        letter.order_id: f"dead: {letter.error}" for letter in dedup.dead_letters.list()
    }


def assert_fates(dedup, expected):
    found = fates(dedup)
    assert found.keys() == expected.keys()
    for order_id, words in expected.items():
        assert all(word in found[order_id] for word in words.split()), (order_id, found[order_id])
    assert dedup.status().pending == 0
    assert dedup.check() == []


EXPECTED = {
    "nul": "customer",
    "huge": "too long",
    "born": "birth date",
    "date": "dead: ordered_at",
    "amount": "dead: total_amount",
    "status": "dead: status",
    "z-behind": "customer",
}


def test_bad_rows_in_the_source(new_database, install, tmp_path):
    # Only SQLite's columns hold all of these.
    site = install(new_database, source=str(tmp_path / "exchange.db"))
    site.sell(*(order(order_id, JAN) for order_id in EXPECTED))
    for order_id, table, column, value in (
        ("nul", "order_persons", "last_name", "Kowal\0ski"),
        ("huge", "order_persons", "last_name", HUGE),
        ("born", "order_persons", "birth_date", "31.02.1985"),
        ("date", "orders", "ordered_at", "wczoraj"),
        ("amount", "orders", "total_amount", "dużo"),
        ("status", "orders", "status", "opcja"),
    ):
        sql(site.source, f"UPDATE {table} SET {column} = %s WHERE order_id = %s", value, order_id)
    site.run_once()
    letters = site.json("dead-letters", "list")
    site.run_once()
    site.cli("reconcile")

    assert_fates(dedup := site.connect(), EXPECTED)
    assert dedup.customer_for("nul", "P1") == dedup.customer_for("z-behind", "P1")
    assert dedup.status().cleaned_orders == 1
    assert site.json("dead-letters", "list") == letters


def test_bad_rows_that_postgresql_can_hold(site):
    expected = {"nan": "dead: total_amount", "never": "dead: modified_at", "bc": "birth date"}
    expected |= {"deep": "dead: nested", "huge": "too long", "z-behind": "customer"}
    site.sell(*(order(order_id, JAN) for order_id in expected))
    sql(
        site.source,
        f"""UPDATE orders SET total_amount = 'NaN' WHERE order_id = 'nan';
        UPDATE orders SET modified_at = 'infinity' WHERE order_id = 'never';
        UPDATE order_persons SET birth_date = '0044-03-15 BC' WHERE order_id = 'bc';
        UPDATE order_persons SET first_name = repeat('x', 10000000) WHERE order_id = 'huge';
        ALTER TABLE orders ADD extras jsonb;
        UPDATE orders SET extras = '{"[" * 900}{"]" * 900}' WHERE order_id = 'deep'""",
    )
    site.run_once()

    assert_fates(site.connect(), expected)


def test_bad_rows_in_a_file(any_site):
    good = {"order_person_id": "P1", "first_name": "Jan", "last_name": "Kowalski", "gender": "M"}
    good |= {"birth_date": "1985-03-15", "ordered_at": "", "total_amount": "1.00", "status": "sold"}
    faults = {
        "nul": {"last_name": "Kowal\0ski"},
        "huge": {"last_name": HUGE},
        "born": {"birth_date": "31.02.1985"},
        "date": {"ordered_at": "wczoraj"},
        "amount": {"total_amount": "dużo"},
        "status": {"status": "nieznany"},
        "z-behind": {},
    }
    with (any_site.folder / "orders.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.DictWriter(file, ["order_id", *good])
        rows.writeheader()
        rows.writerows({"order_id": name} | good | fault for name, fault in faults.items())

    for _ in range(2):
        assert any_site.json("import", "orders.csv")["dead_letters"] == 3
    assert_fates(dedup := any_site.connect(), EXPECTED)
    assert len(dedup.dead_letters.list()) == 3


def test_bad_rows_through_submit(dedup):
    dedup.submit(
        [
            order("nul", jan(last_name="Kowal\0ski"), details={"note": "a\0b"}),
            order("surrogate", jan(city="Ł\ud800dź")),
            order("huge", jan(last_name=HUGE)),
            order("born", jan(birth_date="31.02.1985")),
            order("amount", JAN, amount="NaN"),
            order("status", JAN, status="opcja"),
            order("twice", JAN, JAN),
            order("i\0d", JAN),
            order("z-behind", JAN),
        ]
    )
    dedup.process()

    expected = {name: words for name, words in EXPECTED.items() if name != "date"}
    expected |= {"amount": "dead: amount", "surrogate": "customer", "twice": "dead: id"}
    assert_fates(dedup, expected | {"i\ufffdd": "dead: NUL"})
    assert dedup.status().cleaned_orders == 2


def test_a_charter_is_taken(dedup):
    passengers = [attrs.evolve(stranger(n), id=str(n), role="passenger") for n in range(300)]
    dedup.submit([order("charter", *passengers)])
    dedup.process()

    assert dedup.status().customers == 300


@in_memory
def test_the_limits_hold_to_the_character(dedup):
    def crowd(size):
        return [attrs.evolve(ANNA, id=str(n), birth_date=None) for n in range(size)]

    dedup.submit(
        [
            order("name", jan(last_name="Nowak".ljust(LONGEST_NAME, "a"))),
            order("name+1", jan(last_name="x" * (LONGEST_NAME + 1))),
            order("field", jan(street="x" * LONGEST_FIELD)),
            order("field+1", jan(street="x" * (LONGEST_FIELD + 1))),
            order("id", jan(id="x" * LONGEST_ID)),
            order("id+1", jan(id="x" * (LONGEST_ID + 1))),
            order("people", *crowd(MOST_PEOPLE)),
            order("people+1", *crowd(MOST_PEOPLE + 1)),
            order("details+1", JAN, details={"note": "x" * LARGEST_DETAILS}),
        ]
    )
    dedup.process()

    assert_fates(
        dedup,
        {
            **dict.fromkeys(["name", "field", "id"], "customer"),
            **dict.fromkeys(["name+1", "field+1"], "too long"),
            "id+1": "dead: 200",
            "people": "birth date",
            "people+1": "dead: 5,000",
            "details+1": "dead: 1,000,000",
        },
    )


def test_a_bad_version_leaves_the_last_good_one_standing(dedup):
    dedup.submit([Order("A", [JAN])])
    dedup.process()
    dedup.submit([Order("A", [jan(birth_date=date(1999, 1, 2))], status="opcja")])
    dedup.process()

    assert dedup.customer_for("A", "P1").birth_date == JAN.birth_date
    assert dedup.status().dead_letters == 1
