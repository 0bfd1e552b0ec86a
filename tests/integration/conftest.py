import uuid

import pytest
import sqlalchemy as sa

from dedup.adapters.analytics.sink import SqlSink
from dedup.adapters.exchange.source import SqlSource
from dedup.demo.exchange import create_exchange
from tests.integration.databases import execute


@pytest.fixture(scope="session")
def reused_postgres_database(postgres):
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture
def postgres_url(reused_postgres_database):
    """An empty database. Clearing one is many times faster than creating one."""
    execute(reused_postgres_database, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    return reused_postgres_database


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/database.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def exchange(url):
    create_exchange(url)
    return url


@pytest.fixture
def opened():
    """Call it with anything that must be closed when the test ends."""
    things = []
    yield lambda thing: things.append(thing) or thing
    for thing in things:
        thing.close()


@pytest.fixture
def open_source(opened):
    return lambda *arguments, **options: opened(SqlSource(*arguments, **options))


@pytest.fixture
def open_sink(opened):
    return lambda *arguments: opened(SqlSink(*arguments))


@pytest.fixture
def select_only(postgres_url):
    """Call it for the URL of a role that can only SELECT from the tables that exist by then."""
    role = f"reader_{uuid.uuid4().hex[:8]}"
    execute(postgres_url, f"CREATE ROLE {role} LOGIN PASSWORD 'sekret'")

    def grant():
        execute(
            postgres_url,
            f"GRANT USAGE ON SCHEMA public TO {role}",
            f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}",
        )
        url = sa.make_url(postgres_url).set(username=role, password="sekret")
        return url.render_as_string(hide_password=False)

    yield grant
    execute(postgres_url, f"DROP OWNED BY {role}", f"DROP ROLE {role}")
