"""`python -m benchmarks.against REVISION` times this checkout beside another git revision."""

import os
import pickle
import statistics
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import click
from attrs import astuple

from benchmarks import commands, live
from dedup.adapters.files.orders.reader import read_orders
from dedup.demo.bookings import write_bookings
from dedup.demo.exchange import create_exchange, write_orders
from tests.postgres import OwnServer, find_binaries

PROJECT = Path(__file__).parents[1]
# It runs under either revision, so it uses only what the first release offered.
_TAKE_ONE_BY_ONE = """
import pickle, sys, time
from dedup import Deduplicator, Order, Person
with Deduplicator.connect(sys.argv[1]) as dedup, open(sys.argv[2], "rb") as file:
    for order_id, people in pickle.load(file):
        order, started = Order(order_id, [Person(*row) for row in people]), time.perf_counter()
        dedup.take([order])
        print(time.perf_counter() - started)
"""
_RELEASED_FIELDS = 12


@click.command()
@click.argument("revision")
@click.option("--rows", default=100_000, show_default=True, help="Invented rows to load.")
def main(revision, rows):
    """Print a table of the same jobs under both, on SQLite and on a PostgreSQL of its own."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(OwnServer(find_binaries(), live.POSTGRES_SETTINGS))
        archive = subprocess.run(
            ["git", "archive", revision, "src"], cwd=PROJECT, check=True, stdout=subprocess.PIPE
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        write_bookings(folder, rows, seed=1)
        orders = read_orders([folder / "orders.csv"])
        sides = []
        for name, code in (("theirs", folder / "src"), ("ours", PROJECT / "src")):
            with _using(code):
                sides.append(dict(_jobs(folder, name, orders, server)))
    print(f"| job | {revision} | this checkout |\n|---|---|---|")
    for job, theirs in sides[0].items():
        print(f"| {job} | {theirs} | {sides[1][job]} |")


@contextmanager
def _using(code):
    """Make the commands that are started meanwhile import dedup from this folder."""
    commands.python("-m", "compileall", "-q", code)
    with patch.dict(os.environ, PYTHONPATH=str(code)):
        yield


def _jobs(folder, name, orders, server):
    def shown(run):
        return f"{run.seconds:.1f} s, {run.peak_mb:,} MB"

    store = ("--db", folder / f"{name}.db")
    yield "import, SQLite", shown(commands.dedup("import", folder / "orders.csv", *store))
    yield "`check`, SQLite", shown(commands.dedup("check", *store))

    databases = live.Databases(*(server.create_database() for _ in range(3)))
    create_exchange(databases.source)
    write_orders(databases.source, orders)
    first_run = commands.dedup("run", "--once", *databases.flags)
    yield "first run with analytics, PostgreSQL", shown(first_run)
    report = commands.dedup("report", "--analytics", databases.analytics)
    yield "the report, PostgreSQL", shown(report)

    changed = list(live.changes(orders, 3_000, "live"))
    write_orders(databases.source, changed)
    run = commands.dedup("run", "--once", *databases.flags)
    persons = sum(len(order.people) for order in changed)
    yield (
        "live changes with analytics, PostgreSQL",
        f"{persons / run.seconds:,.0f} persons a second",
    )

    new = [order for order in live.changes(orders, 300, "new") if order.id.startswith("new")]
    plain = [(order.id, [astuple(who)[:_RELEASED_FIELDS] for who in order.people]) for order in new]
    (file := folder / "new.pickle").write_bytes(pickle.dumps(plain))
    seconds = map(
        float, commands.python("-c", _TAKE_ONE_BY_ONE, databases.store, file).output.split()
    )
    p95 = statistics.quantiles(seconds, n=20)[-1]
    yield "one order through `take`, PostgreSQL", f"p95 {1000 * p95:.0f} ms"


if __name__ == "__main__":
    main()
