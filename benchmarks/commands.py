"""Runs whole commands, as users do, and reads their time and memory."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PROJECT = Path(__file__).parents[1]
_SAMPLE_SECONDS = 0.2


class Run(NamedTuple):
    seconds: float
    peak_mb: int
    output: str

    def __str__(self):
        return f"{self.seconds:.{int(self.seconds < 20)}f} s, {self.peak_mb:,} MB"


class Revision(NamedTuple):
    """One version of the product's code."""

    name: str
    code: Path

    @classmethod
    def from_git(cls, name, folder):
        archive = subprocess.check_output(["git", "archive", name, "src"], cwd=PROJECT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        # Both, or one side might compile its modules anew in every process.
        python("-m", "compileall", "-q", folder / "src", PROJECT / "src")
        return cls(name, folder / "src")

    @property
    def environment(self):
        return os.environ | {"PYTHONPATH": str(self.code)}

    def dedup(self, *arguments):
        print(f"{self.name}: dedup {arguments[0]} ...", file=sys.stderr)
        return python("-m", "dedup", *arguments, environment=self.environment)


CHECKOUT = Revision("this checkout", PROJECT / "src")


def python(*arguments, environment=None):
    """Run Python. Its memory is the highest sum over it and its children, in samples."""
    command, started, peak = [sys.executable, *map(str, arguments)], time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(command, stdout=output, stderr=errors, env=environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(output.read() + errors.read())
        return Run(seconds, peak // 2**20, output.read())


def splink(orders, truth, script):
    """By its own clock, which leaves out its imports and its scoring, and at its best threshold."""
    print("splink ...", file=sys.stderr)
    output = python(*([script] if script else ["-m", "benchmarks.peer"]), orders, truth).output
    first, *scores = (json.loads(line[line.index("{") :]) for line in output.splitlines())
    wrong = min(one["people_wrong_per_10k"] for one in scores)
    return Run(first["seconds"], first["peak_mb"], output), wrong
