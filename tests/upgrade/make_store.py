"""Saves a store and its analytics, with something in every table, for later releases to open."""

import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import attrs

from dedup import Deduplicator, Item, Order, Person, Settings
from dedup.adapters.store.schema import REVISIONS
from dedup.testing import MemorySource
from tests.postgres import OwnServer, find_binaries
from tests.stores import Clock
from tests.upgrade.contents import contents_of

JAN = Person("P1", "Jan", "Kowalski", "M", "1990-05-15", "orderer", "jan@example.com", "601240118")
LUCJA = Person("P2", "Łucja", "Żółtowska", "K", "1981-02-14", street="ul. Polna 4", city="Radom")
EWA = Person("P1", "Ewa", "Gajewicz", "K", "1979-04-16", lde_id="L-1")
ERASED = Person("P1", "Tadeusz", "Obrębski", "M", "1956-10-28")
ANNA = Person("P1", "Anna", "Gruszecka", "K", "1985-03-16", identifiers={"pesel": "85031612341"})
SETTINGS = Settings(identifier_key="the key of the saved stores")


def the_day_after():
    return datetime(2026, 1, 2, tzinfo=UTC)


def fill(store, analytics):
    first = Order(
        "A",
        [JAN, LUCJA, Person("P3", "TBA", "TBA")],
        modified_at=datetime(2025, 5, 1),
        ordered_at=datetime(2025, 4, 30),
        total_amount=Decimal("8420.10"),
        currency="PLN",
        details={"destination": "Kreta"},
        items=[Item("1", {"product": "hotel"})],
    )
    source = MemorySource([first])
    with Deduplicator.connect(
        store, settings=SETTINGS, source=source, analytics=analytics, clock=Clock()
    ) as dedup:
        dedup.runner().run_once()
        dedup.take([Order("B", [attrs.evolve(JAN, last_name="Kovalsky", email=None, phone=None)])])
        dedup.take([Order("C", [EWA, LUCJA]), Order("D", [EWA]), Order("E", [ERASED])])
        dedup.take([Order("C", [attrs.evolve(EWA, phone="602118340"), LUCJA])])
        dedup.take([Order("C", [attrs.evolve(EWA, phone="603550271"), LUCJA])])
        dedup.take([Order("F", [JAN]), Order("F", status="cancelled"), Order("G", status="lost")])
        dedup.review.different(("A", "P2"), ("C", "P2"), operator="desk", note="cousins")
        dedup.privacy.erase(dedup.customer_for("E", "P1").id, operator="desk")
        dedup.take(
            [Order("K", [ANNA]), Order("L", [Person("P1", "A.", "Gruszecka")])], source_name="shop"
        )
        dedup.review.attach(
            ("shop:L", "P1"), dedup.customer_for("shop:K", "P1").id, operator="desk"
        )
        # Two possible duplicates, with a case open on them.
        dedup.take([Order("M", [attrs.evolve(ANNA, birth_date="1985-01-01", identifiers={})])])
        assert dedup.review.open_next_suggestion(operator="desk")
        dedup.process()
        # One order waits in the outbox, and one in the inbox.
        dedup.take([Order("H", [attrs.evolve(JAN, first_name="Piotr")])])
        dedup.submit([Order("I", [EWA], total_amount=Decimal("10.50"))])


def save_contents(path, store, analytics):
    with Deduplicator.connect(
        store, settings=SETTINGS, analytics=analytics, clock=the_day_after
    ) as dedup:
        path.write_text(json.dumps(contents_of(dedup), ensure_ascii=False) + "\n", "utf-8")


def main():
    folder = Path(__file__).with_name(REVISIONS[-1])
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, OwnServer(find_binaries()) as server:
        file, analytics, url = f"{scratch}/store", f"{scratch}/analytics", server.create_database()
        fill(file, analytics)
        fill(url, url)
        for name in ("store", "analytics"):
            with closing(sqlite3.connect(f"{scratch}/{name}")) as connection:
                dump = "\n".join(connection.iterdump())
            (folder / f"sqlite-{name}.sql").write_text(dump + "\n", "utf-8")
        command = [server.binaries / "pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
        dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
        (folder / "postgresql.sql").write_text(re.sub(r"(?m)^(--.*|\\.*)?\n", "", dump), "utf-8")
        # Each store has salts and cursors of its own.
        save_contents(folder / "contents.json", file, analytics)
        save_contents(folder / "postgresql-contents.json", url, url)


if __name__ == "__main__":
    main()
