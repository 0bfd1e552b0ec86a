"""Yesterday's store beside today's analytics, with a real dump and restore."""

import subprocess

import attrs
import pytest

from dedup.application.analytics.reconciliation import adopt
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    LONG_AGO,
    PIOTR,
    customer_ids,
    order,
    stranger,
)
from tests.integration.resilience.installation import sql


@pytest.fixture
def back_up(site, postgres_binaries):
    """Call it to dump the store; it returns the function that restores that dump."""
    dump = site.folder / "store.dump"

    def run(program, *arguments):
        subprocess.run([postgres_binaries / program, "-d", site.store, *arguments], check=True)

    def take():
        run("pg_dump", "--format=custom", "--file", dump)
        return lambda: run("pg_restore", "--clean", "--single-transaction", dump)

    return take


def owners(site):
    """Each id that analytics knows, retired ones too, with its person's surname."""
    dedup = site.connect()
    names = {held: dedup.customer_for(*key).last_name for key, held in site.analytics_ids().items()}
    retired = sql(site.analytics, "SELECT retired_id, customer_id FROM analytics_customer_ids")
    return names | {old: names[new] for old, new in retired}


def assert_no_id_changed_hands(site, before):
    dedup = site.connect()
    for customer_id, surname in before.items():
        customer = dedup.customer(customer_id)
        assert customer is None or customer.last_name == surname, customer_id
    assert all(before.get(held, name) == name for held, name in owners(site).items())
    assert site.analytics_ids() == customer_ids(dedup)
    site.cli("check")


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "having taken orders"])
def test_a_restored_store_gives_no_id_to_a_second_person_and_leaves_nothing_stale(
    site, back_up, busy
):
    site.sell(order("A", JAN), order("B", ANNA), order("C", PIOTR))
    site.run_once()
    restore = back_up()
    kept = site.analytics_ids()["C", "P1"]
    site.sell(order("D", JAN), order("B", status="cancelled"), order("E", stranger(1)))
    site.connect().submit([order("lost", stranger(2))])
    site.run_once()
    before = owners(site)

    restore()
    site.sell(*(order(f"0{n}", stranger(n)) for n in range(3, 9)))
    if busy:
        # With analytics out of reach, nothing warns it.
        for _ in range(2):
            site.run_once(DEDUP_ANALYTICS="")
            site.sell(order("09", stranger(3)))
        assert set(customer_ids(site.connect()).values()) & before.keys() - {kept}
    stale = site.amounts()
    assert "dedup reconcile" in site.run_once(status=1).stderr
    assert site.amounts() == stale
    site.cli("reconcile")

    assert_no_id_changed_hands(site, before)
    assert site.amounts().keys() & {"A", "B", "C", "D", "E", "lost"} == {"A", "C", "D", "E"}
    assert site.analytics_ids()["C", "P1"] == kept

    site.sell(order("F", stranger(10)))
    site.run_once()
    assert_no_id_changed_hands(site, before)


def test_a_reconcile_that_dies_after_adopting_leaves_nothing_stale(site, back_up):
    site.sell(order("A", JAN))
    site.run_once()
    restore = back_up()
    site.connect().submit([order("lost", ANNA)])
    site.run_once()
    restore()

    dedup = site.connect()
    adopt(dedup._parts.writer(), dedup._sink)
    site.run_once()

    assert set(site.amounts()) == {"A"}


def test_the_journal_brings_back_erasures_and_decisions(site, back_up):
    site.sell(order("A", JAN), order("B", JAN), order("C", PIOTR))
    site.run_once()
    restore = back_up()
    site.cli("erase", site.analytics_ids()["C", "P1"], "--yes")
    site.cli("review", "different", "A", "P1", "B", "P1")
    site.run_once()
    (site.folder / "journal.json").write_text(site.cli("journal", "export").stdout)

    restore()
    site.cli("reconcile")
    site.cli("journal", "replay", "journal.json")

    ids = site.analytics_ids()
    assert ids["C", "P1"] is None
    assert ids["A", "P1"] != ids["B", "P1"]
    site.cli("check")


def test_another_stores_analytics_is_refused_until_it_is_adopted(new_database, install):
    theirs = install(new_database)
    theirs.sell(order("A", JAN, at=LONG_AGO), order("B", ANNA, at=LONG_AGO))
    theirs.run_once()
    before = owners(theirs)
    ours = install(new_database, analytics=theirs.analytics)
    ours.sell(order("A", PIOTR), order("C", attrs.evolve(stranger(1), id="P2")))
    ours.run_once(DEDUP_ANALYTICS="")

    assert "another store" in ours.run_once(status=1).stderr
    assert owners(theirs) == before

    assert "--adopt" in ours.cli("reconcile", status=1).stderr
    assert owners(theirs) == before
    ours.cli("reconcile", "--adopt")
    assert set(ours.amounts()) == {"A", "C"}
    assert_no_id_changed_hands(ours, before)
    assert "another store" in theirs.run_once(status=1).stderr
