"""What `dedup doctor` says about the source."""

import pytest

from dedup.adapters.exchange.layout import OrdersTable, PersonsTable, SourceLayout
from dedup.domain.model.orders import Person
from tests.exchanges import speaks_mysql, write_orders
from tests.integration.databases import execute
from tests.integration.examples import order


def said(source, level):
    findings = source.examine()
    return {
        f.subject: f.message for f in findings if f.level == level and "can write" not in f.message
    }


def test_the_columns_that_are_copied_and_left_out_are_listed(exchange, open_source):
    execute(exchange, "ALTER TABLE orders ADD uwagi TEXT")
    found = said(open_source(exchange), "ok")
    assert found["source.orders"].endswith(": destination.")
    assert ": uwagi. To keep one" in found["source.orders.copy"]


def test_values_that_are_not_mapped_are_listed(exchange, open_source):
    write_orders(exchange, [order(status="opcja", people=[Person("1", gender="X", role="pilot")])])
    source = open_source(exchange)
    errors = said(source, "error")
    assert "'opcja'" in errors["source.statuses"]
    assert "'pilot'" in errors["source.roles"]
    assert "'X'" in said(source, "warning")["source.genders"]


def test_a_column_of_names_mapped_as_codes_is_not_printed(exchange, open_source):
    write_orders(exchange, [order(people=[Person(str(n), f"Name{n}") for n in range(30)])])
    source = open_source(exchange, SourceLayout(persons=PersonsTable(role="first_name")))
    assert "Name" not in said(source, "error")["source.persons.role"]


def test_a_missing_index_on_the_change_column_is_pointed_out(exchange, open_source):
    execute(exchange, "DROP INDEX orders_by_change" + " ON orders" * speaks_mysql(exchange))
    warnings = said(open_source(exchange), "warning")
    assert list(warnings) == ["source.orders.modified_at"]
    assert "(modified_at, order_id)" in warnings["source.orders.modified_at"]


def test_one_run_names_the_fault_in_each_table(exchange, open_source):
    layout = SourceLayout(orders=OrdersTable(status="stan"), persons=PersonsTable(table="osoby"))
    assert list(said(open_source(exchange, layout), "error")) == ["source.orders", "source.persons"]


def test_a_column_that_holds_no_times_shows_in_a_sample(exchange, open_source):
    write_orders(exchange, [order()])
    layout = SourceLayout(orders=OrdersTable(ordered_at="destination"))
    assert "1 of 1 sampled orders" in said(open_source(exchange, layout), "error")["source"]


@pytest.mark.parametrize("url", ["postgres", "mariadb", "mysql"], indirect=True)
def test_a_role_that_can_write_is_pointed_out(exchange, open_source):
    warnings = [f.message for f in open_source(exchange).examine() if f.level == "warning"]
    assert warnings[0].startswith("The role can write to orders.")
