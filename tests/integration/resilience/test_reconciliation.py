"""What polling cannot see, and a source that has lost its rows."""

import pytest

from dedup.application.policy import ScanPolicy
from tests.exchanges import delete_orders
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    LONG_AGO,
    customer_ids,
    order,
    order_ids,
    strangers,
)
from tests.integration.resilience.installation import poll, sql
from tests.integration.resilience.processes import eventually

CANCELLING = {"DEDUP_SCAN__VANISHED_ORDERS": "cancel"}


def test_the_runner_finds_a_change_to_a_person_alone_in_the_background(site):
    site.sell(*strangers(30), order("Z", JAN, at=LONG_AGO), order("recent", ANNA))
    site.run_once()
    dedup = site.connect()
    sql(site.source, "UPDATE order_persons SET last_name = 'Nowak' WHERE order_id = 'Z'")
    poll(dedup)
    assert dedup.customer_for("Z", "P1").last_name == "Kowalski"

    site.start(DEDUP_SCAN__RECONCILE_SECONDS="0", DEDUP_SCAN__BATCH_ORDERS="4")

    eventually(lambda: dedup.customer_for("Z", "P1").last_name == "Nowak")


def test_the_background_round_goes_on_where_the_last_process_left_it(small_site):
    small_site.sell(*strangers(12), order("recent", ANNA))
    poll(small_site.connect())
    sql(small_site.source, "UPDATE orders SET total_amount = 7")

    def step():
        return small_site.connect(scan=ScanPolicy(batch_orders=3)).runner().run_once()

    assert [step().orders_changed for _ in range(4)] == [4, 3, 3, 3]


def test_reconcile_finds_a_change_to_a_person_alone_now(any_site):
    any_site.sell(order("A", JAN, ANNA, at=LONG_AGO))
    any_site.run_once()
    sql(any_site.source, "DELETE FROM order_persons WHERE order_person_id = 'P2'")

    assert any_site.json("reconcile")["removed"] == 1
    assert set(any_site.analytics_ids()) == {("A", "P1")}


def test_a_deleted_order_is_reported_and_kept(any_site):
    any_site.sell(*strangers(10))
    any_site.run_once()
    delete_orders(any_site.source, ["S0003"])

    assert any_site.json("reconcile")["orders_vanished"] == 1
    assert any_site.json("status")["vanished_orders"] == 1
    assert "S0003" in any_site.amounts()
    any_site.cli("check")

    any_site.sell(*strangers(10))
    any_site.cli("reconcile")
    assert any_site.json("status")["vanished_orders"] == 0


def test_the_runner_counts_a_deleted_order_once(small_site):
    small_site.sell(*strangers(10))
    runner = small_site.connect().runner()
    runner.run_once()
    delete_orders(small_site.source, ["S0003"])

    assert [runner.run_once().orders_vanished for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("command", [("reconcile",), ("run", "--once")])
def test_a_deleted_order_is_cancelled_if_the_settings_say_so(any_site, command):
    any_site.sell(*strangers(10))
    any_site.run_once()
    delete_orders(any_site.source, ["S0003"])
    any_site.cli(*command, **CANCELLING)

    assert any_site.json("status")["customers"] == 9
    assert "S0003" not in any_site.amounts()

    any_site.sell(*strangers(10))
    any_site.cli(*command, **CANCELLING)
    assert "S0003" in any_site.amounts()


@pytest.mark.parametrize(
    "loss",
    [
        "DELETE FROM orders",
        "DELETE FROM orders WHERE order_id >= 'S0020'",
        "DELETE FROM order_persons",
        "DELETE FROM order_persons WHERE order_id >= 'S0020'",
    ],
)
def test_an_emptied_or_half_restored_source_wipes_no_customer(site, loss):
    # The last batch would hold a single order.
    settings = CANCELLING | {"DEDUP_SCAN__BATCH_ORDERS": "20"}
    site.sell(*strangers(41))
    site.run_once()
    before = site.analytics_ids()
    sql(site.source, loss)

    for _ in range(3):
        site.run_once(**settings)
    refusal = site.cli("reconcile", status=1, **settings)

    assert "--allow-loss" in refusal.stderr
    assert customer_ids(site.connect()) == site.analytics_ids() == before

    site.sell(*strangers(41))
    site.cli("reconcile", **settings)
    assert site.analytics_ids() == before
    site.cli("check")


def test_one_order_that_lost_its_people_is_left_to_reconciliation(small_site):
    small_site.sell(*strangers(10), order("A", JAN))
    poll(dedup := small_site.connect())
    sql(small_site.source, "DELETE FROM order_persons WHERE order_id = 'A'")

    assert poll(dedup).removed == 0
    assert dedup.runner().run_once().removed == 1


def test_a_loss_that_is_meant_can_be_followed(small_site):
    small_site.sell(*strangers(40))
    small_site.run_once()
    sql(small_site.source, "DELETE FROM orders WHERE order_id >= 'S0010'")
    small_site.cli("reconcile", "--allow-loss", **CANCELLING)

    assert len(small_site.amounts()) == 10


def test_reconciling_warns_of_a_half_restored_source_whose_losses_are_only_reported(small_site):
    small_site.sell(*strangers(40))
    small_site.run_once()
    sql(small_site.source, "DELETE FROM orders WHERE order_id >= 'S0010'")

    assert "emptied or half restored" in small_site.cli("reconcile").stderr
    assert "Warning" not in small_site.cli("reconcile", "--allow-loss").stderr


def test_a_source_emptied_at_the_end_of_a_round_cancels_nothing(small_site):
    small_site.sell(*strangers(41))
    dedup = small_site.connect(scan=ScanPolicy(batch_orders=4, vanished_orders="cancel"))
    for _ in range(10):
        dedup.runner().run_once()
    sql(small_site.source, "DELETE FROM orders")

    assert dedup.runner().run_once().orders_held_back == 41
    assert len(order_ids(dedup)) == 41
