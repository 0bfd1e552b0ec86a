"""Givens that go straight into the repositories: the rules would not always produce them."""

from datetime import UTC, datetime

import attrs
from pytest_bdd import given, parsers

from dedup.application.intake.screening import screen
from dedup.application.ports.keys import HASHES, key_rows
from dedup.application.ports.records import OrderRecord
from dedup.application.stages.stage1 import sale_of
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey
from tests.features.tables import as_cell, key_of, link_of, orders_of, rows_of


@given("the store holds:")
def put_in_store(world, datatable):
    now, rows = world.clock(), rows_of(datatable)
    id_of = {key_of(row): int(row["customer"]) for row in rows}
    world.customer_ids = set(id_of.values())
    records, links = [], []
    for written in orders_of(datatable):
        order, digest, *_ = screen(written, world.writer.matcher.identifiers)
        world.orders[order.id] = order
        records.append(OrderRecord(order.id, "sold", None, digest, 1, False, False, sale_of(order)))
        for snapshot in _snapshots(world, order.people):
            key = LinkKey(order.id, snapshot.person.id)
            links.append(OrderLink(key, snapshot, now, now, customer_id=id_of[key]))
    with world.store.writing() as uow:
        uow.orders.add_many(records)
        uow.links.add_many(links)
        uow.match_keys.add_many(key_rows(world.matcher.keys.of_each(links)))
        uow.customers.add_many(
            Customer.from_links(number, [link for link in links if link.customer_id == number])
            for number in world.customer_ids
        )
        uow.state.change(version=1, last_customer_id=max(world.customer_ids))
        uow.state.change(rules=world.writer.rulebook.current.fingerprint)

    for row in rows:
        customer = world.dedup.customer_for(*key_of(row))
        assert customer.id == int(row["customer"])
        for field in ("first_name", "last_name", "birth_date"):
            assert as_cell(getattr(customer, field)) == row[field]
        assert as_cell(customer.phones) == row.get("phone", "")
        assert as_cell(customer.emails) == row.get("email", "")
    status = world.dedup.status()
    assert (status.links, status.customers) == (len(rows), len(world.customer_ids))
    assert status.pending == 0


@given(parsers.parse('the snapshot of {link} has the surname "{surname}", stamped on {day}'))
def put_snapshot(world, link, surname, day):
    key, stamp = link_of(link), datetime.fromisoformat(day).replace(tzinfo=UTC)
    profile = world.dedup.customer_for(*key)
    with world.store.writing() as uow:
        old = uow.links.get_many([key])[key]
        (snapshot,) = _snapshots(world, [attrs.evolve(old.snapshot.person, last_name=surname)])
        uow.links.save_many([old._replace(snapshot=snapshot, stamped_at=stamp)])
        uow.match_keys.remove_many(uow.match_keys.rows_in(HASHES))
        uow.match_keys.add_many(key_rows(world.matcher.keys.of_each(uow.links.all())))

    with world.store.reading() as uow:
        stored = uow.links.get_many([key])[key]
    assert (stored.snapshot.person.last_name, stored.stamped_at) == (surname, stamp)
    assert world.dedup.customer_for(*key) == profile


def _snapshots(world, people):
    snapshots, skipped = SnapshotFactory(world.matcher, world.clock().date()).identify(people)
    assert not skipped
    return snapshots
