import gc
import logging
import signal
import sys
from contextlib import ExitStack

import pytest

from dedup.demo.exchange import create_exchange
from tests.integration.resilience.installation import Installation
from tests.postgres import OwnServer


@pytest.fixture(autouse=True)
def _undo_what_commands_set_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logger, thresholds = logging.getLogger("dedup"), gc.get_threshold()
    logs = logger.handlers, logger.propagate, logger.level
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    yield
    logger.handlers, logger.propagate, level = logs
    logger.setLevel(level)
    gc.set_threshold(*thresholds)
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture(autouse=True)
def _compile_once(tmp_path_factory, monkeypatch):
    """Where bytecode is not kept, every runner would spend seconds compiling its libraries."""
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.fixture
def install(tmp_path):
    """Call it with a function that makes databases, and any that are made otherwise."""
    with ExitStack() as opened:

        def create(new, **given):
            roles = ("source", "store", "analytics")
            databases = {role: given[role] if role in given else new() for role in roles}
            create_exchange(databases["source"])
            return opened.enter_context(Installation(tmp_path, **databases))

        yield create


@pytest.fixture
def site(new_postgres_database, install):
    """Three PostgreSQL databases, as in production."""
    return install(new_postgres_database)


@pytest.fixture
def any_site(new_database, install):
    """The test runs on SQLite and on PostgreSQL."""
    return install(new_database)


@pytest.fixture
def small_site(install, tmp_path):
    """Three SQLite files."""
    names = iter(("source.db", "store.db", "analytics.db"))
    return install(lambda: str(tmp_path / next(names)))


@pytest.fixture(scope="session")
def _second_server(postgres_binaries):
    with OwnServer(postgres_binaries) as server:
        yield server


@pytest.fixture
def stoppable(_second_server):
    """A PostgreSQL server that the test may stop."""
    yield _second_server
    if not _second_server.running:
        _second_server.start()
