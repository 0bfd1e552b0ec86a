import os
from contextlib import ExitStack, closing
from itertools import count
from unittest.mock import patch

import pytest

from dedup import Deduplicator, Settings
from dedup.adapters.memory.store import MemoryStore
from dedup.adapters.store.store import SqlStore
from dedup.entrypoints.library import container
from tests.mariadb import MariaDbServer, find_mariadb
from tests.matchers import matcher_for
from tests.postgres import OwnServer, Server, find_binaries
from tests.stores import STORE_KINDS, Clock, PostgresStores, copy_of_empty_store, migrated


def missing(what):
    """Skip for want of a program, except under CI, where nothing may go untested."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("DEDUP_") and not name.startswith("DEDUP_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session", autouse=True)
def _shared_matchers():
    with patch.object(container, "Matcher", matcher_for):
        yield


@pytest.fixture(scope="session")
def postgres_binaries():
    return find_binaries() or missing(
        "PostgreSQL is not installed: install it, or set DEDUP_TEST_POSTGRES to a superuser's URL"
    )


@pytest.fixture(scope="session")
def postgres(request):
    if url := os.environ.get("DEDUP_TEST_POSTGRES"):
        yield Server(url)
    else:
        with OwnServer(request.getfixturevalue("postgres_binaries")) as server:
            yield server


@pytest.fixture
def new_postgres_database(postgres):
    """Call it for the URL of an empty PostgreSQL database."""
    urls = []

    def create():
        urls.append(postgres.create_database())
        return urls[-1]

    yield create
    for url in urls:
        postgres.drop_database(url)


@pytest.fixture(scope="session")
def mariadb():
    program = find_mariadb() or missing("MariaDB is not installed: install mariadb-server")
    with MariaDbServer(program) as server:
        yield server


@pytest.fixture
def mariadb_url(mariadb):
    """An empty MariaDB database. `tests.exchanges` makes it an exchange database."""
    url = mariadb.create_database()
    yield url
    mariadb.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """Call it for the URL of an empty database; the test runs on both kinds."""
    if request.param == "postgresql":
        return request.getfixturevalue("new_postgres_database")
    names = iter(range(100))
    return lambda: f"sqlite:///{tmp_path}/database{next(names)}.db"


@pytest.fixture(scope="session")
def _postgres_stores(postgres):
    with closing(PostgresStores(postgres)) as stores:
        yield stores


@pytest.fixture(scope="session")
def _empty_sqlite_store(tmp_path_factory):
    return migrated(tmp_path_factory.mktemp("template") / "empty.db")


@pytest.fixture(params=STORE_KINDS)
def store_kind(request):
    """To run on fewer, use a mark from `tests.stores`, such as `@on_sql`."""
    return request.param


@pytest.fixture
def store_may_be_used():
    return True


@pytest.fixture
def new_store_location(store_kind, store_may_be_used, request, tmp_path):
    """Call it for the path or URL of an empty SQL store. To alter a schema, use `new_database`."""
    if store_kind == "postgresql":
        stores = request.getfixturevalue("_postgres_stores")
        with ExitStack() as lent:
            yield lambda: lent.enter_context(stores.lend(store_may_be_used))
    else:
        template, numbers = request.getfixturevalue("_empty_sqlite_store"), count()
        yield lambda: copy_of_empty_store(template, tmp_path / f"store{next(numbers)}.db")


@pytest.fixture
def new_store(store_kind, store_may_be_used, request):
    """Call it for an empty store; the test runs in memory, on SQLite and on PostgreSQL."""
    if store_kind == "memory":
        yield MemoryStore
        return
    new_location = request.getfixturevalue("new_store_location")
    with ExitStack() as opened:
        yield lambda: opened.enter_context(closing(SqlStore(new_location())))


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def new_dedup(store, clock):
    """Call it for a `Deduplicator` on `store`, as after a restart. Keywords are `Settings`."""
    with ExitStack() as opened:

        def create(*, store=store, source=None, analytics=None, clock=clock, **settings):
            dedup = Deduplicator(store, Settings(**settings), source, analytics, clock)
            return opened.enter_context(dedup)

        yield create


@pytest.fixture
def dedup(new_dedup):
    return new_dedup()
