"""The store in a database that is set up otherwise than we would: its encoding, a publication."""

import subprocess

import pytest

from dedup import Deduplicator
from dedup.adapters.store import schema
from dedup.domain.errors import WrongLayout
from dedup.domain.model.orders import Person
from tests.integration.databases import execute, query
from tests.integration.examples import ANNA, NOON, order

LUCJA = Person("Ś1", "Łucja", "Żółć", "K", "1985-03-15", email="lucja@example.com")


@pytest.fixture(params=["SQL_ASCII", "LATIN2"])
def other_encoding(request, postgres):
    url = postgres.create_database(request.param)
    yield url
    postgres.drop_database(url)


@pytest.fixture
def existing_store(other_encoding, monkeypatch):
    """A store that was created before such encodings were refused."""
    with monkeypatch.context() as earlier, Deduplicator.connect(other_encoding) as dedup:
        earlier.setattr(schema, "require_utf8", lambda *_: None)
        dedup.take([order("Żółw/1", people=[LUCJA]), order("Żółw/2", people=[ANNA])])
    return other_encoding


def findings_on_the_store(dedup):
    return {f.level: f.message for f in dedup.doctor() if f.subject == "store"}


def test_no_store_is_created_in_another_encoding(other_encoding):
    with Deduplicator.connect(other_encoding) as dedup:
        with pytest.raises(WrongLayout, match="createdb --encoding UTF8"):
            dedup.take([order()])
        assert "createdb --encoding UTF8" in findings_on_the_store(dedup)["error"]
    tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
    assert query(other_encoding, tables) == [(0,)]


def test_an_existing_store_really_deletes_keys_with_polish_letters(existing_store):
    with Deduplicator.connect(existing_store) as dedup:
        dedup.privacy.erase(dedup.customer_for("Żółw/1", "Ś1").id, operator="ola")
        dedup.take([order("Żółw/2", NOON.replace(hour=13), status="cancelled")])
        assert dedup.check() == []
    for table in ("links", "customers", "match_keys", "search_terms"):
        assert query(existing_store, f"SELECT count(*) FROM dedup_{table}") == [(0,)]


def test_doctors_way_to_move_an_existing_store_works(
    existing_store, new_postgres_database, postgres_binaries
):
    with Deduplicator.connect(existing_store) as dedup:
        assert "pg_dump --encoding UTF8 OLD | psql NEW" in findings_on_the_store(dedup)["warning"]
    new = new_postgres_database()
    dump = subprocess.check_output([postgres_binaries / "pg_dump", "-E", "UTF8", existing_store])
    subprocess.check_output([postgres_binaries / "psql", "-v", "ON_ERROR_STOP=1", new], input=dump)
    with Deduplicator.connect(new) as dedup:
        dedup.take([order("C", people=[Person("1", "Олена", "Шевченко", "K", "1990-01-02")])])
        assert dedup.customer_for("Żółw/1", "Ś1").last_name == "Żółć"
        assert (dedup.status().customers, list(findings_on_the_store(dedup))) == (3, ["ok"])


def test_every_table_can_be_changed_under_a_publication_of_all_tables(new_postgres_database):
    url = new_postgres_database()
    execute(url, "CREATE PUBLICATION everything FOR ALL TABLES")
    with Deduplicator.connect(url, analytics=url) as dedup:
        for change in (order(), order(modified_at=NOON.replace(hour=13), status="cancelled")):
            dedup.take([change])
            dedup.process()
        assert (dedup.status().customers, dedup.dead_letters.list()) == (0, [])
    tables = [name for (name,) in query(url, "SELECT tablename FROM pg_publication_tables")]
    assert {"dedup_match_keys", "analytics_orders"} < set(tables)
    # PostgreSQL refuses the statement for a table with no replica identity, even if it is empty.
    execute(url, *(f"DELETE FROM {name}" for name in tables))
