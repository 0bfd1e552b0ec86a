"""A command that cannot finish a file leaves the previous one as it was."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from dedup import Deduplicator, Unavailable

GOOD = b"yesterday's export"
# A limit on the size of files stands in for a full disk.
ON_A_FULL_DISK = """
import resource, sys
from dedup.entrypoints.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
main(sys.argv[2:])
"""


def on_a_full_disk(room, line):
    command = [sys.executable, "-B", "-c", ON_A_FULL_DISK, str(room), *line.split()]
    return subprocess.run(command, capture_output=True, text=True)


def drafts():
    return list(Path().glob(".*.part"))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl"])
def test_an_export_that_fills_the_disk_keeps_the_previous_file(loaded, name):
    rows = (f"{'R' * 150}{number},P1,Jan,Kowalski,M,1990-05-15\n" for number in range(400))
    header = "order_id,order_person_id,first_name,last_name,gender,birth_date\n"
    Path("more.csv").write_text(header + "".join(rows))
    loaded("import more.csv")
    Path(name).write_bytes(GOOD)
    done = on_a_full_disk(40_000, f"export -o {name}")
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"Error: {name}: File too large. The file is as it was.")
    assert (done.returncode, Path(name).read_bytes(), drafts()) == (1, GOOD, [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_store_that_fails_halfway_keeps_the_previous_file(loaded, monkeypatch, name):
    def export(_):
        yield from [("A", "P1", 1, False, None)] * 3
        raise Unavailable("The store went away.")

    monkeypatch.setattr(Deduplicator, "export", export)
    Path(name).write_bytes(GOOD)
    assert "went away" in loaded.error(f"export -o {name}", status=1)
    assert (Path(name).read_bytes(), drafts()) == (GOOD, [])


def test_an_export_keeps_the_link_and_the_permissions_of_the_file_that_it_replaces(loaded):
    private = Path("private.csv")
    private.touch(0o600)
    Path("out.csv").symlink_to(private)
    loaded("export -o out.csv")
    assert private.read_text().splitlines() == loaded("export").stdout.splitlines()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(loaded):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        loaded("export -o pipe")
        assert reader.read().splitlines() == loaded("export").stdout.splitlines()


def test_init_leaves_no_half_of_a_file(shell):
    assert on_a_full_disk(100, "init").returncode == 1
    assert (Path("dedup.toml").exists(), drafts()) == (False, [])
