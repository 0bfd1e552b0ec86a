"""Identifiers in the exchange database."""

from contextlib import closing
from datetime import date

import pytest

from dedup import Deduplicator, Identifier, Person, Settings, SourceLayout, Unavailable
from dedup.adapters.exchange.source import SqlSource
from dedup.domain.normalisation.identifiers import Identifiers
from tests.exchanges import write_orders
from tests.integration.databases import execute
from tests.integration.examples import order
from tests.pesels import KEY

COLUMNS = {
    "order_persons.pesel BIGINT": "4250664201",
    "order_persons.nr_paszportu VARCHAR(20)": "'EA1029384'",
    "order_persons.kl VARCHAR(20)": "'RC77001'",
    "order_persons.crm_id VARCHAR(20)": "'C-7'",
    "orders.karta_lojalnosciowa VARCHAR(20)": "'RC77001'",
}
HELD = {"pesel": "4250664201", "passport": "EA1029384", "crm_id": "C-7"}


def read(exchange, key, **persons):
    identifiers = Identifiers({"crm_id": Identifier("account")}, key)
    layout = SourceLayout(persons=persons)
    with closing(SqlSource(exchange, layout, identifiers=lambda: identifiers)) as source:
        (found,) = source.read(["A"])
    assert "RC77001" not in repr(found)
    return found.people[0].identifiers


def test_they_are_found_by_name_read_only_with_the_key_and_never_copied(exchange):
    write_orders(exchange, [order("A")])
    for declared, value in COLUMNS.items():
        table, column = declared.split(".")
        execute(exchange, f"ALTER TABLE {table} ADD COLUMN {column}")
        execute(exchange, f"UPDATE {table} SET {column.split()[0]} = {value}")
    assert read(exchange, KEY) == HELD
    assert read(exchange, None) == {"crm_id": "C-7"}
    assert read(exchange, KEY, loyalty_card="kl") == HELD | {"loyalty_card": "RC77001"}
    assert "passport" not in read(exchange, KEY, passport="")
    with pytest.raises(Unavailable, match=r"source\.persons\.pesel"):
        read(exchange, KEY, pesel="nr_ewidencyjny")


def test_setting_the_key_later_and_reconciling_reads_them(exchange, tmp_path):
    def connect(key):
        settings = Settings(identifier_key=key, sources={"old": {"url": exchange}})
        return Deduplicator.connect(tmp_path / "store.db", settings=settings)

    people = [Person("1", "Oliwia", name, "K", date(2004, 5, 6)) for name in ("Stachura", "Kania")]
    write_orders(exchange, [order("A", people=people[:1]), order("B", people=people[1:])])
    execute(exchange, "ALTER TABLE order_persons ADD COLUMN pesel CHAR(11) DEFAULT '04250664201'")
    for key, customers in ((None, 2), (KEY, 1)):
        with connect(key) as dedup:
            dedup.reconcile()
            assert (dedup.status().customers, dedup.check()) == (customers, [])
