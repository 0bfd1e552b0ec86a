"""`python -m benchmarks` prints the table in docs/performance.md."""

import gc
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks import loads
from benchmarks.commands import Revision
from benchmarks.crowded import crowded_date
from benchmarks.erasures import large_erasures
from benchmarks.large_customers import large_customers
from benchmarks.live import live_jobs
from benchmarks.setting import Setting, print_head
from dedup.demo.bookings import write_bookings
from tests.postgres import OwnServer, Server, find_binaries

PARTS = {
    "loads": loads.first_loads,
    "beside": loads.beside_earlier,
    "crowded": crowded_date,
    "live": live_jobs,
    "customers": large_customers,
    "erasures": large_erasures,
    "scale": loads.five_times,
}
_LAST_RELEASE = "98aa2fb"
# The server's defaults, which the tests' own server relaxes.
_POSTGRES_SETTINGS = ()
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("orders", type=_FILE, required=False)
@click.argument("truth", type=_FILE, required=False)
@click.option("--rows", default=1_000_000, show_default=True, help="To invent, with no files.")
@click.option("--peer", type=_FILE, help="Another Splink script, which prints as peer.py does.")
@click.option("--against", default=_LAST_RELEASE, show_default=True, help="A git revision.")
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, help="Run just this part.")
def main(orders, truth, rows, peer, against, only):
    """Measure dedup beside Splink and another revision, on a labelled CSV file or invented rows."""
    if orders and not truth:
        raise click.UsageError("Give the truth file too.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        earlier = Revision.from_git(against, folder)
        if url := os.environ.get("DEDUP_TEST_POSTGRES"):
            server = Server(url)
        elif binaries := find_binaries():
            server = stack.enter_context(OwnServer(binaries, _POSTGRES_SETTINGS))
        else:
            raise click.UsageError("Install PostgreSQL, or set DEDUP_TEST_POSTGRES.")
        if not orders:
            write_bookings(folder, rows, seed=1)
            orders, truth = folder / "orders.csv", folder / "truth.csv"
        setting = Setting(orders, truth, earlier, peer, folder, server)
        gc.disable()
        print_head()
        for part in only or PARTS:
            try:
                PARTS[part](setting)
            finally:
                setting.drop_databases()


main()
