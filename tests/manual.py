"""Runs the examples of a manual: today's, or a release's."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from dedup import Deduplicator, Settings


def pages_in(root):
    return [root / "README.md", *sorted(root.glob("docs/*.md"))]


def examples_on(page):
    """List a page's runnable blocks, each as its language and its text."""
    return re.findall(
        rf"^```({'|'.join(_CHECKS)})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    )


def run_example(language, text, root, folder, monkeypatch):
    """Check an example in an empty folder, beside a copy of the `examples` under `root`."""
    shutil.copytree(root / "examples", folder / "examples")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    _CHECKS[language](text)


def _python_holds(code):
    assert "assert " in code
    exec(code, {})


def _transcript_is_what_its_commands_print(transcript):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)
    assert steps
    for command, shown in steps:
        done = subprocess.run(shlex.split(command), capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, done.stdout), done.stdout


def _settings_load_and_set_something(text):
    Path("dedup.toml").write_text(text, "utf-8")
    assert Settings.load(environ={}) != Settings()


def _file_imports(text):
    Path("orders.csv").write_text(text, "utf-8")
    with Deduplicator.in_memory() as dedup:
        summary = dedup.import_files(["orders.csv"])
    assert summary.new > 0
    assert summary.dead_letters == 0


_CHECKS = {
    "python": _python_holds,
    "console": _transcript_is_what_its_commands_print,
    "toml": _settings_load_and_set_something,
    "csv": _file_imports,
}
