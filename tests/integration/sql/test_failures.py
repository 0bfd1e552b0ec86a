"""Each way in which a database fails is told apart, on the drivers that a host may bring."""

import socket

import pytest
import sqlalchemy as sa

from dedup import Deduplicator
from dedup.adapters.exchange.layout import PersonsTable, SourceLayout
from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.sql.database import Database
from dedup.domain.errors import Refused, Unavailable, WrongAddress, WrongLayout
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import execute, query
from tests.integration.examples import order


@pytest.fixture(params=["psycopg", "psycopg2"])
def engine(request, postgres_url):
    engine = sa.create_engine(postgres_url.replace("postgresql", f"postgresql+{request.param}", 1))
    yield engine
    engine.dispose()


@pytest.fixture
def closed_port():
    """A port on loopback that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("sqlstate", "kind", "code"),
    [
        ("53100", Unavailable, "disk_full"),
        ("HV00N", Unavailable, "database_down"),
        ("HV000", Unavailable, "database_down"),
        ("2F003", Unavailable, "database_down"),
        ("XX001", Unavailable, "database_down"),
        ("57014", Unavailable, "database_timeout"),
        ("42501", WrongLayout, "database_not_as_expected"),
        ("23505", Refused, "rows_refused"),
        ("22007", Refused, "rows_refused"),
    ],
)
def test_rows_are_blamed_only_for_their_own_faults(engine, sqlstate, kind, code):
    with pytest.raises(kind) as caught, Database(engine, "store").writing() as connection:
        connection.exec_driver_sql(f"DO $$ BEGIN RAISE SQLSTATE '{sqlstate}'; END $$")
    assert caught.value.code == code


def test_a_full_disk_holds_orders_back_on_a_hosts_engine(engine, postgres_url):
    with Deduplicator.connect(engine) as dedup:
        dedup.submit([order()])
        execute(
            postgres_url,
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN RAISE disk_full; END'",
            "CREATE TRIGGER no_room BEFORE INSERT ON dedup_links EXECUTE FUNCTION no_room()",
        )
        with pytest.raises(Unavailable, match="Free some space") as caught:
            dedup.process()
        assert "address" not in str(caught.value)
        assert query(postgres_url, "SELECT attempts FROM dedup_messages") == [(0,)]
        execute(postgres_url, "DROP TRIGGER no_room ON dedup_links")
        dedup.process()
        assert dedup.status().customers == 2


def test_a_hosts_engine_serves_as_store_source_and_analytics(engine, postgres_url):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order("Ż%s"), order("B")])
    with Deduplicator.connect(engine, source=engine, analytics=engine) as dedup:
        dedup.runner().run_once()
        assert dedup.report().returning_customers == 1
        assert [found.message for found in dedup.doctor() if found.level == "error"] == []


def test_a_hosts_engine_takes_a_large_load(engine, postgres_url):
    table = sa.Table("t", sa.MetaData(), sa.Column("n", sa.Integer))
    with Database(engine, "store").writing() as connection:
        table.create(connection)
        insert_rows(connection, table, ((n,) for n in range(20_001)))
    assert query(postgres_url, "SELECT count(DISTINCT n) FROM t") == [(20_001,)]


def test_a_full_sqlite_file_is_said_to_be_full(tmp_path, opened):
    def fill():
        with opened(Database(tmp_path / "store.db", "store")).writing() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 5")
            connection.exec_driver_sql("CREATE TABLE t AS SELECT zeroblob(1000000)")

    with pytest.raises(Unavailable, match="disk is full"):
        fill()


def test_an_unreachable_foreign_table_blames_no_order(postgres_url, closed_port, open_source):
    create_exchange(postgres_url)
    write_orders(postgres_url, [order()])
    execute(
        postgres_url,
        "CREATE EXTENSION postgres_fdw",
        "CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw"
        f" OPTIONS (host '127.0.0.1', port '{closed_port}')",
        "CREATE USER MAPPING FOR PUBLIC SERVER far",
        "CREATE FOREIGN TABLE far_persons () INHERITS (order_persons) SERVER far",
    )
    layout = SourceLayout(persons=PersonsTable(table="far_persons"))
    with pytest.raises(Unavailable, match="could not connect to server"):
        open_source(postgres_url, layout).read(["A"])


def test_a_url_with_several_hosts_reaches_the_one_that_is_up(postgres_url, closed_port, opened):
    url = sa.make_url(postgres_url)
    hosts = f"127.0.0.1:{closed_port},{url.host}:{url.port}"
    address = f"postgresql://{url.username}:{url.password or 'sekret'}@{hosts}"
    database = opened(Database(f"{address}/{url.database}?target_session_attrs=any", "store"))
    with database.reading() as connection:
        assert connection.scalar(sa.select(sa.func.current_database())) == url.database
    assert f":***@127.0.0.1,{url.host}/{url.database}" in database.name
    with pytest.raises(Unavailable), opened(Database(f"{address}/absent", "store")).reading():
        pass


def test_a_wrong_login_is_told_from_an_outage(engine):
    stranger = sa.create_engine(engine.url.set(username="nobody"))
    with pytest.raises(WrongAddress), Database(stranger, "store").reading():
        pass
