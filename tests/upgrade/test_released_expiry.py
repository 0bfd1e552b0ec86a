"""An expiry that the last release made does not inflate today's report. The people are invented."""

from datetime import date

import pytest

from dedup import Deduplicator
from tests.releases import LAST_RELEASE, check_out, run_python

EXPIRE = """
import sys
from datetime import UTC, datetime
from dedup import Deduplicator, Order, Person

loyal = Person("P1", "Adam", "Drozdowski", "M", "1970-02-03")
once = Person("P1", "Zofia", "Kamyk", "K", "1971-09-10")
erased = Person("P1", "Borys", "Wrona", "M", "1980-01-30")
trips = [(loyal, 2010), (once, 2011), (loyal, 2024), (erased, 2023)]
clock = lambda: datetime(2025, 1, 1, tzinfo=UTC)
with Deduplicator.connect(sys.argv[1], analytics=sys.argv[2], clock=clock) as dedup:
    dedup.take([Order(str(y), [who], ordered_at=datetime(y, 6, 1)) for who, y in trips])
    dedup.privacy.expire(5)
with Deduplicator.connect(sys.argv[1], analytics=sys.argv[2]) as dedup:
    dedup.privacy.erase(dedup.customer_for("2023", "P1").id)
    dedup.process()
"""


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_its_cohorts_are_left_out(engine, tmp_path, request):
    if engine == "sqlite":
        store, analytics = tmp_path / "store.db", tmp_path / "analytics.db"
    else:
        store, analytics = (request.getfixturevalue("new_postgres_database")() for _ in "ab")
    run_python(check_out(LAST_RELEASE, tmp_path), "-c", EXPIRE, store, analytics)
    with Deduplicator.connect(store, analytics=analytics) as dedup:
        dedup.migrate()
        dedup.rebuild()
        dedup.process()
        report = dedup.report()
    assert (report.counted_from, report.returning_customers) == (date(2011, 6, 2), 0)
