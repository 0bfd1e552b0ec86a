"""`python -m benchmarks` prints the table in docs/performance.md."""

import csv
import gc
import json
import os
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import click

from benchmarks import commands, live, search
from dedup.adapters.files.orders.reader import read_orders
from dedup.demo.bookings import write_bookings
from dedup.demo.exchange import create_exchange, write_orders
from tests.postgres import OwnServer, Server, find_binaries

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("orders", type=_FILE, required=False)
@click.argument("truth", type=_FILE, required=False)
@click.option("--rows", default=1_000_000, show_default=True, help="To invent, with no files.")
@click.option("--peer", type=_FILE, help="Another Splink script, which prints as peer.py does.")
def main(orders, truth, rows, peer):
    """Measure dedup beside Splink, on a labelled CSV file or on invented bookings."""
    if orders and not truth:
        raise click.UsageError("Give the truth file too.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not orders:
            write_bookings(folder, rows, seed=1)
            orders, truth = folder / "orders.csv", folder / "truth.csv"
        if url := os.environ.get("DEDUP_TEST_POSTGRES"):
            server = Server(url)
        elif binaries := find_binaries():
            server = stack.enter_context(OwnServer(binaries, live.POSTGRES_SETTINGS))
        else:
            raise click.UsageError("Install PostgreSQL, or set DEDUP_TEST_POSTGRES.")

        def new_database():
            url = server.create_database()
            stack.callback(server.drop_database, url)
            return url

        gc.disable()
        print("| job | measured | target | met |\n|---|---|---|---|")
        tenth = _first_tenth(orders, folder / "tenth.csv")
        peer = commands.splink(orders, truth, peer) if find_spec("splink") else None
        seconds = _imports(orders, truth, tenth, folder, new_database, peer)
        _after_the_import(orders, tenth, folder, new_database, seconds)


def _row(job, measured, target="", met=None):
    verdict = {None: "", True: "yes", False: "no"}[met]
    print(f"| {job} | {measured} | {target} | {verdict} |", flush=True)


def _first_tenth(orders, target):
    with orders.open(encoding="utf-8", newline="") as file:
        rows = sum(1 for _ in csv.reader(file))
        file.seek(0)
        with target.open("w", encoding="utf-8", newline="") as tenth:
            csv.writer(tenth).writerows(islice(csv.reader(file), rows // 10 + 1))
    return target


def _imports(orders, truth, tenth, folder, new_database, peer):
    if peer:
        _row("Splink, file to clusters", f"{peer['seconds']:.0f} s, {peer['peak_mb']:,} MB")
    else:
        _row("Splink", "not installed, so the targets that need it are open")
    store, seconds = folder / "store.db", {}
    for kind, db, small_db, times in (
        ("SQLite", store, folder / "small.db", 1),
        ("PostgreSQL", new_database(), new_database(), 2),
    ):
        run = commands.dedup("import", orders, "--db", db)
        small = commands.dedup("import", tenth, "--db", small_db)
        seconds[kind] = run.seconds
        _row(
            f"import into an empty store, {kind}",
            f"{run.seconds:.0f} s, {run.peak_mb:,} MB",
            f"{times} × Splink's time; under 2 GB",
            peer and run.seconds <= times * peer["seconds"] and run.peak_mb < 2000,
        )
        growth = run.seconds / small.seconds
        _row(f"growth from a tenth, {kind}", f"{growth:.1f} ×", "12 ×", growth <= 12)

    accuracy = json.loads(commands.dedup("evaluate", truth, "--db", store, "--json").output)
    wrong = accuracy["people_wrong_per_10k"]
    _row(
        "people wrong per 10,000",
        f"{wrong}" + (f"; Splink {peer['people_wrong_per_10k']}" if peer else ""),
        "80, and a third of Splink's",
        peer and wrong <= min(80, peer["people_wrong_per_10k"] / 3),
    )

    with closing(sqlite3.connect(store)) as watcher:
        before = watcher.execute("PRAGMA data_version").fetchone()
        again = commands.dedup("import", orders, "--db", store).seconds
        wrote = watcher.execute("PRAGMA data_version").fetchone() != before
    _row(
        "the same file again, SQLite",
        f"{again:.0f} s, {'with' if wrote else 'no'} writes",
        "half the first time; no writes",
        again <= seconds["SQLite"] / 2 and not wrote,
    )
    return seconds


def _after_the_import(orders, tenth, folder, new_database, import_seconds):
    def first_run(databases, history, kind=None):
        create_exchange(databases.source)
        write_orders(databases.source, history)
        run = commands.dedup("run", "--once", *databases.flags)
        if kind:
            _row(
                f"first run, analytics included, {kind}",
                f"{run.seconds:.0f} s, {run.peak_mb:,} MB",
                "2 × the import's time",
                run.seconds <= 2 * import_seconds[kind],
            )

    whole, part = read_orders([orders]), read_orders([tenth])
    first_run(live.Databases(*(folder / f"run{n}.db" for n in range(3))), whole, "SQLite")
    large, small = (live.Databases(*(new_database() for _ in range(3))) for _ in range(2))
    first_run(large, whole, "PostgreSQL")
    first_run(small, part)

    for kind, store in (("SQLite", folder / "run0.db"), ("PostgreSQL", large.store)):
        times = [ms for some in search.milliseconds_by_kind(store).values() for ms in some]
        median, p95, slowest = search.summary(times)
        measured = f"{p95:.0f} ms; median {median:.0f}, slowest {slowest:.0f}"
        _row(f"a search, p95, {kind}", measured, "100 ms", p95 < 100)

    report = commands.dedup("report", "--analytics", large.analytics)
    _row("the report, PostgreSQL", f"{report.seconds:.0f} s")
    idle, idle_small = live.idle_poll(large), live.idle_poll(small)
    measured = f"{idle:.0f} ms; {idle_small:.0f} ms with a tenth"
    _row("an idle poll", measured, "independent of size", idle <= 2 * idle_small)
    rate_small, _ = live.persons_a_second(small, part)
    rate, sent = live.persons_a_second(large, whole)
    _row(
        "live changes, persons a second",
        f"{rate:,.0f}, {rate / rate_small:.0%} of that with a tenth; {sent:,.0f} with analytics",
        "1,500, and 70%",
        rate >= max(1500, 0.7 * rate_small),
    )
    p95 = live.one_order_p95(large, whole)
    _row("one order through the library, p95", f"{p95:.0f} ms", "50 ms", p95 < 50)
    lag = live.commit_to_analytics(large, whole)
    _row(
        f"commit to analytics, polling every {live.POLL_SECONDS} s, slowest of 20",
        f"{lag:.2f} s",
        "the interval and 1 s",
        lag < live.POLL_SECONDS + 1,
    )


main()
