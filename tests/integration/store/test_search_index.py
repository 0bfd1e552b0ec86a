"""The search index follows the people, forgets them wholly, and can be repaired."""

from datetime import date

import pytest
from attrs import evolve

from dedup import Order, Person
from dedup.adapters.store import search_index, tables
from dedup.demo.bookings import invent_bookings
from tests.bulk import in_bulk
from tests.integration.people import JAN, book
from tests.integration.test_statement_counts import TINY_TABLES, change, scans, statements_of
from tests.stores import on_sql, unused_store

pytestmark = on_sql

RARE = Person("P1", "Eufrozyna", "Dzwonkowska", "K", date(1961, 3, 9), phone="601240118")
BOOKINGS = [booking.order for booking in invent_bookings(300, seed=2)]


def entries(store):
    with store.database.reading() as connection:
        return set(map(tuple, connection.execute(tables.search_terms.select())))


@pytest.mark.parametrize("person", [RARE, evolve(RARE, gender=None)], ids=["linked", "skipped"])
@pytest.mark.parametrize("leaving", ["erased", "cancelled"])
def test_nothing_stays_of_someone_who_has_left(dedup, store, person, leaving):
    book(dedup, A=JAN)
    before = entries(store)
    book(dedup, B=evolve(person, email="e@dzwonki.pl", city="Ełk", lde_id="L-9"))
    assert ("n:dzwonkowska", "cB P1" if person.gender else "sB P1") in entries(store)
    if leaving == "erased":
        dedup.privacy.erase(("B", "P1"), operator="ola")
    else:
        dedup.take([Order("B", status="cancelled")])
    assert entries(store) == before


def test_a_name_can_be_mistyped_for_as_long_as_anyone_bears_it(dedup):
    book(dedup, A=RARE, B=evolve(JAN, last_name="Dzwonkowska"))
    dedup.take([Order("A", status="cancelled")])
    assert dedup.find("dzwonkowksa").total == 1


def test_a_repeat_order_writes_nothing_to_the_index(dedup, store):
    book(dedup, A=RARE)
    with statements_of(store) as sent:
        book(dedup, B=RARE)
    assert [text for text, _ in sent if "dedup_search_terms" in text] == []
    assert [customer.id for customer in dedup.search("eufrozyna")] == [2]


def test_a_large_first_load_indexes_what_live_changes_would(dedup, monkeypatch):
    monkeypatch.setattr(search_index, "_PEOPLE_AT_ONCE", 50)
    with in_bulk(50):
        dedup.take([*BOOKINGS, Order("S", [evolve(RARE, gender=None)])])
    assert (dedup.check(), dedup.find("dzwonkowksa").skipped_count) == ([], 1)


def test_the_index_follows_live_changes_and_rollbacks(dedup, store):
    dedup.take(BOOKINGS)
    dedup.take(change(BOOKINGS[::3]))
    with dedup._parts.writer().transaction() as uncommitted:
        uow = uncommitted.uow
        uow.customers.remove_many([customer.id for customer in uow.customers.page(None, 9)])
        uow.search_index.flush()
    assert dedup.check() == []


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM dedup_search_terms WHERE term = 'n:eufrozyna'",
        "INSERT INTO dedup_search_terms VALUES ('n:eufrozyna', 'cGONE P1')",
    ],
)
def test_check_finds_a_damaged_index_and_rebuild_repairs_it(dedup, store, damage):
    book(dedup, A=RARE)
    sound = entries(store)
    with store.database.writing() as connection:
        connection.exec_driver_sql(damage)
    assert [problem.kind for problem in dedup.check()] == ["wrong_search_index"]
    dedup.rebuild()
    assert (entries(store), dedup.check()) == (sound, [])


@unused_store
def test_a_search_reads_no_table_whole(dedup, store):
    dedup.take(BOOKINGS)
    with statements_of(store) as sent:
        for text in ("anna", "kowalsky 1985", BOOKINGS[0].id.lower(), "#3", "601 240 118"):
            dedup.find(text)
    with store.database.writing("planning") as connection:
        assert {table for asked in sent for table in scans(connection, *asked)} <= set(TINY_TABLES)
    assert len(sent) > 10


def test_postgresql_keeps_no_samples_of_the_index(dedup, store):
    if not store.database.is_postgresql:
        pytest.skip("Only PostgreSQL samples a table unasked.")
    dedup.take(BOOKINGS)
    with store.database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
        sampled = set(connection.exec_driver_sql("SELECT tablename FROM pg_stats").scalars())
    assert "dedup_orders" in sampled
    assert "dedup_search_terms" not in sampled
