"""A worker that dies ends the job with an error, at whatever moment it dies."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.resilience.processes import PATIENCE_SECONDS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs SIGKILL.")

# Each worker is killed once it has written this share of its first large message.
IMPORT = """
import os, signal, sys
from multiprocessing.connection import Connection
from pathlib import Path
from dedup import Deduplicator, Settings, Unavailable
from dedup.adapters.workspace import local
from dedup.demo.bookings import write_bookings
from tests.bulk import in_bulk

def doomed(parent, share=float(sys.argv[2]), become=local._become_a_worker):
    become(parent)
    send = Connection._send

    def send_part(connection, data):
        if len(data) > 1000:
            send(connection, data[: int(len(data) * share)])
            os.kill(os.getpid(), signal.SIGKILL)
        send(connection, data)

    Connection._send = send_part

local._become_a_worker = doomed
write_bookings(folder := Path(sys.argv[1]), 1500, seed=1)
with in_bulk(200), Deduplicator.connect(folder / "store.db", settings=Settings(workers=2)) as dedup:
    try:
        dedup.import_files([folder / "orders.csv"])
    except Unavailable as error:
        print(error.message.code, dedup.status().orders)
"""


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_worker_killed_while_it_sends_its_result_does_not_hang_an_import(tmp_path, share):
    command = [sys.executable, "-c", IMPORT, tmp_path, str(share)]
    root = Path(__file__).parents[3]
    ended = subprocess.run(
        command, cwd=root, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True
    )
    assert ended.stdout == "worker_died 0\n"
