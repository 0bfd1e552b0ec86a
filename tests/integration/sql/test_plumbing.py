"""Opening databases, explaining their failures, and writing in bulk."""

import traceback
from datetime import date
from decimal import Decimal

import pytest
import sqlalchemy as sa

from dedup.adapters.sql.bulk import indexes_built_afterwards, insert_rows
from dedup.adapters.sql.columns import ExactAmount, Instant, Key
from dedup.adapters.sql.database import Database
from dedup.adapters.sql.statements import any_of
from dedup.domain.errors import BadInput, NotFound, Unavailable
from tests.integration.databases import execute, query
from tests.integration.examples import NOON


def failure(database, statement="SELECT 1"):
    with pytest.raises(Unavailable) as caught, database.reading() as connection:
        connection.exec_driver_sql(statement)
    assert "\n" not in str(caught.value)
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "location",
    [
        "",
        "host=db password=sekret",
        "user:sekret@db/name",
        "postgresql://user:sekret/name",
        "postgresql://user:top@sekret@db/name",
        "mssql://user:sekret@db/name",
        "postgresql://user:top@sekret@a:1,b:2/name",
        "postgresql://user:sekret,x/name",
        "sqlite://user:sekret@db/name",
    ],
)
def test_a_malformed_address_is_refused_without_repeating_it(location):
    with pytest.raises(BadInput, match="source database") as caught:
        Database(location, "source")
    assert "sekret" not in str(caught.value)


@pytest.mark.parametrize(
    "changes",
    [{"database": "absent"}, {"username": "nobody"}, {"query": {"password": "sekret", "x": "1"}}],
)
def test_a_failed_connection_never_shows_the_password(postgres_url, opened, changes):
    url = sa.make_url(postgres_url).set(password="sekret", **changes)
    said = failure(opened(Database(url.render_as_string(hide_password=False), "source")))
    assert "Cannot use the source database postgresql://" in said
    assert "sekret" not in said


def test_a_file_that_is_no_database_is_said_to_be_so(tmp_path, opened):
    (tmp_path / "orders.csv").write_text("order_id,first_name\n" * 50)
    assert "not a database" in failure(opened(Database(tmp_path / "orders.csv", "store")))


def test_a_store_that_must_exist_is_not_created(tmp_path):
    with pytest.raises(NotFound):
        Database(tmp_path / "typo.db", "store", create=False)


def test_a_read_only_database_cannot_be_written(url, opened):
    execute(url, "CREATE TABLE t (n INTEGER)")
    said = failure(opened(Database(url, "source", read_only=True)), "INSERT INTO t VALUES (1)")
    assert "readonly" in said.replace("read-only", "readonly")


def test_a_statement_that_hangs_is_an_outage(postgres_url, opened):
    database = opened(Database(postgres_url, "source", timeout=0.2))
    assert "timeout" in failure(database, "SELECT pg_sleep(60)")


def test_a_connection_that_the_server_ended_is_replaced(postgres_url, opened):
    database = opened(Database(postgres_url, "store"))
    assert "Cannot use" in failure(database, "SELECT pg_terminate_backend(pg_backend_pid())")
    with database.reading() as connection:
        assert connection.scalar(sa.select(1)) == 1


def test_a_hosts_engine_rolls_back_and_is_left_as_it_was(url):
    execute(url, "CREATE TABLE t (n INTEGER)")
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    database = Database(engine, "store")

    def write_and_fail():
        with database.writing("lock") as connection:
            connection.exec_driver_sql("INSERT INTO t VALUES (1)")
            raise KeyError

    with pytest.raises(KeyError):
        write_and_fail()
    with database.reading():
        pass
    database.close()
    with engine.begin() as connection:
        connection.exec_driver_sql("INSERT INTO t VALUES (2)")
    engine.dispose()
    assert query(url, "SELECT n FROM t") == [(2,)]


@pytest.mark.parametrize("count", [3, 10_001])
def test_rows_written_in_bulk_read_back_exactly(url, opened, count):
    table = sa.Table(
        "100% odd",
        sa.MetaData(),
        sa.Column("n", sa.BigInteger, index=True),
        sa.Column("key", Key),
        sa.Column("at", Instant),
        sa.Column("amount", ExactAmount),
        sa.Column("day", sa.Date),
        sa.Column("flag", sa.Boolean),
    )
    full = ('ż\t"\\N\n', NOON, Decimal("12345678901234567.10"), date(1985, 3, 15), True)
    rows = [(n, *(full if n % 2 else [None] * 5)) for n in range(count)]
    with opened(Database(url, "store")).writing() as connection:
        table.create(connection)
        with indexes_built_afterwards(connection, [table]):
            insert_rows(connection, table, iter(rows))
        assert list(map(tuple, connection.execute(sa.select(table).order_by("n")))) == rows
        found = sa.select(sa.func.count()).where(any_of(connection, table.c.key, [full[0], "x"]))
        assert connection.scalar(found) == count // 2
        assert len(sa.inspect(connection).get_indexes(table.name)) == 1


def test_an_old_sqlite_is_refused_where_it_would_not_do(monkeypatch, sqlite_url):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    for location in (sqlite_url, sa.create_engine(sqlite_url)):
        with pytest.raises(BadInput, match=r"3\.35 or later, and this Python has 3\.34\.1"):
            Database(location, "store")
    Database(sqlite_url, "analytics").close()
    Database("postgresql://localhost/dedup", "store").close()
