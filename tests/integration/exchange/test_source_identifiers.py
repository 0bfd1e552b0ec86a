"""Identifiers in the exchange database."""

from contextlib import closing

import pytest

from dedup import Identifier, SourceLayout, Unavailable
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
    with closing(SqlSource(exchange, layout, identifiers=identifiers)) as source:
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
