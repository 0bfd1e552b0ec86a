from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import sqlalchemy as sa
from anyascii import anyascii
from attrs import evolve

from dedup import Item, NotFound, Order, Person, Refused
from dedup.application.ports.records import Message
from dedup.testing import MemorySink, MemorySource
from tests.integration.people import (
    ANNA,
    JAN,
    KOVALSKY,
    PIOTR,
    A,
    B,
    C,
    D,
    book,
    cancel,
    groups,
    id_of,
    order,
)
from tests.stores import in_memory, on_sql

GOSIA = Person(
    "P1",
    "Małgorzata",
    "Źdźbłowska",
    "K",
    date(1973, 9, 27),
    "orderer",
    "gosia@poczta.example",
    "601 240 118",
    "ul. Jarzębinowa 7",
    "26-600",
    "Radom",
    "LDE-70412",
)
SPELLINGS = (
    *("malgorzata", "gosia", "zdzblowsk", "zdzblwosk", "1973-09-27", "poczta.example", "dawny@"),
    *("601240118", "601 240 118", "jarzebinow", "26-600", "radom", "lde-70412"),
)


def traces(store):
    """Her data, in any spelling, in any table."""
    with store.database.reading() as connection:
        names = sa.inspect(connection).get_table_names()
        texts = [str(connection.execute(sa.text(f"SELECT * FROM {n}")).all()) for n in names]
    return found_in(" ".join(texts))


def traces_on_disk(store):
    path = Path(store.database.file)
    files = path.parent.glob(path.name + "*")
    return found_in(" ".join(file.read_bytes().decode(errors="ignore") for file in files))


def found_in(text):
    folded = anyascii(text).lower()
    return [spelling for spelling in SPELLINGS if spelling in folded]


def lead_a_full_life(dedup):
    book(dedup, A=[evolve(GOSIA, email="dawny@example.com"), JAN], D=ANNA)
    book(dedup, A=[GOSIA, JAN], B=evolve(GOSIA, first_name="GOSIA", last_name="Zdzblwoska"))
    dedup.review.undo(dedup.review.same(B, D, note="Gosia says so"))
    dedup.review.different(A, D, note="Not Małgorzata Źdźbłowska")
    dedup.privacy.view(id_of(dedup, A))


def queue_dead(store, sold):
    letter = Message(
        sold.id, "inbox", datetime(2026, 1, 1, tzinfo=UTC), sold, state="dead", error="x"
    )
    with store.writing() as uow:
        uow.queues.add_many([letter])


def test_the_export_holds_all_that_is_stored_on_a_person_and_nobody_else(dedup):
    lead_a_full_life(dedup)
    sale = {"total_amount": Decimal("10.50"), "details": {"to": "Kos"}, "items": [Item("1")]}
    dedup.submit([order("C", GOSIA, **sale)])
    dedup.process()
    dossier = dedup.privacy.export(id_of(dedup, A))
    first, _, last = dossier.bookings
    assert [booking.key for booking in dossier.bookings] == [A, B, C]
    assert (first.person, first.past_emails) == (GOSIA, ("dawny@example.com",))
    assert (last.total_amount, last.details, last.items) == (
        Decimal("10.50"),
        {"to": "Kos"},
        (Item("1"),),
    )
    assert {dedup.customer(retired_id).id for retired_id in dossier.retired_ids} == {
        dossier.customer.id
    }
    # Both decisions are about Anna too.
    assert [decision.note for decision in dossier.decisions] == ["", ""]
    assert "merged" in {event.kind for event in dossier.history}
    assert "Kowalski" not in repr(dossier)


@on_sql
def test_after_erasure_none_of_their_data_is_in_any_table_or_file(dedup, store, store_kind):
    lead_a_full_life(dedup)
    queue_dead(store, order("E", GOSIA, PIOTR))
    dedup.submit([order("A", GOSIA, JAN), order("F", evolve(GOSIA, first_name="Gosia"))])
    assert traces(store) == list(SPELLINGS)

    report = dedup.privacy.erase(id_of(dedup, A))

    assert report.erased == (A, B, ("E", "P1"), ("F", "P1"))
    assert traces(store) == []
    assert store_kind != "sqlite" or traces_on_disk(store) == []
    dedup.dead_letters.retry()
    dedup.process()
    assert sorted(customer.first_name for customer in dedup.customers()) == ["Anna", "Jan", "Piotr"]
    assert dedup.check() == []


@on_sql
def test_a_cancelled_last_order_leaves_none_of_their_data(dedup, store, store_kind):
    lead_a_full_life(dedup)
    queue_dead(store, order("B", GOSIA))
    cancel(dedup, "A")
    assert traces(store)
    cancel(dedup, "B")
    assert traces(store) == []
    # SQLite folds its log into the file when the last connection closes.
    dedup.close()
    assert store_kind != "sqlite" or traces_on_disk(store) == []


@in_memory
def test_erasure_clears_a_note_from_all_the_pairs_of_its_decision(dedup):
    book(dedup, A=JAN, B=JAN, C=JAN)
    dedup.review.detach(C, note="A is Jan from Radom")
    dedup.review.different(A, B)
    dedup.privacy.erase(id_of(dedup, A))
    assert {decision.note for decision in dedup.review.decisions()} == {""}


def test_neither_rereading_nor_editing_brings_an_erased_person_back(new_dedup, clock):
    source = MemorySource([order("A", GOSIA, JAN, modified_at=clock())])
    sink = MemorySink()
    dedup = new_dedup(source=source, analytics=sink)
    dedup.runner().run_once()
    jan = id_of(dedup, ("A", "P2"))
    dedup.privacy.erase(id_of(dedup, A))

    def assert_still_erased():
        dedup.reconcile()
        rows = [(row.customer_id, row.skip_reason) for row in dedup.export()]
        assert rows[0] == (None, "erased")
        assert dedup.skipped()[0].person == Person("P1", role="orderer")
        assert sink.read(["A"])["A"].customer_id is None
        assert dedup.check() == []

    assert_still_erased()
    assert [person.customer_id for person in sink.read(["A"])["A"].people] == [None, jan]
    source.put([order("A", evolve(GOSIA, phone="700800901"), JAN, modified_at=clock())])
    assert_still_erased()
    source.put([Order("A", status="cancelled", modified_at=clock())])
    dedup.runner().run_once()
    source.put([order("A", GOSIA, JAN, modified_at=clock())])
    dedup.rebuild()
    assert_still_erased()


@in_memory
def test_an_erased_persons_ids_lead_nowhere_and_a_new_order_starts_afresh(dedup):
    book(dedup, A=GOSIA)
    book(dedup, B=GOSIA)
    dedup.privacy.erase(2)
    book(dedup, C=GOSIA)
    assert (dedup.customer(1), dedup.customer(2)) == (None, None)
    assert dedup.customer(3).links == (C,)


def test_erasure_lists_the_others_who_carry_their_contacts_or_name(dedup):
    book(
        dedup,
        A=GOSIA,
        B=evolve(JAN, email="Gosia@poczta.example"),
        C=evolve(ANNA, phone="601240118"),
    )
    book(dedup, C=ANNA, D=Person("", "MALGORZATA", "Zdzblowska"), E=PIOTR)
    preview = dedup.privacy.preview_erasure(id_of(dedup, A))
    assert (preview.erased, preview.related) == ((A,), (B, C, D))
    assert dedup.privacy.erase(id_of(dedup, A)) == preview
    assert groups(dedup) == ["B", "C", "E"]


@in_memory
def test_a_queued_person_who_may_be_someone_else_is_listed_but_not_erased(dedup):
    book(dedup, A=evolve(JAN, email="jan@example.com"))
    child = evolve(ANNA, email="jan@example.com")
    dedup.submit([order("B", KOVALSKY), order("C", child), order("D", PIOTR)])
    report = dedup.privacy.erase(id_of(dedup, A))
    assert (report.erased, report.related) == ((A,), (B, C))


@in_memory
def test_a_queued_namesake_whom_an_operator_told_apart_is_not_erased(dedup):
    book(dedup, A=JAN, B=JAN)
    dedup.review.different(A, B)
    dedup.submit([order("B", evolve(JAN, city="Radom")), order("C", JAN)])
    report = dedup.privacy.erase(id_of(dedup, A))
    assert (report.erased, report.related) == ((A,), (B, C))
    dedup.process()
    assert groups(dedup) == ["BC"]


@on_sql
def test_a_skipped_person_is_exported_and_erased_by_link(dedup, store):
    book(dedup, A=evolve(GOSIA, gender=None))
    (booking,) = dedup.privacy.export(A).bookings
    assert (booking.person.last_name, booking.skip_reason) == ("Źdźbłowska", "missing gender")
    dedup.privacy.erase(A)
    assert traces(store) == []
    book(dedup, A=GOSIA)
    assert [person.reason for person in dedup.skipped()] == ["erased"]


@in_memory
def test_erasure_reaches_neither_more_nor_less_than_the_operator_saw(dedup):
    book(dedup, A=JAN)
    book(dedup, B=KOVALSKY)
    with pytest.raises(Refused, match="has since become customer 2"):
        dedup.privacy.erase(1)
    with pytest.raises(Refused, match="one of several links"):
        dedup.privacy.erase(A)
    with pytest.raises(NotFound):
        dedup.privacy.erase(C)
    assert groups(dedup) == ["AB?"]


def test_who_viewed_exported_or_erased_whom_is_on_record(dedup):
    book(dedup, A=JAN)
    dedup.privacy.view(1, operator="ola")
    dedup.privacy.export(A, operator="ewa")
    dedup.privacy.erase(1, operator="iza")
    assert [
        (entry.operator, entry.action, entry.subject) for entry in dedup.privacy.access_log()
    ] == [
        ("iza", "erase", "customer 1"),
        ("ewa", "export", "customer 1"),
        ("ola", "view", "customer 1"),
    ]


def test_a_name_or_email_in_any_order_data_never_reaches_analytics(new_dedup):
    jan, sink = evolve(JAN, email="jk@example.com"), MemorySink()
    details = {"a": "dla: KOWALSKI Jan", "b": "JK@example.com", "hotel": "Willa Kowalski"}
    booked = Order("A", [jan], details=details, items=[Item("1", {"c": "Jan Kowalski"})])
    dedup = new_dedup(analytics=sink)
    for hotel in ("Willa Kowalski", "[personal]"):
        dedup.submit([booked])
        dedup.process()
        sent = sink.read(["A"])["A"]
        assert sent.details == {"a": "[personal]", "b": "[personal]", "hotel": hotel}
        assert sent.items[0].details == {"c": "[personal]"}
        dedup.privacy.erase(A)
