"""A program that was written against a release keeps working."""

from pathlib import Path

import pytest

import dedup
from dedup.entrypoints.cli import main
from tests.upgrade.surface import broken, command_facts, library_facts, surface

RECORDS = sorted(Path(__file__).parent.glob("*/surface.txt"))


def test_all_that_each_release_offered_is_still_there():
    current = surface()
    assert RECORDS
    for record in RECORDS:
        assert broken(set(record.read_text("utf-8").splitlines()), current) == []


@pytest.mark.parametrize(
    ("search", "finding"),
    [
        (None, "call Deduplicator.search"),
        (lambda self, words, offset=0, limit=50: [], "call Deduplicator.search takes text"),
        (lambda self, text, limit=50, offset=0: [], "call Deduplicator.search takes limit at 2"),
        (lambda self, text, offset, limit=50: [], "needs call Deduplicator.search: offset"),
    ],
)
def test_a_call_that_changed_is_noticed(monkeypatch, search, finding):
    before = set(library_facts())
    if search:
        search.__module__ = dedup.Deduplicator.__module__
    monkeypatch.setattr(dedup.Deduplicator, "search", search)
    assert finding in broken(before, set(library_facts()))


def test_a_flag_that_is_gone_is_noticed_and_a_new_one_is_allowed(monkeypatch):
    with_flag, export = set(command_facts(main, "dedup")), main.commands["export"]
    others = [option for option in export.params if option.name != "customers"]
    monkeypatch.setattr(export, "params", others)
    without_flag = set(command_facts(main, "dedup"))
    assert broken(with_flag, without_flag) == ["command dedup export takes --customers"]
    assert broken(without_flag, with_flag) == []
