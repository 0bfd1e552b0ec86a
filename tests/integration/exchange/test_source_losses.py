"""An optional table or column that was there and has gone is an outage, and deletes nothing."""

import pytest
import sqlalchemy as sa

from dedup import Deduplicator, Settings
from dedup.adapters.exchange.layout import ItemsTable, PersonsTable, SourceLayout
from dedup.adapters.memory.sink import MemorySink
from dedup.adapters.memory.store import MemoryStore
from dedup.adapters.store.store import SqlStore
from dedup.domain.errors import Unavailable, WrongLayout
from tests.exchanges import create_exchange, write_orders
from tests.integration.databases import execute
from tests.integration.examples import order

# How each is lost, how it is brought back, and the setting that does without it.
LOSSES = {
    "order_items": (
        "ALTER TABLE order_items RENAME TO away",
        "ALTER TABLE away RENAME TO order_items",
        SourceLayout(items=ItemsTable(table="")),
    ),
    "order_persons.email": (
        "ALTER TABLE order_persons RENAME COLUMN email TO away",
        "ALTER TABLE order_persons RENAME COLUMN away TO email",
        SourceLayout(persons=PersonsTable(email="")),
    ),
}


@pytest.fixture
def start(opened):
    """Call it to start a program on the same store and analytics."""
    same_store, sink = MemoryStore(), MemorySink()

    def started(url, layout=None, store=same_store):
        settings = Settings(source=layout or SourceLayout())
        return opened(Deduplicator(store, settings, url, sink, None))

    return started


def items_and_emails(dedup):
    return len(dedup.orders(["A"])["A"].items), len(dedup.customer_for("A", "P1").emails)


@pytest.mark.parametrize("lost", LOSSES)
def test_orders_wait_for_it_also_after_a_restart(exchange, start, lost):
    lose, bring_back, without = LOSSES[lost]
    write_orders(exchange, [order()])
    running = start(exchange)
    running.runner().run_once()
    execute(exchange, lose)
    for work in (running.reconcile, start(exchange).reconcile, start(exchange).runner().run_once):
        with pytest.raises(Unavailable, match=f"The source had {lost},"):
            work()
    assert items_and_emails(running) == (1, 1)
    assert any(f.level == "error" and lost in f.message for f in start(exchange).doctor())

    execute(exchange, bring_back)
    assert running.reconcile().changed == 0
    execute(exchange, lose)
    start(exchange, without).reconcile()
    assert [f for f in start(exchange, without).doctor() if f.level == "error"] == []


def test_a_store_in_a_file_remembers_it(sqlite_url, start, tmp_path):
    create_exchange(sqlite_url)
    write_orders(sqlite_url, [order()])
    start(sqlite_url, store=SqlStore(tmp_path / "store.db")).runner().run_once()
    execute(sqlite_url, "DROP TABLE order_items")
    with pytest.raises(Unavailable, match=r'set source\.items\.table = ""'):
        start(sqlite_url, store=SqlStore(tmp_path / "store.db")).check()


def test_a_lost_grant_is_such_a_loss(server_url, start):
    create_exchange(server_url)
    write_orders(server_url, [order()])
    name = sa.make_url(server_url).database
    user, as_user = f"'{name}'@'127.0.0.1'", server_url.replace("root", name)
    tables = ("orders", "order_persons", "order_items")
    execute(server_url, f"CREATE USER {user}", *(f"GRANT SELECT ON {t} TO {user}" for t in tables))
    start(as_user).runner().run_once()
    execute(server_url, f"REVOKE SELECT ON order_items FROM {user}")
    restarted = start(as_user)
    with pytest.raises(Unavailable, match="The source had order_items"):
        restarted.reconcile()
    assert items_and_emails(restarted) == (1, 1)


def test_a_broken_view_of_items_is_never_taken_for_none(server_url, open_source):
    create_exchange(server_url)
    execute(
        server_url,
        "RENAME TABLE order_items TO lines_of_orders",
        "CREATE VIEW order_items AS SELECT * FROM lines_of_orders",
        "ALTER TABLE lines_of_orders DROP product",
    )
    with pytest.raises(WrongLayout, match="order_items"):
        open_source(server_url).read(["A"])
