"""Each mistake of the first month, and its way back, on SQLite and PostgreSQL."""

import csv
from datetime import UTC, date, datetime, timedelta

import pytest
from attrs import evolve

from dedup import (
    Deduplicator,
    ExtraWords,
    Order,
    PersonsTable,
    Refused,
    Settings,
    SourceLayout,
    Statuses,
    Unavailable,
)
from dedup.testing import MemorySink, MemorySource
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import execute
from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, A, B, book, groups, id_of, order
from tests.pesels import pesel

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
WORDS = ExtraWords(male_diminutives={"Jan": ["Bolo"]})


@pytest.fixture
def connect(new_database):
    """Call it with settings for a program on one store."""
    url, opened = new_database(), []

    def run(db=url, *, source=None, analytics=None, sources=None, **settings):
        how = {"source": source, "analytics": analytics, "sources": sources}
        opened.append(Deduplicator.connect(db, settings=Settings(**settings), **how))
        return opened[-1]

    yield run
    for dedup in opened:
        dedup.close()


def strangers(count):
    people = (evolve(PIOTR, birth_date=date(1940 + 3 * n, 1 + n % 12, 9)) for n in range(count))
    return [order(f"N{n}", who, modified_at=NOON) for n, who in enumerate(people)]


def source_of(orders):
    source = MemorySource()
    source.put(orders)
    return source


def ids(dedup):
    return {row[:2]: row.customer_id for row in dedup.export()}


def test_a_program_that_gives_no_rules_uses_the_stores(connect):
    production = connect(merge_ids="keep-oldest", incomplete="attach", words=WORDS)
    book(production, A=JAN)
    (receipt,) = connect().take([order("B", evolve(JAN, first_name="Bolo"))])
    assert receipt.customer_ids == {"P1": 1}
    book(production, C=PIOTR)
    assert production.check() == []


def test_other_rules_are_refused_by_name_and_only_a_rebuild_changes_those_it_is_given(connect):
    book(connect(merge_ids="keep-oldest", words=WORDS), A=JAN, B=evolve(JAN, first_name="Bolo"))
    checkout, other = connect(), connect(merge_ids="new")
    book(checkout, C=PIOTR)
    with pytest.raises(Unavailable, match='merge_ids = "keep-oldest", not "new"'):
        other.take([order("D", JAN)])
    assert other.rebuild().events == ()
    book(checkout, D=JAN)
    assert (groups(checkout), id_of(checkout, A) > 2) == (["ABD", "C"], True)
    connect(words=ExtraWords(male_diminutives={})).rebuild()
    assert groups(checkout) == ["AD", "B", "C"]


@pytest.mark.parametrize("checkout_first", [True, False])
def test_the_polled_source_is_the_authority_on_its_orders(connect, checkout_first):
    shops = order("A", JAN, ANNA, modified_at=NOON, total_amount="100.00", currency="PLN")
    runner, checkout = connect(source=source_of([shops])), connect()
    steps = [
        lambda: checkout.take([order("A", JAN, modified_at=NOON + timedelta(milliseconds=50))]),
        runner.runner().run_once,
    ]
    for step in steps if checkout_first else reversed(steps):
        step()
    assert len(ids(runner)) == 2
    assert runner.check() == []


def test_a_reload_undoes_a_wrong_mapping_and_keeps_ids_decisions_and_erasures(connect, tmp_path):
    shop, sink = f"sqlite:///{tmp_path / 'shop.db'}", MemorySink()
    create_exchange(shop)
    jan = evolve(JAN, email="jan@example.com")
    sold = [
        order(name, who, modified_at=NOON)
        for name, who in zip("ABCD", (jan, KOVALSKY, ANNA, PIOTR), strict=True)
    ]
    write_orders(shop, sold)
    execute(
        shop,
        "UPDATE orders SET status = 'opcja' WHERE order_id = 'D'",
        "ALTER TABLE order_persons ADD sasiad TEXT",
        "UPDATE order_persons SET sasiad = 'sasiad@example.com' WHERE order_id = 'A'",
    )
    wrong = SourceLayout(
        persons=PersonsTable(email="sasiad"), statuses=Statuses(sold=["sold", "opcja"])
    )
    settings = Settings(source=wrong)
    first = connect()
    with Deduplicator.connect(
        first._store.database.engine, settings=settings, source=shop, analytics=sink
    ) as dedup:
        dedup.runner().run_once()
        dedup.review.different(A, B)
        dedup.privacy.erase(("C", "P1"))
        assert dedup.status().reload_due == ()
    before, settings = (
        ids(first),
        Settings(source=SourceLayout(statuses=Statuses(in_progress=["opcja"]))),
    )
    with Deduplicator.connect(
        first._store.database.engine, settings=settings, source=shop, analytics=sink
    ) as dedup:
        dedup.reconcile()
        assert first.status().reload_due == ("",)
        assert any("reload is due" in finding.message for finding in dedup.doctor())
        assert dedup.reload(dry_run=True).orders_cancelled == 1
        assert dedup.reload(confirm=lambda planned: False).orders == 0
        assert ids(dedup) == before
        dedup.reload()
        del before["D", "P1"]
        assert (ids(dedup), dedup.customer_for(*A).emails) == (before, (jan.email,))
        assert (dedup.status().reload_due, dedup.check(), sink.read(["D"])) == ((), [], {})


def write_file(path, rows):
    with path.open("w", newline="", encoding="utf-8") as out:
        header = "order_id order_person_id first_name last_name gender birth_date modified_at pesel"
        csv.writer(out).writerows([header.split(), *rows])
    return path


def test_a_file_in_the_wrong_time_zone_is_corrected(connect, tmp_path):
    row = ["P1", "Jan", "Kowalski", "M", "1986-06-30T22:00Z", "2026-03-01 12:00", ""]
    file = write_file(tmp_path / "a.csv", [["A", *row], ["B", "P1", "Ewa", "Bem", "K", *row[4:]]])
    wrong = connect(files={"time_zone": "Europe/London"})
    wrong.import_files([file])
    wrong.privacy.erase(B)
    before, right = ids(wrong), connect(files={"time_zone": "Europe/Warsaw"})
    assert right.import_files([file]).orders_outdated == 2
    right.reload([file])
    assert (ids(right), right.customer_for(*A).birth_date) == (before, date(1986, 7, 1))
    assert right.import_files([file]).orders_unchanged == 2


def test_a_reload_of_a_half_restored_source_is_refused(connect):
    source = source_of(orders := strangers(12))
    dedup = connect(source=source)
    dedup.runner().run_once()
    source.put(evolve(sold, people=[]) for sold in orders)
    with pytest.raises(Refused, match="12 orders would lose"):
        dedup.reload()
    assert dedup.status().links == 12
    assert dedup.reload(allow_loss=True).removed == 12


def test_a_new_key_changes_no_customer_and_refuses_to_lose_numbers(connect, tmp_path):
    def holding(serial, **fields):
        return evolve(JAN, identifiers={"pesel": pesel(JAN.birth_date, "M", serial)}, **fields)

    people = holding(1), holding(2), holding(3, first_name="Olaf", birth_date=None)
    source = source_of(
        order(name, who, modified_at=NOON) for name, who in zip("ABC", people, strict=True)
    )
    row = ["F", "P1", "Jan", "Kowalski", "M", "1990-05-15", "", holding(1).identifiers["pesel"]]
    file = write_file(tmp_path / "desk.csv", [row])
    old = connect(source=source, identifier_key="the old key")
    old.runner().run_once()
    old.import_files([file], source_name="desk")
    before, cursor = ids(old), old.latest_cursor()
    new = connect(source=source, identifier_key="the new key")
    with pytest.raises(Refused, match="1 orders with hashed numbers, such as desk:F"):
        new.reload(new_key=True)
    new.reload([f"desk={file}"], new_key=True)
    assert (ids(new), new.changes(cursor), new.check()) == (before, [], [])
    with pytest.raises(Unavailable, match="another key"):
        book(old, G=ANNA)
    third = connect(source=source, identifier_key="a third key")
    third.reload(new_key=True, allow_loss=True)
    assert third.privacy.view(("desk:F", "P1")).bookings[-1].person.identifiers is None
    assert third.check() == []


def test_one_database_is_not_loaded_under_two_names_and_its_erasures_outlast_its_removal(connect):
    source, sink = source_of(strangers(12)), MemorySink()
    stray = connect(sources={"stray": source}, analytics=sink)
    stray.runner().run_once()
    stray.privacy.erase(("stray:N0", "P1"))
    renamed = connect(sources={"old": source}, analytics=sink)
    for load in (renamed.runner().run_once, renamed.reconcile, renamed.reload):
        with pytest.raises(Refused, match="sources remove stray"):
            load()
    assert [(own.name, own.orders) for own in renamed.sources()] == [("old", 0), ("stray", 12)]
    assert renamed.remove_source("stray", dry_run=True).orders_cancelled == 12
    renamed.remove_source("stray")
    assert (renamed.status().customers, sink.ids_after(None, 9)) == (0, [])
    renamed.runner().run_once()
    renamed.take([order("N0", ANNA)], source_name="desk")
    renamed.process()
    assert [key for key, number in ids(renamed).items() if not number] == [("old:N0", "P1")]
    assert renamed.check() == []


def test_a_file_is_not_imported_under_two_names(connect, tmp_path):
    rows = [[n, "P1", "Jan", "Bem", "M", f"{1950 + n}-02-03", "", ""] for n in range(11)]
    file, dedup = write_file(tmp_path / "a.csv", rows), connect()
    dedup.import_files([file])
    with pytest.raises(Refused, match="count twice"):
        dedup.import_files([file], source_name="desk")
    others = [[*row[:2], "Ewa", "Lis", "K", *row[5:]] for row in rows]
    assert dedup.import_files([write_file(file, others)], source_name="desk").orders_added == 11


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_copy_is_the_same_store(connect, engine, tmp_path, postgres_url):
    sink = MemorySink()
    pilot = connect(analytics=sink, merge_ids="keep-oldest")
    book(pilot, A=JAN, B=KOVALSKY, C=ANNA, D=PIOTR)
    pilot.review.same(A, ("D", "P1"), note="żółw 🌈")
    pilot.privacy.erase(("C", "P1"))
    pilot.submit([order("E", JAN), Order("F", [JAN, JAN])])
    cursor, target = (
        pilot.latest_cursor(),
        postgres_url if engine == "postgresql" else tmp_path / "new.db",
    )
    assert pilot.copy(target)["dedup_links"] == 3
    with pytest.raises(Refused, match="already holds"):
        pilot.copy(target)

    def contents(dedup):
        lists = dedup.changes(), dedup.privacy.access_log(), dedup.dead_letters.list()
        return ids(dedup), dedup.privacy.journal(), dedup.review.log(), lists

    production = connect(target, analytics=sink)
    assert contents(production) == contents(pilot)
    book(production, C=ANNA)
    assert [change.customer_id for change in production.changes(cursor)] == [id_of(pilot, A)]
    assert (groups(production), production.check()) == (["ABDE?"], [])


def test_another_stores_analytics_is_taken_over_only_when_that_is_asked_for(connect, new_database):
    sink = MemorySink()
    book(connect(analytics=sink), A=JAN, B=ANNA, C=PIOTR)
    staging = connect(new_database(), analytics=sink)
    staging.take([order("A", JAN)])
    with pytest.raises(Refused, match="Of its 3 orders, 2 are not in this store"):
        staging.reconcile()
    assert sink.ids_after(None, 9) == ["A", "B", "C"]
    staging.reconcile(adopt=True)
    assert sink.ids_after(None, 9) == ["A"]
