"""What a large import keeps on disk, and what is left of it after a kill."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from dedup import Deduplicator
from dedup.demo.bookings import write_bookings
from tests.integration.resilience.processes import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It looks into /proc.")

# It says when it has reached a step, and waits there. The spill's cache is too small to hide in.
IMPORT = """
import sys
from dedup import Deduplicator, Settings
from dedup.adapters.workspace import spill
from tests.bulk import in_bulk

def stop_at(step, fraction):
    if step == sys.argv[3] and fraction >= 0.5:
        print(flush=True)
        sys.stdin.read()

spill._SET_UP += "PRAGMA cache_size = 1;"
with in_bulk(200), Deduplicator.connect(sys.argv[2], settings=Settings(workers=2)) as dedup:
    dedup.import_files([sys.argv[1]], progress=stop_at)
"""


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("step", ["Reading", "Matching", "Storing"])
def test_a_kill_leaves_no_file_no_worker_and_no_half_load(tmp_path, monkeypatch, step):
    write_bookings(tmp_path, 3000, seed=1)
    orders, store, spills = tmp_path / "orders.csv", tmp_path / "store.db", tmp_path / "spills"
    spills.mkdir()
    monkeypatch.setenv("TMPDIR", str(spills))
    command = [sys.executable, "-c", IMPORT, orders, store, step]
    root = Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as load:
        assert load.stdout.readline()
        workers = psutil.Process(load.pid).children()
        files = [
            held
            for held in Path(f"/proc/{load.pid}/fd").iterdir()
            if held.readlink().parent == spills
        ]
        spilt, modes = b"".join(map(Path.read_bytes, files)), {f.stat().st_mode for f in files}
        load.kill()
    assert len(workers) >= 2
    assert len(spilt) > 100_000
    assert modes == {0o100600}
    assert b"example." in orders.read_bytes()
    assert b"example." not in spilt
    assert list(spills.iterdir()) == []
    eventually(lambda: all(map(has_ended, workers)), "the workers to end")
    with Deduplicator.connect(store) as dedup:
        assert dedup.status().orders == 0
        assert dedup.import_files([orders]).orders_added == dedup.status().orders > 0
        assert dedup.check() == []
