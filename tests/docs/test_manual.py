"""The manual's examples work, and what it names exists."""

import re
from pathlib import Path

import click
import pytest

from dedup.domain.matching.rules import RULES
from dedup.entrypoints.cli import main
from tests.manual import examples_on, pages_in, run_example
from tests.releases import LAST_RELEASE, check_out
from tests.upgrade import names

ROOT = Path(__file__).parents[2]
PAGES = [*pages_in(ROOT), ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
EXAMPLES = [
    pytest.param(language, text, id=f"{page.stem}-{language}-{number}")
    for page in PAGES
    for number, (language, text) in enumerate(examples_on(page))
]


@pytest.mark.parametrize(("language", "text"), EXAMPLES)
def test_an_example_holds(language, text, tmp_path, monkeypatch):
    run_example(language, text, ROOT, tmp_path, monkeypatch)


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


def test_the_public_names_that_the_last_release_showed_are_still_shown(tmp_path):
    """Only a name that the manual shows is promised to the next release."""
    public = set(names.names().values())
    lost = words_shown_in(check_out(LAST_RELEASE, tmp_path)) - words_shown_in(ROOT)
    assert lost & public == set()


def words_shown_in(root):
    pages = [page for page in pages_in(root) if page.stem not in ("architecture", "performance")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))))


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
