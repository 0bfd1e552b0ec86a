"""Large jobs: first loads beside Splink, later loads, `check` and `rebuild`."""

import json
from importlib.util import find_spec

from benchmarks import commands
from benchmarks.commands import CHECKOUT
from benchmarks.setting import ENGINES, print_row, rows_in
from dedup.adapters.files.orders.reader import read_orders
from dedup.demo.exchange import create_exchange, write_orders

_GB = 1024


def first_loads(setting):
    """Load the file into each engine, and then work on that store."""
    peer, peer_wrong = _peer(setting)
    for engine in ENGINES:
        store = setting.new_database(engine)
        first = CHECKOUT.dedup("import", setting.orders, "--db", store)
        ratio = peer and first.seconds / peer.seconds
        print_row(
            f"first load, {engine}",
            first,
            f"{ratio:.2f} × Splink" if peer else "",
            "0.7 ×, 1 GB",
            peer and ratio <= 0.7 and first.peak_mb <= _GB,
        )
        if engine == "SQLite":
            _accuracy(setting, store, peer_wrong)
            again = CHECKOUT.dedup("import", setting.orders, "--db", store)
            print_row("the same file again, SQLite", again, _times(again.seconds / first.seconds))
        for command in ("check", "rebuild"):
            run = CHECKOUT.dedup(command, "--db", store)
            print_row(
                f"`{command}`, {engine}",
                run,
                _times(run.seconds / first.seconds),
                "its time and memory",
                run.seconds <= first.seconds and run.peak_mb <= first.peak_mb,
            )
        _later_load(setting, engine, store)


def beside_earlier(setting):
    """Do first loads under both revisions and Splink, and one of 100,000 rows."""
    _peer(setting)
    small = setting.invented(100_000, seed=1)
    for file, engine in (*((setting.orders, engine) for engine in ENGINES), (small, "SQLite")):
        theirs, ours = (
            code.dedup("import", file, "--db", setting.new_database(engine))
            for code in setting.revisions
        )
        compared = f"{ours.seconds / theirs.seconds:.2f} × {setting.earlier.name}'s {theirs}"
        print_row(f"first load of {rows_in(file):,} rows, {engine}", ours, compared)


def five_times(setting):
    """Load a file of the given size and one five times as long, both from the own generator."""
    rows = rows_in(setting.orders)
    files = [setting.invented(size, seed=1) for size in (rows, 5 * rows)]
    small, large = (
        CHECKOUT.dedup("import", file, "--db", setting.new_database("SQLite")) for file in files
    )
    growth = large.seconds / small.seconds
    print_row(
        f"first load of {5 * rows:,} rows, SQLite",
        large,
        f"{growth:.1f} × a fifth of it ({small})",
        "6.5 ×, 1.5 GB",
        growth <= 6.5 and large.peak_mb <= 1.5 * _GB,
    )


def _peer(setting):
    peer = wrong = None
    if find_spec("splink"):
        peer, wrong = commands.splink(setting.orders, setting.truth, setting.peer_script)
    print_row("Splink, file to clusters", peer or "not installed")
    return peer, wrong


def _accuracy(setting, store, peer_wrong):
    scores = CHECKOUT.dedup("evaluate", setting.truth, "--db", store, "--json").output
    wrong = json.loads(scores)["people_wrong_per_10k"]
    print_row("people wrong per 10,000", wrong, f"Splink: {peer_wrong}" if peer_wrong else "")


def _later_load(setting, engine, store):
    """Add as many rows again, beside a first load of those same rows.

    SQLite gets them from a file, and PostgreSQL from a new source.
    """
    second = setting.folder / "second.csv"
    invented = setting.invented(rows_in(setting.orders), seed=2).read_bytes()
    # Every seed numbers its accounts alike, which would make one person of strangers.
    second.write_bytes(invented.replace(b",LDE", b",NEW"))
    if engine == "SQLite":
        job, arguments = "a second file", ["import", second, "--source-name", "second"]
    else:
        create_exchange(source := setting.new_database())
        write_orders(source, read_orders([second]))
        settings = setting.folder / "second.toml"
        settings.write_text(f"[sources.second]\nurl = {json.dumps(source)}\n")
        job, arguments = "a newly added source", ["run", "--once", "--config", settings]
    first, later = (
        CHECKOUT.dedup(*arguments, "--db", db) for db in (setting.new_database(engine), store)
    )
    ratio = later.seconds / first.seconds
    compared = f"{ratio:.2f} × its first load ({first})"
    print_row(f"{job}, {engine}", later, compared, "2 ×", ratio <= 2)


def _times(ratio):
    return f"{ratio:.2f} × the first load"
