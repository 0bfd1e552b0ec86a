"""The analytics database under damage, outside edits and several writers."""

import subprocess
import sys
from decimal import Decimal

import pytest

from dedup.application.ports.sink import Delivery, Pairing
from dedup.application.report.report import returning_report
from dedup.domain.errors import Refused, WrongLayout
from tests.integration.databases import execute, is_sqlite, query, recorded_statements
from tests.integration.examples import analytics_order, walk_ids

ORDER = analytics_order(2, retired_ids=((1, 2),))
PUBLIC_TABLES = [
    "analytics_orders",
    "analytics_order_persons",
    "analytics_order_items",
    "analytics_customer_ids",
]


@pytest.fixture
def sink(url, open_sink):
    sink = open_sink(url)
    sink.pair(Pairing("store", "sink"))
    sink.deliver([Delivery("A", 5, ORDER)])
    return sink


def drop(url, *tables):
    execute(url, *(f"DROP TABLE {table} {'' if is_sqlite(url) else 'CASCADE'}" for table in tables))


def test_other_programs_read_the_documented_columns(url, sink):
    [(key, customer, amount, nights, version)] = query(
        url,
        "SELECT order_id, customer_id, total_amount, details ->> 'nights', version"
        " FROM analytics_orders",
    )
    assert (key, customer, str(amount), int(nights), version) == ("A", 2, "8999.90", 7, 5)
    assert query(url, "SELECT retired_id, customer_id FROM analytics_customer_ids") == [(1, 2)]


def test_dropped_tables_are_created_again_and_the_pairing_is_kept(url, sink):
    drop(url, *PUBLIC_TABLES)
    assert "warning" in {finding.level for finding in sink.examine()}
    assert sink.pairing() == Pairing("store", "sink", 5, 2)
    sink.deliver([Delivery("A", 5, ORDER)])
    assert sink.read(["A"]) == {"A": ORDER}
    assert query(url, "SELECT customers FROM analytics_returning") == [(1,), (1,)]


def test_a_table_dropped_under_a_runner_blames_no_order_and_writes_nothing(url, sink):
    drop(url, "analytics_order_items")
    with pytest.raises(WrongLayout):
        sink.deliver([Delivery("A", 6, None)])
    assert sink.read(["A"])["A"].people == ORDER.people


def test_a_sink_emptied_altogether_is_a_new_one(url, sink):
    tables = [*PUBLIC_TABLES, "analytics_sync_state", "analytics_sync_versions"]
    execute(url, *(f"DELETE FROM {table}" for table in tables))
    assert sink.pairing() is None
    sink.deliver([Delivery("A", 1, ORDER)])
    assert sink.read(["A"]) == {"A": ORDER}


def test_a_sink_that_lost_only_its_pairing_does_not_pass_for_new(url, sink):
    execute(url, "DELETE FROM analytics_sync_state")
    assert sink.pairing() == Pairing("unknown", "unknown", 5, 2)


@pytest.mark.parametrize("left", PUBLIC_TABLES)
def test_what_damage_left_of_an_order_is_found_and_can_be_removed(url, sink, left):
    execute(url, *(f"DELETE FROM {table}" for table in PUBLIC_TABLES if table != left))
    assert walk_ids(sink, 1) == ["A"]
    assert sink.read(["A"])["A"] != ORDER
    sink.deliver([Delivery("A", 6, None)])
    assert walk_ids(sink, 1) == []


@pytest.mark.parametrize(
    "edit", ["ordered_at = 'infinity'", "total_amount = 'NaN'", "details = '[]', version = 99"]
)
def test_an_edited_order_reads_as_different_and_is_repaired_by_a_repeat(url, sink, edit):
    execute(url, f"UPDATE analytics_orders SET {edit}")
    assert sink.read(["A"])["A"] != ORDER
    sink.deliver([Delivery("A", 5, ORDER)])
    assert sink.read(["A"]) == {"A": ORDER}


def test_a_refused_order_takes_its_whole_batch_back(url, sink):
    execute(url, "CREATE UNIQUE INDEX one_each ON analytics_order_items (item_id)")
    with pytest.raises(Refused, match=r"one_each|item_id"):
        sink.deliver(
            [Delivery("B", 6, analytics_order(9)), Delivery("C", 7, analytics_order(items=()))]
        )
    assert walk_ids(sink, 5) == ["A"]
    assert sink.pairing() == Pairing("store", "sink", 5, 2)


def test_a_database_written_by_a_newer_release_is_refused(url, sink):
    execute(url, "UPDATE analytics_sync_state SET format = format + 1")
    for call in (
        sink.pairing,
        lambda: returning_report(sink),
        lambda: sink.deliver([Delivery("A", 9, None)]),
    ):
        with pytest.raises(WrongLayout, match="newer release"):
            call()
    assert sink.examine()[-1].level == "error"
    assert query(url, "SELECT order_id FROM analytics_orders") == [("A",)]


def test_a_large_delivery_takes_no_more_statements_than_a_small_one(sink):
    with recorded_statements() as small:
        sink.deliver([Delivery("A", 6, ORDER)])
    with recorded_statements() as large:
        sink.deliver([Delivery(str(n), 7 + n, ORDER) for n in range(500)])
    assert len(large) == len(small)


def test_two_schemas_hold_two_sinks(postgres_url, open_sink):
    odd, plain = open_sink(postgres_url, 'Hurtownia "BI": 100%'), open_sink(postgres_url)
    odd.deliver([Delivery("A", 1, analytics_order(total_amount=Decimal(1)))])
    assert plain.ids_after(None, 5) == []
    assert odd.pairing() is None
    assert returning_report(odd).customers == 1
    assert {finding.level for finding in odd.examine()} == {"ok"}


def test_examining_creates_nothing_and_tests_the_privileges(postgres_url, select_only, open_sink):
    assert "cannot create" in open_sink(select_only()).examine()[-1].message
    owner = open_sink(postgres_url)
    assert {finding.level for finding in owner.examine()} == {"ok"}
    assert query(postgres_url, "SELECT to_regclass('analytics_orders')") == [(None,)]
    owner.deliver([Delivery("A", 1, ORDER)])
    reader = open_sink(select_only())
    assert any("cannot write to analytics_orders" in f.message for f in reader.examine())
    assert returning_report(reader) == returning_report(owner)


def test_examining_a_sqlite_file_that_is_not_there_tests_its_folder(tmp_path, open_sink):
    assert open_sink(tmp_path / "new.db").examine()[0].level == "ok"
    assert open_sink(tmp_path / "no folder" / "new.db").examine()[0].level == "error"
    assert list(tmp_path.iterdir()) == []


WRITER = """
import random, sys
from dedup.adapters.analytics.sink import SqlSink
from dedup.application.ports.sink import AnalyticsOrder, Delivery

sink, chance = SqlSink(sys.argv[1]), random.Random(sys.argv[2])
print("ready", flush=True)
sys.stdin.read()
for version in chance.sample(range(1, 16), 15):
    order = AnalyticsOrder(version, None, None, None, {}, (), (), ())
    sink.deliver([Delivery(key, version, order) for key in chance.sample("ABCDEF", 6)])
"""


def test_processes_that_start_on_an_empty_database_together_agree(url, open_sink):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, url, seed], **pipes) for seed in "123"
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [order.customer_id for order in open_sink(url).read("ABCDEF").values()] == [15] * 6
