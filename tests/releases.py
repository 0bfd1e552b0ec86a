"""An earlier release's code and manual, taken from the repository's history."""

import os
import subprocess
import sys
from pathlib import Path

from tests.conftest import missing

LAST_RELEASE = "98aa2fb"
_ROOT = Path(__file__).parents[1]


def check_out(commit, folder):
    archive = subprocess.run(
        ["git", "archive", commit, "README.md", "docs", "examples", "src"],
        cwd=_ROOT,
        capture_output=True,
    )
    if archive.returncode:
        missing(f"Release {commit} is not in this clone's history: run `git fetch --unshallow`")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def run_python(release, *arguments):
    """Run Python with a release that was checked out as `dedup`, and return what it prints."""
    environment = {**os.environ, "PYTHONPATH": str(release / "src")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=environment, encoding="utf-8")
