"""Files, sources, the API and the library read the same birth dates and amounts."""

from datetime import date
from decimal import Decimal

import pytest

from dedup import Deduplicator, Order, Person, Settings
from dedup.testing import MemorySink
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import execute
from tests.integration.web.examples import as_json
from tests.unit.files.samples import csv_file

BORN = date(1985, 3, 15)
TYPED = [
    ("15.03.1985", "1 234,50 zł"),
    ("15 marca 1985", "PLN 1,234.50"),
    ("15/03/1985", "1234,5zł"),
]


def jan(born):
    return Person("P1", "Jan", "Kowalski", "M", born)


def shop(folder, born, amount):
    url = f"sqlite:///{folder}/shop.db"
    create_exchange(url)
    write_orders(url, [Order("1001", [jan(born)])])
    execute(url, f"UPDATE orders SET total_amount = '{amount}'")
    return url


@pytest.mark.parametrize("way_in", ["file", "source", "library"])
@pytest.mark.parametrize(("born", "amount"), TYPED)
def test_every_way_in_gives_the_same_values(tmp_path, way_in, born, amount):
    sink, source = MemorySink(), shop(tmp_path, born, amount) if way_in == "source" else None
    with Deduplicator.in_memory(source=source, analytics=sink) as dedup:
        if way_in == "file":
            dedup.import_files([csv_file(tmp_path, {"birth_date": born, "total_amount": amount})])
        elif way_in == "library":
            dedup.submit([Order("1001", [jan(born)], total_amount=amount)])
        dedup.runner().run_once()
        assert dedup.customer_for("1001", "P1").birth_date == BORN
        assert dedup.look_up(jan(born)).orders == 1
    order = sink.read(["1001"])["1001"]
    assert (order.total_amount, order.currency) == (Decimal("1234.50"), "PLN")


def test_the_api_reads_them_too_and_refuses_an_amount_with_two_readings(dedup, script):
    def submit(amount):
        person = as_json(jan(BORN)) | {"birth_date": "15.03.1985"}
        order = {"id": "N1", "people": [person], "total_amount": amount}
        return script.post("/api/orders", json={"orders": [order]})

    assert submit("1 234,50 zł").json()["orders"][0]["state"] == "processed"
    assert dedup.customer_for("N1", "P1").birth_date == BORN
    (problem,) = submit("1,234").json()["problems"]
    assert problem["at"] == "body.orders.0.total_amount"


@pytest.mark.parametrize("born", ["03/04/1985", "15.03.85", "31121", "1986-06-30T22:00:00Z"])
def test_a_lone_birth_date_with_two_readings_is_not_guessed(born):
    with Deduplicator.in_memory() as dedup:
        dedup.take([Order("A", [jan(born)])])
        assert [skipped.reason for skipped in dedup.skipped()] == ["missing birth date"]


@pytest.mark.parametrize(("amount", "currency"), [("1,234", None), ("12 zł", "EUR")])
def test_a_lone_amount_with_two_readings_makes_a_dead_letter(amount, currency):
    with Deduplicator.in_memory() as dedup:
        (receipt,) = dedup.take([Order("A", total_amount=amount, currency=currency)])
    assert receipt.state == "failed"


def test_a_sources_birth_date_in_utc_needs_the_sources_zone(tmp_path):
    url = shop(tmp_path, "1985-03-14T23:00:00Z", "1")
    with Deduplicator.in_memory(source=url) as dedup:
        dedup.runner().run_once()
        (letter,) = dedup.dead_letters.list()
        assert "source.time_zone" in letter.error
    in_warsaw = Settings(source={"time_zone": "Europe/Warsaw"})
    with Deduplicator.in_memory(source=url, settings=in_warsaw) as dedup:
        dedup.runner().run_once()
        assert dedup.customer_for("1001", "P1").birth_date == BORN
