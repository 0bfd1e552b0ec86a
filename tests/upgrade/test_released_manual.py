"""A program that follows the last release's manual keeps working."""

import json
import re
from pathlib import Path

import pytest

from dedup import Deduplicator
from dedup.entrypoints.cli import main
from tests.manual import examples_on, pages_in, run_example
from tests.releases import LAST_RELEASE, check_out, run_python
from tests.upgrade import names

# These describe the code, and promise users nothing.
FOR_CONTRIBUTORS = {"architecture.md", "performance.md"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return check_out(LAST_RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def promised(release):
    """The release's names that its manual shows as code."""
    listed = json.loads(run_python(release, names.__file__))
    assert Path(listed["from"]).is_relative_to(release)
    pages = [page for page in pages_in(release) if page.name not in FOR_CONTRIBUTORS]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))
    shown = {"", *re.findall(r"[\w-]+", code)}
    shown |= {word.removesuffix("_total") for word in shown}
    return {name for name, word in listed["names"].items() if word in shown}


@pytest.mark.parametrize("language", ["python", "console", "toml", "csv"])
def test_its_examples_still_run(language, release, tmp_path_factory, monkeypatch):
    examples = [example for page in pages_in(release) for example in examples_on(page)]
    texts = [text for kind, text in examples if kind == language]
    assert texts
    for text in texts:
        run_example(language, text, release, tmp_path_factory.mktemp("example"), monkeypatch)


def test_every_name_that_it_shows_is_still_there(promised):
    assert promised - set(names.names()) == set()


def test_a_call_or_a_flag_that_is_gone_is_noticed(promised, monkeypatch):
    export = main.commands["export"]
    monkeypatch.setattr(export, "params", [flag for flag in export.params if flag.name != "output"])
    monkeypatch.delattr(Deduplicator, "latest_cursor")
    monkeypatch.setattr(names, "exported_columns", lambda store: ())
    assert {"call latest_cursor", "dedup export takes -o"} <= promised - set(names.names())
