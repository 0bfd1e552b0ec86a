"""One more order on a default birth date that very many people have."""

import statistics
import time
from datetime import date

import attrs

from benchmarks.setting import print_row
from dedup import Deduplicator, Order
from dedup.adapters.files.orders.reader import read_orders

_TIMED = 100


def crowded_date(setting):
    named = {
        (who.first_name, who.last_name): attrs.evolve(who, birth_date=date(1990, 6, 15))
        for order in read_orders([setting.invented(100_000, seed=1)])
        for who in order.people[:1]
    }
    orders = [Order(str(number), [who]) for number, who in enumerate(named.values())]
    small, large = (_median_ms(setting, orders[:size], orders[-_TIMED:]) for size in (900, 9_000))
    job = "one order on a birth date that 9,000 people have, median"
    print_row(job, f"{large:.0f} ms", f"with 900 people: {small:.0f} ms")


def _median_ms(setting, stored, timed):
    with Deduplicator.connect(setting.new_database()) as dedup:
        dedup.take(stored)
        times = []
        for order in timed:
            started = time.perf_counter()
            dedup.take([order])
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)
