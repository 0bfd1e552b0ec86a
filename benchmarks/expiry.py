"""Expires everyone in a new store of invented bookings: `python -m benchmarks.expiry ROWS [DB]`."""

import gc
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from dedup import Deduplicator, Settings
from dedup.adapters.store.store import SqlStore
from dedup.demo.bookings import invent_bookings


def main(rows, location):
    # As the command line does.
    gc.set_threshold(500_000, 100, 100)
    store = SqlStore(location)
    with store.reading() as uow:
        if not uow.orders.is_empty():
            sys.exit("This erases everyone, so it needs an empty database.")
    # Long after the last of the bookings.
    with Deduplicator(
        store, Settings(), None, None, lambda: datetime(2040, 1, 1, tzinfo=UTC)
    ) as dedup:
        dedup.take(labelled.order for labelled in invent_bookings(rows, seed=1))
        started, cpu_before = time.monotonic(), time.process_time()
        expired = dedup.privacy.expire(5)
        seconds, cpu = time.monotonic() - started, time.process_time() - cpu_before
        print(f"{expired.customers:,} customers and {expired.skipped:,} skipped people expired")
        print(f"in {seconds:.0f} s, of which {cpu:.0f} s on this process's CPU")
        print(f"{dedup.status().customers:,} customers are left")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]), sys.argv[2] if sys.argv[2:] else Path(folder) / "store.db")
