"""The manual's examples work, and what it names exists."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from dedup import Deduplicator, Settings
from dedup.domain.matching.rules import RULES
from dedup.entrypoints.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        )
    ]


@pytest.fixture(autouse=True)
def _in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_holds(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("transcript", blocks("console"))
def test_a_transcript_is_what_its_commands_print(transcript):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)
    assert steps
    for command, shown in steps:
        done = subprocess.run(shlex.split(command), capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, done.stdout), done.stdout


@pytest.mark.parametrize("text", blocks("toml"))
def test_a_settings_example_loads_and_sets_something(text):
    Path("dedup.toml").write_text(text, "utf-8")
    assert Settings.load(environ={}) != Settings()


@pytest.mark.parametrize("text", blocks("csv"))
def test_a_file_example_imports(text):
    Path("orders.csv").write_text(text, "utf-8")
    with Deduplicator.in_memory() as dedup:
        summary = dedup.import_files(["orders.csv"])
    assert summary.new > 0
    assert summary.dead_letters == 0


def test_every_command_and_flag_that_is_named_exists():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    lines = re.findall(r"(?:^|`|\$ )dedup ([a-z][^`#\n]*)", text, re.M)
    prose = {"runs", "only", "has"}
    named = [line.split() for line in lines if line.split()[0] not in prose]
    assert len(named) > 50
    for words in named:
        command = main
        while isinstance(command, click.Group) and words and words[0].isascii():
            name = re.split(r"\\?\|", words.pop(0))[0]
            assert name in command.commands, name
            command = command.commands[name]
        flags = {flag for option in command.params for flag in option.opts}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= flags, (command.name, words)


def test_every_command_and_rule_is_documented():
    commands, rules = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("cli.md", "matching.md")
    )
    assert [name for name in main.commands if not re.search(rf"`(dedup )?{name}\b", commands)] == []
    assert [name for name in RULES if f"`{name}`" not in rules] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
