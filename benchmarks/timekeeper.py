"""Does the live jobs that it is asked for, one a line, and answers with their seconds.

It runs under any revision, so it uses only what the first release offered.
"""

import json
import sys
import time

from dedup import Deduplicator, Order, Person


def main(store, source, analytics):
    with (
        Deduplicator.connect(store) as host,
        Deduplicator.connect(store, source=source) as polling,
        Deduplicator.connect(store, analytics=analytics) as sending,
    ):
        batches = {"poll": polling.runner().run_once, "send": sending.process}
        for job, order in map(json.loads, sys.stdin):
            if order:
                orders = [Order(order["id"], [Person(**fields) for fields in order["people"]])]
                started = time.perf_counter()
                (receipt,) = host.take(orders)
                failed = receipt.state != "processed"
            else:
                started = time.perf_counter()
                summary = batches[job]()
                failed = summary.retries or summary.dead_letters
            if failed:
                sys.exit(f"An order failed in the job {job}.")
            print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
