"""Times searches for people who are stored. `python -m benchmarks.search DB` does only this."""

import statistics
import sys
import time
from collections import defaultdict
from itertools import islice

from dedup import Deduplicator

_PEOPLE = 60


def searches(customer):
    """Return what a caller's words would be typed as, by kind."""
    first, last, born = customer.first_name, customer.last_name, customer.birth_date
    typed = {
        "a first name": first,
        "a surname": last,
        "a full name": f"{first} {last}",
        "a typo": f"{first} {last[:2]}{last[3:]}",
        "beginnings": f"{first[:3]} {last[:4]}",
        "an initial": f"{first[0]}. {last}",
        "with a year": f"{last} {born.year}",
        "with a town": customer.city and f"{first} {last} {customer.city}",
        "with a phone": customer.phones and f"{last} {customer.phones[0]}",
        "a birth date": f"{born:%d.%m.%Y}",
        "an e-mail": customer.emails and customer.emails[0],
        "an order": customer.links[0].order_id.lower(),
    }
    return {kind: text for kind, text in typed.items() if text}


def milliseconds_by_kind(store, clock=time.perf_counter):
    """Search for customers from all over the store, so common names come as often as in life."""
    with Deduplicator.connect(store, create=False) as dedup:
        step = max(dedup.status().customers // _PEOPLE, 1)
        sample = list(islice(dedup.customers(), 0, None, step))
        dedup.find("the word lists load once")
        times = defaultdict(list)
        for customer in sample:
            for kind, text in searches(customer).items():
                started = clock()
                dedup.find(text, limit=25)
                times[kind].append(1000 * (clock() - started))
    return times


def summary(times):
    """Return the median, the 95th percentile and the slowest."""
    return (
        statistics.median(times),
        statistics.quantiles(times, n=20, method="inclusive")[-1],
        max(times),
    )


def print_table(times_by_kind):
    print("| search | median, ms | p95 | slowest |\n|---|---|---|---|")
    everything = [ms for times in times_by_kind.values() for ms in times]
    for kind, times in (*times_by_kind.items(), ("all", everything)):
        print(f"| {kind} | {' | '.join(f'{ms:.0f}' for ms in summary(times))} |")


if __name__ == "__main__":
    print_table(milliseconds_by_kind(sys.argv[1]))
