"""`python -m benchmarks.against REVISION` times this checkout beside another git revision."""

import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import attrs
import click

from benchmarks import commands, live
from dedup.adapters.files.orders.reader import read_orders
from dedup.demo.bookings import write_bookings
from dedup.demo.exchange import create_exchange, write_orders
from tests.postgres import OwnServer, Server, find_binaries

PROJECT = Path(__file__).parents[1]
_ORDERS_A_ROUND = 7_000
_TAKEN, _TAKEN_TO_WARM_UP = 1_000, 50


class Side(NamedTuple):
    """One revision's code, and its databases. Both sides read one source."""

    code: Path
    databases: live.Databases

    def dedup(self, *arguments):
        with patch.dict(os.environ, PYTHONPATH=str(self.code)):
            return commands.dedup(*arguments)

    @contextmanager
    def timekeeper(self):
        """Yield a function that does a live job under this revision, and returns its seconds."""
        with subprocess.Popen(
            [sys.executable, Path(__file__).with_name("timekeeper.py"), *self.databases],
            env=os.environ | {"PYTHONPATH": str(self.code)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:

            def seconds(job, order=None):
                print(json.dumps([job, order], default=str), file=process.stdin, flush=True)
                return float(process.stdout.readline() or sys.exit(1))

            yield seconds


@click.command()
@click.argument("revision")
@click.argument("file", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--rows", default=1_000_000, show_default=True, help="To invent, with no file.")
@click.option("--rounds", default=3, show_default=True, help="Of 7,000 live changes each.")
@click.option("--only-live", is_flag=True, help="Leave out the import, `check` and the report.")
def main(revision, file, rows, rounds, only_live):
    """Print a table of the same jobs under both, on SQLite and on a PostgreSQL of its own."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.run(
            ["git", "archive", revision, "src"], cwd=PROJECT, check=True, stdout=subprocess.PIPE
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        server = stack.enter_context(OwnServer(find_binaries(), live.POSTGRES_SETTINGS))
        source = server.create_database()
        sides = [
            Side(code, live.Databases(server.create_database(), source, server.create_database()))
            for code in (folder / "src", PROJECT / "src")
        ]
        commands.python("-m", "compileall", "-q", *(side.code for side in sides))
        if not file:
            write_bookings(folder, rows, seed=1)
            file = folder / "orders.csv"
        gc.disable()
        create_exchange(source)
        write_orders(source, orders := read_orders([file]))

        print(f"| job | {revision} | this checkout | ratio |\n|---|---|---|---|")
        runs = [side.dedup("run", "--once", *side.databases.flags) for side in sides]
        _command_row("first run with analytics, PostgreSQL", runs)
        # Or autovacuum would do it in the middle of a measurement.
        for url in {url for side in sides for url in side.databases}:
            Server(url).execute("VACUUM ANALYZE")
        server.execute("CHECKPOINT")
        if not only_live:
            _whole_commands(sides, file, folder)
        with sides[0].timekeeper() as theirs, sides[1].timekeeper() as ours:
            live_changes([theirs, ours], source, orders, rounds)
            single_orders([theirs, ours], orders)


def live_changes(timekeepers, source, orders, rounds):
    # A restart reads the newest orders again.
    _in_turns(timekeepers, 0, "poll")
    persons, polls, sends = 0, [], []
    for turn in range(rounds):
        changed = list(live.changes(orders, _ORDERS_A_ROUND, f"live{turn}"))
        write_orders(source, changed)
        persons += sum(len(order.people) for order in changed)
        polls.append(_in_turns(timekeepers, turn, "poll"))
        sends.append(_in_turns(timekeepers, turn, "send"))
    for job, times in (("live changes", polls), ("live changes with analytics", polls + sends)):
        rates = [persons / sum(own) for own in zip(*times, strict=True)]
        _row(f"{job}, PostgreSQL", rates, "{:,.0f} persons a second")


def single_orders(timekeepers, orders):
    changed = live.changes(orders, 2 * _TAKEN, "taken")
    new = [order for order in changed if order.id.startswith("taken") and order.people]
    times = [
        _in_turns(timekeepers, turn, "take", _plain(order))
        for turn, order in enumerate(new[: _TAKEN_TO_WARM_UP + _TAKEN])
    ]
    cuts = [statistics.quantiles(own, n=100) for own in zip(*times[_TAKEN_TO_WARM_UP:], strict=True)]
    for name, percent in (("p95", 95), ("median", 50)):
        milliseconds = [1000 * own[percent - 1] for own in cuts]
        _row(f"one order through `take`, PostgreSQL, {name}", milliseconds, "{:.1f} ms")


def _whole_commands(sides, file, folder):
    stores = [(side, folder / f"store{n}.db") for n, side in enumerate(sides)]
    _command_row("import, SQLite", [side.dedup("import", file, "--db", db) for side, db in stores])
    _command_row("`check`, SQLite", [side.dedup("check", "--db", db) for side, db in stores])
    reports = [side.dedup("report", "--analytics", side.databases.analytics) for side in sides]
    _command_row("the report, PostgreSQL", reports)


def _in_turns(timekeepers, turn, *job):
    """Time a job on both sides, which take turns at going first."""
    step = -1 if turn % 2 else 1
    return [seconds(*job) for seconds in timekeepers[::step]][::step]


def _plain(order):
    people = [attrs.asdict(who, filter=lambda _, value: bool(value)) for who in order.people]
    return {"id": order.id, "people": people}


def _command_row(job, runs):
    theirs, ours = (f"{run.seconds:.1f} s, {run.peak_mb:,} MB" for run in runs)
    print(f"| {job} | {theirs} | {ours} | {runs[1].seconds / runs[0].seconds:.2f} |", flush=True)


def _row(job, figures, shown):
    theirs, ours = map(shown.format, figures)
    print(f"| {job} | {theirs} | {ours} | {figures[1] / figures[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
