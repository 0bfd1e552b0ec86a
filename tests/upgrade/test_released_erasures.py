"""The first release's erasures block their seats, and its statistics keep nobody."""

from pathlib import Path

import psycopg

from dedup import Deduplicator, Order
from tests.upgrade.make_store import EWA
from tests.upgrade.test_released_stores import dedup, first_release, saved  # noqa: F401

SAMPLES = (
    "SELECT most_common_vals::text, histogram_bounds::text"
    " FROM pg_stats WHERE schemaname = 'public'"
)


@first_release
def test_an_erasure_without_hashes_blocks_its_seat_until_it_is_lifted(dedup):  # noqa: F811
    dedup.take([Order("E", [EWA])])
    assert dedup.customer_for("E", "P1") is None
    (block,) = dedup.privacy.seat_blocks()
    assert (block.key, block.operator) == (("E", "P1"), "desk")
    dedup.privacy.lift(block.key)
    dedup.take([Order("E", [EWA])])
    assert dedup.customer_for("E", "P1") == dedup.customer_for("D", "P1")


def test_the_upgrade_drops_the_names_that_postgresql_had_sampled(new_postgres_database):
    url = new_postgres_database()

    def sampled(*statements):
        with psycopg.connect(url) as connection:
            for statement in statements:
                connection.execute(statement)
            return EWA.last_name.lower()[:4] in str(connection.execute(SAMPLES).fetchall()).lower()

    assert sampled(
        (Path(__file__).with_name("0001") / "postgresql.sql").read_text("utf-8"), "ANALYZE"
    )
    with Deduplicator.connect(url) as upgraded:
        upgraded.status()
    assert not sampled()
    assert not sampled("ANALYZE")
