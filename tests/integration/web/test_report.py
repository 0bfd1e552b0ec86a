"""A manager's questions: on the page, in the API and in a browser."""

import csv
from datetime import UTC, datetime
from decimal import Decimal
from io import BytesIO
from itertools import combinations
from pathlib import Path

import attrs
import openpyxl
import pytest
from playwright.sync_api import expect

from dedup import Deduplicator, Order, Settings
from dedup.adapters.analytics.sink import SqlSink
from dedup.adapters.memory.sink import MemorySink
from dedup.application.ports.sink import Delivery
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web import recent
from dedup.entrypoints.web.pages import report as report_page
from tests.integration.examples import analytics_order
from tests.integration.web.examples import ANNA, LUKASZ, NO_BIRTH_DATE, text_of

HOSTILE = '=HYPERLINK("<b>x</b>")'
PASSENGER = attrs.evolve(LUKASZ, id="P2", role="passenger")
NEW_YEAR_IN_WARSAW = datetime(2023, 12, 31, 23, 30, tzinfo=UTC)


def trip(order_id, destination, *people, at=NEW_YEAR_IN_WARSAW, currency="PLN"):
    return Order(
        order_id,
        people,
        ordered_at=at,
        total_amount=Decimal(100),
        currency=currency,
        details={"destination": destination},
    )


TRIPS = [
    trip("A", "Łeba", ANNA, PASSENGER),
    trip("B", "Łeba", ANNA, at=datetime(2025, 5, 1, tzinfo=UTC), currency="pln"),
    trip("C", HOSTILE, LUKASZ, at=None),
    trip("D", None, NO_BIRTH_DATE, currency="EUR"),
]


def load(dedup, *orders):
    dedup.submit(orders)
    dedup.process()


@pytest.fixture
def dedup():
    settings = Settings(report_time_zone="Europe/Warsaw")
    with Deduplicator.in_memory(analytics=MemorySink(), settings=settings) as dedup:
        load(dedup, *TRIPS)
        yield dedup


def rows_of(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines()))


def test_the_workbook_has_numbers_under_worded_headers_and_the_pages_notes(console, dedup):
    load(dedup, attrs.evolve(trip("R", "Łeba", ANNA), total_amount=Decimal(-20)))
    content = console.get("/returning/workbook?of=households").content
    header, first, *rest = openpyxl.load_workbook(BytesIO(content)).active.values
    assert (header[:3], first[:3]) == (("Year", "Orders", "Households"), (2024, 1, 1))
    assert "(Europe/Warsaw)" in rest[-2][0]
    assert rest[-1][0] == "Refunds, which only lower the revenue: 1."


def test_the_page_gives_each_figure_its_base_and_the_orders_add_up(console):
    text = text_of(console.get("/returning"))
    for line in (
        "Returning 1 50% Customers with two orders or more, out of all 2.",
        "2024 1 1 0 2025 1 1 1 No date 1 No customer 1 Total 4",
        "First 50% 2 of 4 Repeat 25% 1 of 4 No customer 25% 1 of 4",
        "first orders included, as a share of all revenue in that currency. PLN 67% 200 of 300",
        "has brought in, as a share of all revenue in that currency. PLN 33% 100 of 300",
        "EUR 100% 100 of 100",
        "No date 0% 0 of 1",
    ):
        assert line in text


@pytest.mark.parametrize(
    ("audience", "figures"), [("passengers", "Returning 0 0%"), ("travellers", "Returning 2 100%")]
)
def test_passengers_are_told_from_everyone_on_an_order(console, audience, figures):
    text = text_of(console.get("/returning", params={"of": audience}))
    assert figures in text
    assert "All who travel" not in text


def test_households_are_not_called_people(console):
    page = text_of(console.get("/returning?of=households&by=destination"))
    assert "Households 2 Households with at least one order" in page
    assert "Year Orders Households Returning" in page
    assert "No customer Households With a repeat order" in page
    assert "Different people" not in page


def test_a_customers_page_explains_the_household_and_links_to_the_others(dedup, console):
    husband = attrs.evolve(PASSENGER, first_name="Marek", last_name=ANNA.last_name)
    load(dedup, trip("E", "Łeba", ANNA, husband))
    own, other = (dedup.customer_for("E", seat).id for seat in (ANNA.id, husband.id))
    table = console.get(f"/customers/{own}").text.partition("seem to live together")[2]
    table = table.partition("</table>")[0]
    assert (f'/customers/{other}"' in table, f'/customers/{own}"' in table) == (True, False)


def test_orders_with_no_customer_are_not_taken_for_no_orders(new_client):
    with Deduplicator.in_memory(analytics=MemorySink()) as dedup:
        console = new_client(dedup, browser=True)
        assert "No orders have reached" in text_of(console.get("/returning"))
        load(dedup, TRIPS[-1])
        assert "No customer 1 Total 1" in text_of(console.get("/returning"))


def test_a_slow_report_shows_its_age_and_can_be_refreshed(dedup, console):
    now = [0]

    def slowly(by):
        now[0] += 12
        return dedup.report(by=by)

    console.app.state.reports = recent.Recent(slowly, lambda: now[0])
    console.get("/returning?by=destination")
    load(dedup, trip("E", "Łeba", ANNA))
    now[0] += 288
    kept = text_of(console.get("/returning?by=destination"))
    assert ("Total 4" in kept, "The figures are 5 min old." in kept) == (True, True)
    refreshed = console.post("/returning/refresh?of=travellers&by=destination")
    assert refreshed.url.query == b"of=travellers&by=destination"
    assert "Total 5" in text_of(refreshed)
    load(dedup, trip("F", "Łeba", ANNA))
    assert console.get("/api/report?by=destination").json()["orders"] == 5
    assert console.get("/api/report?by=destination&refresh=true").json()["orders"] == 6


def test_rows_that_the_page_leaves_out_are_accounted_for(console, monkeypatch):
    monkeypatch.setattr(report_page, "_MOST_SEGMENTS", 1)
    text = text_of(console.get("/returning?by=destination"))
    assert "Łeba 2 1 50% 0 1 1 100% 200 PLN" in text
    assert "remaining rows: 2, with 2 of the orders" in text


def test_an_unknown_column_is_explained_beside_the_report(console):
    page = console.get("/returning?by=hotel", headers={"Accept-Language": "pl"})
    assert page.status_code == 422
    assert "nie mają kolumny hotel" in text_of(page)
    assert "Razem 4" in text_of(page)
    assert console.get("/api/report?by=hotel").json()["code"] == "report_unknown_column"


def test_the_api_gives_what_the_library_does_to_operators_only(dedup, new_client):
    client = new_client(token="operator", service_token="service")

    def get(path, token):
        return client.get(f"{path}?by=destination", headers={"Authorization": f"Bearer {token}"})

    expected = plain(dedup.report(by="destination"))
    assert get("/api/report", "operator").json() | {"as_of": 0} == expected | {"as_of": 0}
    assert {get(path, "service").status_code for path in ("/api/report", "/api/report.csv")} == {
        403
    }


def test_the_csv_keeps_text_as_text_and_currencies_apart(script):
    header, *rows = rows_of(script.get("/api/report.csv?by=destination").content)
    wanted = [header.index(name) for name in ("destination", "orders", "total PLN", "total EUR")]
    assert [[row[at] for at in wanted] for row in rows] == [
        ["Łeba", "2", "200.00", ""],
        [f"'{HOSTILE}", "1", "100.00", ""],
        ["", "1", "", "100.00"],
    ]
    years = rows_of(script.get("/api/report.csv?audience=passengers").content)
    assert [row[:2] for row in years] == [["year", "orders"], ["2024", "1"], ["no customer", "3"]]


def test_a_manager_breaks_down_downloads_and_reads_on_a_phone(page, start, tmp_path, opened):
    orders = [
        analytics_order(
            n // 2 + 1, ordered_at=datetime(2015 + n % 10, 5, 1), details={"to": HOSTILE}
        )
        for n in range(12_000)
    ]
    opened(SqlSink(tmp_path / "analytics.db")).deliver(
        [Delivery(str(n), 1, order) for n, order in enumerate(orders[:-1])]
    )
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.migrate()
    page.goto(start("serve", "--db", "store.db", "--analytics", "analytics.db").url + "/returning")
    page.get_by_role("link", name="to", exact=True).click()
    expect(page.locator(".segments td").first).to_have_text(HOSTILE)
    with page.expect_download() as download:
        page.get_by_role("link", name="Breakdown as CSV").click()
    assert rows_of(Path(download.value.path()).read_bytes())[1][:2] == [f"'{HOSTILE}", "11999"]
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator(".segments td").first).to_have_text(HOSTILE)
    for language in ("Polski", "English"):
        page.get_by_role("link", name=language).click()
        page.wait_for_load_state()
        for width in (320, 780, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            labels = [label.bounding_box() for label in page.locator("svg text:visible").all()]
            assert len(labels) >= 8
            assert not any(overlap(*pair) for pair in combinations(labels, 2)), width
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )
