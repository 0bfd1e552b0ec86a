"""A batch costs a few statements whatever its size, and each finds its rows through an index."""

import re
from contextlib import contextmanager, nullcontext
from functools import partial

import attrs
import pytest
import sqlalchemy as sa

from dedup.adapters.store import tables
from dedup.adapters.workspace.local import LocalWorkspace
from dedup.application.intake.order_batches import OrderBatches
from dedup.demo.bookings import invent_bookings
from dedup.testing import MemorySink
from tests.bulk import in_bulk
from tests.stores import on_sql, unused_store

pytestmark = on_sql

BOOKINGS = [booking.order for booking in invent_bookings(3000, seed=1)]
# A dozen rows that are always read together.
TINY_TABLES = ("dedup_state", "dedup_schema_version")


@pytest.fixture
def dedup(new_dedup):
    dedup = new_dedup(analytics=MemorySink())
    dedup.submit(BOOKINGS)
    dedup.process()
    return dedup


@contextmanager
def statements_of(store):
    """Those that touch a table, with their parameters."""
    sent = []

    def note(_connection, _cursor, statement, parameters, *_):
        if "dedup_" in statement:
            sent.append((statement, parameters))

    sa.event.listen(store.database.engine, "before_cursor_execute", note)
    yield sent
    sa.event.remove(store.database.engine, "before_cursor_execute", note)


def change(orders):
    """For each order a repeat order, and a cancellation or an edit."""
    for n, order in enumerate(orders):
        people = [attrs.evolve(person, phone=f"601{n:06}") for person in order.people]
        edited = attrs.evolve(order, people=people, status="sold" if n % 2 else "cancelled")
        yield from (attrs.evolve(order, id=f"again-{order.id}"), edited)


@pytest.mark.parametrize("orders", [2, 400])
def test_a_batch_takes_a_few_statements_whatever_its_size(dedup, store, orders, monkeypatch):
    dedup.submit(change(BOOKINGS[:orders]))
    with monkeypatch.context() as patched, statements_of(store) as sent:
        patched.setattr("dedup.application.pipeline.update_households", lambda *_: ())
        summary = dedup.process()
    with statements_of(store) as for_households:
        dedup.process()
    assert len(for_households) <= 60
    assert summary.orders == 2 * orders
    # The neighbourhood takes four for each step that a chain of matches leads further.
    assert len(sent) <= 60


@pytest.mark.parametrize("path", [nullcontext, partial(in_bulk, 1000)], ids=["live", "bulk"])
def test_unchanged_orders_write_nothing(dedup, store, path):
    with statements_of(store) as sent, path(), LocalWorkspace() as workspace:
        summary = dedup._parts.pipeline().load(workspace, OrderBatches().add_orders(BOOKINGS), "")
    assert summary.orders_unchanged == len(BOOKINGS)
    assert {statement.split()[0] for statement, _ in sent} == {"SELECT"}


def analyse_when_empty(dedup, store):
    """Statistics then say "no rows", as a queue's mostly do, however many come afterwards."""
    dedup.submit(BOOKINGS[:50])
    dedup.process()
    with store.database.writing() as connection:
        for table in tables.metadata.tables.values():
            if table.name not in TINY_TABLES:
                connection.execute(table.delete())
    analyse(store)


def analyse(store):
    with store.database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")


@pytest.mark.parametrize("statistics", ["any", "of empty tables", "of a full inbox"])
@unused_store
def test_the_hot_queries_use_indexes(new_dedup, store, statistics):
    dedup = new_dedup(analytics=MemorySink())
    if statistics == "of empty tables":
        analyse_when_empty(dedup, store)
    dedup.submit(BOOKINGS)
    if statistics == "of a full inbox":
        analyse(store)
    dedup.process()
    with statements_of(store) as sent:
        dedup.submit(change(BOOKINGS[:4]))
        dedup.process()
        customer = dedup.customer_for(BOOKINGS[1].id, BOOKINGS[1].people[0].id)
        dedup.privacy.view(customer.id)
    asked = [query for query in sent if not query[0].startswith("INSERT")]
    with store.database.writing("planning") as connection:
        scanned = {table for query in asked for table in scans(connection, *query)}
        assert scans(connection, "SELECT * FROM dedup_links WHERE role = 'payer'", ()) == {
            "dedup_links"
        }
    assert len(asked) > 20
    assert scanned <= set(TINY_TABLES)


@pytest.mark.parametrize("statistics", ["none", "of empty tables"])
@unused_store
def test_the_plans_kept_from_an_empty_store_use_indexes(new_dedup, store, store_kind, statistics):
    if store_kind != "postgresql":
        pytest.skip("Only PostgreSQL keeps plans.")
    dedup = new_dedup()
    dedup.take([])
    if statistics == "of empty tables":
        analyse(store)
    for order in (*BOOKINGS[:8], *change(BOOKINGS[:8])):
        dedup.take([order])
    with store.database.writing("planning") as connection:
        connection.exec_driver_sql("SET LOCAL plan_cache_mode = force_generic_plan")
        kept = connection.exec_driver_sql(
            "SELECT name, cardinality(parameter_types) FROM pg_prepared_statements"
        ).all()
        calls = [f"EXECUTE {name}({', '.join(['NULL'] * n)})" for name, n in kept if n]
        scanned = {table for call in calls for table in scans(connection, call, ())}
    assert len(calls) > 20
    assert scanned <= set(TINY_TABLES)


def scans(connection, statement, parameters):
    """The tables that are read from end to end, through an index or not."""
    if connection.dialect.name == "sqlite":
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        return set(re.findall(r"SCAN (dedup_\w+|held)", " ".join(row[-1] for row in plan)))
    plan = connection.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {statement}", parameters).scalar()
    return set(_whole_reads(plan[0]["Plan"]))


def _whole_reads(node):
    bounded = (
        node.keys() & {"Index Cond", "Recheck Cond", "TID Cond"}
        or node["Node Type"] == "ModifyTable"
    )
    if "Relation Name" in node and not bounded:
        yield node["Relation Name"]
    for child in node.get("Plans", ()):
        yield from _whole_reads(child)
