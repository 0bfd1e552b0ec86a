"""A large load gives what small ones give, in any number of parts and processes."""

import csv
import multiprocessing
import random
from datetime import datetime
from itertools import product

import pytest

from dedup import BadInput, LinkKey, Order, Person, Refused
from dedup.adapters.files.orders.reader import read_orders
from dedup.adapters.workspace.local import LocalWorkspace
from dedup.application.bulk import regrouping
from dedup.application.bulk.parts import Parts
from dedup.application.intake import bulk_load
from dedup.application.stages.neighbourhood import neighbourhood_of
from dedup.demo.bookings import write_bookings
from dedup.domain.matching.grouping import group_links
from dedup.testing import MemorySink, MemorySource
from tests.bulk import in_bulk
from tests.integration.test_invariant import groups
from tests.mirror import Mirror
from tests.stores import on_sql


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bookings")
    write_bookings(folder, 3000, seed=3)
    return folder / "orders.csv"


def rewritten(file, target, change):
    with file.open(encoding="utf-8", newline="") as source:
        header, *rows = csv.reader(source)
    with target.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([header, *change(rows)])
    return target


def test_bulk_and_live_give_the_groups_of_one_pass_of_the_matcher(file, new_store, new_dedup):
    store, orders = new_store(), read_orders([file])
    bulk, live = new_dedup(store=store), new_dedup(store=new_store())
    with in_bulk(200):
        bulk.import_files([file])
    for start in reversed(range(0, len(orders), 150)):
        live.take(orders[start : start + 150])
    assert groups(live) == groups(bulk)
    assert live.check() == bulk.check() == []

    matcher = bulk._parts.reader().matcher
    with store.reading() as uow:
        links = list(uow.links.all())
    in_one_pass = group_links(links, [], matcher).groups
    expected = {frozenset(link.key for link in group.links) for group in in_one_pass}
    assert {frozenset(customer.links) for customer in bulk.customers()} == expected
    assert len(expected) < len(links)


@on_sql
def test_ids_do_not_depend_on_the_workers_or_the_order_of_rows(
    file, tmp_path, new_store, new_dedup
):
    shuffled = rewritten(
        file, tmp_path / "a.csv", lambda rows: random.Random(1).sample(rows, len(rows))
    )
    alone, helped = new_dedup(store=new_store()), new_dedup(store=new_store(), workers=2)
    alone.import_files([file])
    with in_bulk(300):
        helped.import_files([shuffled])
        assert (helped.check(), helped.rebuild().events) == ([], ())
    assert list(helped.export()) == list(alone.export())
    assert multiprocessing.active_children() == []


def test_a_second_file_joins_the_first_and_reaches_everyone_who_listens(file, new_store, new_dedup):
    orders, sink = read_orders([file]), MemorySink()
    cancelled = [Order(order.id, status="cancelled") for order in orders[:40]]
    bulk, live = new_dedup(store=new_store(), analytics=sink), new_dedup(store=new_store())
    mirror = Mirror(bulk)
    for load in (orders[:600], [*cancelled, *orders[500:]]):
        live.take(load)
        live.process()
        with in_bulk(200):
            bulk.take(load)
        bulk.process()
        mirror.assert_equals_the_store()
    assert list(bulk.export()) == list(live.export())
    assert bulk.check() == []


def test_a_newly_added_source_is_loaded_in_bulk(file, new_dedup, monkeypatch):
    orders, source, loads = read_orders([file]), MemorySource(), []
    new_dedup().take(orders[:300], source_name="desk")
    source.put(orders[300:])
    regroup = regrouping.regroup_everything
    monkeypatch.setattr(bulk_load, "regroup_everything", lambda *a: loads.append(regroup(*a)))
    dedup = new_dedup(source=source, clock=None)
    with in_bulk(200):
        dedup.runner().run_once()
    assert (len(loads), dedup.status().orders, dedup.check()) == (1, len(orders), [])


def test_a_file_that_is_refused_at_its_end_stores_nothing(file, tmp_path, dedup):
    def contradicted(rows):
        return [*rows, [*rows[-1][:8], "Ktoś", *rows[-1][9:]]]

    with in_bulk(200), pytest.raises(BadInput, match="same order_id and order_person_id"):
        dedup.import_files([rewritten(file, tmp_path / "bad.csv", contradicted)])
    assert dedup.status().orders == 0


def test_a_bug_in_the_bulk_path_is_reported_and_a_refused_row_is_sought(file, dedup, monkeypatch):
    def refuse(*_, **__):
        raise Refused("The store refused the rows.")

    monkeypatch.setattr("dedup.application.intake.taking.BATCH_PEOPLE", 1000)
    monkeypatch.setattr(regrouping, "settle_part", None)
    with pytest.raises(TypeError):
        dedup.import_files([file])
    assert dedup.status().orders == 0

    monkeypatch.setattr(regrouping, "settle_part", refuse)
    summary = dedup.import_files([file])
    assert summary.orders == dedup.status().orders == len(read_orders([file]))
    assert dedup.check() == []


def test_a_host_gets_no_process_that_it_did_not_ask_for(file, dedup):
    children = []
    with in_bulk(200):
        dedup.import_files(
            [file], progress=lambda *_: children.append(multiprocessing.active_children())
        )
    assert children
    assert not any(children)


def test_strangers_born_on_one_day_are_not_chained_into_one_part(new_store, new_dedup):
    names = product(
        ["Anna", "Ewa", "Zofia", "Halina", "Irena"], ["Gajda", "Wrona", "Sroka", "Pietrzak", "Lis"]
    )
    people = [Person("P1", *name, "K", "1990-03-14") for name in names]
    dedup = new_dedup(store=(store := new_store()))
    placed = datetime(2020, 6, 1)
    dedup.take([Order(f"A{n}", [one], ordered_at=placed) for n, one in enumerate(people)])
    matcher = dedup._parts.reader().matcher
    with in_bulk(1), LocalWorkspace() as workspace, store.reading() as uow:
        parts = Parts(uow, matcher, workspace)
        parts.add_stored()
        assert [len(part.unpack()[0].links) for part in parts.divide()] == [1] * len(people)
        assert len(neighbourhood_of(uow, matcher, [LinkKey("A0", "P1")]).links) == 1


def test_taking_no_orders_still_works_off_the_inbox(dedup):
    dedup.submit([Order("A", [Person("P1", "Ewa", "Gajda", "K", "1990-03-14")])])
    assert dedup.take([]) == []
    assert dedup.receipts(["A"])[0].state == "processed"


def test_a_look_up_counts_the_person_among_a_contacts_holders_as_taking_them_does(dedup):
    clients = [
        Person("P1", "Ewa", "Gajda", "K", f"19{30 + 6 * n}-0{n % 9 + 1}-1{n}", phone="601234987")
        for n in range(10)
    ]
    dedup.take([Order(f"A{n}", [client]) for n, client in enumerate(clients)])
    eleventh = Person("P1", "Ewa", "Gajdda", "K", "1930-01-20", phone="601234987")
    assert dedup.look_up(eleventh).customer_id is None
    dedup.take([Order("B", [eleventh])])
    assert len(dedup.customer_for("B", "P1").links) == 1
