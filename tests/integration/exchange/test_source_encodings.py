"""Text that is not UTF-8 is never guessed at: Żak and Łak must not become one name."""

import pytest

from dedup import Deduplicator, Settings
from dedup.adapters.memory.store import MemoryStore
from dedup.domain.model.orders import Person, UnreadableOrder
from tests.exchanges import create_exchange, speaks_mysql, write_orders
from tests.integration.databases import execute
from tests.integration.examples import changed_ids, order, read_by_id, walk_ids

WITH_ANY_BYTES = pytest.mark.parametrize("url", ["sqlite", "mariadb", "mysql"], indirect=True)


def write_cp1250(url, column, texts):
    """Set the column of each order, as an old Windows program would."""
    table, name = column.split(".")
    if speaks_mysql(url):
        execute(url, f"ALTER TABLE {table} MODIFY {name} VARBINARY(100)")
    for order_id, text in texts.items():
        value = f"x'{text.encode('cp1250').hex()}'"
        value = value if speaks_mysql(url) else f"CAST({value} AS TEXT)"
        execute(url, f"UPDATE {table} SET {name} = {value} WHERE order_id = '{order_id}'")


@WITH_ANY_BYTES
def test_two_women_whose_names_are_in_cp1250_become_dead_letters_not_one_customer(exchange):
    def lucja(order_id):
        return order(order_id, people=[Person("1", "Łucja", "Żuk", "K", "1985-03-15")])

    write_orders(exchange, map(lucja, "ABC"))
    write_cp1250(exchange, "order_persons.last_name", {"A": "Żak", "B": "Łak"})
    with Deduplicator(MemoryStore(), Settings(), exchange, None, None) as dedup:
        dedup.runner().run_once()
        letters = dedup.dead_letters.list()
        assert sorted(letter.order_id for letter in letters) == ["A", "B"]
        assert "order_persons.last_name holds bytes that are not UTF-8" in letters[0].error
        assert dedup.customer_for("C", "1").last_name == "Żuk"


@WITH_ANY_BYTES
@pytest.mark.parametrize("column", ["orders.status", "orders.destination", "order_items.product"])
def test_the_cause_names_the_column(exchange, open_source, column):
    write_orders(exchange, [order("A"), order("B")])
    write_cp1250(exchange, column, {"A": "Łeba"})
    source = open_source(exchange)
    found = read_by_id(source, "A", "B")
    assert found["B"] == order("B")
    assert (found["A"].cause.code, found["A"].cause.arguments) == (
        "source_not_utf8",
        {"column": column},
    )
    assert {finding.level for finding in source.examine()} != {"ok"}


@WITH_ANY_BYTES
def test_such_bytes_do_not_stop_a_cancellation(exchange, open_source):
    write_orders(exchange, [order(status="cancelled")])
    write_cp1250(exchange, "order_persons.last_name", {"A": "Żak"})
    assert open_source(exchange).read(["A"])[0].status == "cancelled"


@WITH_ANY_BYTES
def test_such_order_ids_stay_apart_and_stop_no_paging(exchange, open_source):
    write_orders(exchange, [order("A"), order("B"), order("C")])
    write_cp1250(exchange, "orders.order_id", {"A": "Ż1", "B": "Ł1"})
    source, ids = open_source(exchange, page_size=1), ["C", "\ufffda31", "\ufffdaf1"]
    assert walk_ids(source, 1) == sorted(changed_ids(source)) == ids
    found = read_by_id(source, *ids)
    assert [isinstance(found[key], UnreadableOrder) for key in ids] == [False, True, True]


def test_a_sql_ascii_source_on_postgresql_refuses_only_that_order(postgres, open_source):
    url = postgres.create_database("SQL_ASCII")
    create_exchange(url)
    write_orders(url, [order("A"), order("B")])
    execute(url, r"UPDATE order_persons SET last_name = E'\xafak' WHERE order_id = 'A'")
    found = read_by_id(open_source(url), "A", "B")
    assert found["B"] == order("B")
    assert "invalid byte sequence" in found["A"].cause
