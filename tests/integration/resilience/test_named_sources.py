"""Several systems with the same order numbers, none of which touches another's orders."""

import csv
from datetime import timedelta

import pytest
from attrs import evolve

from dedup import BadInput, Deduplicator, Refused, ScanPolicy, Settings, Unavailable
from dedup.demo.exchange import create_exchange, write_orders
from dedup.testing import MemorySink, MemorySource
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    LONG_AGO,
    PIOTR,
    order,
    order_ids,
    stranger,
    strangers,
)
from tests.integration.resilience.installation import poll, sql
from tests.integration.resilience.processes import eventually
from tests.stores import in_memory

CANCELLING = ScanPolicy(vanished_orders="cancel", batch_orders=7)


@pytest.fixture
def connect(store, clock):
    def create(source=None, analytics=None, scan=CANCELLING, **sources):
        return Deduplicator(store, Settings(scan=scan), source, analytics, clock, sources)

    return create


def numbered(count, first_person, at=LONG_AGO):
    """Orders 0, 1, 2, …, with other people for each `first_person`."""
    return [order(str(n), stranger(first_person + n), at=at) for n in range(count)]


def write_file(path, orders):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        fields = ["first_name", "last_name", "gender", "birth_date"]
        rows.writerow(["order_id", "status", "modified_at", "order_person_id", *fields])
        for sale in orders:
            for person in sale.people:
                details = [getattr(person, field) for field in fields]
                rows.writerow([sale.id, sale.status, sale.modified_at, person.id, *details])
    return path


def test_equal_numbers_stay_apart_and_one_person_is_one_customer(connect):
    shop = MemorySource([order("17", JAN, at=LONG_AGO), order("x:1", PIOTR, at=LONG_AGO)])
    old = MemorySource([order("17", ANNA, at=LONG_AGO), order("18", JAN, at=LONG_AGO)])
    dedup = connect(shop, sink := MemorySink(), old=old)
    dedup.runner().run_once()
    dedup.submit([order("17", PIOTR, at=LONG_AGO)], source_name="desk")
    dedup.reconcile()

    sources = {key: held.source for key, held in sink.read(order_ids(dedup)).items()}
    assert sources == {"17": None, "x:1": None, "old:17": "old", "old:18": "old", "desk:17": "desk"}
    assert dedup.customer_for("17", "P1") == dedup.customer_for("old:18", "P1")
    assert (dedup.status().vanished_orders, dedup.check()) == (0, [])


def test_each_source_has_its_own_cursor(connect, clock):
    shop, old = MemorySource([order("1", JAN, at=clock())]), MemorySource(numbered(1, 0))
    connect(shop, old=old).runner().run_once()
    old.put([order("2", ANNA, at=LONG_AGO + timedelta(days=1))])

    assert poll(connect(shop, old=old), "old").orders_added == 1


def test_reconciliation_cancels_only_its_own_sources_vanished_orders(connect):
    shop, old, older = (MemorySource(numbered(20, first)) for first in (0, 100, 200))
    dedup = connect(shop, old=old, **{"old-er": older})
    dedup.runner().run_once()
    before = order_ids(dedup)
    shop.remove(["3"])
    old.remove(["4"])

    connect(old=old).reconcile()
    assert before - order_ids(dedup) == {"old:4"}
    for _ in range(10):
        dedup.runner().run_once()
    assert before - order_ids(dedup) == {"3", "old:4"}


def test_an_emptied_small_source_is_held_back_however_large_the_others_are(connect):
    shop, kiosk = MemorySource(numbered(60, 0)), MemorySource(numbered(6, 100))
    (dedup := connect(shop, kiosk=kiosk)).reconcile()
    kiosk.remove(map(str, range(6)))

    assert dedup.reconcile().orders_held_back == 6
    assert dedup.reconcile(allow_loss=True, source_name="").orders_cancelled == 0
    assert dedup.reconcile(allow_loss=True, source_name="kiosk").orders_cancelled == 6


def test_a_bare_id_that_looks_like_a_sources_is_a_dead_letter(connect):
    shop = MemorySource([order("old:17", PIOTR, at=LONG_AGO)])
    dedup = connect(shop, old=MemorySource([order("17", JAN, at=LONG_AGO)]))
    dedup.runner().run_once()
    (receipt,) = dedup.take([order("old:17", status="cancelled")])
    dedup.dead_letters.retry()
    dedup.runner().run_once()
    dedup.reconcile()

    assert (receipt.state, receipt.customer_ids) == ("failed", {})
    assert [letter.order_id for letter in dedup.dead_letters.list()] == ["old:17"] * 2
    assert dedup.customer_for("old:17", "P1").first_name == "Jan"
    assert (dedup.receipts(["old:17"])[0].state, dedup.check()) == ("processed", [])


def test_a_name_that_stored_ids_begin_with_is_refused(connect):
    connect().take([order("old:17", JAN)])
    connect().take([order("1", JAN)], source_name="desk")
    dedup = connect(MemorySource([order("2", ANNA)]), old=MemorySource([order("17", PIOTR)]))

    for refused in (dedup.runner().run_once, dedup.runner().run, dedup.reconcile):
        with pytest.raises(Refused, match="old:17"):
            refused()
    with pytest.raises(Refused, match="capitals"):
        dedup.submit([order("1", JAN)], source_name="Desk")
    with pytest.raises(BadInput):
        dedup.take([order("1", JAN)], source_name="a:b")
    assert [found.subject for found in dedup.doctor() if found.level == "error"] == ["sources.old"]
    assert dedup.customer_for("old:17", "P1").first_name == "Jan"


def test_a_source_that_is_down_holds_up_no_other(connect):
    class Down(MemorySource):
        def ids_after(self, order_id, limit):
            raise Unavailable("No route.")

    dedup = connect(None, sink := MemorySink(), a=Down(), b=MemorySource(numbered(1, 0)))
    for work in (dedup.runner().run_once, dedup.reconcile):
        with pytest.raises(Unavailable, match="Source a: No route"):
            work()

    assert sink.ids_after(None, 9) == ["b:0"]
    assert [problem.kind for problem in dedup.check()] == ["source_unavailable"]
    assert [(alert.job, alert.kind) for alert in dedup.status().alerts] == [("source:a", "down")]


def test_a_sink_that_knows_nothing_of_sources_keeps_working(connect):
    class Earlier:
        def __init__(self):
            self._sink = sink = MemorySink()
            self.pairing, self.pair, self.ids_after = sink.pairing, sink.pair, sink.ids_after
            self.deliver = sink.deliver

        def read(self, keys):
            return {key: evolve(held, source=None) for key, held in self._sink.read(keys).items()}

    dedup = connect(None, Earlier(), old=MemorySource(numbered(2, 0)))
    dedup.runner().run_once()

    assert (dedup.reconcile().repaired, dedup.check()) == (0, [])


LATER = LONG_AGO + timedelta(days=1)


@in_memory
@pytest.mark.parametrize(
    ("replaced", "kept", "changes", "refused"),
    [
        (10, 0, {}, False),
        (11, 40, {}, True),
        (11, 40, {"modified_at": None}, True),
        (11, 0, {"status": "cancelled"}, True),
        (20, 20, {"modified_at": LATER}, False),
        (20, 19, {"modified_at": LATER}, True),
        (20, 0, {"modified_at": LONG_AGO - timedelta(days=1)}, False),
    ],
)
def test_an_import_that_replaces_everyone_on_many_orders_is_refused(
    dedup, tmp_path, replaced, kept, changes, refused
):
    dedup.take(stored := numbered(60, 0))
    others = [evolve(sale, **changes) for sale in numbered(replaced, 100)]
    path = write_file(tmp_path / "old.csv", others + stored[replaced : replaced + kept])
    before = list(dedup.export())

    if refused:
        for dry_run in (True, False):
            with pytest.raises(BadInput, match=r"--source-name.*--allow-loss"):
                dedup.import_files([path], dry_run=dry_run)
        assert list(dedup.export()) == before
    assert dedup.import_files([path], allow_loss=refused).orders == replaced + kept


@in_memory
def test_corrections_and_new_seat_numbers_replace_nobody(dedup, tmp_path):
    dedup.take(stored := numbered(20, 0))
    for changes in ({"id": "7"}, {"last_name": "Nowak"}, {"gender": None}, {}):
        edits = [evolve(sale, people=[evolve(sale.people[0], **changes)]) for sale in stored]
        edits += strangers(40, first=500)
        dedup.import_files([write_file(tmp_path / "shop.csv", edits)])


def test_the_commands_use_every_configured_source(small_site, tmp_path):
    create_exchange(old := str(tmp_path / "old.db"))
    write_orders(old, numbered(12, 100))
    sql(old, "ALTER TABLE orders RENAME TO rezerwacje")
    small_site.sell(*numbered(12, 0))
    settings = "[sources.old]\nurl = 'old.db'\n[sources.old.orders]\ntable = 'rezerwacje'\n"
    (tmp_path / "dedup.toml").write_text(settings + "[sources.gone]\nurl = 'gone.db'\n")
    path = write_file(tmp_path / "desk.csv", numbered(12, 200))

    runner = small_site.start()
    eventually(lambda: len(small_site.amounts()) == 24)
    eventually(lambda: "Source gone has not worked" in small_site.cli("status").stdout)
    assert runner.terminate() == 0
    findings = small_site.json("doctor", status=1)
    assert {found["subject"] for found in findings if found["level"] == "error"} == {"sources.gone"}

    (tmp_path / "dedup.toml").write_text(settings)
    small_site.cli("status", "--forget", "source:gone")
    assert "--source-name" in small_site.cli("import", path, status=2).stderr
    small_site.cli("import", path, "--source-name", "desk")
    small_site.cli("reconcile", DEDUP_SOURCE="", DEDUP_SCAN__VANISHED_ORDERS="cancel")
    small_site.cli("check")

    by_source = "SELECT source, count(*) FROM analytics_orders GROUP BY source"
    assert dict(sql(small_site.analytics, by_source)) == {None: 12, "old": 12, "desk": 12}
    assert "gone" not in small_site.cli("status").stdout
