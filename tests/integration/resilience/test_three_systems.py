"""A PostgreSQL shop, a MariaDB booking system and a third system's file, all numbered from 1."""

import csv
import random
from datetime import UTC, datetime

from attrs import evolve

from dedup import Deduplicator
from dedup.demo.bookings import invent_bookings
from tests import exchanges
from tests.integration.resilience.accidents import MOMENTS, freeze_while
from tests.integration.resilience.bookings import LONG_AGO, customer_ids, groups
from tests.integration.resilience.forked import SharedClock
from tests.integration.resilience.installation import sql

FIELDS = ("role", "first_name", "last_name", "gender", "birth_date", "email", "phone")
FIELDS += ("street", "postal_code", "city", "lde_id")
KILLS = 4


def write_file(path, orders):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["order_id", "order_person_id", *FIELDS])
        for order in orders:
            for person in order.people:
                rows.writerow([order.id, person.id, *(getattr(person, name) for name in FIELDS)])
    return path


def test_they_give_the_groups_of_one_clean_import(site, mariadb_url, tmp_path):
    invented, dice = [booking.order for booking in invent_bookings(1500, seed=5)], random.Random(5)
    shop, old, desk = (
        [evolve(sale, id=str(n), modified_at=LONG_AGO) for n, sale in enumerate(invented[at::3], 1)]
        for at in range(3)
    )
    exchanges.create_exchange(mariadb_url)
    exchanges.write_orders(mariadb_url, old)
    site.sell(*shop)
    site.cli("import", write_file(tmp_path / "desk.csv", desk), "--source-name", "desk")
    settings = {
        "DEDUP_SOURCES__OLD__URL": mariadb_url,
        "DEDUP_SCAN__VANISHED_ORDERS": "cancel",
        "DEDUP_SCAN__RECONCILE_SECONDS": "0",
        "DEDUP_SCAN__BATCH_ORDERS": "10",
    }

    for number in range(KILLS):
        runner = site.fork(SharedClock(), **settings)
        freeze_while(MOMENTS[number % 2], [runner], site, dice).kill()
        # The same number is cancelled in one system, and repriced in the other.
        shop[number] = evolve(shop[number], status="cancelled", modified_at=datetime.now(UTC))
        old[number] = evolve(old[number], total_amount=number, modified_at=datetime.now(UTC))
        site.sell(shop[number])
        exchanges.write_orders(mariadb_url, [old[number]])
    site.run_once(**settings)
    sql(site.source, "DELETE FROM orders WHERE order_id = %s", shop.pop(20).id)
    site.cli("reconcile", "--source-name", "old", **settings)
    site.cli("reconcile", **settings)

    everything = [
        evolve(sale, id=prefix + sale.id)
        for prefix, orders in (("", shop), ("old:", old), ("desk:", desk))
        for sale in orders
        if sale.status == "sold"
    ]
    with Deduplicator.in_memory() as fresh:
        fresh.import_files([write_file(tmp_path / "all.csv", everything)])
        expected = groups(customer_ids(fresh))
    ids = customer_ids(site.connect())
    assert groups(ids) == expected
    assert site.analytics_ids() == ids
    assert any(len({key[0].rpartition(":")[0] for key in links}) == 3 for _, links in expected)
    assert site.json("status")["dead_letters"] == 0
    site.cli("check", **settings)
