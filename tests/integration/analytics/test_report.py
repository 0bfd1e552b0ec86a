"""The report and its views, against figures worked out in plain Python."""

import random
import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import attrs
import pytest
from cattrs.preconf.json import make_converter

from dedup.application.ports.reporting import Audience, Cohort, Revenue, TimeToSecondOrder, Year
from dedup.application.ports.sink import AnalyticsPerson, Delivery
from dedup.domain.errors import Unavailable, WrongLayout
from tests.integration.databases import execute, query
from tests.integration.examples import NOON, analytics_order


def invented_orders(seed):
    chance = random.Random(seed)

    def mostly(value):
        return None if chance.random() < 0.08 else value

    orders = {}
    for number in range(300):
        party = [mostly(chance.randint(1, 250)) for _ in range(chance.randint(1, 3))]
        people = [AnalyticsPerson(f"P{n}", "passenger", who) for n, who in enumerate(party)]
        orders[f"O{number}"] = analytics_order(
            party[0],
            people=(AnalyticsPerson("O", "orderer", party[0]), *people),
            ordered_at=mostly(
                datetime(2021, 12, 31, 23, 30, tzinfo=UTC)
                + timedelta(days=73 * chance.randint(0, 20))
            ),
            total_amount=mostly(Decimal(chance.randint(-50_000, 2_000_000)) / 100),
            currency=mostly(chance.choice(["PLN", "PLN", "EUR"])),
        )
    return orders


def expected(orders, customers_of):
    histories = defaultdict(list)
    for key in sorted(
        orders, key=lambda key: (orders[key].ordered_at or datetime.max.replace(tzinfo=UTC), key)
    ):
        for customer in customers_of(orders[key]) - {None}:
            histories[customer].append(key)
    everyone = list(histories.values())
    returning = [history for history in everyone if len(history) > 1]

    def year(key):
        return orders[key].ordered_at and orders[key].ordered_at.year

    def count(groups, wanted, part):
        return sum(wanted in map(year, history[part]) for history in groups)

    def revenue(currency):
        def total(keys):
            return sum(
                orders[k].total_amount or 0 for k in set(keys) if orders[k].currency == currency
            )

        theirs = total(key for history in returning for key in history)
        repeats = total(key for history in returning for key in history[1:])
        return Revenue(currency, total(orders), theirs, repeats, float(theirs / total(orders)))

    placed = {key for history in everyone for key in history}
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
        tuple(sorted(map(revenue, ["PLN", "EUR", None]), key=lambda each: -each.total)),
        TimeToSecondOrder(
            len(waits),
            statistics.median(waits),
            round(statistics.mean(waits), 1),
            sum(wait <= 365 for wait in waits),
        ),
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_the_report_and_the_views_agree_with_plain_python(url, open_sink, seed):
    orders, sink = invented_orders(seed), open_sink(url)
    sink.deliver([Delivery(key, 1, order) for key, order in orders.items()])
    sink.deliver([Delivery(orders.popitem()[0], 2, None) for _ in range(20)])
    orderers = expected(orders, lambda order: {order.customer_id})
    travellers = expected(orders, lambda order: {person.customer_id for person in order.people})

    assert attrs.asdict(sink.report(), recurse=False) == attrs.asdict(orderers, recurse=False) | {
        "orders": 280,
        "orders_without_customer": sum(order.customer_id is None for order in orders.values()),
        "travellers": travellers,
    }
    for audience, figures in (("orderers", orderers), ("travellers", travellers)):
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
    travellers = sink.report().travellers
    assert (travellers.customers, travellers.returning_customers) == (1, 0)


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
    report = converter.unstructure(sink.report())
    assert (report["customers"], report["returning_customers"]) == (1, 1)
    assert report["revenue"][0]["total"] == "10000000009.99"
    assert report["revenue"][0]["from_repeat_orders"] == "10.00"


def test_a_sink_with_no_orders_reports_no_customers(url, open_sink):
    sink = open_sink(url)
    sink.pairing()
    report = sink.report()
    assert (report.customers, report.returning_share, report.by_year) == (0, None, ())


def test_a_report_on_some_other_database_is_refused_and_creates_nothing(url, open_sink):
    execute(url, "CREATE TABLE unrelated (id INTEGER)")
    sink = open_sink(url)
    for _ in range(2):
        with pytest.raises(WrongLayout, match="no analytics tables"):
            sink.report()


def test_a_report_never_creates_a_sqlite_file(tmp_path, open_sink):
    with pytest.raises(Unavailable, match="does not exist"):
        open_sink(tmp_path / "typo.db").report()
    assert list(tmp_path.iterdir()) == []
