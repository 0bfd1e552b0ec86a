"""The report from every kind of sink, and the views, against figures from plain Python."""

import random
import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal, localcontext
from zoneinfo import ZoneInfo

import attrs
import pytest
from cattrs.preconf.json import make_converter

from dedup import BadInput, Deduplicator, Order, Person, Settings
from dedup.adapters.analytics import tabulation
from dedup.adapters.memory.sink import MemorySink
from dedup.application.ports.reporting import (
    Audience,
    Cohort,
    Revenue,
    Segment,
    TimeToSecondOrder,
    Year,
)
from dedup.application.ports.sink import AnalyticsPerson, Delivery
from dedup.application.report import breakdown, pages
from dedup.application.report.report import returning_report
from dedup.domain.errors import Unavailable, WrongLayout
from tests.integration.databases import execute, query
from tests.integration.examples import NOON, analytics_order


class OwnSink:
    """A company's sink, with only the methods that the first release asked for."""

    def __init__(self):
        held = MemorySink()
        for name in ("pairing", "pair", "deliver", "read", "ids_after"):
            setattr(self, name, getattr(held, name))


@pytest.fixture(params=["memory", "own", "sqlite", "postgres"])
def sink(request, open_sink, monkeypatch):
    monkeypatch.setattr(tabulation, "PAGE_ORDERS", 70)
    monkeypatch.setattr(pages, "_PAGE_ORDERS", 70)
    if request.param in ("memory", "own"):
        return MemorySink() if request.param == "memory" else OwnSink()
    return open_sink(request.getfixturevalue(f"{request.param}_url"))


def report_on(sink, *orders, by=None, **settings):
    sink.deliver([Delivery(f"N{n}", 1, order) for n, order in enumerate(orders)])
    with Deduplicator.in_memory(analytics=sink, settings=Settings(**settings)) as dedup:
        return dedup.report(by=by)


def invented_orders(seed):
    chance = random.Random(seed)

    def mostly(value):
        return None if chance.random() < 0.08 else value

    orders = {}
    for number in range(300):
        party = [mostly(chance.randint(1, 250)) for _ in range(chance.randint(1, 3))]
        people = [AnalyticsPerson(f"P{n}", "passenger", who) for n, who in enumerate(party)]
        people = people[chance.randint(0, 1) :]
        orders[f"O{number}"] = analytics_order(
            party[0],
            people=(AnalyticsPerson("O", "orderer", party[0]), *people),
            ordered_at=mostly(
                datetime(2021, 12, 31, 23, 30, tzinfo=UTC)
                + timedelta(days=73 * chance.randint(0, 20))
            ),
            total_amount=mostly(Decimal(chance.randint(-50_000, 2_000_000)) / 100),
            currency=mostly(chance.choice(["PLN", "PLN", "EUR"])),
            details={"to": mostly(chance.choice(["Łeba", "Kreta", "Egipt"]))},
        )
    return orders


CUSTOMERS_OF = {
    "orderers": lambda order: {order.customer_id},
    "passengers": lambda order: {p.customer_id for p in order.people if p.role == "passenger"},
    "travellers": lambda order: {person.customer_id for person in order.people},
    # These orders name no household, so each orderer is alone.
    "households": lambda order: {order.customer_id},
}


def expected(orders, customers_of, zone=UTC):
    histories, never = defaultdict(list), datetime.max.replace(tzinfo=UTC)
    refunds = {key for key, order in orders.items() if (order.total_amount or 0) < 0}
    sales = orders.keys() - refunds
    for key in sorted(sales, key=lambda key: (orders[key].ordered_at or never, len(key), key)):
        for customer in customers_of(orders[key]) - {None}:
            histories[customer].append(key)
    everyone = list(histories.values())
    returning = [history for history in everyone if len(history) > 1]

    def year(key):
        return orders[key].ordered_at and orders[key].ordered_at.astimezone(zone).year

    def count(groups, wanted, part):
        return sum(wanted in map(year, history[part]) for history in groups)

    placed = {key for history in everyone for key in history}
    repeats = {key for history in returning for key in history[1:]}

    def revenue(currency, among):
        def total(keys):
            return sum(
                orders[k].total_amount or 0 for k in among & keys if orders[k].currency == currency
            )

        on = {key: customers_of(order) - {None} for key, order in orders.items()}
        theirs = total({key for key in on if any(len(histories.get(c, ())) > 1 for c in on[key])})
        share, nobodys = float(theirs / total(among)), total({key for key in on if not on[key]})
        return Revenue(currency, total(among), theirs, total(repeats), share, nobodys)

    def revenues(among):
        currencies = {orders[k].currency for k in among if orders[k].total_amount is not None}
        return tuple(sorted((revenue(c, among) for c in currencies), key=lambda r: -r.total))

    def segment(value):
        among = {key for key in orders if orders[key].details["to"] == value}
        counts = [len(among & sales), len(among & sales - placed), len(among & repeats)]
        counts += [
            sum(bool(among & {*h[part]}) for h in everyone) for part in (whole, first, later)
        ]
        return Segment(value, *counts, revenues(among))

    years = sorted(set(map(year, placed)) - {None})
    first, later, whole = slice(1), slice(1, None), slice(None)
    waits = [
        (orders[h[1]].ordered_at - orders[h[0]].ordered_at).days for h in returning if year(h[1])
    ]
    return Audience(
        len(everyone),
        len(returning),
        len(returning) / len(everyone),
        tuple(
            Year(
                y,
                sum(year(key) == y for key in placed),
                *(count(everyone, y, part) for part in (whole, first, later)),
            )
            for y in years
        ),
        tuple(Cohort(y, count(everyone, y, first), count(returning, y, first)) for y in years),
        revenues(set(orders)),
        TimeToSecondOrder(
            len(waits),
            statistics.median(waits),
            round(statistics.mean(waits), 1),
            sum(wait <= 365 for wait in waits),
        ),
        orders=len(sales),
        orders_without_customer=len(sales) - len(placed),
        orders_without_date=sum(not year(key) for key in placed),
        repeat_orders=len(repeats),
        breakdown=(
            *sorted(map(segment, ["Egipt", "Kreta", "Łeba"]), key=lambda found: -found.orders),
            segment(None),
        ),
        orders_without_amount=sum(order.total_amount is None for order in orders.values()),
        refunds=len(refunds),
    )


def deliver_invented_orders(sink, seed):
    orders = invented_orders(seed)
    sink.deliver([Delivery(key, 1, order) for key, order in orders.items()])
    sink.deliver([Delivery(orders.popitem()[0], 2, None) for _ in range(20)])
    return orders


@pytest.mark.parametrize(("seed", "zone"), [(1, "UTC"), (2, "Europe/Warsaw")])
def test_every_sink_gives_the_figures_of_plain_python(sink, seed, zone):
    orders = deliver_invented_orders(sink, seed)
    report = report_on(sink, by="to", report_time_zone=zone)
    assert list(report.audiences()) == list(CUSTOMERS_OF)
    for name, found in report.audiences().items():
        figures = expected(orders, CUSTOMERS_OF[name], ZoneInfo(zone))
        for field in attrs.fields_dict(Audience):
            assert getattr(found, field) == getattr(figures, field), (name, field)
        dated = sum(year.orders for year in found.by_year)
        assert (
            dated + found.orders_without_date + found.orders_without_customer == 280 - found.refunds
        )
    plain = report_on(sink, report_time_zone=zone)
    assert plain.passengers == attrs.evolve(report.passengers, breakdown=())
    assert plain.breakdowns == report.breakdowns == ("source", "to")


@pytest.mark.parametrize("seed", [1, 2])
def test_the_views_agree_with_plain_python(url, open_sink, seed):
    orders = deliver_invented_orders(open_sink(url), seed)
    for audience in ("orderers", "travellers"):
        figures = expected(orders, CUSTOMERS_OF[audience])
        assert view(url, "returning", audience) == [
            (figures.customers, figures.returning_customers)
        ]
        assert [Year(*row) for row in sorted(view(url, "returning_by_year", audience))] == list(
            figures.by_year
        )
        assert [Cohort(*row) for row in sorted(view(url, "returning_by_cohort", audience))] == list(
            figures.by_cohort
        )
        assert {
            (name, *map(Decimal, sums)) for name, *sums in view(url, "returning_revenue", audience)
        } == {attrs.astuple(each)[:4] for each in figures.revenue}
        assert view(url, "time_to_second_order", audience) == [
            pytest.approx(attrs.astuple(figures.time_to_second_order), abs=0.05)
        ]


def view(url, name, audience):
    return [
        row[1:]
        for row in query(url, f"SELECT * FROM analytics_{name} WHERE audience = '{audience}'")
    ]


def test_an_orderer_who_also_flies_has_not_come_back(url, open_sink):
    sink = open_sink(url)
    twice = (AnalyticsPerson("1", "orderer", 1), AnalyticsPerson("2", "passenger", 1))
    sink.deliver([Delivery("A", 1, analytics_order(1, people=twice))])
    travellers = returning_report(sink).travellers
    assert (travellers.customers, travellers.returning_customers) == (1, 0)


def test_an_orderer_who_never_travels_is_no_passenger(sink):
    def for_passenger(customer_id):
        people = (
            AnalyticsPerson("1", "orderer", 1),
            AnalyticsPerson("2", "passenger", customer_id),
        )
        return analytics_order(1, people=people)

    report = report_on(sink, for_passenger(2), for_passenger(2**62))
    counts = [(found.customers, found.returning_customers) for found in report.audiences().values()]
    assert counts == [(1, 1), (2, 0), (3, 1), (1, 1)]


def test_a_program_under_test_gets_a_report_from_memory():
    anna = Person("P1", "Anna", "Nowak", "F", "1985-03-15")
    with Deduplicator.in_memory(analytics=(sink := MemorySink()), clock=lambda: NOON) as dedup:
        dedup.submit([Order("A", [anna]), Order("B", [anna])])
        dedup.process()
        assert (dedup.report().returning_customers, dedup.report().as_of) == (1, NOON)
        assert returning_report(sink) == dedup.report()


def test_a_sink_with_a_report_of_its_own_gets_the_usual_one():
    sink = OwnSink()
    sink.report = lambda: "its own"
    assert report_on(sink, analytics_order()).orders == 1


def test_a_currency_is_one_in_any_case_and_with_spaces(sink):
    written = ["PLN", "pln", "PLN ", "\u00a0Pln", " ", None]
    orders = [analytics_order(total_amount=Decimal(1), currency=code) for code in written]
    totals = [(found.currency, found.total) for found in report_on(sink, *orders).revenue]
    assert totals == [("PLN", 4), (None, 2)]


def test_the_revenue_view_joins_the_spellings_of_a_currency(url, open_sink):
    report_on(open_sink(url), *(analytics_order(currency=code) for code in ("PLN", "pln", "PLN ")))
    [(currency, total, *_)] = view(url, "returning_revenue", "orderers")
    assert (currency, Decimal(total)) == ("PLN", Decimal("26999.70"))


def test_a_year_begins_at_midnight_in_the_reports_zone(sink):
    midnight = datetime(2025, 1, 1, tzinfo=ZoneInfo("Europe/Warsaw"))
    times = (midnight - timedelta(microseconds=1), midnight)
    report = report_on(sink, *(analytics_order(ordered_at=time) for time in times))
    assert [(year.year, year.orders) for year in report.by_year] == [(2024, 2)]
    report = report_on(sink, report_time_zone="Europe/Warsaw")
    assert [(year.year, year.orders) for year in report.by_year] == [(2024, 1), (2025, 1)]


@pytest.mark.parametrize(
    ("time", "zone", "year"),
    [
        ("2025-01-01T02:00Z", "America/Chicago", 2024),
        ("0001-01-01T12:00Z", "Europe/Warsaw", 1),
        ("9999-12-31T12:00Z", "America/Chicago", 9999),
    ],
)
def test_the_earliest_and_latest_orders_have_their_years(time, zone, year):
    order = analytics_order(ordered_at=datetime.fromisoformat(time))
    assert report_on(MemorySink(), order, report_time_zone=zone).by_year[0].year == year


def test_an_unknown_zone_is_refused():
    with pytest.raises(BadInput, match=r"report_time_zone.*Europe/Warsaw"):
        Settings(report_time_zone="Warsaw")


def test_any_column_and_any_value_makes_a_segment(sink):
    column = 'a "b".c\' %s :d'
    values = ["Łeba", " Łeba ", 7, 7.0, "7", True, {"b": 1, "a": [2.5]}, "", None]
    report = report_on(sink, *(analytics_order(details={column: v}) for v in values), by=column)
    assert [(segment.value, segment.orders) for segment in report.breakdown] == [
        *(("7", 3), ("Łeba", 2), ("true", 1), ('{"a": [2.5], "b": 1}', 1), (None, 2))
    ]


def test_the_source_is_told_from_a_column_of_that_name(sink):
    orders = [analytics_order(source=name, details={"source": "web"}) for name in ("old", None)]
    report = report_on(sink, *orders, by="details.source")
    assert report.breakdowns == ("source", "details.source")
    assert [segment.value for segment in report.breakdown] == ["web"]
    assert [segment.value for segment in report_on(sink, by="source").breakdown] == ["old", None]


def test_tables_of_the_first_release_are_all_of_the_unnamed_source(url, open_sink):
    report_on(open_sink(url), analytics_order())
    execute(url, "ALTER TABLE analytics_orders DROP COLUMN source")
    [segment] = report_on(open_sink(url), by="source").breakdown
    assert (segment.value, segment.orders) == (None, 1)


def test_a_column_that_is_unknown_or_groups_nothing_is_refused(sink, monkeypatch):
    monkeypatch.setattr(breakdown, "MOST_VALUES", 2)
    with pytest.raises(BadInput, match="over 2 different values"):
        report_on(sink, *(analytics_order(details={"ref": n}) for n in range(3)), by="ref")
    with pytest.raises(BadInput, match=r"column Ref\. .* by: source, ref\."):
        report_on(sink, by="Ref")


def test_orders_with_no_customer_and_no_date_are_still_counted(sink):
    report = report_on(sink, analytics_order(None), analytics_order(1, ordered_at=None))
    assert (report.orders, report.orders_without_customer, report.orders_without_date) == (2, 1, 1)
    assert (report.by_year, report.undated_cohort()) == ((), (1, 0))
    assert report.revenue[0].without_customer == Decimal("8999.90")
    assert (report.passengers.customers, report.passengers.orders_without_customer) == (0, 2)


def test_sums_are_exact_whatever_precision_the_host_has_set(sink):
    amounts = map(Decimal, ["12345678901234567.891", "0.000001"])
    with localcontext(prec=5):
        report = report_on(sink, *(analytics_order(total_amount=amount) for amount in amounts))
    assert str(report.revenue[0].total) == "12345678901234567.891001"


@pytest.mark.parametrize("column", ["ordered_at", "total_amount", "details"])
def test_a_damaged_row_is_named_with_its_remedy(sqlite_url, open_sink, column):
    report_on(sink := open_sink(sqlite_url), analytics_order())
    execute(sqlite_url, f"UPDATE analytics_orders SET {column} = 'oops'")
    with pytest.raises(WrongLayout, match="dedup reconcile"):
        report_on(sink, by="destination")


def test_people_whose_order_is_gone_are_not_counted(url, open_sink):
    report_on(sink := open_sink(url), *map(analytics_order, (1, 2, 3)))
    execute(url, "DELETE FROM analytics_orders WHERE customer_id = 2")
    assert returning_report(sink).travellers.customers == 2


def test_revenue_adds_up_to_the_grosz_and_is_text_in_json(url, open_sink):
    sink = open_sink(url)
    amounts = ["9999999999.99", *["0.10"] * 100]
    sink.deliver(
        [
            Delivery(
                str(n),
                1,
                analytics_order(total_amount=Decimal(amount), ordered_at=NOON + timedelta(n)),
            )
            for n, amount in enumerate(amounts)
        ]
    )
    converter = make_converter()
    converter.register_unstructure_hook(Decimal, str)
    report = converter.unstructure(returning_report(sink))
    assert (report["customers"], report["returning_customers"]) == (1, 1)
    assert report["revenue"][0]["total"] == "10000000009.99"
    assert report["revenue"][0]["from_repeat_orders"] == "10.00"


def test_a_sink_with_no_orders_reports_no_customers(url, open_sink):
    sink = open_sink(url)
    sink.pairing()
    report = returning_report(sink)
    assert (report.customers, report.returning_share, report.by_year) == (0, None, ())


def test_a_report_on_some_other_database_is_refused_and_creates_nothing(url, open_sink):
    execute(url, "CREATE TABLE unrelated (id INTEGER)")
    sink = open_sink(url)
    for _ in range(2):
        with pytest.raises(WrongLayout, match="no analytics tables"):
            returning_report(sink)


def test_a_report_never_creates_a_sqlite_file(tmp_path, open_sink):
    with pytest.raises(Unavailable, match="does not exist"):
        returning_report(open_sink(tmp_path / "typo.db"))
    assert list(tmp_path.iterdir()) == []
