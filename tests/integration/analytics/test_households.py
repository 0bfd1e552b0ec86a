"""Who lives together. The people are invented."""

import multiprocessing
import random
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from attrs import evolve
from more_itertools import chunked, map_reduce

from dedup import Deduplicator, Order, Person, Settings
from dedup.application.stages import households
from dedup.demo.bookings import invent_bookings
from dedup.testing import MemorySink
from tests.stores import on_sql

HOME = {"street": "Lipowa 14", "postal_code": "87-100", "city": "Toruń"}
FLAT = {"street": "Długa 3/7", "postal_code": "80-827", "city": "Gdańsk"}
ADAM = Person("", "Adam", "Drozdowski", "M", "1970-02-03")
EWA = Person("", "Ewa", "Drozdowska", "K", "1972-05-06")
OLAF = Person("", "Olaf", "Drozdowski", "M", "2003-07-22")
FRIEND = Person("", "Zofia", "Kamyk", "K", "1971-09-10")


def trip(name, year, lead, *others, home=HOME, amount="100"):
    people = [evolve(lead, role="orderer", **home), *others]
    people = [evolve(who, id=f"P{seat}") for seat, who in enumerate(people, 1)]
    at = datetime(year, 6, 1, tzinfo=UTC)
    return Order(name, people, ordered_at=at, total_amount=Decimal(amount), currency="PLN")


def homes(dedup, *orders):
    dedup.submit(orders)
    dedup.process()
    found = (dedup.household(customer.id) for customer in dedup.customers())
    return sorted({" ".join(it.customer.first_name for it in own.members) for own in found})


def test_a_family_comes_back_under_one_id(new_dedup):
    dedup = new_dedup(analytics=MemorySink())
    homes(dedup, trip("A", 2019, ADAM, OLAF))
    (before,) = {row.household_id for row in dedup.export()}
    wife = evolve(EWA, email="ewa.d@poczta.example")
    assert homes(dedup, trip("B", 2020, wife), trip("C", 2020, wife, OLAF)) == ["Adam Ewa Olaf"]
    assert {row.household_id for row in dedup.export()} == {before}
    report = dedup.report()
    assert (report.customers, report.households.customers) == (2, 1)
    assert (report.households.repeat_orders, dedup.check()) == (2, [])
    (mailing,) = dedup.mailings()
    assert mailing[1:2] + mailing[5:8:2] == (3, "ewa.d@poczta.example", "Lipowa 14")


def test_a_friend_a_coach_and_the_next_tenant_join_nobody(dedup):
    crowd = [
        Person("", "Jan", "Drozdowski", "M", f"19{30 + 5 * n}-0{n + 1}-1{n}") for n in range(9)
    ]
    tenant = Person("", "Borys", "Wrona", "M", "1980-01-30")
    orders = trip("A", 2019, ADAM, evolve(FRIEND, **HOME)), trip("B", 2021, tenant)
    assert homes(dedup, *orders, trip("C", 2020, ADAM, *crowd)) == ["Adam", "Borys", "Jan", "Zofia"]


def test_a_child_leaves_and_a_family_moves(dedup):
    assert homes(dedup, trip("A", 2015, ADAM, EWA, OLAF)) == ["Adam Ewa Olaf"]
    assert homes(dedup, trip("B", 2024, OLAF, home=FLAT)) == ["Adam Ewa", "Olaf"]
    assert homes(dedup, Order("B", status="cancelled")) == ["Adam Ewa Olaf"]
    assert homes(dedup, trip("C", 2018, EWA, ADAM, home=FLAT)) == ["Adam Ewa Olaf"]


def test_a_refund_is_no_second_trip(dedup):
    refund = trip("B", 2019, ADAM, FRIEND, amount="-100")
    assert homes(dedup, trip("A", 2019, ADAM, FRIEND), refund) == ["Adam", "Zofia"]
    assert homes(dedup, evolve(refund, total_amount=Decimal(100))) == ["Adam Zofia"]


def test_a_grown_child_leaves_parents_who_gave_no_address(dedup):
    assert homes(dedup, trip("A", 2012, EWA, ADAM, OLAF, home={})) == ["Adam Ewa Olaf"]
    with_his_father = (trip(name, 2024, OLAF, ADAM, home=FLAT) for name in "BC")
    assert homes(dedup, *with_his_father) == ["Adam Ewa", "Olaf"]


@pytest.mark.parametrize(("year", "expected"), [(2017, ["Adam Ewa"]), (2024, ["Adam", "Ewa"])])
def test_a_common_surname_at_one_address_joins_unless_years_lie_between(dedup, year, expected):
    he, she = (evolve(who, last_name="Nowak") for who in (ADAM, EWA))
    assert homes(dedup, trip("A", 2016, he), trip("B", year, she)) == expected


@pytest.mark.parametrize(
    ("born", "expected"),
    [("2003-11-02", ["Iga", "Olaf"]), ("2003-07-22", ["Iga Olaf"]), ("2001-01-09", ["Iga Olaf"])],
    ids=["classmate", "twin", "sister"],
)
def test_children_of_one_surname_must_be_possible_siblings(dedup, born, expected):
    found = homes(dedup, trip("A", 2015, FRIEND, Person("", "Iga", "Drozdowska", "K", born), OLAF))
    assert sorted(" ".join(sorted(it.split())) for it in found) == [*expected, "Zofia"]


def test_an_address_that_three_families_order_from_joins_nobody_and_gets_no_mail(dedup):
    assert homes(dedup, trip("A", 2019, ADAM), trip("B", 2019, EWA), trip("C", 2019, FRIEND)) == [
        "Adam Ewa",
        "Zofia",
    ]
    third = trip("D", 2019, Person("", "Borys", "Wrona", "M", "1980-01-30"))
    assert homes(dedup, third) == ["Adam", "Borys", "Ewa", "Zofia"]
    assert {mailing.street for mailing in dedup.mailings()} == {None}
    assert homes(dedup, Order("D", status="cancelled")) == ["Adam Ewa", "Zofia"]


def test_an_edit_that_changes_no_profile_moves_a_household(dedup):
    tenant = trip("B", 2020, FRIEND)
    orders = trip("A", 2019, ADAM, FRIEND), tenant
    assert homes(dedup, *orders) == ["Adam Zofia"]
    # She was only a guest on that order, and a guest's address may be the orderer's.
    guest = evolve(tenant.people[0], role="passenger")
    orderer = Person("P0", "Borys", "Wrona", "M", "1980-01-30", role="orderer")
    assert homes(dedup, evolve(tenant, people=[orderer, guest])) == ["Adam", "Borys", "Zofia"]
    assert homes(dedup, evolve(tenant, people=[guest])) == ["Adam Zofia"]


def test_a_party_that_shrinks_to_a_familys_size_counts(dedup):
    names = ["Wrona", "Sroka", "Lis", "Gajda", "Kruk", "Sowa", "Czapla", "Dudek"]
    others = [Person("", "Jan", name, "M", f"195{n}-03-1{n}") for n, name in enumerate(names)]
    assert "Adam Olaf" not in homes(dedup, trip("A", 2019, ADAM, OLAF, *others))
    assert "Adam Olaf" in homes(dedup, trip("A", 2019, ADAM, OLAF, *others[:-1]))


def test_an_address_that_turns_out_to_be_an_agencys_joins_nobody(dedup):
    assert homes(dedup, trip("A", 2019, ADAM), trip("B", 2019, EWA)) == ["Adam Ewa"]
    clients = [Person("", "Jan", "Wrona", "M", f"19{30 + 5 * n}-03-1{n}") for n in range(9)]
    orders = [trip(f"C{n}", 2020, client) for n, client in enumerate(clients)]
    assert homes(dedup, *orders) == ["Adam", "Ewa", "Jan"]


def test_a_housemate_is_found_although_their_row_on_the_one_trip_is_misdated(dedup):
    own = evolve(FRIEND, email="zofia.kamyk@poczta.example")
    shared = trip("A", 2019, ADAM, evolve(own, birth_date="1972-09-10"), home={})
    assert homes(dedup, shared, trip("B", 2020, own), trip("C", 2021, own)) == ["Adam", "Zofia"]
    assert homes(dedup, trip("D", 2022, ADAM)) == ["Adam Zofia"]


def test_any_history_ends_in_the_households_of_one_load(monkeypatch):
    def placed(dedup):
        rows = (row for row in dedup.export() if row.customer_id)
        seats = map_reduce(rows, lambda row: row.household_id, lambda row: row[:2])
        return sorted(map(sorted, seats.values()))

    monkeypatch.setattr(households, "_CUSTOMERS_PER_TASK", 7)
    orders, dice = [it.order for it in invent_bookings(2500, seed=4)], random.Random(4)
    edits = [
        evolve(order, **dice.choice([{"status": "cancelled"}, {"people": order.people[1:]}]))
        for order in dice.sample(orders, 250)
    ]
    live, fresh = (Deduplicator.in_memory() for _ in "ab")
    for batch in chunked([*dice.sample(orders, len(orders)), *edits], 60):
        live.submit(batch)
        live.process()
    monkeypatch.undo()
    fresh.submit({order.id: order for order in (*orders, *edits)}.values())
    fresh.process()
    assert placed(live) == placed(fresh)
    assert len(placed(live)) < live.status().customers * 0.7


@on_sql
def test_workers_find_the_households_that_one_process_does(new_store, new_dedup, monkeypatch):
    orders, workers = [it.order for it in invent_bookings(1200, seed=4)], set()
    alone, helped = new_dedup(store=new_store()), new_dedup(store=new_store(), workers=2)
    homes(alone, *orders)
    monkeypatch.setattr(households, "_CUSTOMERS_PER_TASK", 30)
    helped.take(orders)
    for _ in helped._parts.pipeline().update_households():
        workers.update(multiprocessing.active_children())
    assert (len(workers), helped.household_ids()) == (2, alone.household_ids())


def test_an_erased_member_leaves_no_trace(dedup):
    homes(dedup, trip("A", 2019, ADAM, EWA))
    before = dedup.household_ids()
    dedup.privacy.erase(dedup.customer_for("A", "P1").id)
    assert homes(dedup) == ["Ewa"]
    assert len(after := dedup.household_ids()) == 1
    assert set(after.values()).isdisjoint(before.values())


@pytest.fixture
def in_sql(tmp_path):
    def query(sql):
        with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
            return database.execute(sql).fetchall()

    settings = Settings(report_time_zone="Europe/Warsaw")
    with Deduplicator.connect(
        tmp_path / "s.db", analytics=tmp_path / "a.db", settings=settings
    ) as it:
        yield it, query


def test_the_manuals_queries(in_sql):
    dedup, query = in_sql
    homes(dedup, trip("A", 2015, ADAM, EWA, OLAF), trip("B", 2025, OLAF, home=FLAT))
    camper = Person("", "Tymon", "Lis", "M", "2012-01-09")
    camps = (trip(f"C{year}", year, camper, home={}) for year in (2023, 2024))
    homes(dedup, *camps, trip("R", 2025, ADAM, amount="-20"))
    manual = (Path(__file__).parents[3] / "docs/households.md").read_text("utf-8")
    grown, lapsed = map(query, re.findall(r"```sql\n(.*?)```", manual, re.DOTALL))
    assert grown == [(dedup.customer_for("B", "P1").id,)]
    assert lapsed == [(dedup.household(dedup.customer_for("A", "P1").id).id,)]
    assert dict(query("SELECT * FROM analytics_households")) == dedup.household_ids()


def test_a_refund_is_no_return_and_order_9_precedes_order_10(in_sql):
    dedup, query = in_sql
    refunded = trip("1", 2020, FRIEND, home={}), trip("2", 2021, FRIEND, home={}, amount="-100")
    homes(dedup, trip("10", 2020, ADAM, EWA, amount="900"), trip("9", 2020, ADAM), *refunded)
    report = dedup.report()
    assert (report.customers, report.returning_customers, report.refunds) == (2, 1, 1)
    assert (report.revenue[0].total, report.revenue[0].from_repeat_orders) == (1000, 900)
    facts = "SELECT order_id FROM analytics_order_facts WHERE order_number = 2"
    assert query(facts) == [("10",)]
    assert query("SELECT sum(total_amount) FROM analytics_order_facts") == [(1000,)]


def test_the_views_count_years_in_the_reports_zone(in_sql, tmp_path):
    dedup, query = in_sql
    eve = datetime(2020, 12, 31, 23, 30, tzinfo=UTC)
    homes(dedup, evolve(trip("A", 2020, ADAM), ordered_at=eve))
    assert query("SELECT year FROM analytics_order_facts") == [(2021,)]
    assert dedup.report().by_year[0].year == 2021
    with Deduplicator.connect(tmp_path / "s.db", analytics=tmp_path / "a.db") as without_settings:
        assert without_settings.report().by_year[0].year == 2021


def test_age_is_counted_in_the_reports_zone_even_once_that_changes(tmp_path):
    def band_in(zone):
        settings = Settings(report_time_zone=zone) if zone else Settings()
        with Deduplicator.connect(tmp_path / "s.db", analytics=sink, settings=settings) as dedup:
            homes(dedup, evolve(trip("A", 2021, OLAF), ordered_at=eve_of_coming_of_age))
            assert dedup.check() == []
        return sink.read(["A"])["A"].segments["P1"][0]

    sink, eve_of_coming_of_age = MemorySink(), datetime(2021, 7, 21, 22, 30, tzinfo=UTC)
    zones = ["Europe/Warsaw", None, "UTC"]
    assert list(map(band_in, zones)) == ["18-25", "18-25", "12-17"]


def test_an_expiry_leaves_its_cohorts_out(in_sql):
    dedup, query = in_sql
    year = datetime.now(UTC).year
    old = trip("A", year - 9, ADAM), trip("B", year - 9, FRIEND, home=FLAT)
    homes(dedup, *old, trip("C", year - 1, ADAM), trip("D", year - 1, OLAF, home={}))
    dedup.privacy.expire(5)
    dedup.process()
    report = dedup.report()
    assert (report.customers, report.returning_customers, report.repeat_orders) == (1, 0, 1)
    assert report.counted_from.year == year - 5
    assert query("SELECT * FROM analytics_returning WHERE audience = 'orderers'") == [
        ("orderers", 1, 0)
    ]
    assert query("SELECT DISTINCT cohort FROM analytics_returning_by_cohort") == [(year - 1,)]
    assert report.missing == ()
    query("DELETE FROM analytics_orders WHERE order_id = 'D'")
    assert "3 of the store's 4" in dedup.report().missing[0]


@pytest.mark.parametrize("table", ["analytics_orders", "analytics_order_persons", None])
def test_emptied_analytics_is_noticed_and_refilled(in_sql, tmp_path, table):
    dedup, query = in_sql
    homes(dedup, trip("A", 2019, ADAM), trip("B", 2020, ADAM))
    if table:
        query(f"DELETE FROM {table}")
        lost = "0 of the store's 2" if "orders" in table else "people analytics has lost: 2"
        assert any(lost in it for it in dedup.report().missing)
    else:
        for file in tmp_path.glob("a.db*"):
            file.rename(tmp_path / f"moved-{file.name}")
    dedup.process()
    assert query(
        "SELECT count(*) FROM analytics_order_persons JOIN analytics_orders USING (order_id)"
    ) == [(2,)]


def test_a_report_says_what_has_not_arrived(in_sql):
    dedup, _ = in_sql
    homes(dedup, trip("A", 2019, ADAM))
    assert dedup.report().missing == ()
    dedup.take([trip("B", 2020, ADAM)])
    assert "have not reached analytics" in dedup.report().missing[-1]
