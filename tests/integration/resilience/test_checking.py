"""`dedup check` fails on each kind of damage, and the command that it names mends it."""

import re

import attrs
import pytest

from tests.integration.resilience.bookings import ANNA, JAN, LONG_AGO, PIOTR, groups, order
from tests.integration.resilience.installation import poll, sql

NAMELESS = attrs.evolve(ANNA, id="P3", last_name=None)
JANS_ID = "(SELECT customer_id FROM dedup_links WHERE order_id = 'B')"
PIOTRS_ID = "(SELECT customer_id FROM dedup_links WHERE order_id = 'C')"
ANALYTICS = ("orders", "order_persons", "order_items", "customer_ids", "sync_versions")

STORE_DAMAGE = {
    "link_without_customer": f"DELETE FROM dedup_customers WHERE customer_id = {JANS_ID}",
    "customer_without_link": "DELETE FROM dedup_links WHERE order_id = 'C'",
    "link_without_order": "DELETE FROM dedup_orders WHERE order_id = 'A'",
    "broken_redirect": "UPDATE dedup_retired_ids SET order_id = 'nowhere'",
    "id_not_issued": "UPDATE dedup_state SET value = '1' WHERE name = 'last_customer_id'",
    "wrong_group": f"UPDATE dedup_links SET customer_id = {PIOTRS_ID} WHERE order_id = 'B'",
    "wrong_profile": "UPDATE dedup_customers SET data = replace(data, 'Piotr', 'Karol')",
    "wrong_index": "DELETE FROM dedup_match_keys",
    "other_rules": """UPDATE dedup_state SET value = '"older"' WHERE name = 'rules'""",
}


@pytest.fixture
def booked(any_site):
    """Jan has ordered twice, so one id is retired."""
    any_site.sell(order("A", JAN, ANNA, NAMELESS, at=LONG_AGO), order("C", PIOTR, at=LONG_AGO))
    any_site.run_once()
    any_site.sell(order("B", JAN))
    any_site.run_once()
    assert any_site.json("check") == {"ok": True, "problems": []}
    return any_site


def problems(site):
    return {problem["kind"]: problem for problem in site.json("check", status=1)["problems"]}


def follow_the_advice(site):
    """Do what the first line says, as an operator would. Mending one side may show the other."""
    for _ in range(2):
        if found := site.connect().check():
            site.cli(*re.findall(r"`dedup ([\w -]+)`", found[0].message)[-1].split())
    site.cli("check")


def test_each_damage_to_the_store_is_found_and_mended(booked):
    right = groups(booked.analytics_ids())
    for kind, damage in STORE_DAMAGE.items():
        sql(booked.store, damage)
        assert kind in problems(booked)

        follow_the_advice(booked)
        assert groups(booked.analytics_ids()) == right, kind
        assert booked.json("status")["dead_letters"] == 0, kind


def test_a_key_that_is_stored_twice_or_for_nobody_is_found_and_mended(booked):
    for rows in ("SELECT * FROM dedup_match_keys LIMIT 1", "VALUES (7, 'a|b|F|1990-01-02')"):
        sql(booked.store, f"INSERT INTO dedup_match_keys {rows}")
        assert set(problems(booked)) == {"wrong_index"}
        follow_the_advice(booked)


def test_each_difference_from_the_source_is_found_and_mended(booked):
    for change in (
        "UPDATE orders SET total_amount = 100.01 WHERE order_id = 'A'",
        "UPDATE orders SET destination = 'Kreta' WHERE order_id = 'A'",
        "UPDATE order_persons SET email = 'new@example.com' WHERE order_id = 'C'",
        "INSERT INTO order_items (order_id, item_id) VALUES ('A', '1')",
        "INSERT INTO orders (order_id, status, modified_at) VALUES ('D', 'sold', '2020-01-01')",
        "UPDATE orders SET status = 'cancelled' WHERE order_id = 'C'",
    ):
        sql(booked.source, change)
        assert {kind: problem["count"] for kind, problem in problems(booked).items()} == {
            "source_differs": 1
        }, change
        follow_the_advice(booked)


def test_each_damage_to_analytics_is_found_and_mended(booked):
    right = booked.amounts(), booked.analytics_ids()
    for statements in (
        ["UPDATE analytics_orders SET total_amount = '100.01' WHERE order_id = 'A'"],
        ["UPDATE analytics_orders SET customer_id = 1 + customer_id"],
        ["DELETE FROM analytics_order_persons WHERE order_id = 'C'"],
        ["INSERT INTO analytics_order_persons VALUES ('ghost', 'P1', 'payer', 1, NULL, NULL)"],
        ["INSERT INTO analytics_order_items VALUES ('A', 'ghost', '{}')"],
        ["DELETE FROM analytics_customer_ids"],
        ["UPDATE analytics_customer_ids SET customer_id = 999"],
        [f"DELETE FROM analytics_{table}" for table in ANALYTICS],
        [f"DELETE FROM analytics_{table}" for table in (*ANALYTICS, "sync_state")],
    ):
        for statement in statements:
            sql(booked.analytics, statement)
        assert set(problems(booked)) == {"analytics_differs"}, statements

        follow_the_advice(booked)
        assert (booked.amounts(), booked.analytics_ids()) == right


def test_analytics_that_lost_its_pairing_is_found_and_mended(booked):
    right = groups(booked.analytics_ids())
    sql(booked.analytics, "DELETE FROM analytics_sync_state")
    assert set(problems(booked)) == {"analytics_not_paired"}

    follow_the_advice(booked)
    assert groups(booked.analytics_ids()) == right


def test_orders_in_the_outbox_fail_the_check_until_the_runner_catches_up(booked):
    booked.sell(order("C", PIOTR, amount="5.00"))
    poll(booked.connect())
    assert problems(booked)["analytics_behind"]["examples"] == ["C"]

    booked.run_once()
    booked.cli("check")


def test_orders_from_files_purged_or_in_progress_do_not_count_against_the_source(booked):
    dedup = booked.connect()
    dedup.submit([order("file", PIOTR)])
    dedup.process()
    sql(booked.source, "DELETE FROM orders WHERE order_id = 'C'")
    booked.sell(order("A", PIOTR, status="in_progress"))

    assert "All checks hold" in booked.cli("check").stdout


def test_the_runner_refills_an_analytics_database_whose_tables_were_dropped(site):
    site.sell(order("A", JAN))
    site.start()
    site.wait_for_amounts({"A": "100.00"})
    sql(site.analytics, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    site.wait_for_amounts({"A": "100.00"})
    site.cli("check")
