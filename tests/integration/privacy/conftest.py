from contextlib import closing

import pytest

from dedup.adapters.analytics.sink import SqlSink
from dedup.testing import MemorySink, MemorySource
from tests.integration.privacy.shop import Shop


@pytest.fixture
def sink(store_kind, store, tmp_path):
    """Analytics of the store's own kind. On PostgreSQL it is a schema beside the store."""
    if store_kind == "memory":
        yield MemorySink()
    elif store_kind == "sqlite":
        with closing(SqlSink(tmp_path / "analytics.db")) as sink:
            yield sink
    else:
        with closing(SqlSink(store.database.engine, "analytics")) as sink:
            yield sink
        with store.database.writing() as connection:
            connection.exec_driver_sql("DROP SCHEMA IF EXISTS analytics CASCADE")


@pytest.fixture
def shop(new_dedup, store, sink, clock):
    source = MemorySource()
    return Shop(new_dedup(source=source, analytics=sink), source, store, sink, clock)
