"""A batch that takes longer than a time-out is still delivered, and only once."""

from time import sleep

from dedup import Deduplicator, Settings
from dedup.adapters.memory.sink import MemorySink
from dedup.application.ports.sink import Delivery
from tests.integration.databases import execute, query
from tests.integration.examples import analytics_order, order

_CLAIMS = (
    "SELECT 1 FROM pg_stat_activity"
    " WHERE datname = current_database() AND state = 'idle in transaction'"
)


def test_a_sink_that_outlasts_the_stores_time_out_gets_its_batch_once(postgres_url):
    batches = []

    class SlowSink(MemorySink):
        def deliver(self, deliveries):
            batches.append(len(deliveries))
            assert query(postgres_url, _CLAIMS)
            while query(postgres_url, _CLAIMS):
                sleep(0.1)
            super().deliver(deliveries)

    settings = Settings(store_timeout_seconds=3)
    with Deduplicator.connect(postgres_url, analytics=SlowSink(), settings=settings) as dedup:
        dedup.submit([order("A"), order("B")])
        assert dedup.process().delivered == 2
        dedup.process()
    assert batches == [2]
    assert query(postgres_url, "SELECT * FROM dedup_messages") == []


def test_a_slow_analytics_database_is_given_time_for_each_order(postgres_url, open_sink):
    sink = open_sink(postgres_url)
    sink.pairing()
    execute(
        postgres_url,
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM pg_sleep(0.025); RETURN NEW; END'",
        "CREATE TRIGGER dawdle BEFORE INSERT ON analytics_orders"
        " FOR EACH ROW EXECUTE FUNCTION dawdle()",
    )
    sink.database.timeout = 2
    sink.deliver([Delivery(str(number), 1, analytics_order()) for number in range(100)])
    assert query(postgres_url, "SELECT count(*) FROM analytics_orders") == [(100,)]
